"""Weighing a statement by what is said around it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from citemem.gate.statements import scenes
from citemem.gate.statements.cues import cues
from citemem.gate.statements.framing import unframe
from citemem.gate.statements.types import Statement
from citemem.models import embedding
from citemem.text.words import Span

_LEAD_END = re.compile(r":\s|\s[–—-]{1,2}\s")
_SPEAKS_AGAIN = re.compile(
    r"(?i)\b(?:by the way|btw|for context|fyi|in real life|if (?:it|that) (?:helps|matters))\b"
)
_MARKED = re.compile(r":|[ \r]*\n| [–—-]{1,2} ")
_POINTS = re.compile(r"(?i)\b(?:this|these|following)\b(?! \w+ for me)")
_ADDS = re.compile(r"(?i)\s*(?:also|and|oh|plus|anyway)\b")
_SET_APART = re.compile(r"[\s:]*(?:[\"“'‘>`<])")
_FOR_GOOD = frozenset({"standing", "always", "stop", "general", "self", "we", "for_good"})
_GLANCE = 200
_PARAGRAPH = 600
_LEADS_READ = 3
_LONGEST_LEAD = 2000
_SURE, LIKELY, _UNMARKED = 0.65, 0.55, 0.2


def in_context(text: str, spans: Sequence[Span], found: list[Statement]) -> list[Statement]:
    """Drop or doubt the statements that the rest of the turn puts in another light."""
    if not found:
        return []
    said = [text[start : min(end, start + _GLANCE)] for start, end in spans]
    if any(map(scenes.casts_a_role, said)):
        found = [one if one.explicit else replace(one, doubtful=True) for one in found]
    if any(map(_is_bare_order, found)):
        found = [one for one in found if not (_is_bare_order(one) and _has_task(said, one))]
    for start, end in _leads(text, spans, found):
        # A colon or a line break is itself a sign that something is being introduced.
        marked = _MARKED.match(text, end)
        chance = hands_over(text[start:end]) - (
            0 if marked or _POINTS.search(text, start, end) else _UNMARKED
        )
        if chance >= LIKELY:
            reach = len(text) if marked else end + _PARAGRAPH
            kept = [o for o in found if not end < o.end <= reach or _is_own_anyway(text, o)]
            doubted = [replace(one, doubtful=True) for one in found if one not in kept]
            return kept if chance >= _SURE else sorted(kept + doubted, key=lambda one: one.start)
    return found


def hands_over(sentence: str) -> float:
    """The chance that what follows this sentence is not the user speaking for themselves."""
    embedder = embedding.default_embedder()
    if embedder is None or not re.search("[A-Za-z]{2}", sentence):
        return 0.0
    from citemem.gate.statements import head

    return head.chance("handover", sentence[:_GLANCE], embedder)


def _has_task(said: list[str], order: Statement) -> bool:
    """Whether the turn asks for something. A question claims only orders that name no style."""
    if any(order.text in sentence and sentence.endswith("?") for sentence in said):
        return True
    asks = {"task"} if "style" in cues(order.text) else {"task", "question"}
    return any(
        found & asks and not found & {"instruction", "standing", "always"}
        for found in map(cues, said)
    )


def _is_bare_order(statement: Statement) -> bool:
    """An order that does not say it is for good. Beside a task, it is for that task."""
    found = cues(statement.text)
    is_order = "instruction" in found and not statement.explicit and not statement.dependent
    return is_order and not found & _FOR_GOOD


def _leads(text: str, spans: Sequence[Span], found: list[Statement]) -> Iterator[Span]:
    """The turn's opening sentences, or their parts before a colon, that might introduce a text."""
    for start, end in spans[: _LEADS_READ if found else 0]:
        mark = _LEAD_END.search(text, start, min(end, start + _GLANCE))
        end = mark.start() if mark else end
        if end - start > _LONGEST_LEAD:
            continue
        is_statement = not mark and any(start <= one.start < end for one in found)
        framed = unframe(text, start, end + 1 if mark else end)
        is_own = framed.start >= framed.end or framed.correction or framed.explicit
        is_own = is_own or bool(_ADDS.match(text, end))
        # A quotation straight after the lead is all that it hands over.
        if end < found[-1].end and not (is_statement or is_own or _SET_APART.match(text, end)):
            yield start, end


def _is_own_anyway(text: str, statement: Statement) -> bool:
    around = text[max(0, statement.start - 20) : statement.end + 20]
    is_order = "for_good" in cues(statement.text) and "\n" not in text
    return (
        statement.explicit
        or statement.action == "forget"
        or is_order
        or bool(_SPEAKS_AGAIN.search(around))
    )
