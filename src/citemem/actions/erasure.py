"""Erasing a fact, a session or a piece of text from every file, for good."""

from collections.abc import Sequence

from citemem.erase import run
from citemem.erase.preview import plan
from citemem.records.erasure import EraseReport, Preview
from citemem.store.workspace import Workspace


def preview(
    ws: Workspace,
    *,
    fact: int | None = None,
    session: str | None = None,
    matching: str | None = None,
    also: Sequence[str] = (),
) -> Preview:
    """Return what `erase` would take, and the doubtful matches that it would keep."""
    return plan(ws, fact=fact, session=session, matching=matching, also=also).preview


def erase(
    ws: Workspace,
    *,
    fact: int | None = None,
    session: str | None = None,
    matching: str | None = None,
    also: Sequence[str] = (),
) -> EraseReport:
    """Erase what is named, and the doubtful matches whose keys are in `also`."""
    return run.erase(ws, plan(ws, fact=fact, session=session, matching=matching, also=also))


def resume(ws: Workspace) -> EraseReport | None:
    """Finish an erasure that was cut short. Return None if there is none."""
    return run.resume(ws)
