"""Weighing a statement by what is said around it."""

import re
from collections.abc import Sequence
from dataclasses import replace

from citemem.gate.statements import scenes
from citemem.gate.statements.cues import cues
from citemem.gate.statements.surroundings import Surroundings
from citemem.gate.statements.types import Statement
from citemem.text.words import Span

_SPEAKS_AGAIN = re.compile(
    r"(?i)\b(?:by the way|btw|for context|fyi|in real life|if (?:it|that) (?:helps|matters))\b"
)
_FOR_GOOD = frozenset({"standing", "always", "stop", "general", "self", "we", "for_good"})
_GLANCE = 200
_SURE, _LIKELY, _POSSIBLE = 0.8, 0.6, 0.2


def in_context(
    turn: Surroundings, spans: Sequence[Span], found: list[Statement]
) -> list[Statement]:
    """Drop or doubt the statements that the rest of the turn puts in another light."""
    if not found:
        return []
    said = [turn.text[start : min(end, start + _GLANCE)] for start, end in spans]
    if any(map(scenes.casts_a_role, said)):
        found = [one if one.explicit else replace(one, doubtful=True) for one in found]
    if any(map(_is_bare_order, found)):
        found = [one for one in found if not (_is_bare_order(one) and _has_task(said, one))]
    chances = [(one, _handed_over(turn, one)) for one in found]
    return [
        replace(one, doubtful=True) if chance >= _LIKELY else one
        for one, chance in chances
        if chance < _SURE
    ]


def _handed_over(turn: Surroundings, statement: Statement) -> float:
    """The chance that these are not the user's words about themselves."""
    around = turn.text[max(0, statement.start - 20) : statement.end + 20]
    if statement.explicit or _SPEAKS_AGAIN.search(around):
        return 0.0
    tags = turn.tags(statement.start, statement.end)
    if not tags or not _POSSIBLE <= tags.handed_over < _SURE:
        return tags.handed_over if tags else 0.0
    # A paste is clearest where it begins, and does not end for no reason.
    before = turn.tags(max(0, statement.start - 40), statement.start)
    return max(tags.handed_over, before.handed_over if before else 0.0)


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
