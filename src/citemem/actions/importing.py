"""Importing conversations, and other agents' memory."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from citemem.actions.opening import OpenProfile
from citemem.actions.switches import Switches
from citemem.config import Config, Folder
from citemem.errors import CitememError
from citemem.importers import run
from citemem.importers.notes.read import Note
from citemem.records.imports import ImportReport, Problem, ProfileImport, Progress
from citemem.store.connect import is_known
from citemem.store.workspace import Workspace


def import_path(
    ws: Workspace,
    path: Folder,
    *,
    dry_run: bool = False,
    progress: Progress | None = None,
    found: Sequence[Path] = (),
) -> ImportReport:
    """Add what is new in a file, a folder or a zip.

    `found` is the parts of an agent's folder that citemem chose itself. Only those are read, and
    the projects in `memory.exclude` are left out.
    """
    options = run.Options(
        dry_run,
        progress or _no_progress,
        found,
        partial(_is_excluded, ws) if found else None,
        partial(_store_elsewhere, ws),
    )
    return run.import_path(ws, path, options)


def import_content(ws: Workspace, name: str, content: bytes) -> ImportReport:
    """Do the same for a file that was uploaded. It reaches no other profile."""
    return run.import_content(ws, name, content)


def _no_progress(stage: str, done: int, total: int) -> None:
    pass


def _is_excluded(ws: Workspace, folder: Path) -> bool:
    return Switches(memory=True).off_by_settings(ws.config, folder) is not None


def _store_elsewhere(ws: Workspace, profile: str, notes: list[Note], report: ImportReport) -> None:
    from citemem.importers.facts import store_notes

    if report.dry_run and not is_known(ws.home, Config(ws.home, profile), profile):
        report.profiles.append(ProfileImport(profile, len({note.text for note in notes})))
        return
    own = ImportReport(report.path, report.dry_run)
    try:
        with OpenProfile(
            ws.home, profile=profile, clock=ws.clock, notify=ws.notify, files=ws.files
        ) as other:
            store_notes(other, notes, own, 0, _no_progress)
    except CitememError as error:
        report.add_problem(Problem(notes[0].file, None, f"the memories of {profile!r}: {error}"))
        return
    report.refused += own.refused
    report.profiles.append(
        ProfileImport(profile, len(own.facts_added), own.facts_known, own.change)
    )
