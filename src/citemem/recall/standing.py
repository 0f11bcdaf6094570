"""The standing part of a prompt: the facts that hold here, whatever is asked."""

from collections.abc import Container

from citemem.ledger.facts import foremost_facts
from citemem.ledger.replay import NOTE_KINDS, FactRow
from citemem.quick_typing import NamedTuple
from citemem.recall.findings import marked_if_stale
from citemem.recall.retold import without_retellings
from citemem.recall.wording import fact_line, fit, sections
from citemem.records.work import is_finding
from citemem.store.workspace import Workspace
from citemem.text.words import count_tokens

DAY = 86_400_000_000
HALF_LIFE_DAYS = {"faint": 30.0, "normal": 180.0, "vivid": 720.0, "seared": float("inf")}
"""How slowly things lose weight, in ranking and in the prompt's budget."""

LOW_AUTHORITY = "Low authority (guesses and notes, not the user's words):"
_VOICE = "The assistant's voice:"
_USER = "About the user:"
_WORK = "About the work:"
_PROJECT = "About this project:"
_FOUND = "What agents found out here (their own notes, which give way to the user's word):"
_SKILLS = "Skills that the user has taught:"
_HEADINGS = (_VOICE, _USER, _WORK, _PROJECT, _SKILLS, _FOUND, LOW_AUTHORITY)


_HALF_LIVES = {level: min(days, 1e6) * DAY for level, days in HALF_LIFE_DAYS.items()}


class Standing(NamedTuple):
    text: str
    keys: list[str]


def standing_part(ws: Workspace, room: int, known: Container[FactRow] = ()) -> Standing:
    """Whole facts by priority, and a count of the rest.

    Ages are counted from the newest fact, not from now, and the facts chosen stand in the order of
    their numbers. So the bytes change only when memory does, or when a fact's last day passes.
    Facts that are `known` to the agent already are left out, and count as shown.
    """
    # A line takes several tokens, so facts further down than this would not be reached.
    facts, count = _foremost(ws, max(room // 4, 0))
    said = {fact.id for fact in facts if fact in known}
    lines = {fact_line(fact, heading_for(fact)): fact.id for fact in facts if fact.id not in said}
    skipped = [fact_line(fact, "").key for fact in facts if fact.id in said]
    count -= len(skipped)
    kept = fit(lines, room)
    if len(kept) < count:
        room -= count_tokens(_left_out(count))
        kept = fit(lines, room)
    rest = _left_out(count - len(kept)) if len(kept) < count and room >= 0 else ""
    kept.sort(key=lines.__getitem__)
    return Standing(sections(kept, _HEADINGS) + rest, [line.key for line in kept] + skipped)


def holds(fact: FactRow, now: int) -> bool:
    return fact.status == "active" and (fact.valid_until is None or fact.valid_until >= now)


def is_guess(fact: FactRow) -> bool:
    return fact.kind != "skill" and (fact.basis == "inferred" or fact.kind in NOTE_KINDS)


def heading_for(fact: FactRow) -> str:
    if is_guess(fact):
        return LOW_AUTHORITY
    if fact.kind == "skill":
        return _SKILLS
    if is_finding(fact.kind, fact.basis):
        return _FOUND
    if fact.target == "memory":
        return _PROJECT if fact.project else _WORK
    return _VOICE if fact.target == "soul" else _USER


def _foremost(ws: Workspace, most: int) -> tuple[list[FactRow], int]:
    """The facts of highest priority, and how many hold in all."""
    with ws.db.snapshot():
        facts, count = foremost_facts(ws, most, _HALF_LIVES)
        shown = marked_if_stale(ws, without_retellings(ws.db, facts))
    return shown, count - len(facts) + len(shown)


def _left_out(count: int) -> str:
    return f"\n{count} more {'fact was' if count == 1 else 'facts were'} left out.\n"
