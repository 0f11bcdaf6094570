"""How near two texts are in words and meaning. It chooses the few pairs that the judge reads."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

from citemem.gate.conflicts.foreign import compare
from citemem.gate.support.claims import first_person
from citemem.models import embedding
from citemem.text.sentences import sentences, trimmed
from citemem.text.terms import term_set
from citemem.text.words import Span

if TYPE_CHECKING:
    from citemem.models.embedding_onnx import OnnxEmbedder, Vectors

LINK = r"(?:[,;]? (?:and|but) |[,;] )"
"""What joins the clauses of a statement."""
PARTICULAR = r"(?<=[\w,] )[A-Z]\w+|\w*\d\w*"
"""A name or a number."""

_SHARED_WORDS_WEIGHT = 0.25
_LABEL = r"[A-Z][a-z]+(?: [a-z]+)?: "
_STATEMENT = re.compile(rf"{_LABEL}.+?(?= {_LABEL}|; |$)|[^; ](?:[^;]|;(?! ))*", re.DOTALL)
_PARTICULAR = re.compile(PARTICULAR)


class Nearest(NamedTuple):
    """The statement of each text that is nearest to the other. Like meanings are 1 near."""

    nearness: float
    new: str
    old: str


@lru_cache(maxsize=8192)
def words(text: str) -> frozenset[str]:
    """A text's terms, alike for "I live in Oslo" and "The user lives in Oslo"."""
    return term_set(text[:4000]) - {"user", "now"}


def as_said(statement: str) -> str:
    """A note as its subject would say it, which the models read best: "City: Ghent" too."""
    field = re.match(_LABEL, statement)
    if field and len(statement[field.end() :].split()) <= 2:
        return f"My {field[0][:-2].lower()} is {statement[field.end() :]}"
    return first_person(statement)


def particulars(text: str) -> frozenset[str]:
    """The terms of its names and numbers, which a rewording would keep."""
    return words(" ".join(_PARTICULAR.findall(text)))


def overlap(one: str, other: str) -> float:
    """The share of all their terms that both have."""
    return len(words(one) & words(other)) / (len(words(one) | words(other)) or 1)


@lru_cache(maxsize=8192)
def statement_spans(entry: str) -> tuple[Span, ...]:
    """An entry's sentences, divided at semicolons and between fields such as "City: Ghent"."""
    spans = tuple(
        trimmed(entry, *part.span())
        for start, end in sentences(entry)
        for part in _STATEMENT.finditer(entry, start, end)
    )
    return spans or ((0, len(entry)),)


def nearest(new: str, old: str) -> Nearest:
    ours, theirs = ([text[a:b] for a, b in statement_spans(text)] for text in (new, old))
    return max(Nearest(_nearness(one, other), one, other) for one in ours for other in theirs)


def are_worded_alike(new: str, old: str) -> bool:
    """Whether a statement of one has half its terms in a statement of the other."""
    ours, theirs = ([text[a:b] for a, b in statement_spans(text)] for text in (new, old))
    return any(_shared(one, other) >= 0.5 for one in ours for other in theirs)


def _shared(one: str, other: str) -> float:
    return len(words(one) & words(other)) / (min(len(words(one)), len(words(other))) or 1)


def _nearness(one: str, other: str) -> float:
    shared = _shared(one, other)
    if foreign := compare(one, other):
        return foreign.cosine + _SHARED_WORDS_WEIGHT * shared
    embedder = embedding.default_embedder()
    if embedder is None or not (embedder.reads(one) and embedder.reads(other)):
        return shared
    cosine = float((_vectors(one, embedder) @ _vectors(other, embedder).T).max())
    return cosine + _SHARED_WORDS_WEIGHT * shared


@lru_cache(maxsize=4096)
def _vectors(statement: str, embedder: OnnxEmbedder) -> Vectors:
    """The vectors of a statement and its clauses, so that one clause of many can be near."""
    import numpy as np

    from citemem.models.embedding_onnx import unit

    whole = as_said(statement[:400])
    texts = dict.fromkeys([whole, *(c for c in re.split(LINK, whole) if len(words(c)) > 1)])
    # Names would drown the rest, and "I moved to Lille" lie far from "I live in Ghent".
    wordings = [dict.fromkeys((text, _PARTICULAR.sub("X", text))) for text in texts]
    return unit(np.stack([embedder.embed(list(each)).sum(0) for each in wordings]))
