"""Turning the tagger's chances for each token into whole stretches of words."""

import math
import re
from collections.abc import Iterator

from citemem.gate.extract.tagger import Tag, Tagged
from citemem.text.words import Span

_WORTH_A_LOOK = 0.15
_WEIGHT_OF_A_TOKEN = 0.5
_OPENS = "([\"“‘'*_:,—–"
_SUBJECT = re.compile(r"(?i)\b(?:I|we) $")
_CLOSING_NUMBER = re.compile(r" #?\d[\w:./-]*(?<![.:])(?=[,;.!?]|$)")


def lasting_spans(text: str, sentence: Tagged) -> list[Span]:
    """The likeliest way to cut statements from a sentence, if it holds any (Viterbi's method)."""
    keep, first, last = (sentence.chances[:, tag] for tag in (Tag.KEEP, Tag.FIRST, Tag.LAST))
    peak = float(keep.max())
    if peak < _WORTH_A_LOOK:
        return []

    def odds(chance: float) -> float:
        """Log-odds relative to the peak, so that a doubtful statement is not also cut short."""
        share = min(max(chance / peak, 0.02), 0.98)
        return math.log(share / (1 - share))

    outside: tuple[float, list[Span]] = (0.0, [])
    inside: tuple[float, list[Span], int] = (-math.inf, [], 0)
    for index, (start, end) in enumerate(sentence.tokens):
        if start < end and (not index or _starts_word(text, start)):
            inside = max(inside, (outside[0] + odds(first[index]), outside[1], start))
        inside = (inside[0] + _WEIGHT_OF_A_TOKEN * odds(keep[index]), *inside[1:])
        if _ends_word(text, end, sentence.end):
            outside = max(outside, (inside[0] + odds(last[index]), [*inside[1], (inside[2], end)]))
    return [_balanced(text, span, sentence) for span in outside[1]]


def _starts_word(text: str, start: int) -> bool:
    before = text[max(0, start - 2) : start]
    is_apostrophe = before[-1] == "'" and before[0].isalpha()
    return before[-1].isspace() or (before[-1] in _OPENS and not is_apostrophe)


def _ends_word(text: str, end: int, limit: int) -> bool:
    """Only punctuation may follow before the next space, so that "node.js" stays whole."""
    rest = text[end : min(limit, end + 40)]
    word = rest.split(None, 1)[0] if rest[:1].strip() else ""
    return word[:1] in ",;—–" or not any(letter.isalnum() or letter in "+#%/" for letter in word)


def _balanced(text: str, span: Span, sentence: Tagged) -> Span:
    """The span without a dangling comma, and with the other half of its brackets and quotes.

    It also takes in an "I" just before it, and a number that closes its clause: "shed 14" is
    never cut to "shed".
    """
    start, end = span
    if subject := _SUBJECT.search(text, max(sentence.start, start - 3), start):
        start = subject.start()
    if text[end - 1].isalpha() and (number := _CLOSING_NUMBER.match(text, end, sentence.end)):
        end = number.end()
    end = start + len(text[start:end].rstrip(" ,;:-–—("))
    for opening, closing in ("()", "``", '""', "“”"):
        words = text[start:end]
        is_open = (
            words.count(opening) % 2
            if opening == closing
            else words.count(opening) > words.count(closing)
        )
        if is_open and opening == closing and text[start - 1 : start] == opening:
            start -= 1
        elif is_open and (at := text.find(closing, end, sentence.end)) >= 0:
            end = at + 1
    return start, end


def stretches(sentence: Tagged, tag: Tag, least: float = 0.5) -> Iterator[Span]:
    """Each run of tokens whose chance of a tag is at least half of `least`, and once all of it."""
    run: list[Span] = []
    is_sure = False
    for token, chance in zip(
        [*sentence.tokens, (0, 0)], [*sentence.chances[:, tag], 0], strict=True
    ):
        if chance >= least / 2:
            run.append(token)
            is_sure = is_sure or chance >= least
        else:
            if is_sure:
                yield run[0][0], run[-1][1]
            run, is_sure = [], False
