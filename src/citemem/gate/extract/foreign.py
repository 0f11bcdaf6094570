"""The statements in sentences that are not English. These are tagged by clause, not by word."""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from citemem.gate.extract.clauses import clauses, features, foreign_sentences, readable, wordings
from citemem.gate.extract.statement import Statement
from citemem.gate.extract.tagger import Tag, Tagged
from citemem.models import multilingual
from citemem.text.words import Span

if TYPE_CHECKING:
    from citemem.models.multilingual_onnx import MultilingualEncoder

HEAD = Path(__file__).with_name("foreign.npz")
_SURE, _POSSIBLE, _LIKELY, _MAY_BE_WORK = 0.75, 0.55, 0.5, 0.3
_MAY_BELONG = 0.2
"""Low, because the clause beside a statement may be its condition or its negation."""
_GAMES = [Tag.PLAY, Tag.STOP]
_LOOSE_ENDS = " ,;:，、；：،—–-"


def tag_foreign(text: str) -> list[Tagged]:
    """The user's own sentences that are not English, each with its clauses as its tokens."""
    sentences = readable(foreign_sentences(text))
    encoder = multilingual.encoder() if sentences else None
    return _tag(text, tuple(sentences), encoder) if encoder else []


@lru_cache(maxsize=64)
def _tag(text: str, sentences: tuple[Span, ...], encoder: MultilingualEncoder) -> list[Tagged]:
    import numpy as np

    from citemem.models.head import head

    cut = [clauses(text, sentence) for sentence in sentences]
    rows = [features(text, spans, encoder.read_parts(wordings(text, spans))) for spans in cut]
    chances = (1 + np.tanh(head(HEAD).scores(np.concatenate(rows)) / 2)) / 2
    parts = np.split(chances, np.cumsum([len(spans) for spans in cut])[:-1])
    for part in parts:
        # One clause is enough to begin or end a game.
        part[:, _GAMES] = part[:, _GAMES].max(axis=0)
    together = zip(sentences, cut, parts, strict=True)
    return [Tagged(*sentence, spans, part) for sentence, spans, part in together]


def foreign_statements(text: str) -> list[Statement]:
    return [one for sentence in tag_foreign(text) for one in _statements(text, sentence)]


def _statements(text: str, sentence: Tagged) -> Iterator[Statement]:
    whole = text[sentence.start : sentence.end]
    keep, forget = (sentence.chances[:, tag] for tag in (Tag.KEEP, Tag.FORGET))
    if forget.max() >= max(_LIKELY, keep.max()):
        yield Statement(*sentence[:2], whole, "forget", correction=True, dependent=True)
        return
    if keep.max() < _POSSIBLE:
        return
    belonging = [at for at, chance in enumerate(keep) if chance >= _MAY_BELONG]
    start, end = sentence.tokens[belonging[0]][0], sentence.tokens[belonging[-1]][1]
    words = text[start:end].rstrip(_LOOSE_ENDS)
    core = sentence.chances[keep >= _POSSIBLE]
    ended, amends = (bool(core[:, tag].min() >= _LIKELY) for tag in (Tag.ENDED, Tag.AMENDS))
    news = ended or amends or bool(core[:, Tag.NEWS].max() >= _LIKELY)
    yield Statement(
        start,
        start + len(words),
        words,
        "retract" if ended and not amends else "assert",
        correction=news,
        doubtful=bool(keep.max() < _SURE) or words.endswith(("?", "？", "؟")),
        dependent=amends,
        news=whole if news else "",
        about_work=bool(core[:, Tag.WORK].max() >= _MAY_BE_WORK),
    )
