"""The standing part of a prompt: the facts that hold here, whatever is asked."""

from typing import NamedTuple

from citemem.ledger.facts import IN_SCOPE, fact_rows, scope
from citemem.ledger.replay import NOTE_KINDS, FactRow
from citemem.recall.fading import DAY, HALF_LIFE_DAYS
from citemem.recall.retold import without_retellings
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

_HOLDS = f"status = 'active' AND (valid_until IS NULL OR valid_until >= :now) AND {IN_SCOPE}"

_HALF_LIVES = " ".join(
    f"WHEN '{level}' THEN {min(days, 1e6) * DAY:.1f}" for level, days in HALF_LIFE_DAYS.items()
)
# In SQL, so that thousands of facts are never loaded to choose a hundred. What shapes every
# reply comes before what a query could fetch when it matters.
_PRIORITY = f"""(
    CASE level WHEN 'seared' THEN 100 WHEN 'vivid' THEN 3 WHEN 'faint' THEN -3 ELSE 0 END
    + CASE basis WHEN 'written' THEN 0.5 WHEN 'reported' THEN -1 ELSE 0 END
    + 1 / (1 + (:newest - CASE WHEN said > 0 THEN said ELSE 0 END)
        / CASE level {_HALF_LIVES} ELSE 1.0 END)
    + 0.75 * sources / (sources + 2)
    + CASE WHEN target = 'soul' OR kind = 'preference' THEN 0.75 ELSE 0 END
    + CASE WHEN project IS NULL THEN 0 ELSE 0.25 END
    - CASE WHEN kind <> 'skill' AND (basis = 'inferred' OR kind IN {NOTE_KINDS}) THEN 10 ELSE 0 END
)"""


class Standing(NamedTuple):
    text: str
    keys: list[str]


def standing_part(ws: Workspace, room: int) -> Standing:
    """Whole facts by priority, and a count of the rest.

    Ages are counted from the newest fact, not from now, and the facts chosen stand in the order of
    their numbers. So the bytes change only when memory does, or when a fact's last day passes.
    """
    # A line takes several tokens, so facts further down than this would not be reached.
    facts, count = _foremost(ws, max(room // 4, 0))
    lines = {fact_line(fact, heading_for(fact)): fact.id for fact in facts}
    kept = fit(lines, room)
    if len(kept) < count:
        room -= count_tokens(_left_out(count))
        kept = fit(lines, room)
    rest = _left_out(count - len(kept)) if len(kept) < count and room >= 0 else ""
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


def _foremost(ws: Workspace, most: int) -> tuple[list[FactRow], int]:
    """The facts of highest priority, and how many hold in all."""
    here = {"now": ws.now(), **scope(ws)}
    holding = f"FROM facts WHERE profile = :p AND {_HOLDS}"
    with ws.db.snapshot():
        count, newest = ws.db.one(f"SELECT COUNT(*), MAX(said) {holding}", **here)
        ask = f"SELECT id {holding} ORDER BY {_PRIORITY} DESC, id DESC LIMIT :most"
        ids = ws.db.column(ask, newest=max(newest or 0, 0), most=min(most, count), **here)
        rows = {row.id: row for row in fact_rows(ws.db, "id IN (:ids)", ids=ids)}
        shown = without_retellings(ws.db, (rows[number] for number in ids))
    return shown, count - len(ids) + len(shown)


def _left_out(count: int) -> str:
    return f"\n{count} more {'fact was' if count == 1 else 'facts were'} left out.\n"
