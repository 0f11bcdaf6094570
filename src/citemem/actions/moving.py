"""Moving facts between a project and global memory. They keep their numbers and their sources."""

from collections.abc import Sequence

from citemem.documents.sync import changing
from citemem.errors import ConflictError, InputError
from citemem.gate.written import one_of
from citemem.ledger.facts import fact_row
from citemem.ledger.ops import find_ops
from citemem.ledger.replay import FactRow
from citemem.records import Change
from citemem.records.work import is_finding
from citemem.store.workspace import Workspace

SCOPES = ("project", "global")


def move(ws: Workspace, fact_ids: Sequence[int], to: str) -> Change | None:
    """Move all of them or none. Return None if they were all there already."""
    project = ws.project if one_of("scope", to, SCOPES) == "project" else None
    if project is None and to.strip().lower() == "project":
        raise InputError("This folder is in no project. Run this in the project's folder.")
    numbers = " ".join(f"#{number}" for number in fact_ids)
    with changing(ws, "user", f"move {numbers} to {'project' if project else 'global'}") as draft:
        for row in [fact_row(ws.db, number) for number in dict.fromkeys(fact_ids)]:
            _refuse_unless_movable(row, project)
            if row.project != project:
                draft.act("move", row, project=project, target=_target(ws, row, project))
        return draft.change


def _refuse_unless_movable(row: FactRow, project: str | None) -> None:
    if row.status != "active":
        raise ConflictError(f"#{row.id} is {row.status}, so nothing was moved. Name active facts.")
    if is_finding(row.kind, row.basis) and row.project != project:
        raise ConflictError(
            f"#{row.id} is an agent's finding, which stays in its project, so nothing was moved. "
            "If it holds more widely, say so yourself with `citemem remember`."
        )


def _target(ws: Workspace, row: FactRow, project: str | None) -> str:
    """A project has only a MEMORY.md. What came from USER.md or SOUL.md goes back there."""
    if project:
        return "memory"
    return str(find_ops(ws.db, lineage=row.lineage, fact=row.id)[0].data["target"])
