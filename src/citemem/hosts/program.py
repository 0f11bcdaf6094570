"""What the plug-ins for a program's own agent have in common."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Self

from citemem.actions.background import start_if_due
from citemem.actions.lazy_profile import LazyProfile
from citemem.actions.recall import context
from citemem.actions.switches import Switches
from citemem.actions.turns import record_or_spool
from citemem.config import Folder
from citemem.errors import CitememError, FrozenError, MemoryOffError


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
        self._profile = LazyProfile(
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
        with _never_failing_the_agent(), self._profile.open() as ws:
            record_or_spool(ws, session, role, text, host=self._host)
            if role == "assistant":
                start_if_due(ws)

    def _recall(self, session: str, query: str) -> str:
        with _never_failing_the_agent(), self._profile.open() as ws:
            return context(ws, query or None, session=session)
        return ""

    def close(self) -> None:
        self._profile.close()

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
