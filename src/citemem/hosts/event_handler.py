"""Recording one event's turn and recalling for it. If a step fails, the others are still tried."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from citemem.erase.job import unfinished
from citemem.errors import BusyError, FrozenError, InputError, StoreError
from citemem.hosts.events import Event
from citemem.store.workspace import Workspace
from citemem.text.times import utc_now
from citemem.transcript import live, spool
from citemem.transcript.doctor_token import freeze_on_token
from citemem.transcript.turns import Incoming, clean, record, turn_hash

_MOST_DRAINED = 100
_LONG_TURN = 50_000


def put_by(
    folder: Path,
    event: Event,
    persona: str | None,
    ws: Workspace | None = None,
    *,
    freezes: bool = False,
) -> None:
    """Keep the event's turn, if it has one, for when the store can be written."""
    if event.text.strip() and not event.read_only:
        at = utc_now().astimezone().isoformat()
        project = str(event.project) if event.project else None
        held = spool.Held(event.host, event.session, event.role, event.text, at, project, persona)
        spool.keep(folder, held._replace(freezes=freezes, scripted=event.scripted), ws)


class EventHandler:
    """`report` is given each fault. `context` and `notice` are what the host is to be told."""

    def __init__(self, ws: Workspace, event: Event, report: Callable[[Exception], None]) -> None:
        self._ws = ws
        self._event = event
        self._report = report
        self._unwritable = False
        self._notes: list[Callable[[], None]] = []
        self.context = ""
        self.notice = ""

    def run(self) -> None:
        ws, event = self._ws, self._event
        with self._step():
            spool.drain(ws, limit=_MOST_DRAINED)
        with self._step():
            self._record()
        if event.recalls:
            with self._step():
                self._take_in_edits()
            with self._step():
                self._brief()
        if event.kind == "end":
            self._notes.append(lambda: live.note_end(ws, event.host, event.session))
        with self._step():
            self._save_notes()
        with self._step():
            if not self._unwritable and (event.kind != "prompt" or unfinished(ws.db)):
                from citemem.hosts.background_dream import start_if_due

                start_if_due(ws, session_ended=event.kind == "end")

    @contextmanager
    def _step(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            # Each wait for a lock is short, but a second and a third would add up.
            self._unwritable |= isinstance(error, StoreError)
            self._report(error)

    def _record(self) -> None:
        ws, event = self._ws, self._event
        if not event.text.strip() or event.read_only:
            return
        try:
            if event.role == "user":
                freeze_on_token(ws, event.text)
        except FrozenError as error:
            self.notice = str(error)
            return
        except BusyError:
            self._put_by(freezes=True)
            raise
        if self._unwritable:
            self._put_by()
            return
        try:
            self._store_turn()
        except FrozenError:
            self.notice = "Memory is frozen, so this conversation is not being stored."
        except InputError:
            raise
        except Exception:
            self._put_by()
            raise

    def _store_turn(self) -> None:
        ws, event = self._ws, self._event
        if len(event.text) > _LONG_TURN:
            # Finding its secrets is slow, so learn first whether the store or the spool gets it.
            with ws.writing():
                pass
        if not self._repeats_last_reply():
            turn, at = (event.session, event.role, event.text), ws.clock().astimezone()
            record(ws, *turn, at=at, host=event.host, scripted=event.scripted)
        self._notes.append(lambda: ws.db.set_mark(f"delivered.{event.host}", ws.now()))

    def _repeats_last_reply(self) -> bool:
        """Another hook may make the host stop twice, or an import may have come first."""
        ws, event = self._ws, self._event
        last = event.role == "assistant" and ws.db.value(
            "SELECT t.hash FROM sessions s JOIN turns t ON t.profile = s.profile "
            "AND t.id = s.last_turn WHERE s.profile = :p AND s.name = :name "
            "AND s.host = :host AND t.role = 'assistant'",
            name=event.session,
            host=event.host,
        )
        return bool(last) and last == turn_hash(ws, clean(Incoming(event.role, event.text)))

    def _put_by(self, *, freezes: bool = False) -> None:
        with suppress(StoreError):
            if self._ws.frozen:
                return
        if not (self._ws.files or self._ws.db.encrypted):
            raise StoreError(
                "A turn met a locked store, and this profile keeps no plain files to put it by in. "
                "`citemem import` the host's saved conversation to bring it in."
            )
        put_by(self._ws.folder, self._event, self._ws.persona, self._ws, freezes=freezes)

    def _take_in_edits(self) -> None:
        from citemem.documents.sync import sync

        if not self._unwritable:
            sync(self._ws)

    def _brief(self) -> None:
        from citemem.hosts.briefing import brief

        ws, event = self._ws, self._event
        briefing = brief(ws, event)
        self.context, self.notice = briefing.text, self.notice or briefing.notice
        self._notes.append(lambda: live.note_given(ws, event.host, event.session, briefing.given))

    def _save_notes(self) -> None:
        """Together, since each commit waits for the disk."""
        if self._notes and not self._unwritable:
            with suppress(FrozenError), self._ws.writing():
                for note in self._notes:
                    note()
