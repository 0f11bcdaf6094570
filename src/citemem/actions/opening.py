"""Opening a profile for a user."""

from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any

from citemem.actions.switches import Switches, refuse_if_off
from citemem.config import Folder
from citemem.erase.resuming import finish_interrupted
from citemem.store.workspace import Workspace


class OpenProfile(Workspace):
    """What a surface holds and passes to actions: a workspace that knows its caller's switches.

    Opening it finishes an erasure that was cut short, unless `finish_erasure` is false.
    """

    def __init__(
        self,
        home: Folder | None = None,
        *,
        project: Folder | None = None,
        switches: Switches | None = None,
        finish_erasure: bool = True,
        **options: Any,
    ) -> None:
        super().__init__(home, project=project, **options)
        self._switches = switches or Switches()
        self._working_folder = None if project is None else Path(project).expanduser().absolute()
        if finish_erasure:
            finish_interrupted(self)

    def off_reason(self) -> str | None:
        """Return why memory is off, if it is. A switch set since opening holds at once."""
        return self._switches.off_now(self, self._working_folder)

    def refuse_if_off(self) -> None:
        refuse_if_off(self.off_reason())

    def explaining_faults(self) -> AbstractContextManager[None]:
        """Inside this block, a fault of the disk or a damaged row comes out as a StoreError."""
        from citemem.store.damage import explaining

        return explaining(self.db)
