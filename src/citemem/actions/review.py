"""A person's decisions on the proposals that the gate held back. Agents cannot reach these."""

import sys
from collections.abc import Sequence

from citemem.actions.refresh import refresh
from citemem.actions.scope import in_scope
from citemem.documents.diffs import preview
from citemem.documents.sync import changing
from citemem.errors import ConflictError
from citemem.gate.conflicts.ending import RETRACTION, keep_the_rest
from citemem.gate.conflicts.nearness import nearest, overlap
from citemem.gate.conflicts.neighbours import said_before
from citemem.gate.conflicts.relations import Relation, as_request, ending
from citemem.gate.written import written_assertion
from citemem.learn import runs
from citemem.ledger.draft import Draft
from citemem.ledger.facts import (
    FACTS,
    fact_row,
    facts_changed_after,
    find_facts,
    replaced_ids,
    select_facts,
    with_evidence,
)
from citemem.ledger.ops import find_ops
from citemem.ledger.replay import NOTE_KINDS, FactRow
from citemem.records import Change, Fact
from citemem.store.log import CHANGES
from citemem.store.workspace import Workspace

_MOST_JUDGED = 3


def pending(
    ws: Workspace, *, everywhere: bool = True, after: int = 0, limit: int = 1_000_000
) -> list[Fact]:
    """Return the proposals that await review, by default in every project."""
    refresh(ws)
    rows = select_facts(ws, "pending", everywhere=everywhere, after=after, limit=limit)
    return with_evidence(ws.db, rows)


def count_pending(ws: Workspace, *, everywhere: bool = True) -> int:
    refresh(ws)
    owners = FACTS.rows(ws.db, ["project", "persona"], status="pending")
    return sum(everywhere or in_scope(ws, *owner) for owner in owners)


def pending_of_run(ws: Workspace, run_id: int) -> list[int]:
    ids = list(runs.get_run(ws.db, run_id).pending)
    rows = find_facts(ws.db, status="pending", id=ids)
    return [row.id for row in rows]


def preview_approval(ws: Workspace, fact_id: int) -> str:
    """Return the diff that approving a proposal would make. It is empty during a freeze."""
    return "" if ws.frozen else preview(ws, lambda draft: _draft_approval(draft, fact_id))


def would_end(ws: Workspace, fact_id: int) -> list[Fact]:
    """Return the facts that approving a proposal would end."""
    return with_evidence(ws.db, _would_end(ws, fact_row(ws.db, fact_id)))


def apply(
    ws: Workspace, fact_ids: Sequence[int], *, text: str | None = None, keep_both: bool = False
) -> Change:
    """Approve proposals. With `text`, the person's own wording is stored instead."""
    if len(set(fact_ids)) > 1 and text is None and not keep_both:
        return apply_together(ws, fact_ids)
    with changing(ws, "user", _cause("apply", fact_ids)) as draft:
        for fact_id in dict.fromkeys(fact_ids):
            _draft_approval(draft, fact_id, text=text, keep_both=keep_both)
        return draft.logged()


def apply_together(ws: Workspace, fact_ids: Sequence[int]) -> Change:
    """Approve proposals wholesale. Nobody has seen each diff, so what was said later stands."""
    with changing(ws, "user", _cause("apply", fact_ids)) as draft:
        for fact_id in dict.fromkeys(fact_ids):
            fact = _reviewable(ws, fact_id)
            newer = [
                other
                for other in _would_end(ws, fact)
                if other.id not in replaced_ids(fact) and said_before(fact.said, other.said)
            ]
            _draft_approval(draft, fact_id, keep_both=bool(newer))
            if newer:
                draft.act("retire", fact_row(ws.db, fact_id), by=newer[0].id)
        return draft.logged()


def discard(ws: Workspace, fact_ids: Sequence[int]) -> Change:
    """Reject proposals. The same words will not be proposed again."""
    with changing(ws, "user", _cause("discard", fact_ids), repair=True) as draft:
        for fact_id in dict.fromkeys(fact_ids):
            draft.act("discard", _reviewable(ws, fact_id))
        return draft.logged()


def archive_run(ws: Workspace, run_id: int) -> None:
    """Take a run off the list, and its proposals out of the queue."""
    if runs.is_running(ws.db, run_id):
        raise ConflictError(f"Run {run_id} is still running. Cancel it first.")
    with changing(ws, "user", f"archive dream {run_id}") as draft:
        for fact_id in pending_of_run(ws, run_id):
            draft.act("archive", fact_row(ws.db, fact_id))
        runs.mark_archived(ws.db, run_id, True)


def unarchive_run(ws: Workspace, run_id: int) -> None:
    """Put a run back on the list, and the proposals that went with it back in the queue."""
    runs.get_run(ws.db, run_id)
    with changing(ws, "user", f"restore dream {run_id}") as draft:
        seqs = CHANGES.column(ws.db, "seq", cause=f"archive dream {run_id}")
        draft.switch_off(find_ops(ws.db, seq=seqs, live=1))
        runs.mark_archived(ws.db, run_id, False)


def _draft_approval(
    draft: Draft, fact_id: int, *, text: str | None = None, keep_both: bool = False
) -> None:
    fact = _reviewable(draft.ws, fact_id)
    ended = [] if keep_both else _would_end(draft.ws, fact)
    if fact.kind == RETRACTION:
        if text is not None:
            raise ConflictError(f"#{fact.id} asks to end other facts. Apply it, or discard it.")
        draft.act("approve", fact)
        draft.act("resolve", fact)
        for old in ended:
            draft.act("forget" if fact.topic == "forget" else "retire", old, by=fact.id)
            keep_the_rest(
                draft, old, as_request(fact.text) if fact.topic == "forget" else fact.text
            )
        return
    if fact.kind == "skill" and ended and ended[0].topic != fact.topic:
        draft.act("move", fact, topic=ended[0].topic)
    draft.act("approve", fact)
    if text is not None:
        _reword(draft, fact_row(draft.ws.db, fact.id), text)
    for old in ended:
        if old.level == "seared":
            draft.act("level", fact, level="seared")
        if old.lineage != fact.lineage:
            draft.act("retire", old, by=fact.id)
        keep_the_rest(draft, old, fact.text)


def _would_end(ws: Workspace, fact: FactRow) -> list[FactRow]:
    """What a proposal named, and what has come to be its skill or contradict it since."""
    named = replaced_ids(fact)
    skill = fact.doc if fact.kind == "skill" else None
    asked = sys.maxsize if fact.kind in (*NOTE_KINDS, "skill", RETRACTION) else fact.changed
    candidates = {*find_facts(ws.db, id=list(named)), *facts_changed_after(ws.db, asked - 1)}
    candidates.update(find_facts(ws.db, status="active", doc=skill) if skill else ())
    rows = sorted(row for row in candidates if row.status == "active")
    place = (fact.project, fact.persona, fact.speaker)
    since = [row for row in rows if (row.project, row.persona, row.speaker) == place]
    likely = sorted(since, key=lambda row: -overlap(fact.text, row.text))[:_MOST_JUDGED]
    return [
        row
        for row in rows
        if row.id in named or (row in likely and (fact.kind == "skill" or _clash(fact, row)))
    ]


def _clash(fact: FactRow, other: FactRow) -> bool:
    if other.kind == "skill" or not overlap(fact.text, other.text):
        return False
    _, new, old = nearest(fact.text, other.text)
    return ending(new, old, is_news=False) is Relation.ENDS


def _reword(draft: Draft, fact: FactRow, text: str) -> None:
    said = draft.now_in(fact.lineage)
    assertion = written_assertion(draft.ws, text, said=said, target=fact.target)
    kept = {
        name: getattr(fact, name) for name in ("kind", "topic", "project", "persona", "speaker")
    }
    draft.assert_again(fact, assertion._replace(rewords=True, **kept))


def _reviewable(ws: Workspace, fact_id: int) -> FactRow:
    fact = fact_row(ws.db, fact_id)
    if fact.status not in ("pending", "archived"):
        raise ConflictError(
            f"#{fact_id} is {fact.status}, and awaits no review. `citemem review` shows what does."
        )
    return fact


def _cause(verb: str, fact_ids: Sequence[int]) -> str:
    return f"{verb} #{fact_ids[0]}" if len(fact_ids) == 1 else f"{verb} {len(fact_ids)} proposals"
