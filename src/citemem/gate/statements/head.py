"""The learned judge of whether a clause lasts. `training/statements/train.py` fits its weights."""

from functools import cache
from pathlib import Path

import numpy as np

from citemem.gate.statements.cues import CUES, cues
from citemem.models.embedding_onnx import OnnxEmbedder, Vectors, unit

WEIGHTS = Path(__file__).with_name("head.npz")
_EMPHASIS = ("actually", "also", "really", "definitely")
_WORDS_READ = 14
_OPENING_TOKENS = 4
_CUE_WEIGHT = 0.3


def features(clause: str, embedder: OnnxEmbedder, passes_rules: bool) -> Vectors:
    """The clause's meaning, its opening, and its grammar.

    A sentence vector is mostly about the topic. The opening holds the subject, verb and tense.
    """
    words = [word for word in clause.split() if word not in _EMPHASIS]
    [read] = embedder.embed_tokens([" ".join(words[:_WORDS_READ]).rstrip(".!, ")])
    opening = unit(read.vectors[:_OPENING_TOKENS].sum(axis=0))
    found = cues(clause)
    grammar = np.array([*(name in found for name in CUES), passes_rules], np.float32)
    return np.concatenate([read.sentence, opening, grammar * np.float32(_CUE_WEIGHT)])


def probability(rows: Vectors, weights: dict[str, Vectors]) -> Vectors:
    hidden = np.maximum(rows @ weights["hidden"] + weights["hidden_bias"], 0)
    logit = hidden @ weights["output"] + weights["output_bias"]
    return np.asarray((1 + np.tanh(logit / 2)) / 2, np.float32)


@cache
def shipped_weights() -> dict[str, Vectors]:
    with np.load(WEIGHTS) as stored:
        return {name: stored[name].astype(np.float32) for name in stored.files}
