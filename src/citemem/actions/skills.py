"""Procedures that the user has taught. Each is one fact, shown as a `SKILL.md` file."""

from typing import NamedTuple

from citemem.actions.refresh import cached
from citemem.actions.scope import in_scope
from citemem.documents.sync import changing
from citemem.errors import NotFoundError
from citemem.ledger.facts import fact_row, find_facts
from citemem.records import Change
from citemem.store.workspace import Workspace


class Skill(NamedTuple):
    name: str
    fact: int
    path: str
    text: str


def skills(ws: Workspace) -> list[Skill]:
    """Return this project's skills and the global ones."""
    return cached(ws, "skills", lambda: _skills(ws))


def _skills(ws: Workspace) -> list[Skill]:
    active = find_facts(ws.db, status="active", kind="skill")
    rows = [row for row in active if in_scope(ws, row.project, row.persona)]
    rows.sort(key=lambda row: row.topic)
    return [Skill(row.topic, row.id, row.doc, row.text) for row in rows]


def remove_skill(ws: Workspace, name: str) -> Change:
    with changing(ws, "user", "remove a skill", repair=True) as draft:
        chosen = [skill for skill in _skills(ws) if skill.name == name.strip().lower()]
        if not chosen:
            raise NotFoundError(f"There is no skill {name!r}. `citemem skills` lists them.")
        rows = [fact_row(ws.db, skill.fact) for skill in chosen]
        for row in [row for row in rows if row.project] or rows:
            draft.act("forget", row)
        return draft.logged()
