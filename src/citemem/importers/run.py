"""Importing a path: conversations and summaries file by file, then all facts as one change."""

import os
import re
import sqlite3
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import islice
from pathlib import Path

from citemem.errors import InputError
from citemem.importers.detect import conversations_in
from citemem.importers.json_stream import Broken
from citemem.importers.notes import layout
from citemem.importers.notes.read import (
    MAX_FACTS_FILE_BYTES,
    MAX_LOG_BYTES,
    Logged,
    Note,
    read_history,
    read_log,
    read_notes,
    read_text,
)
from citemem.importers.places import Projects
from citemem.importers.source import Source
from citemem.importers.turns import TurnWriter
from citemem.importers.walk import READ_ERRORS, describe, sources_in, sources_in_content
from citemem.ledger.facts import FACTS
from citemem.records.imports import ImportReport, Problem
from citemem.store.senders import OWNERS
from citemem.store.workspace import Workspace
from citemem.text.secrets import redact
from citemem.text.words import storable
from citemem.transcript.summaries import SUMMARIES, add_summary
from citemem.transcript.turn_rows import TURNS

Progress = Callable[[int, int], None]
"""Takes the bytes read so far, and their total."""

_FORMATS = (
    "citemem reads JSON Lines with `role` and `text`; conversations of Claude Code, Codex, "
    "Gemini CLI, ChatGPT, Claude.ai, nanobot and Hermes; and USER.md, MEMORY.md and their folders."
)
_PACKED = (".gz", ".tgz", ".tar", ".bz2", ".xz", ".zst", ".7z", ".rar")


def import_path(
    ws: Workspace,
    path: str | os.PathLike[str],
    *,
    dry_run: bool = False,
    progress: Progress | None = None,
) -> ImportReport:
    """Add what is new in a file, a folder or a zip.

    A broken record goes into the report's `problems`, and the rest is imported. A path that holds
    nothing in a known format is an error.
    """
    if not isinstance(path, str | os.PathLike) or not os.fspath(path):
        raise InputError(f"{path!r} is not a path. Give a file, a folder or a zip.")
    if not dry_run:
        ws.refuse_if_frozen()
    root = Path(os.path.expanduser(path))
    report = ImportReport(str(root), dry_run)
    with sources_in(root, report.add_problem) as sources:
        return _import(ws, report, _not_ours(ws, root, sources), progress)


def import_content(ws: Workspace, name: str, content: bytes) -> ImportReport:
    """The same for a file that was sent to a server. Its name is only a hint of its format."""
    if not re.fullmatch(r"\w[\w .()@+-]{0,199}", name):
        raise InputError("That is not a plain file name. Give one such as chats.jsonl or USER.md.")
    ws.refuse_if_frozen()
    return _import(ws, ImportReport(name), sources_in_content(Path(name), content), None)


def _import(
    ws: Workspace, report: ImportReport, sources: list[Source], progress: Progress | None
) -> ImportReport:
    last_turn = TURNS.largest(ws.db, "id") or 0
    importer = _Importer(ws, report, sources)
    importer.read_all(progress or (lambda done, total: None))
    if not report.files:
        raise InputError(_why_nothing(Path(report.path), sources, report))
    if importer.notes or (report.turns_added and not report.dry_run and _has_reported_facts(ws)):
        # The gate is slow to load, and most imports hold only conversations.
        from citemem.importers.facts import store_notes

        store_notes(ws, importer.notes, report, last_turn)
    return report


def _has_reported_facts(ws: Workspace) -> bool:
    return FACTS.exists(ws.db, status="active", basis="reported")


def _not_ours(ws: Workspace, root: Path, sources: list[Source]) -> list[Source]:
    """Leave out our own files, which would return as reported facts or cross between profiles."""
    profiles = (ws.home / "profiles").resolve()
    if root.resolve().is_relative_to(profiles):
        raise InputError(
            f"{root} is part of citemem's own home. Use `citemem export` and `citemem restore`."
        )
    return [
        source
        for source in sources
        if not (source.path and source.path.resolve().is_relative_to(profiles))
    ]


def _why_nothing(root: Path, sources: list[Source], report: ImportReport) -> str:
    if root.suffix.lower() in _PACKED and root.is_file():
        return (
            f"{root} is packed, and only a zip is read as it is. Unpack it first. "
            "For a backup from `citemem export`, use `citemem restore`."
        )
    if report.problems:
        return f"Nothing was imported. {report.problems[0]}"
    if len(sources) == 1 and sources[0].name == str(root) and root.suffix.lower() != ".md":
        for line, value in islice(sources[0].values(), 1):
            if isinstance(value, Broken):
                return f"{Problem(str(root), line, value.reason)}. {_FORMATS}"
    return f"{root} holds no conversation or memory file in a known format. {_FORMATS}"


@contextmanager
def _reporting_faults(source: Source) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        source.report(None, str(error))
    except (*READ_ERRORS, sqlite3.Error) as error:
        source.report(None, f"cannot read the file: {describe(error)}")


class _Importer:
    def __init__(self, ws: Workspace, report: ImportReport, sources: list[Source]) -> None:
        self.notes: list[Note] = []
        self._ws = ws
        self._report = report
        self._sources = sources
        self._places = {source.place for source in sources}
        self._projects = Projects(ws, dry_run=report.dry_run)
        self._turns = TurnWriter(ws, self._projects, report)
        self._unclaimed: dict[str, list[Source]] = {}
        """The files that hold the chats of each sender whom the owner has not claimed."""

    def read_all(self, progress: Progress) -> None:
        total, done = sum(source.size for source in self._sources), 0

        def on_read(position: int) -> None:
            progress(done + position, total)

        for found in self._sources:
            source = replace(found, on_problem=self._report.add_problem, on_read=on_read)
            with _reporting_faults(source):
                self._read(source)
            done += source.size
            progress(done, total)
        self._read_lone_senders()

    def _read_lone_senders(self) -> None:
        """A platform's only sender is taken to be the owner. Among several, none is."""
        senders = [*self._unclaimed, *self._ws.config[OWNERS]]
        platforms = Counter(sender.partition(":")[0] for sender in senders)
        for sender, sources in self._unclaimed.items():
            if platforms[sender.partition(":")[0]] > 1:
                reason = (
                    f"the chats of {sender}, who is one of several senders. If that is you, "
                    f"run `citemem sender claim {sender}` and import again."
                )
                self._report.refused.append(Problem(sources[0].name, None, reason))
                continue
            for found in sources:
                source = replace(found, on_read=lambda position: None)
                with _reporting_faults(source), conversations_in(source) as opened:
                    for conversation in opened[1] if opened else ():
                        if conversation.sender == sender:
                            self._turns.store(source, conversation)

    def _read(self, source: Source) -> None:
        if kind := layout.kind_of(source.place, self._places):
            self._read_memory(source, kind)
            return self._count("memory files")
        if source.place.suffix.lower() in (".md", ".zip") and len(self._sources) > 1:
            return self._skip(source, "not a memory file or a conversation")
        if layout.repeats_a_database(source.place, self._places):
            return self._skip(source, "a copy of what state.db holds")
        with conversations_in(source) as opened:
            if opened is None:
                return self._unknown(source)
            self._count(opened[0])
            for conversation in opened[1]:
                sender = conversation.sender
                if sender is None or sender in self._ws.config[OWNERS]:
                    self._turns.store(source, conversation)
                elif source not in (sources := self._unclaimed.setdefault(sender, []))[-1:]:
                    sources.append(source)
        return None

    def _unknown(self, source: Source) -> None:
        """Report a file that no reader knows: as a problem if it is broken, else as skipped."""
        first = next(source.quietly().values(), None)
        name = source.place.name.lower()
        if name.endswith(".jsonl") or name.startswith("conversations") or len(self._sources) == 1:
            if first is None:
                return self._count("empty")
            if isinstance(first[1], Broken) and len(self._sources) > 1:
                return source.report(first[0], first[1].reason)
        return self._skip(source, "in no known format")

    def _skip(self, source: Source, reason: str) -> None:
        self._report.skipped.append(Problem(source.name, None, reason))

    def _count(self, format_name: str) -> None:
        self._report.files += 1
        if format_name not in self._report.formats:
            self._report.formats.append(format_name)

    def _read_memory(self, source: Source, kind: layout.Kind) -> None:
        if kind == "history":
            self._add_summaries(read_history(source), self._project(source))
        elif kind == "log":
            text = read_text(source, MAX_LOG_BYTES)
            self._add_summaries(read_log(source, text), self._project(source))
        else:
            text = read_text(source, MAX_FACTS_FILE_BYTES)
            project = self._project(source, text)
            self.notes += (
                replace(note, project=project) if note.target == "memory" else note
                for note in read_notes(source, text, self._places)
            )

    def _project(self, source: Source, text: str = "") -> str | None:
        if folder := layout.project_folder(source.place, text):
            project = self._projects.of_folder(folder)
            self._projects.note_name(source.place.parent.name, project)
            return project
        name = layout.project_name(source.place)
        return self._projects.of_name(name) if name else None

    def _add_summaries(self, entries: Iterable[Logged], project: str | None) -> None:
        for entry in entries:
            if self._report.dry_run:
                digest = self._ws.digest(redact(storable(entry.text)))
                self._report.summaries_added += not SUMMARIES.exists(self._ws.db, hash=digest)
            elif add_summary(self._ws, entry.text, entry.at, project=project):
                self._report.summaries_added += 1
