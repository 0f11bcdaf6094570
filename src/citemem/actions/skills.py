"""Procedures that the user has taught. Each is one fact, shown as `skills/<name>/SKILL.md`."""

from typing import NamedTuple

from citemem.documents.sync import changing
from citemem.errors import NotFoundError
from citemem.ledger.facts import fact_row, fact_rows
from citemem.records import Change
from citemem.store.workspace import Workspace


class Skill(NamedTuple):
    name: str
    fact: int
    path: str
    text: str


def skills(ws: Workspace) -> list[Skill]:
    rows = fact_rows(ws.db, "status = 'active' AND kind = 'skill' ORDER BY topic")
    return [Skill(row.topic, row.id, row.doc, row.text) for row in rows]


def remove_skill(ws: Workspace, name: str) -> Change:
    with changing(ws, "user", "remove a skill", repair=True) as draft:
        chosen = [skill for skill in skills(ws) if skill.name == name.strip().lower()]
        if not chosen:
            raise NotFoundError(f"There is no skill {name!r}. `citemem skills` lists them.")
        for skill in chosen:
            draft.act("forget", fact_row(ws.db, skill.fact))
        return draft.logged()
