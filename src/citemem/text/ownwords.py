"""Which parts of a user's turn are the user speaking for themselves."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache

from citemem.text.machine import machine_spans
from citemem.text.pasted import pasted_spans
from citemem.text.sentences import trimmed
from citemem.text.words import Span

_FENCE = re.compile(r"```+|~~~+|\"\"\"|'''")
_QUOTED_LINE = re.compile(r"^[ \t]{0,8}>.*", re.MULTILINE)
_INDENTED = re.compile(r"(?<=\n\n)(?:(?: {4}|\t)(?![ \t]*+[-*\d]).*+\n?)++")
_TAG = re.compile(r"<(/?)([A-Za-z][\w-]{0,40})(?:\s[^<>]{0,200})?>")
_QUOTATION = re.compile(
    r"\"[^\"]{1,5000}+\"|“[^“”]{1,5000}+[”\"]|„[^„“”]{1,5000}+[“”]|«[^«»]{1,5000}+»"
    r"|「[^「」]{1,5000}+」|`[^`\n]{1,500}+`"
    r"|(?<![\w'’])['‘](?=\w)(?:[^'‘’\n]|(?<=\w)['’](?=\w)){1,1000}+['’](?!\w)"
)
_WRAPPED = re.compile(r"[\"“][^\"“”\n]++[\"”]")
_SPEAKER = re.compile(r"\b(?:I|(?i:i'm|i’m|my|we|our|me|you|always|never|remember|ich|je))\b|\bi ")
_MAKES_OWN = re.compile(
    r"(?i)\b(?:remember|note|save|store|memori[sz]e|memory|forget|about me)"
    r"(?: this| that| down| the following)?[:,]?\s*$|记住[:：，]?\s*$"
)
_NAMES_PHRASE = re.compile(
    r"(?i)\b(?:(?:never|don['’]t|do not) (?:ever )?(?:say|write|use)|(?:stop|avoid) \w+ing"
    r"|phrases?(?: like)?|called|titled|named|sign\w*(?: \w+){0,3} (?:with|as)"
    r"|(?:start|begin|open|end|close)\w*(?: \w+){0,3} with|favou?rite \w+ is|motto is)\s*$"
)
_LONGEST_NAME = 8


def own_spans(text: str) -> list[Span]:
    """Find what is left without code, quotations, reported speech, pasted and machine text.

    Short quoted names and titles stay. So does a turn wrapped whole in quotation marks.
    """
    return list(_own_spans(text))


@lru_cache(maxsize=2)
def _own_spans(text: str) -> list[Span]:
    """The work of `own_spans`, cached because Dream asks several times about each turn."""
    start, end = _unwrapped(text)
    foreign = [(0, start), (end, len(text)), *machine_spans(text)]
    for find in (_blocks, _quotations, pasted_spans):
        foreign += find(_masked(text, foreign))
    return [
        span for gap in _gaps(foreign, len(text)) if _has_words(text, span := trimmed(text, *gap))
    ]


def _has_words(text: str, span: Span) -> bool:
    return any(character.isalnum() for character in text[span[0] : span[1]])


def _unwrapped(text: str) -> Span:
    start, end = trimmed(text, 0, len(text))
    return (start + 1, end - 1) if _WRAPPED.fullmatch(text, start, end) else (0, len(text))


def _gaps(spans: Iterable[Span], length: int) -> Iterator[Span]:
    position = 0
    for start, end in sorted(spans):
        if start > position:
            yield position, start
        position = max(position, end)
    if position < length:
        yield position, length


def _masked(text: str, spans: Iterable[Span]) -> str:
    """The text with NULs over the spans, so that later steps see only where something stood."""
    parts, position = [], 0
    for start, end in _gaps(spans, len(text)):
        parts += ["\0" * (start - position), text[start:end]]
        position = end
    return "".join(parts).ljust(len(text), "\0")


def _blocks(text: str) -> Iterator[Span]:
    yield from _fenced(text)
    yield from _tagged(text)
    for pattern in (_QUOTED_LINE, _INDENTED):
        yield from (match.span() for match in pattern.finditer(text))


def _fenced(text: str) -> Iterator[Span]:
    opening = None
    for fence in _FENCE.finditer(text):
        if opening is None:
            opening = fence
        elif fence[0].startswith(opening[0]):
            yield opening.start(), fence.end()
            opening = None
    if opening:
        yield opening.start(), len(text)


def _tagged(text: str) -> Iterator[Span]:
    opened: dict[str, int] = {}
    for tag in _TAG.finditer(text):
        if not tag[1]:
            opened.setdefault(tag[2], tag.start())
        elif tag[2] in opened:
            yield opened.pop(tag[2]), tag.end()


def _quotations(text: str) -> Iterator[Span]:
    for quotation in _QUOTATION.finditer(text):
        before = text[max(0, quotation.start() - 40) : quotation.start()]
        is_short = len(quotation[0].split()) <= _LONGEST_NAME
        if _MAKES_OWN.search(before) or (is_short and _NAMES_PHRASE.search(before)):
            continue
        is_code = quotation[0][0] == "`"
        is_name = is_short and quotation[0][0] not in "「«„" and before.rstrip()[-1:] != ":"
        if _SPEAKER.search(quotation[0]) or not (is_code or is_name):
            yield quotation.span()
