"""The road that every change takes: take in hand edits, commit, and bring the files up to date."""

from collections.abc import Iterator
from contextlib import contextmanager

from citemem.ledger.draft import Draft, drafting
from citemem.ledger.facts import fact_rows
from citemem.store.files import write_atomically
from citemem.store.workspace import Workspace


@contextmanager
def changing(ws: Workspace, actor: str, cause: str, *, repair: bool = False) -> Iterator[Draft]:
    """One change, in one transaction. Afterwards `draft.change` is its entry, or None."""
    with ws.lock():
        with drafting(ws, actor, cause, repair=repair) as draft:
            yield draft
        sync(ws)


def sync(ws: Workspace) -> None:
    """Take in hand edits, and bring every file up to date."""
    if not ws.files:
        return
    files: dict[str, dict[str, list[str]]] = {"USER.md": {}, "SOUL.md": {}, "MEMORY.md": {}}
    with ws.lock():
        for row in fact_rows(ws.db, "status = 'active' ORDER BY id"):
            files.setdefault(row.doc, {}).setdefault(row.topic, []).append(f"- {row.text}\n")
        for path, topics in files.items():
            text = "".join(f"\n## {topic}\n\n{''.join(lines)}" for topic, lines in topics.items())
            write_atomically(ws.folder / path, f"# {path}\n{text}".encode())
