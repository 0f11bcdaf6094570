"""Finishing an erasure that was cut short, whenever its profile is next opened."""

from contextlib import ExitStack

from citemem.erase import job
from citemem.errors import BusyError, CitememError
from citemem.store.workspace import Workspace

_PATIENCE = 1.0
"""Seconds. Whoever opened the profile came for something else, and must not be held up."""
_LEFT = "erase.left"


def finish_interrupted(ws: Workspace) -> None:
    """Finish an erasure that was cut short, if any. A failure is reported, and never raised."""
    try:
        if job.unfinished(ws.db):
            _finish(ws)
    except (CitememError, OSError) as error:
        ws.notify(f"An erasure is unfinished, and will be tried again. {error}")


def _finish(ws: Workspace) -> None:
    from citemem.erase.run import resume
    from citemem.store.archives import open_archive

    with ExitStack() as stack:
        try:
            hasty = stack.enter_context(open_archive(ws, ws.profile, timeout=_PATIENCE))
            stack.enter_context(hasty.lock())
        except BusyError:
            return  # The erasure is still running.
        report = resume(hasty)
    if report and report.residue:
        warn_of_residue(ws, "An erasure that was cut short", report.residue)
    elif report:
        ws.notify("Finished an erasure that was cut short.")


def warn_of_residue(ws: Workspace, erasure: str, residue: tuple[str, ...]) -> None:
    warning = f"{erasure} has left the words in {', '.join(residue)}. Delete or edit that by hand."
    ws.db.set_mark(_LEFT, warning)
    ws.notify(warning)


def take_warning(ws: Workspace) -> str | None:
    """What an erasure left behind when it was finished, perhaps with nobody watching."""
    if warning := ws.db.mark(_LEFT):
        ws.db.set_mark(_LEFT, None)
    return warning
