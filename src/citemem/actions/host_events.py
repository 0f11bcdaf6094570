"""Recording one event's turn and recalling for it. If a step fails, the others are still tried."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from pathlib import Path

from citemem.actions.switches import Switches, refuse_if_off
from citemem.config import Config
from citemem.erase.job import unfinished
from citemem.errors import BusyError, FrozenError, InputError, MemoryOffError, StoreError
from citemem.quick_typing import NamedTuple
from citemem.records.events import Event
from citemem.store.connect import is_shared
from citemem.store.profile_folders import profile_folder
from citemem.store.projects import locate
from citemem.store.workspace import Workspace
from citemem.text.times import from_micros, utc_now
from citemem.transcript import live, spool
from citemem.transcript.doctor_token import freeze_on_token
from citemem.transcript.sessions import SESSIONS, Session
from citemem.transcript.turn_rows import TURNS, awaits_reply
from citemem.transcript.turns import Incoming, clean, store, turn_hash

# No more than three waits for a lock can meet in one hook, and all must fit in a second.
_LOCK_SECONDS = 0.2
_MOST_DRAINED = 100
_LONG_TURN = 50_000


class Listener(NamedTuple):
    """Where a hook wants to hear of faults, of notices for the user, and of lines for its log."""

    report: Callable[[Exception], None]
    notify: Callable[[str], None]
    log: Callable[[str], None]


def profile_for_sender(
    home: Path, owner: Config, event: Event, switches: Switches, listener: Listener
) -> str:
    """Return the profile that serves an event's sender. Raises MemoryOffError if none may."""
    from citemem.store.senders import profile_for

    sender = str(event.sender)
    if is_shared(owner):
        # A server keeps some of the owner's settings. If it is down, the turn is spooled.
        with suppress(StoreError), Workspace(home, profile=owner.profile, light=True) as ws:
            owner = ws.config
    refuse_if_off(switches.off_by_settings(owner))
    if profile := profile_for(home, owner, sender, create=not event.read_only):
        return profile
    if event.kind == "prompt" and not event.read_only:
        listener.log(
            "A message came with no sender's id, so it got no memory. If only you can "
            f"write that way, run `citemem sender claim {sender}`."
        )
    raise MemoryOffError("it is not known who is writing")


def record_and_recall(
    home: Path,
    config: Config,
    event: Event,
    persona: str | None,
    switches: Switches,
    listener: Listener,
) -> str:
    """Store the event's turn, or spool it, and return the text for the model."""
    folder = profile_folder(home, config.profile)
    is_missing = not is_shared(config) and not (folder / "memory.db").exists()
    try:
        ws = Workspace(
            home,
            profile=config.profile,
            project=event.project,
            persona=persona,
            notify=listener.notify,
            timeout=_LOCK_SECONDS,
            light=True,
        )
    except StoreError as error:
        listener.report(error)
        if folder.is_dir():
            _spool_turn(folder, event, persona)
        return ""
    with ws:
        if is_missing:
            listener.log(f"There was no store in {folder}, so an empty one was started.")
        if switches.off_by_settings(ws.config, event.cwd, event.project):
            return ""
        _follow_into_worktree(ws, event)
        handler = _EventHandler(ws, event, listener.report)
        handler.run()
        listener.notify(handler.notice)
        return handler.context


def _follow_into_worktree(ws: Workspace, event: Event) -> None:
    """Claude Code may enter a worktree that lies inside the folder in which it started."""
    if ws.place and event.cwd and event.cwd != event.project:
        inner = locate(event.cwd)
        ws.place = inner if inner.root == ws.place.root else ws.place


def last_delivery(ws: Workspace, host: str) -> datetime | None:
    """Return when the host itself last sent a turn. An import does not count."""
    micros = ws.db.mark(f"delivered.{host}")
    return from_micros(int(micros)) if micros else None


def _spool_turn(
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
        scripted = event.scripted and event.kind == "prompt"
        spool.keep(folder, held._replace(freezes=freezes, scripted=scripted), ws)


class _EventHandler:
    """`report` is given each fault. `context` and `notice` are what the host is to be told."""

    def __init__(self, ws: Workspace, event: Event, report: Callable[[Exception], None]) -> None:
        self._ws = ws
        self._event = event
        self._report = report
        self._unwritable = False
        self._deferred_writes: list[Callable[[], None]] = []
        self.context = ""
        self.notice = ""

    def run(self) -> None:
        ws, event = self._ws, self._event
        with self._step():
            spool.drain(ws, limit=_MOST_DRAINED)
        has_steps = (event.transcript or event.steps) and not event.read_only
        if has_steps and event.kind != "start" and not self._unwritable:
            with self._step():
                self._record_steps()
        with self._step():
            self._record()
        if event.recalls:
            with self._step():
                self._take_in_edits()
            with self._step():
                self._brief()
        if event.kind == "end":
            self._deferred_writes.append(lambda: live.note_end(ws, event.host, event.session))
        else:
            where = (event.host, event.session, event.transcript)
            self._deferred_writes.append(lambda: live.note_place(ws, *where))
        if event.shows_notices and event.kind != "end" and not event.read_only:
            with self._step():
                self._announce()
        with self._step():
            self._write_deferred()
        with self._step():
            if not self._unwritable and (event.kind != "prompt" or unfinished(ws.db)):
                from citemem.actions.background import start_if_due

                start_if_due(ws, session_ended=event.kind == "end")

    @contextmanager
    def _step(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            # Each wait for a lock is short, but a second and a third would add up.
            self._unwritable |= isinstance(error, StoreError)
            self._report(error)

    def _record_steps(self) -> None:
        """Store the middle of the exchange that is ending, or that the user has interrupted."""
        ws, event = self._ws, self._event
        last_turn = SESSIONS.value(ws.db, "last_turn", name=event.session, host=event.host)
        if not last_turn or not (event.kind == "reply" or awaits_reply(ws.db, last_turn)):
            return
        from citemem.learn.mid_turn import record_steps

        with suppress(FrozenError):
            reply = event.text
            # Gemini's reply begins with all that it said on the way.
            for words in record_steps(ws, event.host, event.session, event.transcript, event.steps):
                reply = reply.lstrip().removeprefix(words).lstrip()
            if event.host == "gemini" and event.kind == "reply":
                self._event = event._replace(text=reply)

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
            self._spool(freezes=True)
            raise
        if self._unwritable:
            self._spool()
            return
        try:
            self._store_turn()
        except FrozenError:
            self.notice = "Memory is frozen, so this conversation is not being stored."
        except InputError:
            raise
        except Exception:
            self._spool()
            raise

    def _store_turn(self) -> None:
        ws, event = self._ws, self._event
        if len(event.text) > _LONG_TURN:
            # Finding its secrets is slow, so learn first whether the store or the spool gets it.
            with ws.writing():
                pass
        if not self._repeats_last_reply():
            scripted = event.scripted and event.kind == "prompt"
            message = Incoming(event.role, event.text, ws.clock().astimezone(), scripted=scripted)
            store(ws, Session(event.session, event.host, ws.project, ws.persona), message)
        self._deferred_writes.append(lambda: ws.db.set_mark(f"delivered.{event.host}", ws.now()))

    def _repeats_last_reply(self) -> bool:
        """Whether the reply is stored already: a host may stop twice, or an import come first."""
        ws, event = self._ws, self._event
        if event.role != "assistant":
            return False
        last_turn = SESSIONS.value(ws.db, "last_turn", name=event.session, host=event.host)
        last = last_turn and TURNS.value(ws.db, "hash", id=last_turn, role="assistant")
        return bool(last) and last == turn_hash(ws, clean(Incoming(event.role, event.text)))

    def _spool(self, *, freezes: bool = False) -> None:
        with suppress(StoreError):
            if self._ws.frozen:
                return
        if not (self._ws.files or self._ws.db.encrypted):
            raise StoreError(
                "A turn met a locked store, and this profile keeps no plain files to spool it in. "
                "`citemem import` the host's saved conversation to bring it in."
            )
        _spool_turn(self._ws.folder, self._event, self._ws.persona, self._ws, freezes=freezes)

    def _take_in_edits(self) -> None:
        from citemem.documents.sync import has_large_edit, sync

        ws = self._ws
        if self._unwritable:
            return
        if ws.config["dream.background"] and has_large_edit(ws) and not ws.frozen:
            from citemem.actions.background import start_catching_up
            from citemem.documents.withdrawn import take_back_withdrawn

            take_back_withdrawn(ws)
            start_catching_up(ws)
            ws.notify("A large edit to memory is being read, and will count shortly.")
        else:
            sync(ws)

    def _brief(self) -> None:
        from citemem.actions.briefing import brief

        ws, event = self._ws, self._event
        briefing = brief(ws, event)
        self.context, self.notice = briefing.text, self.notice or briefing.notice
        self._deferred_writes.append(
            lambda: live.note_given(ws, event.host, event.session, briefing.given)
        )

    def _announce(self) -> None:
        from citemem.actions.announcing import announcement, note_told

        ws = self._ws
        news = announcement(ws, self._event.command_prefix)
        lines = [news.line if news else "", self.notice]
        if ws.project and (news or self._event.fresh) and ws.db.mark(f"shared.{ws.project}"):
            from citemem.actions.sharing import reminder

            lines.append(reminder(ws, everywhere=False))
        self.notice = " ".join(filter(None, lines))
        # Nobody may be watching a script, so the next person's conversation is told as well.
        if news and not self._event.scripted:
            self._deferred_writes.append(lambda: note_told(ws, news))

    def _write_deferred(self) -> None:
        """Note what was given and told. If a power cut loses that, it is only said again."""
        if self._deferred_writes and not self._unwritable:
            with suppress(FrozenError), self._ws.db.without_flushing(), self._ws.writing():
                for write in self._deferred_writes:
                    write()
