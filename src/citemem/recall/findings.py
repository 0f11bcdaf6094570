"""Agents' findings as they are read: whether their files are still there, and what led to them."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from citemem.ledger.ops import find_ops
from citemem.ledger.replay import FactRow
from citemem.records import Turn
from citemem.records.work import is_finding, stale_mark
from citemem.store.workspace import Workspace
from citemem.text.sentences import sentences
from citemem.text.terms import terms
from citemem.text.words import BLANK
from citemem.transcript import live, turn_rows
from citemem.transcript.turns import turns_by_id

_MOST_TURNS = 100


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


def closest(finding: str, texts: Sequence[str]) -> str | None:
    """The text that shares most of a finding's words, if any shares some. Later ones win ties."""
    words = set(terms(finding))

    def likeness(text: str) -> float:
        own = set(terms(text[:2000]))
        return len(words & own) ** 2 / (len(own) + 1)

    best = max(reversed(texts), key=likeness, default=None)
    return best if best and likeness(best) else None


def turns_behind(ws: Workspace, text: str, session: int, saved: int) -> list[Turn]:
    """The command, and the agent's sentence, that a finding most likely came from.

    A host delivers both only after the finding is saved, so they are looked up and not cited.
    """
    later = turn_rows.prompts_recorded_since(ws.db, session, saved, most=1)
    within = {"session": session, "role": ["assistant", "tool"], "hidden": 0}
    ids = turn_rows.ids_before(ws.db, later[0] if later else 2**62, _MOST_TURNS, **within)
    turns = [turn for _, turn in sorted(turns_by_id(ws.db, ids).items())]
    commands = {turn.text: turn for turn in turns if turn.role == "tool"}
    said = {
        turn.text[start:end]: turn
        for turn in turns
        if turn.role == "assistant"
        for start, end in sentences(turn.text)
    }
    return [
        replace(among[best], text=best)
        for among in (commands, said)
        if (best := closest(text, list(among)))
    ]
