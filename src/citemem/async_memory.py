"""`AsyncMemory`: the methods of `Memory`, each run in a worker thread."""

import asyncio
import threading
from collections.abc import Callable, Coroutine
from functools import partial, wraps
from typing import Any, Concatenate, ParamSpec, Self, TypeVar

from citemem.config import Folder
from citemem.memory import Memory

_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")


def _in_thread(
    method: Callable[Concatenate[Memory, _Arguments], _Result],
) -> Callable[Concatenate["AsyncMemory", _Arguments], Coroutine[Any, Any, _Result]]:
    @wraps(method)
    async def run(self: "AsyncMemory", /, *args: Any, **options: Any) -> _Result:
        return await asyncio.to_thread(lambda: method(self._memory(), *args, **options))

    return run


class AsyncMemory:
    """One profile's memory, for asyncio. It is opened by `async with`, or by the first call.

    A call that is cancelled still runs to its end in its thread, so no change is left half made.
    """

    def __init__(
        self,
        home: Folder | None = None,
        *,
        profile: str = "default",
        project: Folder | None = None,
        persona: str | None = None,
    ) -> None:
        self._open = partial(Memory, home, profile=profile, project=project, persona=persona)
        self._opened: Memory | None = None
        self._opening = threading.Lock()

    def _memory(self) -> Memory:
        with self._opening:
            if self._opened is None:
                self._opened = self._open()
            return self._opened

    def _close(self) -> None:
        with self._opening:
            if self._opened is not None:
                self._opened.close()

    async def close(self) -> None:
        await asyncio.to_thread(self._close)

    async def __aenter__(self) -> Self:
        await asyncio.to_thread(self._memory)
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self.close()

    add = _in_thread(Memory.add)
    record = _in_thread(Memory.record)
    import_path = _in_thread(Memory.import_path)
    compact = _in_thread(Memory.compact)
    dream = _in_thread(Memory.dream)
    turns = _in_thread(Memory.turns)
    facts = _in_thread(Memory.facts)
    get = _in_thread(Memory.get)
    history = _in_thread(Memory.history)
    remember = _in_thread(Memory.remember)
    correct = _in_thread(Memory.correct)
    set_level = _in_thread(Memory.set_level)
    approve = _in_thread(Memory.approve)
    discard = _in_thread(Memory.discard)
    forget = _in_thread(Memory.forget)
    undo = _in_thread(Memory.undo)
    rollback = _in_thread(Memory.rollback)
    preview_erase = _in_thread(Memory.preview_erase)
    erase = _in_thread(Memory.erase)
    freeze = _in_thread(Memory.freeze)
    unfreeze = _in_thread(Memory.unfreeze)
    log = _in_thread(Memory.log)
    diff = _in_thread(Memory.diff)
    search = _in_thread(Memory.search)
    context = _in_thread(Memory.context)
    path = _in_thread(Memory.path)
    export = _in_thread(Memory.export)
    restore = _in_thread(Memory.restore)
    verify = _in_thread(Memory.verify)
    delete_profile = _in_thread(Memory.delete_profile)
