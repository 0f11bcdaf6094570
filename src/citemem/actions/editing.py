"""What a person does to single facts: write, correct, forget, resolve and set their level."""

from datetime import datetime

from citemem.actions import sharing
from citemem.documents.diffs import preview
from citemem.documents.sync import changing, sync
from citemem.errors import ConflictError, InputError, NotFoundError
from citemem.gate import written
from citemem.gate.conflicts.ending import RETRACTION
from citemem.gate.conflicts.retellings import find_retellings, hold_back
from citemem.gate.written import one_of, written_assertion
from citemem.ledger.draft import Assertion, Draft
from citemem.ledger.fact_metadata import sets_of
from citemem.ledger.facts import chosen_end, fact_row, find_facts, get_fact, select_facts
from citemem.ledger.ops import OPS
from citemem.ledger.replay import NOTE_KINDS, FactRow
from citemem.records import LEVELS, Change, Fact, Metadata
from citemem.records.work import FINDING
from citemem.store.workspace import Workspace
from citemem.text.times import to_micros
from citemem.text.words import normalise

_CANDIDATES_SHOWN = 10


def remember(
    ws: Workspace,
    text: str,
    *,
    target: str | None = "user",
    level: str = "normal",
    until: datetime | None = None,
    metadata: Metadata | None = None,
) -> Fact:
    """Store a person's own words as they are. With no target, the words decide the file."""
    with changing(ws, "user", "remember") as draft:
        number = written.remember(
            draft, text, target=target, level=level, until=until, metadata=metadata
        )
        return get_fact(ws.db, number)


def preview_remember(ws: Workspace, text: str) -> str:
    """Return the diff that `remember` would make. It is empty if the text is known already."""
    return preview(ws, lambda draft: written.remember(draft, text, target="user"))


def find_fact(ws: Workspace, reference: int | str) -> Fact:
    """Return a fact by its number, or the one active fact in scope that holds a piece of text."""
    sync(ws)
    if not isinstance(reference, str):
        return get_fact(ws.db, reference)
    digits = reference.strip().removeprefix("#")
    if digits.isdecimal() and len(digits) <= 18:
        return get_fact(ws.db, int(digits))
    piece = normalise(reference)
    if not piece:
        raise InputError("No fact was named. Give its number, or a piece of its text.")
    found = [row for row in select_facts(ws) if piece in normalise(row.text)]
    found = [row for row in found if piece == normalise(row.text)] or found
    if not found:
        raise NotFoundError(f"No active fact holds {reference[:80]!r}. `citemem list` shows them.")
    if len(found) > 1:
        raise ConflictError(_ambiguous(reference, found))
    return get_fact(ws.db, found[0].id)


def _ambiguous(reference: str, found: list[FactRow]) -> str:
    lines = [f"{len(found)} facts hold {reference[:80]!r}, so nothing was changed. Give a number:"]
    lines += [f"  #{row.id}  {' '.join(row.text.split())}" for row in found[:_CANDIDATES_SHOWN]]
    if len(found) > _CANDIDATES_SHOWN:
        lines.append(f"  and {len(found) - _CANDIDATES_SHOWN} more")
    return "\n".join(lines)


def correct(ws: Workspace, fact_id: int, text: str, *, actor: str = "user") -> Fact:
    """Replace a fact by a new one, which takes its place, kind, level and metadata."""
    correction = written_assertion(ws, text, said=ws.now())
    sync(ws)
    retellings = find_retellings(ws, fact_row(ws.db, fact_id), correction.text)
    with changing(ws, actor, f"correct #{fact_id}", repair=True) as draft:
        old = _require_status(ws, fact_id, "corrected", ("active", "pending"))
        if old.kind == RETRACTION:
            raise ConflictError(f"#{old.id} asks to end other facts. See `citemem review`.")
        if old.status == "active" and old.text == correction.text:
            return get_fact(ws.db, old.id)
        assertion = correction._replace(
            said=draft.now_in(old.lineage),
            target=old.target,
            # What a person writes is no longer one of Dream's notes, or an agent's finding.
            kind="fact" if old.kind in (*NOTE_KINDS, FINDING) else old.kind,
            topic="Notes" if old.kind == FINDING else old.topic,
            project=old.project,
            persona=old.persona,
            speaker=old.speaker,
            level=old.level,
            valid_until=_end_to_keep(ws, old),
            metadata=sets_of(ws.db, old),
        )
        new_id = _replace_fact(draft, old, assertion)
        if old.status == "pending":
            draft.act("discard", old)
        hold_back(draft, retellings)
        corrected = get_fact(ws.db, new_id)
    sharing.remind(ws)
    return corrected


def forget(ws: Workspace, *fact_ids: int, actor: str = "user") -> Change:
    """Forget facts in one change: all of them, or none."""
    sync(ws)
    rows = {row.id: row for row in (fact_row(ws.db, number) for number in fact_ids)}
    retellings = [find_retellings(ws, row) for row in rows.values()]
    with changing(ws, actor, f"forget {_named(list(rows))}", repair=True) as draft:
        allowed = ("active", "pending", "superseded", "resolved", "archived")
        for number in rows:
            draft.act("forget", _require_status(ws, number, "forgotten", allowed))
        for found in retellings:
            hold_back(draft, found)
        change = draft.logged()
    sharing.remind(ws)
    return change


def retellings_found(ws: Workspace, change: Change) -> list[Fact]:
    """The facts that retell what this change forgot or corrected, and now await review."""
    asked = find_facts(ws.db, status="pending", reason="retelling", changed=change.seq)
    return [get_fact(ws.db, int(request.replaces)) for request in asked]


def set_level(
    ws: Workspace, fact_ids: int | list[int], level: str, *, actor: str = "user"
) -> Change | None:
    """Return the one change, or None if every fact had that level already."""
    level = one_of("level", level, LEVELS)
    numbers = fact_ids if isinstance(fact_ids, list) else [fact_ids]
    with changing(ws, actor, f"level {_named(numbers)} {level}") as draft:
        for number in numbers:
            row = _require_status(ws, number, "given a level")
            if row.level != level:
                draft.act("level", row, level=level)
        return draft.change


def set_end(ws: Workspace, fact_id: int, until: datetime | None) -> Change | None:
    """Set when a fact leaves prompts, or with None that it never does. Its sources stay."""
    end = None if until is None else to_micros(until)
    with changing(ws, "user", f"end date #{fact_id}") as draft:
        row = _require_status(ws, fact_id, "given an end date")
        if row.valid_until != end:
            draft.act("expire", row, valid_until=end)
        return draft.change


def _end_to_keep(ws: Workspace, row: FactRow) -> int | None:
    was_set = OPS.exists(ws.db, lineage=row.lineage, fact=row.id, kind="expire", live=1)
    return chosen_end(row._replace(basis="written") if was_set else row, ws.now())


def _named(numbers: list[int]) -> str:
    return f"#{numbers[0]}" if len(numbers) == 1 else f"{len(numbers)} facts"


def resolve(ws: Workspace, fact_id: int, *, actor: str = "user") -> Change:
    """Mark an unfinished task, or any other fact, as over and done with."""
    with changing(ws, actor, f"resolve #{fact_id}") as draft:
        draft.act("resolve", _require_status(ws, fact_id, "resolved"))
        return draft.logged()


def _require_status(
    ws: Workspace, fact_id: int, verb: str, allowed: tuple[str, ...] = ("active",)
) -> FactRow:
    row = fact_row(ws.db, fact_id)
    if row.status in allowed:
        return row
    active = find_facts(ws.db, lineage=row.lineage, status="active")
    remedy = f"#{active[0].id} stands now." if active else f"See `citemem log --fact {row.id}`."
    state = "already forgotten" if row.status == verb == "forgotten" else row.status
    raise ConflictError(f"#{row.id} is {state}, so it cannot be {verb}. {remedy}")


def _replace_fact(draft: Draft, old: FactRow, correction: Assertion) -> int:
    """Give the number of the successor: a new fact, or one that says the same already."""
    db = draft.ws.db
    same = find_facts(db, status="active", hash=draft.ws.digest(correction.text))
    twin = next((row for row in same if _stands_in_for(row, old)), None)
    if twin is None:
        return draft.new_fact(correction, lineage=old.lineage)
    level = max(old.level, twin.level, key=LEVELS.index)
    draft.assert_again(twin, correction._replace(said=draft.now_in(twin.lineage), level=level))
    for row in find_facts(db, status="active", lineage=old.lineage):
        if row.id != twin.id:
            draft.act("retire", row, by=twin.id)
    return twin.id


def _stands_in_for(row: FactRow, old: FactRow) -> bool:
    """Whether it is another fact, of the same speaker, that is seen wherever the old one was."""
    return (
        row.id != old.id
        and row.kind not in NOTE_KINDS
        and row.project in (None, old.project)
        and (row.persona, row.speaker) == (old.persona, old.speaker)
        and (row.target == "soul") == (old.target == "soul")
    )
