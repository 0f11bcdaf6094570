"""The statements in sentences that are not English."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import accumulate, pairwise
from pathlib import Path
from typing import TYPE_CHECKING

from citemem.gate.extract.clauses import features, foreign_sentences, pieces, readable, wordings
from citemem.gate.extract.requests import to_forget_abroad
from citemem.gate.extract.sentences import OwnWords
from citemem.gate.extract.statement import Statement
from citemem.gate.extract.tagger import Tag, Tagged
from citemem.models import multilingual
from citemem.text.english import word_count
from citemem.text.words import Span

if TYPE_CHECKING:
    from citemem.models.multilingual_onnx import MultilingualEncoder

HEAD = Path(__file__).with_name("foreign.npz")
_SURE, _SURE_OF_NEWS = 0.82, 0.65
"""News that waits for review leaves the old fact in every prompt, so it needs less."""
_MAY_ASK_TO_FORGET, _SURE_TO_FORGET = 0.25, 0.87
"""For a sentence that opens with "forget", and for a request that means whatever was said last."""
_POSSIBLE, _LIKELY, _MAY_BE_WORK = 0.55, 0.5, 0.3
_MAY_BELONG = 0.25
"""Low, because the words beside a statement may be its condition or its negation."""
_PLAINLY_NOT, _SHORT_WORD = 0.1, 6
_GAMES = [Tag.PLAY, Tag.STOP]
_LOOSE_ENDS = " ,;:，、；：،—–-\u3000"
_PAUSE = re.compile(r"[,;:]\s+|[，、；：،]\s*")


def tag_foreign(turn: OwnWords) -> list[Tagged]:
    """The user's own sentences that are not English, each with its pieces as its tokens."""
    sentences = readable(foreign_sentences(turn))
    encoder = multilingual.encoder() if sentences else None
    return _tag(turn.text, tuple(sentences), encoder) if encoder else []


@lru_cache(maxsize=64)
def _tag(text: str, sentences: tuple[Span, ...], encoder: MultilingualEncoder) -> list[Tagged]:
    import numpy as np

    from citemem.models.head import chances, head

    cut = [pieces(text, sentence) for sentence in sentences]
    tokens = [encoder.tokens(wordings(text, spans)) for spans in cut]
    rows = [
        features(text, sentence, encoder.read([[id for ids in own for id in ids]])[0])
        for sentence, own in zip(sentences, tokens, strict=True)
    ]
    by_token = chances(head(HEAD).scores(np.concatenate(rows)))
    found, done = [], 0
    for sentence, spans, own in zip(sentences, cut, tokens, strict=True):
        stops = list(accumulate(map(len, own), initial=done))
        by_piece = np.stack([by_token[first:stop].mean(axis=0) for first, stop in pairwise(stops)])
        # Three tokens in a row are enough to begin or end a game.
        whole = by_token[done : stops[-1], _GAMES]
        runs = [whole[at : at + 3].mean(axis=0) for at in range(max(1, len(whole) - 2))]
        by_piece[:, _GAMES] = np.max(runs, axis=0)
        found.append(Tagged(*sentence, spans, by_piece))
        done = stops[-1]
    return found


def foreign_statements(turn: OwnWords) -> list[Statement]:
    """A request to forget has no text if it means the words before it."""
    return [one for sentence in tag_foreign(turn) for one in _statements(turn.text, sentence)]


def _statements(text: str, sentence: Tagged) -> Iterator[Statement]:
    whole = (sentence.start, sentence.end)
    words, forget = text[slice(*whole)], _chance(sentence, Tag.FORGET, whole)
    if forget >= (_MAY_ASK_TO_FORGET if to_forget_abroad(words) else _LIKELY):
        points_back = forget >= _SURE_TO_FORGET and _chance(sentence, Tag.AMENDS, whole) >= _LIKELY
        words = "" if points_back and not _is_bare(words) else words
        yield Statement(*whole, words, "forget", correction=True, dependent=True)
    elif lasting := _likeliest(text, sentence, Tag.KEEP, _MAY_BELONG, whole):
        for span in _old_and_new(text, sentence, lasting):
            yield from _statement(text, sentence, span)


def _is_bare(request: str) -> bool:
    """Whether it may only give up on the task, as "ach, vergiss das" and "忘了吧" do."""
    clauses = _PAUSE.split(request.rstrip("。！"))
    return all(word_count(clause) <= 2 or len(clause) <= 3 for clause in clauses)


def _old_and_new(text: str, sentence: Tagged, span: Span) -> list[Span]:
    """Part "I no longer work at Acme" from the new fact beside it, which need not name Acme."""
    ended = _likeliest(text, sentence, Tag.ENDED, _LIKELY, span)
    if ended and ended[0] == span[0] and word_count(text[ended[1] : span[1]]) > 2:
        return [ended, (next(a for a, _ in sentence.tokens if a >= ended[1]), span[1])]
    if ended and ended[1] == span[1] and word_count(text[span[0] : ended[0]]) > 2:
        return [(span[0], ended[0]), ended]
    return [span]


def _statement(text: str, sentence: Tagged, span: Span) -> Iterator[Statement]:
    lasts, words = _chance(sentence, Tag.KEEP, span), text[slice(*span)].rstrip(_LOOSE_ENDS)
    if lasts < _POSSIBLE or word_count(words) < 2 or len(words) < 3:
        return
    ended, amends, news = (
        _chance(sentence, tag, span) >= _LIKELY for tag in (Tag.ENDED, Tag.AMENDS, Tag.NEWS)
    )
    news = news or ended or amends
    yield Statement(
        span[0],
        span[0] + len(words),
        words,
        "retract" if ended and not amends else "assert",
        correction=news,
        doubtful=lasts < (_SURE_OF_NEWS if news else _SURE) or words.endswith(("?", "？", "؟")),
        dependent=amends,
        news=text[sentence.start : sentence.end] if news else "",
        about_work=_chance(sentence, Tag.WORK, span) >= _MAY_BE_WORK,
    )


def _within(sentence: Tagged, tag: Tag, span: Span) -> list[tuple[int, int, float]]:
    """The start, end and chance of each piece in a span."""
    every = zip(sentence.tokens, sentence.chances[:, tag].tolist(), strict=True)
    return [(start, end, chance) for (start, end), chance in every if span[0] <= start < span[1]]


def _chance(sentence: Tagged, tag: Tag, span: Span) -> float:
    """The mean chance in a span. Pieces differ widely in length, so they count by it."""
    own = _within(sentence, tag, span)
    return sum((b - a) * chance for a, b, chance in own) / sum(b - a for a, b, _ in own)


def _likeliest(text: str, sentence: Tagged, tag: Tag, least: float, span: Span) -> Span | None:
    """The run of pieces in a span whose chances exceed `least` by the most (Kadane's method)."""
    best, first, total = (0.0, 0, 0), 0, 0.0
    for start, end, chance in _within(sentence, tag, span):
        if total <= 0:
            first, total = start, 0.0
        total += (end - start) * (chance - least)
        best = max(best, (total, first, end), key=lambda run: run[0])
    if not best[0]:
        return None
    _, start, end = best
    edges = [span[0], *(pause.end() for pause in _PAUSE.finditer(text, *span)), span[1]]
    opening, closing = max(at for at in edges if at <= start), min(at for at in edges if at >= end)
    return (
        start if _may_go(text, sentence, tag, (opening, start)) else opening,
        end if _may_go(text, sentence, tag, (end, closing)) else closing,
    )


def _may_go(text: str, sentence: Tagged, tag: Tag, rest: Span) -> bool:
    """Whether the rest of a clause can plainly be cut off. A short one may be "no" or "nicht"."""
    words = text[slice(*rest)].strip(_LOOSE_ENDS + ".!").encode(errors="replace")
    return len(words) > _SHORT_WORD and _chance(sentence, tag, rest) < _PLAINLY_NOT
