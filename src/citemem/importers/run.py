"""Importing a path: conversations and summaries file by file, then all facts as one change."""

import os
import re
import sqlite3
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

from citemem.errors import InputError
from citemem.importers.archives import READ_ERRORS
from citemem.importers.conversation import Conversation
from citemem.importers.detect import conversations_in
from citemem.importers.formats import claude_ai
from citemem.importers.json_stream import Broken
from citemem.importers.notes import layout
from citemem.importers.notes.files import NoteReader
from citemem.importers.notes.read import Note
from citemem.importers.places import ExcludedError, Projects
from citemem.importers.source import Source
from citemem.importers.turns import TurnWriter
from citemem.importers.walk import describe, sources_in, sources_in_content
from citemem.ledger.facts import FACTS
from citemem.records.imports import ImportReport, Problem, Progress
from citemem.store.senders import OWNERS
from citemem.store.workspace import Workspace
from citemem.transcript.turn_rows import TURNS

_FORMATS = (
    "citemem reads JSON Lines with `role` and `text`; conversations of Claude Code, Codex, "
    "Gemini CLI, ChatGPT, Claude.ai, nanobot, Hermes and OpenClaw; mem0's memories; and USER.md, "
    "MEMORY.md, CLAUDE.md, AGENTS.md, GEMINI.md, Cursor's rules and their folders."
)
_PACKED = (".gz", ".tgz", ".tar", ".bz2", ".xz", ".7z", ".rar")


@dataclass(frozen=True)
class Options:
    dry_run: bool = False
    progress: Progress = lambda stage, done, total: None
    only: Sequence[Path] = ()
    """The parts of a folder to read, if not all. Finding nothing in them is no error."""
    is_excluded: Callable[[Path], bool] | None = None
    """Whether a folder of work is to be left out."""
    store_elsewhere: Callable[[str, list[Note], ImportReport], None] | None = None
    """Stores the notes that belong to another profile. Without it, they are refused."""


def import_path(
    ws: Workspace, path: str | os.PathLike[str], options: Options | None = None
) -> ImportReport:
    """Add what is new in a file, a folder or a zip.

    A broken record goes into the report's `problems`, and the rest is imported. A path that holds
    nothing in a known format is an error.
    """
    if not isinstance(path, str | os.PathLike) or not os.fspath(path):
        raise InputError(f"{path!r} is not a path. Give a file, a folder or a zip.")
    options = options or Options()
    if not options.dry_run:
        ws.refuse_if_frozen()
    root = Path(os.path.expanduser(path))
    report = ImportReport(str(root), options.dry_run)
    with sources_in(root, report, options.only) as sources:
        return _import(ws, report, _not_ours(ws, root, sources), options)


def import_content(ws: Workspace, name: str, content: bytes) -> ImportReport:
    """The same for a file that was sent to a server. Its name is only a hint of its format."""
    if not re.fullmatch(r"\w[\w .()@+-]{0,199}", name):
        raise InputError("That is not a plain file name. Give one such as chats.jsonl or USER.md.")
    ws.refuse_if_frozen()
    with sources_in_content(name, content) as sources:
        return _import(ws, ImportReport(name), sources, Options())


def _import(
    ws: Workspace, report: ImportReport, sources: list[Source], options: Options
) -> ImportReport:
    last_turn = TURNS.largest(ws.db, "id") or 0
    by_profile: dict[str, list[Note]] = defaultdict(list)
    for note in _Importer(ws, report, sources, options).read_all(options.progress):
        by_profile[note.profile or ws.profile].append(note)
    if not report.files and not options.only:
        raise InputError(_why_nothing(Path(report.path), sources, report))
    own = by_profile.pop(ws.profile, [])
    if own or (report.turns_added and not report.dry_run and _has_reported_facts(ws)):
        # The gate is slow to load, and most imports hold only conversations.
        from citemem.importers.facts import store_notes

        store_notes(ws, own, report, last_turn, options.progress)
    for done, (profile, notes) in enumerate(by_profile.items()):
        options.progress("Filling other profiles", done, len(by_profile))
        if options.store_elsewhere:
            options.store_elsewhere(profile, notes, report)
        else:
            reason = f"the memories of {profile!r}. Send them to the profile of that name."
            report.refused.append(Problem(notes[0].file, None, reason))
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
            f"{root} is packed, and only zip and Zstandard are read as they are. Unpack it first. "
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
    except ExcludedError as error:
        source.pass_over(None, str(error))
    except InputError as error:
        source.report(None, str(error))
    except (*READ_ERRORS, sqlite3.Error) as error:
        source.report(None, f"cannot read the file: {describe(error)}")


class _Importer:
    def __init__(
        self, ws: Workspace, report: ImportReport, sources: list[Source], options: Options
    ) -> None:
        self._ws = ws
        self._report = report
        self._sources = sources
        self._places = {source.place for source in sources}
        projects = Projects(ws, dry_run=report.dry_run, is_excluded=options.is_excluded)
        self._turns = TurnWriter(ws, projects, report)
        self._notes = NoteReader(ws, projects, sources, report)
        self._unclaimed: dict[str, list[Source]] = {}
        """The files that hold the chats of each sender whom the owner has not claimed."""

    def read_all(self, progress: Progress) -> list[Note]:
        """Store the turns and summaries, and give the notes."""
        total, done = sum(source.size for source in self._sources), 0

        def on_read(position: int) -> None:
            progress("Reading", done + position, total)

        for found in self._sources:
            source = replace(
                found,
                on_problem=self._report.add_problem,
                on_skip=self._report.skipped.append,
                on_read=on_read,
            )
            with _reporting_faults(source):
                self._read(source)
            done += source.size
            on_read(0)
        self._read_lone_senders()
        return self._notes.notes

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
                            self._store(source, conversation)

    def _read(self, source: Source) -> None:
        if kind := layout.kind_of(source.place, self._places):
            self._notes.read_file(source, kind)
            return self._count("memory files")
        if source.place.suffix.lower() in (".md", ".zip") and len(self._sources) > 1:
            return source.pass_over(None, "not a memory file or a conversation")
        if layout.repeats_a_database(source.place, self._places):
            return source.pass_over(None, "a copy of what state.db holds")
        with conversations_in(source) as opened:
            if opened is None:
                return self._read_other(source)
            self._count(opened[0])
            for conversation in opened[1]:
                sender = conversation.sender
                if sender is None or sender in self._ws.config[OWNERS]:
                    self._store(source, conversation)
                elif source not in (sources := self._unclaimed.setdefault(sender, []))[-1:]:
                    sources.append(source)
        return None

    def _read_other(self, source: Source) -> None:
        if self._notes.read_mem0(source):
            self._count("mem0")
        elif parts := claude_ai.manifest_of(source):
            self._check_parts(source, parts)
        else:
            self._unknown(source)

    def _store(self, source: Source, conversation: Conversation) -> None:
        try:
            self._turns.store(source, conversation)
        except ExcludedError as error:
            source.pass_over(None, str(error))

    def _check_parts(self, manifest: Source, parts: dict[str, object]) -> None:
        """Name the zips of conversations that a manifest lists, and that were not found."""
        found = {part for source in self._sources for part in source.place.parts}
        for name, category in parts.items():
            is_there = name in found or name.removesuffix(".zip") in found
            if not is_there and category in (None, "conversations"):
                remedy = "download it from the address in this file, and put it beside this file"
                manifest.report(None, f"{name} is missing; {remedy}")

    def _unknown(self, source: Source) -> None:
        """Report a file that no reader knows: as a problem if it is broken, else as skipped."""
        first = next(source.quietly().values(), None)
        name = source.place.name.lower()
        if name.endswith(".jsonl") or name.startswith("conversations") or len(self._sources) == 1:
            if first is None:
                return self._count("empty")
            if isinstance(first[1], Broken) and len(self._sources) > 1:
                return source.report(first[0], first[1].reason)
        return source.pass_over(None, "in no known format")

    def _count(self, format_name: str) -> None:
        self._report.files += 1
        if format_name not in self._report.formats:
            self._report.formats.append(format_name)
