"""Two small learned judges. `training/statements/train.py` fits their weights.

`lasting` tells whether a clause will still matter later. `handover` tells whether a sentence
introduces words that are not the user's own, such as a pasted text or a part in a game.
"""

from functools import cache, lru_cache
from pathlib import Path

import numpy as np

from citemem.gate.statements.cues import cues, patterns
from citemem.models.embedding_onnx import OnnxEmbedder, Vectors, unit

Weights = dict[str, Vectors]

_EMPHASIS = ("actually", "also", "really", "definitely")
_WORDS_READ = 14
_OPENING_TOKENS = 4
_CUE_WEIGHT = 0.3


@lru_cache(maxsize=2048)
def chance(head: str, clause: str, embedder: OnnxEmbedder, passes_rules: bool = False) -> float:
    return float(probability(features(clause, embedder, passes_rules), _shipped(head)))


def features(clause: str, embedder: OnnxEmbedder, passes_rules: bool) -> Vectors:
    """The clause's meaning, its opening, and its grammar.

    A sentence vector is mostly about the topic. The opening holds the subject, verb and tense.
    """
    words = [word for word in clause.split() if word not in _EMPHASIS]
    [read] = embedder.embed_tokens([" ".join(words[:_WORDS_READ]).rstrip(".!?:, ")])
    opening = unit(read.vectors[:_OPENING_TOKENS].sum(axis=0))
    found = cues(clause.rstrip("?"))
    grammar = np.array([*(name in found for name in patterns()), passes_rules], np.float32)
    return np.concatenate([read.sentence, opening, grammar * np.float32(_CUE_WEIGHT)])


def probability(rows: Vectors, weights: Weights) -> Vectors:
    hidden = np.maximum(rows @ weights["hidden"] + weights["hidden_bias"], 0)
    logit = hidden @ weights["output"] + weights["output_bias"]
    return np.asarray((1 + np.tanh(logit / 2)) / 2, np.float32)


def weights_path(head: str) -> Path:
    return Path(__file__).with_name(f"{head}.npz")


@cache
def _shipped(head: str) -> Weights:
    with np.load(weights_path(head)) as stored:
        return {name: stored[name].astype(np.float32) for name in stored.files}
