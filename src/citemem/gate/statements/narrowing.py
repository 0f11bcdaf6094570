"""Cutting a clause where the tagger says that its lasting part begins or ends."""

import re
from itertools import pairwise

from citemem.gate.statements.clauses import is_governed
from citemem.gate.statements.cues import cues
from citemem.gate.statements.surroundings import Surroundings
from citemem.gate.statements.types import Setting
from citemem.text.words import Span

_OWNED = re.compile(r"(?i)(?:my|our)\b")
_SUBJECT = re.compile(r"(?i)(?:I|im|ive|my|we|our)\b")
_AWAITS_OBJECT = re.compile(
    r"(?i)\b(?:(?:I|we)(?:['’]\w+)?(?: (?:\w+ly|always|never|also|just|still|been))? \w+"
    r"|at|by|for|from|in|of|on|to|with|about) $"
)
_SUBORDINATES = re.compile(r"(?i)\b(?:that|when|if|while|where|until|after|before) $")
_AFTER_PAUSE = re.compile(r"[,:;(]\s*$")
_NEXT_CLAUSE = re.compile(
    r"(?i)\)?(?:[,:]?\s(?=(?:and|so|lol|haha)\b)|[,:]\s(?!(?:except|unless|only|not|if|when"
    r"|until|apart|or|but|though|instead|rather)\b|(?-i:[A-Z][a-z])))"
)
_TALK_GOES_ON = re.compile(r"(?i)(?:(?:and|so) )?(?:I|we|it|which|so)\b")
_VERB = re.compile(r"(?i)(?<!who)(?<!that) (?:is|are|was|were|has|have|\w+(?:s|ed)) \w")
_FEWEST_WORDS = 3
_REACH = 60


def narrowed(turn: Surroundings, start: int, end: int) -> list[Span]:
    """The clause in parts. A part is cut free only if it says alone what it said in its place."""
    from citemem.gate.support.check import check_support

    if turn.setting is Setting.DOCUMENT:
        return [(start, end)]
    text, cuts = turn.text, [start, end]
    for first, last in _lasting_runs(turn, start, end):
        opens = _has_subject(text, first) or _AFTER_PAUSE.search(text, start, first)
        if first > start and (not opens or _qualifies(text[start:first], text[first:last])):
            first = start
        pause = _NEXT_CLAUSE.match(text, last, end)
        # In flowing prose, what follows a comma or an "and" is mostly the same clause going on.
        if pause and turn.setting is Setting.TALK and not _TALK_GOES_ON.match(text, pause.end()):
            pause = None
        last = last + pause[0].startswith(")") if pause else end
        words = text[first:last]
        is_part = (first, last) != (start, end) and not _is_bare_thing(words)
        if is_part and check_support(words, [{"role": "user", "text": text[start:end]}]).supported:
            cuts += [first, last]
    return list(pairwise(sorted(set(cuts))))


def _lasting_runs(turn: Surroundings, start: int, end: int) -> list[Span]:
    """A run that is subordinate, or has no subject of its own, goes on from the one before it."""
    runs: list[Span] = []
    for first, last in turn.runs(start, end, "lasting"):
        is_subordinate = _SUBORDINATES.search(turn.text, start, first)
        if runs and (is_subordinate or not _has_subject(turn.text, first)):
            first = runs.pop()[0]
        runs.append((first, last))
    return [run for run in runs if len(turn.text[slice(*run)].split()) >= _FEWEST_WORDS]


def _has_subject(text: str, at: int) -> bool:
    """In "I keep my spices here", "my spices" is an object."""
    is_object = _OWNED.match(text, at) and _AWAITS_OBJECT.search(text, max(0, at - _REACH), at)
    return bool(_SUBJECT.match(text, at)) and not is_object


def _is_bare_thing(words: str) -> bool:
    """ "My new sofa" says nothing once it is cut out of its sentence."""
    return bool(_OWNED.match(words)) and not _VERB.search(words)


def _qualifies(opening: str, rest: str) -> bool:
    """The opening says when the rest holds, or on whose word."""
    return is_governed(opening, rest) or bool(cues(opening) & {"hearsay", "unreal"})
