"""One run of compaction: summarise outside any transaction, then commit what still holds."""

from collections.abc import Sequence
from typing import NamedTuple

from citemem.documents.sync import sync
from citemem.errors import BusyError, ModelContentError
from citemem.learn.compaction_parts import Part, read_part
from citemem.learn.summarising import picked_summary, written_summary
from citemem.models.language import open_model
from citemem.records import Summary
from citemem.store.log import last_seq
from citemem.store.workspace import Workspace
from citemem.transcript.sessions import SESSIONS, advance_compacted
from citemem.transcript.summaries import add_summary

_PICKED_PART_TOKENS = 12_000
_PICKED_PER_COMMIT = 100
_TRIES = 3


class _Ready(NamedTuple):
    """A part's summary, and the state of memory when the part was read."""

    part: Part
    text: str
    epoch: int
    seq: int


class CompactionRun:
    def __init__(self, ws: Workspace) -> None:
        self._ws = ws
        self._model = open_model(ws, "compaction")
        self._budget = ws.config["dream.batch_tokens"] if self._model else _PICKED_PART_TOKENS
        self._ready: list[_Ready] = []
        self._overtaken: set[int] = set()
        self._written: list[Summary] = []

    def compact(self, session_ids: Sequence[int]) -> list[Summary]:
        self._ws.refuse_if_frozen()
        # An edit by hand may have ended a fact, whose words must then stay out.
        sync(self._ws)
        try:
            for _ in range(_TRIES):
                for session in session_ids:
                    self._summarise_session(session)
                self._commit()
                session_ids, self._overtaken = sorted(self._overtaken), set()
                if not session_ids:
                    return self._written
            raise BusyError("Memory kept changing under compaction. The turns wait: run it again.")
        finally:
            if self._written:
                sync(self._ws)

    def _summarise_session(self, session: int) -> None:
        db = self._ws.db
        rows = SESSIONS.rows(db, ["compacted", "last_turn"], id=session)
        after, until = rows[0] if rows else (0, 0)
        while after < until and session not in self._overtaken:
            with db.snapshot():
                epoch, seq = self._ws.epoch, last_seq(self._ws.db)
                part = read_part(self._ws, session, after, until, self._budget)
            if part is None:
                return
            self._ready.append(_Ready(part, self._summary_of(part), epoch, seq))
            # A model's summary is committed at once, as it cost money. Picked ones share a commit.
            if self._model or len(self._ready) >= _PICKED_PER_COMMIT:
                self._commit()
            after = part.last

    def _summary_of(self, part: Part) -> str:
        if self._model is None or not part.said:
            return picked_summary(part.said)
        try:
            return written_summary(self._model, part.said, self._budget)
        except ModelContentError:
            if self._count_failure(part) < _TRIES:
                raise
        # One part that always fails must not hold up every later session.
        self._ws.notify(
            f"{self._model.name} failed {_TRIES} times on turns {part.first} to {part.last}, "
            "so their summary is made of picked sentences."
        )
        return picked_summary(part.said)

    def _count_failure(self, part: Part) -> int:
        db, name = self._ws.db, f"compaction.failures.{part.first}"
        with db.transaction():
            failures = int(db.mark(name) or 0) + 1
            db.set_mark(name, failures)
        return failures

    def _commit(self) -> None:
        ready, self._ready = self._ready, []
        if not ready:
            return
        with self._ws.writing():
            epoch, seq = self._ws.epoch, last_seq(self._ws.db)
            stored = [self._store(each, epoch, seq) for each in ready]
        self._written += filter(None, stored)

    def _store(self, ready: _Ready, epoch: int, seq: int) -> Summary | None:
        ws, part = self._ws, ready.part
        holds = ready.epoch == epoch and (ready.seq == seq or self._reads_the_same(part))
        if not (holds and self._advance(part)):
            self._overtaken.add(part.session)
            return None
        if self._model:
            ws.db.set_mark(f"compaction.failures.{part.first}", None)
        if not ready.text:
            return None
        turns = (part.first, part.last)
        return add_summary(
            ws, ready.text, part.at, project=part.project, session_id=part.session, turns=turns
        )

    def _reads_the_same(self, part: Part) -> bool:
        return read_part(self._ws, part.session, part.after, part.last, self._budget) == part

    def _advance(self, part: Part) -> bool:
        """Move the session's mark past the part, unless another run has moved it."""
        return advance_compacted(self._ws.db, part.session, part.after, part.last, part.tokens)
