"""Starting over in a project, or in global memory. The transcript, soul and skills stay."""

from dataclasses import dataclass, replace

from citemem.documents import paths
from citemem.documents.sync import changing, sync
from citemem.errors import InputError
from citemem.ledger.blocks import BLOCKS
from citemem.ledger.facts import fact_from, find_facts
from citemem.ledger.replay import FactRow
from citemem.recall import index
from citemem.records import Change, Fact
from citemem.store.database import Database
from citemem.store.profiles import raise_epoch
from citemem.store.workspace import Workspace
from citemem.transcript import spool, turn_rows
from citemem.transcript.summaries import remove_summaries, summary_rows

SCOPES = ("project", "global", "all")


@dataclass(frozen=True)
class Clearing:
    """What goes. `lines` are the files' headings and the like; `turns` leave Dream and prompts."""

    scope: str
    project: str | None
    facts: tuple[Fact, ...]
    lines: int
    summaries: int
    turns: int
    sessions: int
    change: Change | None = None

    @property
    def is_empty(self) -> bool:
        return not (self.facts or self.lines or self.summaries or self.turns)


def plan(ws: Workspace, scope: str = "project") -> Clearing:
    projects = _projects(ws, scope)
    spool.drain(ws)
    sync(ws)
    with ws.db.snapshot():
        return _clearing(ws, scope, projects)


def clear(ws: Workspace, scope: str = "project") -> Clearing:
    """Undoing the change brings back the facts and the turns, though not the summaries."""
    db, projects = ws.db, _projects(ws, scope)
    spool.drain(ws)
    with changing(ws, "user", f"clear {scope}") as draft:
        going = _clearing(ws, scope, projects)
        if going.is_empty:
            return going
        with draft.in_bulk():
            for fact in _facts(db, projects):
                draft.act("forget", fact)
            for block in _lines(db, projects):
                draft.remove(block)
        for project in projects if going.turns else ():
            draft.hide_turns(1, int(db.mark("last.turn") or 0), project=project)
        remove_summaries(db, _summaries(db, projects))
        # A summary that is being written just now must not land afterwards.
        raise_epoch(db)
        change = draft.logged()
    index.purge(ws)
    return replace(going, change=change)


def _projects(ws: Workspace, scope: str) -> list[str]:
    """The empty name stands for global memory."""
    if scope not in SCOPES:
        raise InputError(f"{scope!r} cannot be cleared. Use one of {', '.join(SCOPES)}.")
    if scope == "project" and not ws.project:
        raise InputError(
            "This folder is no project. Run the command in the project's folder, or pass --global."
        )
    own = [ws.project] if ws.project and scope != "global" else []
    return own if scope == "project" else [*own, ""]


def _clearing(ws: Workspace, scope: str, projects: list[str]) -> Clearing:
    turns, sessions = turn_rows.count_visible(ws.db, projects)
    return Clearing(
        scope=scope,
        project=projects[0] or None,
        facts=tuple(map(fact_from, _facts(ws.db, projects))),
        lines=len(_lines(ws.db, projects)),
        summaries=len(_summaries(ws.db, projects)),
        turns=turns,
        sessions=sessions,
    )


def _facts(db: Database, projects: list[str]) -> list[FactRow]:
    rows = find_facts(db, status=["active", "pending"])
    own = [row for row in rows if (row.project or "") in projects]
    return [row for row in own if row.kind != "skill" and not row.doc.endswith("SOUL.md")]


def _lines(db: Database, projects: list[str]) -> list[int]:
    docs = [paths.project_memory(project) for project in projects if project]
    docs += ["USER.md", "MEMORY.md"] if "" in projects else []
    return BLOCKS.column(db, "id", lineage=None, doc=docs)


def _summaries(db: Database, projects: list[str]) -> list[int]:
    return [row["id"] for row in summary_rows(db) if (row["project"] or "") in projects]
