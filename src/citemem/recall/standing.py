"""The standing part of a prompt: the facts that hold here, whatever is asked."""

from math import log2
from typing import NamedTuple

from citemem.ledger.facts import select_facts
from citemem.ledger.replay import NOTE_KINDS, FactRow
from citemem.recall.fading import freshness
from citemem.recall.wording import fact_line, fit, sections
from citemem.store.workspace import Workspace
from citemem.text.words import count_tokens

LOW_AUTHORITY = "Low authority (guesses and notes, not the user's words):"
_VOICE = "The assistant's voice:"
_USER = "About the user:"
_WORK = "About the work:"
_PROJECT = "About this project:"
_SKILLS = "Skills that the user has taught:"
_HEADINGS = (_VOICE, _USER, _WORK, _PROJECT, _SKILLS, LOW_AUTHORITY)

_LEVELS = {"faint": -3.0, "vivid": 3.0, "seared": 100.0}
_BASES = {"written": 0.5, "reported": -1.0}


class Standing(NamedTuple):
    text: str
    keys: list[str]


def standing_part(ws: Workspace, room: int) -> Standing:
    """Whole facts by priority, and a count of the rest.

    Ages are counted from the newest fact, not from now, and the facts chosen stand in the order of
    their numbers. So the bytes change only when memory does, or when a fact's last day passes.
    """
    now = ws.now()
    facts = [fact for fact in select_facts(ws) if holds(fact, now)]
    newest = max((fact.said or 0 for fact in facts), default=0)
    facts.sort(key=lambda fact: (_priority(fact, newest), fact.id), reverse=True)
    # No line is shorter than four tokens, so those further down cannot all be reached anyway.
    lines = {fact_line(fact, heading_for(fact)): fact.id for fact in facts[: max(room // 4, 0)]}
    kept = fit(lines, room)
    if len(kept) < len(facts):
        room -= count_tokens(_left_out(len(facts)))
        kept = fit(lines, room)
    rest = _left_out(len(facts) - len(kept)) if len(kept) < len(facts) and room >= 0 else ""
    kept.sort(key=lines.__getitem__)
    return Standing(sections(kept, _HEADINGS) + rest, [line.key for line in kept])


def holds(fact: FactRow, now: int) -> bool:
    return fact.status == "active" and (fact.valid_until is None or fact.valid_until >= now)


def is_guess(fact: FactRow) -> bool:
    return fact.kind != "skill" and (fact.basis == "inferred" or fact.kind in NOTE_KINDS)


def heading_for(fact: FactRow) -> str:
    if is_guess(fact):
        return LOW_AUTHORITY
    if fact.kind == "skill":
        return _SKILLS
    if fact.target == "memory":
        return _PROJECT if fact.project else _WORK
    return _VOICE if fact.target == "soul" else _USER


def _priority(fact: FactRow, newest: int) -> float:
    """What shapes every reply comes before what a query could fetch when it matters."""
    shapes_replies = fact.target == "soul" or fact.kind == "preference"
    return (
        _LEVELS.get(fact.level, 0.0)
        + _BASES.get(fact.basis, 0.0)
        + freshness(fact.level, newest - (fact.said or 0))
        + 0.25 * log2(min(max(fact.sources, 1), 8))
        + 0.75 * shapes_replies
        + 0.25 * (fact.project is not None)
        - 10 * is_guess(fact)
    )


def _left_out(count: int) -> str:
    return f"\n{count} more {'fact was' if count == 1 else 'facts were'} left out.\n"
