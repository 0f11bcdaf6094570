"""Cutting a clause where the tagger says that its lasting part begins or ends."""

import re
from itertools import pairwise

from citemem.gate.statements.clauses import is_governed
from citemem.gate.statements.cues import cues
from citemem.gate.statements.surroundings import Surroundings
from citemem.gate.statements.types import Setting
from citemem.gate.support.check import is_said_outright
from citemem.text.words import Span

_SUBJECT = re.compile(r"(?i)(?:I|im|ive|my|we|our)\b")
_AFTER_PAUSE = re.compile(r"[,:;(]\s*$")
_NEXT_CLAUSE = re.compile(
    r"(?i)\)?(?:[,:]?\s(?=(?:and|so|lol|haha)\b)|[,:]\s(?!(?:except|unless|only|not|if|when"
    r"|until|apart|or|but|though|instead|rather)\b|(?-i:[A-Z][a-z])))"
)
_FEWEST_WORDS = 3


def narrowed(turn: Surroundings, start: int, end: int) -> list[Span]:
    """The clause in parts. A part is cut free only if it says alone what it said in its place."""
    if turn.setting is Setting.DOCUMENT:
        return [(start, end)]
    text, cuts = turn.text, [start, end]
    for first, last in turn.runs(start, end, "lasting"):
        if len(text[first:last].split()) < _FEWEST_WORDS:
            continue
        opens = _SUBJECT.match(text, first) or _AFTER_PAUSE.search(text, start, first)
        if first > start and (not opens or _qualifies(text[start:first], text[first:last])):
            first = start
        pause = _NEXT_CLAUSE.match(text, last, end)
        last = last + pause[0].startswith(")") if pause else end
        if (first, last) != (start, end) and is_said_outright(text[first:last], text[start:end]):
            cuts += [first, last]
    return list(pairwise(sorted(set(cuts))))


def _qualifies(opening: str, rest: str) -> bool:
    """The opening says when the rest holds, or on whose word."""
    return is_governed(opening, rest) or bool(cues(opening) & {"hearsay", "unreal"})
