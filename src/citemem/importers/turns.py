"""Storing a conversation's messages as turns."""

import hashlib
import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, islice

from citemem.importers.conversation import Conversation, Message, reporting
from citemem.importers.off_record import OnTheRecord, States
from citemem.importers.places import Projects
from citemem.importers.source import Source
from citemem.records.imports import ImportReport
from citemem.store.workspace import Workspace
from citemem.text.labels import check_label
from citemem.text.times import to_micros
from citemem.text.words import storable
from citemem.transcript.align import Aligner
from citemem.transcript.sessions import SESSIONS, Session
from citemem.transcript.turn_rows import TURNS
from citemem.transcript.turns import Incoming, clean, turn_hash

UNNAMED_HOST = "file"
"""The host of sessions that we named, which keeps them apart from any that a person names."""

_BATCH_TURNS = 500
_BATCH_CHARS = 2_000_000
_OPENING_TURNS = 30

_Mark = tuple[str, str, int | None]
"""A turn's role, keyed hash and time."""


class TurnWriter:
    def __init__(self, ws: Workspace, projects: Projects, report: ImportReport) -> None:
        self._ws = ws
        self._projects = projects
        self._report = report
        self._openings: dict[str, Counter[_Mark]] | None = None
        self._sessions_by_mark: dict[_Mark, list[str]] = {}
        self._states: States = {}

    def store(self, source: Source, conversation: Conversation) -> None:
        record = OnTheRecord(self._ws, conversation, self._states, self._report)
        added = self._report.turns_added
        finished = self._finished(conversation.messages)
        self._store(source, conversation, record.only(_cleaned(source, finished)))
        record.finish(has_grown=self._report.turns_added > added)

    def _finished(self, messages: Iterable[Message]) -> Iterator[Message]:
        """Half a reply would be recalled as if it were whole. A hook does not store one either."""
        for message in messages:
            self._report.turns_cut_off += message.cut_off
            if not message.cut_off:
                yield message

    def _store(
        self,
        source: Source,
        conversation: Conversation,
        cleaned: Iterator[tuple[Message, Incoming]],
    ) -> None:
        opening = list(islice(cleaned, _OPENING_TURNS))
        if not opening:
            return
        with reporting(source, opening[0][0].line):
            aligner = Aligner(self._ws, self._session(source, conversation, opening))
            self._report.sessions += 1
            for batch in _batches(turn for _, turn in chain(opening, cleaned)):
                added = aligner.add(batch, dry_run=self._report.dry_run)
                self._report.turns_added += added
                self._report.turns_known += len(batch) - added

    def _session(
        self, source: Source, conversation: Conversation, opening: list[tuple[Message, Incoming]]
    ) -> Session:
        name, host = conversation.session, conversation.host
        # A plain file belongs where it is imported, as with `record`. A host's knows its own place.
        project = self._ws.project if host is None else None
        if cwd := opening[0][0].cwd:
            project = self._projects.of_folder(cwd)
        if name is None:
            name, host = self._name(source, [turn for _, turn in opening]), UNNAMED_HOST
        check_label("session", name)
        return Session(name, host, project, self._ws.persona, conversation.automated)

    def _name(self, source: Source, opening: list[Incoming]) -> str:
        """Know an unnamed conversation by how it opens, so that the file may grow or move."""
        marks = Counter(
            (turn.role, turn_hash(self._ws, turn), to_micros(turn.at) if turn.at else None)
            for turn in opening
        )
        openings = self._known_openings()
        met = Counter(name for mark in marks for name in self._sessions_by_mark.get(mark, ()))
        for name, _ in met.most_common(20):
            shorter = min(marks.total(), openings[name].total())
            if (marks & openings[name]).total() >= 0.9 * shorter:
                return name
        digest = hashlib.sha256(repr(list(marks.items())).encode()).hexdigest()[:8]
        name = f"{storable(source.place.stem)[:60]}-{digest}"
        self._note_opening(name, marks.elements())
        return name

    def _known_openings(self) -> dict[str, Counter[_Mark]]:
        if self._openings is None:
            self._openings = {}
            db = self._ws.db
            for session, name in SESSIONS.page(db, ["name"], 0, sys.maxsize, host=UNNAMED_HOST):
                rows = TURNS.page(db, ["role", "hash", "at"], 0, _OPENING_TURNS, session=session)
                self._note_opening(name, ((role, digest, at) for _, role, digest, at in rows))
        return self._openings

    def _note_opening(self, name: str, marks: Iterable[_Mark]) -> None:
        opening = self._known_openings()[name] = Counter(marks)
        for mark in opening:
            sessions = self._sessions_by_mark.setdefault(mark, [])
            # A greeting that opens every conversation tells none apart.
            if len(sessions) < 100:
                sessions.append(name)


def _cleaned(source: Source, messages: Iterable[Message]) -> Iterator[tuple[Message, Incoming]]:
    for message in messages:
        with reporting(source, message.line):
            about = message.at, message.ref, message.speaker, message.scripted
            turn = clean(Incoming(message.role, message.text, *about))
            if turn.text.strip() or turn.privacy:
                yield message, turn


def _batches(turns: Iterable[Incoming]) -> Iterator[list[Incoming]]:
    """Split messages into small batches, so that a hook never waits long behind an import."""
    batch: list[Incoming] = []
    size = 0
    for turn in turns:
        batch.append(turn)
        size += len(turn.text)
        if len(batch) >= _BATCH_TURNS or size >= _BATCH_CHARS:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
