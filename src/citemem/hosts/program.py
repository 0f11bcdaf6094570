"""What the plug-ins for a program's own agent have in common."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Self

from citemem.actions.switches import Switches
from citemem.config import Folder
from citemem.documents.sync import sync
from citemem.errors import CitememError, FrozenError, MemoryOffError, StoreError
from citemem.hosts.background_dream import start_if_due
from citemem.hosts.link import Link
from citemem.recall.context import context
from citemem.transcript import spool
from citemem.transcript.turns import record


class Plugin:
    """Takes `Memory`'s arguments, and the off switches.

    `memory=False` and `memory=True` act as --no-memory and --memory do. Nothing is opened until
    it is needed.
    """

    _host: str | None = None

    def __init__(
        self,
        home: Folder | None = None,
        *,
        profile: str | None = None,
        project: Folder | None = None,
        persona: str | None = None,
        memory: bool | None = None,
        temporary: bool = False,
    ) -> None:
        switches = Switches(memory is True, memory is False, temporary)
        self._link = Link(
            home,
            profile=profile,
            project=project,
            persona=persona,
            switches=switches,
            host=self._host,
        )

    def _record(self, session: str, role: str, text: str) -> None:
        if not text.strip():
            return
        with _never_failing_the_agent(), self._link.open() as ws:
            at = ws.clock().astimezone()
            try:
                spool.drain(ws)
                record(ws, session, role, text, at=at, host=self._host)
            except StoreError:
                if ws.files or ws.db.encrypted:
                    folder = str(ws.place.root) if ws.place else None
                    turn = (session, role, text, at.isoformat())
                    spool.keep(ws.folder, spool.Held(self._host, *turn, folder, ws.persona), ws)
                raise
            if role == "assistant":
                start_if_due(ws)

    def _recall(self, session: str, query: str) -> str:
        with _never_failing_the_agent(), self._link.open() as ws:
            sync(ws)
            return context(ws, query or None, session=session)
        return ""

    def close(self) -> None:
        self._link.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


@contextmanager
def _never_failing_the_agent() -> Iterator[None]:
    try:
        yield
    except (MemoryOffError, FrozenError):
        pass
    except CitememError as error:
        logging.getLogger("citemem").warning("%s", error)
