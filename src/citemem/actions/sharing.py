"""Writing chosen project facts into the repository, for the agents of people without citemem."""

import json
import os
import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from citemem.config import Folder, read_config_text
from citemem.documents.shared_section import line_for, read_section, texts_of, with_section
from citemem.errors import ConflictError, InputError
from citemem.ledger.facts import FACTS, fact_row, find_facts, successor_of
from citemem.ledger.ops import find_ops
from citemem.ledger.replay import NOTE_KINDS, FactRow
from citemem.ledger.tombstones import TOMBSTONES
from citemem.records.work import is_finding
from citemem.store.workspace import Workspace
from citemem.text.headings import qualified
from citemem.transcript import live

# Hooks import this module for `reminder`, so what edits files is imported where it is used.
if TYPE_CHECKING:
    from citemem.actions.host_files import Edit

_USUAL_FILE = "AGENTS.md"
_PERSONAL = ("People and pets", "Food and drink", "Interests")
_MARK = "shared."
"""With a project's name, the mark that lists the files to which its facts were written."""


def plan_share(
    ws: Workspace, fact_ids: Sequence[int], *, file: Folder | None = None, remove: bool = False
) -> "Edit":
    """Return the change to the file, which `share` makes.

    Lines whose facts have since been corrected, forgotten or erased are brought up to date too.
    Lines that this memory never held, such as a teammate's, stay.
    """
    from citemem.actions import host_files
    from citemem.actions.refresh import refresh

    refresh(ws)
    folder = live.folder_of(ws, ws.project)
    if folder is None:
        raise InputError("This folder is in no project. Run this in the repository.")
    path = Path(file).expanduser().absolute() if file else folder / _USUAL_FILE
    if not file and not (real := Path(os.path.realpath(path))).is_relative_to(folder.resolve()):
        raise InputError(
            f"Nothing was shared: {path} is a link to {real}, outside this repository. "
            "To write there all the same, name it with --file."
        )
    rows = [fact_row(ws.db, number) for number in fact_ids]
    for row in rows:
        if not remove and (problem := _objection(ws, row)):
            raise ConflictError(f"Nothing was shared: #{row.id} {problem}")

    def change(document: str) -> str:
        before = read_section(document)
        unwanted = {row.hash for row in rows if remove}
        lines = [line for line in before if unwanted.isdisjoint(_hashes(ws, line))]
        lines = [kept for line in lines if (kept := _up_to_date(ws, line, before)) is not None]
        if remove:
            lines = [line for line in lines if unwanted.isdisjoint(_hashes(ws, line))]
        for row in () if remove else rows:
            if not any(row.hash in _hashes(ws, line) for line in lines):
                lines.append(_line(row))
        return document if lines == before else with_section(document, lines)

    return host_files.edit_text(path, change)


def share(ws: Workspace, edit: "Edit") -> None:
    """Write what `plan_share` gave, unless the file has changed since."""
    from citemem.actions import host_files

    if edit.after == edit.before:
        return
    folder = live.folder_of(ws, ws.project)
    is_inside = folder and edit.path.is_relative_to(folder)
    name = os.path.relpath(edit.path, folder) if is_inside else str(edit.path)
    with ws.writing(repair=True):
        names = json.loads(ws.db.mark(f"{_MARK}{ws.project}") or "{}")
        ws.db.set_mark(f"{_MARK}{ws.project}", json.dumps(names | {name: str(edit.path)}))
    host_files.apply([edit])
    if edit.before is None:
        edit.path.chmod(0o644)


def outdated_files(ws: Workspace, *, everywhere: bool = True) -> list[Path]:
    """Return the files whose shared section still states a fact that has ended."""
    paths: set[Path] = set()
    for mark, names in ws.db.marks(_MARK if everywhere else f"{_MARK}{ws.project}").items():
        folder = live.folder_of(ws, mark.removeprefix(_MARK))
        paths |= {
            folder / name if folder else Path(last) for name, last in json.loads(names).items()
        }
    outdated = []
    for path in sorted(paths):
        with suppress(InputError, ValueError):
            if any(_ended(ws, line) for line in read_section(read_config_text(path))):
                outdated.append(path)
    return outdated


def reminder(ws: Workspace, *, everywhere: bool = True) -> str:
    """Return the words that say which shared files need a change too, if any do."""
    return " ".join(
        f"{path} still has a shared fact that no longer holds, and needs the change too: run "
        f"`citemem share{'' if path.name == _USUAL_FILE else f' --file {path}'}` in that project."
        for path in outdated_files(ws, everywhere=everywhere)
    )


def remind(ws: Workspace) -> None:
    """Tell the user if a correction, a forget or an erasure has left a shared file behind."""
    if words := reminder(ws):
        ws.notify(words)


def _ended(ws: Workspace, line: str) -> FactRow | None:
    """The ended fact that a line states. Hashes are compared, since erasure leaves no text."""
    hashes = _hashes(ws, line)
    if not line.strip() or FACTS.exists(ws.db, hash=hashes, status="active"):
        return None
    ended = find_facts(ws.db, id=TOMBSTONES.column(ws.db, "fact", hash=hashes))
    return ended[-1] if ended else None


def _hashes(ws: Workspace, line: str) -> list[str]:
    return [ws.digest(text) for text in texts_of(line)]


def _up_to_date(ws: Workspace, line: str, section: list[str]) -> str | None:
    if not (ended := _ended(ws, line)):
        return line
    number = successor_of(ws, ended.id, ended.lineage)
    successor = fact_row(ws.db, number) if number else None
    if successor is None or _objection(ws, successor) or _line(successor) in section:
        return None
    return _line(successor)


def _line(row: FactRow) -> str:
    return line_for(row.topic, row.text, is_finding=is_finding(row.kind, row.basis))


def _objection(ws: Workspace, row: FactRow) -> str | None:
    if row.status != "active":
        return f"is {row.status}. Name active facts."
    if row.kind == "skill" or row.kind in NOTE_KINDS or row.basis == "inferred":
        return "is a skill, a note or a guess, and only facts are shared."
    if _is_about_the_person(ws, row):
        return (
            "is about you, and only facts about the project are shared. If it is a rule for "
            f"everyone, reword it with `citemem correct {row.id}`."
        )
    if row.project != ws.project:
        return f"is not this project's. `citemem move {row.id} --to project` makes it so."
    return None


def _is_about_the_person(ws: Workspace, row: FactRow) -> bool:
    """`remember` files anything in USER.md unless told otherwise, so there the subject decides."""
    from citemem.gate.extract.traits import describe
    from citemem.gate.findings import speaks_for_the_user

    prose = re.sub(r"`[^`]*`", "", qualified(row.topic, row.text))
    began_in = find_ops(ws.db, lineage=row.lineage, fact=row.id)[0].data["target"]
    subject = describe(prose).topic
    return bool(
        row.speaker
        or (began_in == "user" and (row.basis != "written" or subject in _PERSONAL))
        or re.search(r"(?i)(?<![\w./-])(?:i|my|me|mine|myself)(?![\w/-]|\.\w)", prose)
        or speaks_for_the_user(prose)
        or subject == "Health"
    )
