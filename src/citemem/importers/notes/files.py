"""Reading an import's memory files: notes are gathered, and history is stored as summaries."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import islice

from citemem.importers.notes import mem0
from citemem.importers.notes.layout import Kind
from citemem.importers.notes.logs import Logged, read_history, read_log
from citemem.importers.notes.read import Note, read_notes
from citemem.importers.notes.scope import Scopes
from citemem.importers.notes.text import MAX_FACTS_FILE_BYTES, MAX_LOG_BYTES, read_text
from citemem.importers.places import ExcludedError, Projects
from citemem.importers.source import Source
from citemem.records.imports import ImportReport
from citemem.store.workspace import Workspace
from citemem.text.secrets import redact
from citemem.text.words import storable
from citemem.transcript.summaries import SUMMARIES, add_summary

_RECORDS_TRIED = 20


class NoteReader:
    def __init__(
        self, ws: Workspace, projects: Projects, sources: Sequence[Source], report: ImportReport
    ) -> None:
        self.notes: list[Note] = []
        self._ws, self._projects, self._report = ws, projects, report
        self._places = {source.place for source in sources}
        is_lone = [source.name for source in sources] == [report.path]
        self._scopes = Scopes(ws, projects, sources, is_lone=is_lone)

    def read_file(self, source: Source, kind: Kind) -> None:
        if kind == "history":
            self._add_summaries(read_history(source), self._scopes.project_of(source))
        elif kind == "log":
            text = read_text(source, MAX_LOG_BYTES)
            self._add_summaries(read_log(source, text), self._scopes.project_of(source))
        else:
            self._read_facts(source, read_text(source, MAX_FACTS_FILE_BYTES))

    def read_mem0(self, source: Source) -> bool:
        """Read the file if it is mem0's, and say whether it was."""
        first = islice(source.quietly().records(), _RECORDS_TRIED)
        is_mem0s = any(mem0.recognises(record) for _, record in first)
        if is_mem0s:
            self.notes += mem0.read(source)
        return is_mem0s

    def _read_facts(self, source: Source, text: str) -> None:
        project = self._scopes.project_of(source, text)
        origin = self._ws.digest(f"{project} {source.path.resolve()}") if source.path else None
        for note in read_notes(source, text, self._places, project):
            try:
                named = self._projects.of_folder(note.folder) if note.folder else note.project
            except ExcludedError as error:
                source.pass_over(note.line, str(error))
            else:
                self.notes.append(replace(note, project=named, origin=origin))

    def _add_summaries(self, entries: Iterable[Logged], project: str | None) -> None:
        for entry in entries:
            if self._report.dry_run:
                digest = self._ws.digest(redact(storable(entry.text)))
                self._report.summaries_added += not SUMMARIES.exists(self._ws.db, hash=digest)
            elif add_summary(self._ws, entry.text, entry.at, project=project):
                self._report.summaries_added += 1
