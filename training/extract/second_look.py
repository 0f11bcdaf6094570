"""Fit the head of `citemem.gate.extract.second_look`, by logistic regression.

PYTHONPATH=training python training/extract/second_look.py UNLABELLED.jsonl
"""

import random
import sys
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from citemem.gate.extract.second_look import HEAD, vectors
from citemem.gate.extract.tagger import Tag
from citemem.models.embedding import default_embedder
from citemem.text.sentences import sentences
from examples import Said, lines, real_turns, said

WRITTEN = ("", "-asides", "-blunt", "-chat", "-coding", "-commitments", "-contrasts", "-news")
MOST_REAL, PENALTY = 6000, 0.3
Row = tuple[str, bool, float]
"""Words, whether they last, and their weight."""


def divided(turns: Iterable[Said]) -> tuple[list[str], list[str]]:
    """The statements that last, and the user's other sentences."""
    lasting, passing = set(), set()
    for words, labels in (part for turn in turns for part in turn if part[0].isascii()):
        if labels.get(Tag.KEEP) == 1 and labels.get(Tag.AMENDS) != 1:
            lasting.add(words)
        elif labels.get(Tag.KEEP) == 0 and labels.get(Tag.OTHERS) != 1:
            passing |= {words[a:b] for a, b in sentences(words) if 15 < b - a < 160}
    return sorted(lasting), sorted(passing)


def rows(path: Path) -> list[Row]:
    lasting, passing = divided(real_turns(path))
    found = [(words, True, 2.0) for words in lasting]
    found += [(words, False, 1.0) for words in random.Random(0).sample(passing, MOST_REAL)]
    lasting, passing = divided(said(line) for name in WRITTEN for line in lines(f"turns{name}"))
    lasting, passing = lasting + lines("lasting"), passing + lines("passing")
    return found + [(one, True, 0.5) for one in lasting] + [(one, False, 0.5) for one in passing]


def regression(features: np.ndarray, found: list[Row]) -> np.ndarray:
    """A weight for each feature, and then the bias, by Newton's method."""
    x = np.column_stack([features, np.ones(len(features))])
    labels, weights = np.array([row[1:] for row in found]).T
    fitted = np.zeros(x.shape[1])
    for _ in range(8):
        chances = 1 / (1 + np.exp(-x @ fitted))
        slope = x.T @ (weights * (chances - labels)) + PENALTY * fitted
        bend = (x.T * weights * chances * (1 - chances)) @ x + PENALTY * np.eye(len(fitted))
        fitted -= np.linalg.solve(bend, slope)
    return fitted


if __name__ == "__main__":
    embedder = default_embedder() or sys.exit("Fitting needs the embedding model.")
    labelled = rows(Path(sys.argv[1]))
    head = regression(vectors([row[0] for row in labelled], embedder), labelled)
    np.savez(HEAD, weights=head[:-1].astype(np.float32), bias=head[-1], encoder=embedder.name)
