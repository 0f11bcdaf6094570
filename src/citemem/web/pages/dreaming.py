"""Starting, following and cancelling a run of Dream. A run outlives the request for it."""

import logging
import threading
from concurrent.futures import Future, wait
from typing import NamedTuple

from fastapi import Response

from citemem.actions import dream
from citemem.actions.opening import OpenProfile
from citemem.actions.profile_pool import View
from citemem.errors import CitememError
from citemem.records import DreamRun
from citemem.text.words import counted
from citemem.web.pages.page_request import PageRequest, ThisRequest, page_router
from citemem.web.site import site_of

router = page_router()
log = logging.getLogger("citemem.server")

_WAIT_SECONDS = 3
_OUTCOMES = {
    "idle": "Nothing new to dream about.",
    "busy": "A Dream is running already.",
    "off": "Dream is switched off in the settings.",
    "done": "Dream read {turns}.",
    "cancelled": "Dream was cancelled. Its unread turns go on waiting.",
    "failed": "Dream failed. Its unread turns go on waiting.",
    "capped": "Dream stopped at the daily cap. Its unread turns go on waiting.",
    "interrupted": "Dream was interrupted. Its unread turns go on waiting.",
}


class Progress(NamedTuple):
    """`started_here` means that this server has a run under way, or about to begin."""

    latest: DreamRun | None
    started_here: bool

    @property
    def is_running(self) -> bool:
        return bool(self.latest and self.latest.status == "running")

    @property
    def stage(self) -> str:
        """A text that changes whenever the pages have something new to show."""
        run = self.latest
        return f"{self.started_here}-{run and run.id}-{run and run.status}-{run and run.turns}"


def progress_of(request: PageRequest) -> Progress:
    job = site_of(request.http).dreams.get(request.ws.profile)
    started_here = job is not None and not job.done()
    return Progress(_latest(request.ws), started_here)


@router.post("/dreams")
def dream_now(request: ThisRequest) -> Response:
    request.ws.refuse_if_frozen()
    jobs, profile = site_of(request.http).dreams, request.ws.profile
    job = jobs.get(profile)
    if job is None or job.done():
        job = jobs[profile] = Future()
        threading.Thread(target=_dream, args=(request, job), daemon=True).start()
    if not wait([job], _WAIT_SECONDS).done:
        return request.redirect("Dream is running.", to=request.url("dreams"))
    run = job.result()
    return _tell(request, run, to=request.url(f"dreams/{run.id}" if run.id else "dreams"))


@router.get("/dreaming")
def follow(request: ThisRequest, stage: str = "") -> Response:
    """Answer with nothing until the run has moved on, and then with the page that asked."""
    now, job = progress_of(request), site_of(request.http).dreams.get(request.ws.profile)
    if now.stage == stage:
        return Response(status_code=204)
    if now.started_here or now.is_running:
        return request.redirect("")
    try:
        run = job.result() if job and stage.startswith("True") else now.latest
    except CitememError as error:
        return request.redirect(str(error), failed=True)
    return _tell(request, run) if run else request.redirect("")


@router.post("/dreams/{run_id}/cancel")
def cancel(request: ThisRequest, run_id: int) -> Response:
    run = dream.cancel_run(request.ws, run_id)
    # Its thread lives until the model answers, but there is nothing more to follow.
    site_of(request.http).dreams.pop(request.ws.profile, None)
    return _tell(request, run)


def _dream(request: PageRequest, job: Future[DreamRun]) -> None:
    try:
        with request.open(View(request.ws.profile)) as ws:
            run = dream.dream_and_compact(ws, wait=False).run
            # A cancelled run keeps the lease until its model has answered.
            while run and run.status == "busy" and _was_cancelled(ws):
                run = dream.dream_and_compact(ws).run
        assert run is not None
        job.set_result(run)
    except CitememError as error:
        job.set_exception(error)
    except Exception:
        log.exception("dream failed")
        job.set_exception(CitememError("Dream met a fault of its own. The log says where."))


def _latest(ws: OpenProfile) -> DreamRun | None:
    return next(iter(dream.list_runs(ws, archived=True, limit=1)), None)


def _was_cancelled(ws: OpenProfile) -> bool:
    return (run := _latest(ws)) is not None and run.status == "cancelled"


def _tell(request: PageRequest, run: DreamRun, to: str = "") -> Response:
    message = _OUTCOMES[run.status].format(turns=counted(run.turns, "turn"))
    return request.redirect(message, to=to, failed=run.status in ("failed", "capped"))
