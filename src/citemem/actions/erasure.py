"""Erasing a fact, a session or a piece of text from every file, for good."""

from collections.abc import Sequence
from dataclasses import replace

from citemem.actions import sharing
from citemem.actions.sync import carry_erasure, take_in_first
from citemem.erase import run
from citemem.erase.preview import plan
from citemem.errors import NotFoundError
from citemem.ledger.evidence import EVIDENCE, turns_cited_by
from citemem.ledger.facts import find_facts
from citemem.ledger.ops import OPS
from citemem.records.erasure import EraseReport, Preview
from citemem.store.workspace import Workspace
from citemem.transcript.turn_rows import TURNS


def preview(
    ws: Workspace,
    *,
    fact: int | None = None,
    session: str | None = None,
    matching: str | None = None,
    also: Sequence[str] = (),
) -> Preview:
    """Return what `erase` would take, and the doubtful matches that it would keep."""
    take_in_first(ws)
    return plan(ws, fact=fact, session=session, matching=matching, also=also).preview


def erase(
    ws: Workspace,
    *,
    fact: int | None = None,
    session: str | None = None,
    matching: str | None = None,
    also: Sequence[str] = (),
) -> EraseReport:
    """Erase what is named, and the doubtful matches whose keys are in `also`."""
    take_in_first(ws)
    report = run.erase(ws, plan(ws, fact=fact, session=session, matching=matching, also=also))
    sharing.remind(ws)
    return _carried(ws, report)


def _carried(ws: Workspace, report: EraseReport) -> EraseReport:
    """Take the erasure to the sync folder, and add to its report what lies beyond this computer."""
    if (shared := carry_erasure(ws)) is None:
        return report
    waiting = (f"the computer {name}, until it has synced" for name in shared.unconfirmed)
    beyond = (*shared.problems, *waiting)
    return replace(
        report,
        unreached=(*report.unreached, *beyond),
        unconfirmed=shared.unconfirmed,
        nothing_left=report.nothing_left and not beyond,
    )


def keys_of_turn(ws: Workspace, turn_id: int) -> list[str]:
    """Return the keys, for `also`, of a whole turn and of the facts that rest on it alone."""
    text = TURNS.value(ws.db, "text", id=turn_id)
    if not text:
        raise NotFoundError(f"There is no turn {turn_id} with any words. Search for it again.")
    ops = EVIDENCE.column(ws.db, "op", turn=turn_id)
    citing = OPS.distinct(ws.db, "fact", id=ops, kind="assert")
    resting = [
        row.id
        for row in find_facts(ws.db, id=list(citing))
        if row.status != "erased" and set(turns_cited_by(ws.db, row.id)) <= {turn_id}
    ]
    return [f"t{turn_id}:0-{len(text)}", *(f"f{number}" for number in resting)]


def resume(ws: Workspace) -> EraseReport | None:
    """Finish an erasure that was cut short. Return None if there is none."""
    report = run.resume(ws)
    return report and _carried(ws, report)
