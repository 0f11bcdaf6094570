"""Telling which of agents' findings are stale: they name a file that has since gone."""

import os
from collections.abc import Sequence
from pathlib import Path

from citemem.ledger.ops import find_ops
from citemem.ledger.replay import FactRow
from citemem.records.work import is_finding, stale_mark
from citemem.store.workspace import Workspace
from citemem.text.words import BLANK
from citemem.transcript import live


def files_gone(ws: Workspace, facts: Sequence[FactRow]) -> dict[int, list[str]]:
    """For each finding, the files that it named when it was saved and that are no longer there."""
    findings = {fact.id: fact for fact in facts if is_finding(fact.kind, fact.basis)}
    if not findings:
        return {}
    projects = {fact.project for fact in findings.values()}
    worktrees = {project: live.folder_of(ws, project) for project in projects}
    gone = {}
    for op in find_ops(ws.db, lineage=[fact.lineage for fact in findings.values()]):
        if op.live and op.fact in findings and "files" in op.data:
            folder = worktrees[findings[op.fact].project]
            gone[op.fact] = _missing(folder, op.data["files"].splitlines()) if folder else []
    return {number: names for number, names in gone.items() if names}


def _missing(folder: Path, names: list[str]) -> list[str]:
    return [name for name in names if BLANK not in name and not os.path.lexists(folder / name)]


def marked_if_stale(ws: Workspace, facts: list[FactRow]) -> list[FactRow]:
    """The facts as a prompt shows them."""
    gone = files_gone(ws, facts)
    return [
        fact._replace(text=f"{fact.text} ({stale_mark(gone[fact.id])})")
        if fact.id in gone
        else fact
        for fact in facts
    ]
