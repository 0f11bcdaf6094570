"""Dreams: running one, the review queue, and each run's diff and trace."""

import logging
import sys
import threading
from concurrent.futures import Future
from typing import Any

from fastapi import Response

from citemem.actions import dream, history, review
from citemem.actions.facts import get_facts
from citemem.actions.opening import OpenProfile
from citemem.actions.profile_pool import View
from citemem.errors import CitememError, InputError
from citemem.records import DreamRun, Fact
from citemem.text.words import counted
from citemem.web.pages.page_request import (
    PageNumber,
    PageRequest,
    Position,
    ThisRequest,
    page_router,
)
from citemem.web.pages.rendering import paged
from citemem.web.pages.timeline import entries_for

router = page_router()
log = logging.getLogger("citemem.server")

_PER_PAGE = 20
_STEPS_PER_PAGE = 100
_WAIT_SECONDS = 5
_NOT_STARTED = {
    "idle": "Nothing new to dream about.",
    "busy": "A Dream is running already.",
    "off": "Dream is switched off in the settings.",
}


@router.get("/dreams")
def dreams(
    request: ThisRequest, after: Position = 0, before: Position = 0, archived: bool = False
) -> Response:
    ws = request.ws
    waiting = review.pending(ws, after=after, limit=_PER_PAGE + 1)
    found = dream.list_runs(
        ws, archived=archived, before=before or sys.maxsize, limit=_PER_PAGE + 1
    )
    return request.render(
        "dreams",
        proposals=_with_endings(ws, waiting[:_PER_PAGE]),
        after=after,
        next_after=waiting[_PER_PAGE - 1].id if len(waiting) > _PER_PAGE else None,
        runs=found[:_PER_PAGE],
        before=before,
        next_before=found[_PER_PAGE - 1].id if len(found) > _PER_PAGE else None,
        archived=archived,
        waiting=dream.count_waiting(ws),
    )


@router.post("/dreams")
def dream_now(request: ThisRequest) -> Response:
    """A model may take minutes, so the run outlives the request, and the page follows it."""
    request.ws.refuse_if_frozen()
    outcome: Future[DreamRun] = Future()
    threading.Thread(target=_dream, args=(request, outcome), daemon=True).start()
    try:
        run = outcome.result(_WAIT_SECONDS)
    except TimeoutError:
        return request.redirect("Dream is running.", to=request.url("dreams"))
    if run.id is None:
        return request.redirect(_NOT_STARTED.get(run.status, run.status), to=request.url("dreams"))
    return request.redirect(
        f"Dream read {counted(run.turns, 'turn')}.", to=request.url(f"dreams/{run.id}")
    )


def _dream(request: PageRequest, outcome: Future[DreamRun]) -> None:
    try:
        with request.open(View(request.ws.profile)) as ws:
            run = dream.dream_and_compact(ws, wait=False).run
        assert run is not None
        outcome.set_result(run)
    except Exception as error:
        if not isinstance(error, CitememError):
            log.exception("dream failed")
        outcome.set_exception(error)


@router.get("/dreams/{run_id}")
def run_page(request: ThisRequest, run_id: int, page: PageNumber = 1) -> Response:
    ws = request.ws
    run, batches = dream.trace(ws, run_id)
    waiting = review.pending_of_run(ws, run_id)
    steps: list[tuple[str, Any]] = []
    for batch in batches:
        steps += [("batch", batch), *(("turn", turn) for turn in batch.turns)]
        steps += [("reply", batch.reply)] if batch.reply else []
        steps += [("verdict", verdict) for verdict in batch.verdicts]
    changes = [history.get_change(ws, change_id) for change_id in run.changes[-_PER_PAGE:]]
    return request.render(
        "run",
        run=run,
        proposals=_with_endings(ws, get_facts(ws, waiting[:_PER_PAGE])),
        more_proposals=len(waiting[_PER_PAGE:]),
        entries=entries_for(ws, changes),
        steps=paged(steps, page, _STEPS_PER_PAGE),
    )


@router.post("/dreams/{run_id}/cancel")
def cancel(request: ThisRequest, run_id: int) -> Response:
    dream.cancel_run(request.ws, run_id)
    return request.redirect(f"Cancelled Dream {run_id}. Its unread turns go on waiting.")


@router.post("/dreams/{run_id}/archive")
def archive(request: ThisRequest, run_id: int) -> Response:
    review.archive_run(request.ws, run_id)
    return request.redirect(f"Archived Dream {run_id}.", to=request.url("dreams"))


@router.post("/review")
def decide(request: ThisRequest) -> Response:
    """Decide on proposals by number, so that nothing is applied which the person has not seen."""
    typed, verdict = request.fields.getlist("fact"), request["verdict"]
    known = verdict in ("apply", "edit", "both", "discard")
    if not (known and typed and all(each.isdecimal() and len(each) < 19 for each in typed)):
        raise InputError("Nothing was chosen. Reload the page and try again.")
    numbers = [int(each) for each in typed]
    which = f"#{numbers[0]}" if len(numbers) == 1 else counted(len(numbers), "proposal")
    if verdict == "discard":
        return request.redirect(f"Discarded {which}.", review.discard(request.ws, numbers))
    text = request["text"] if verdict == "edit" else None
    change = review.apply(request.ws, numbers, text=text, keep_both=verdict == "both")
    return request.redirect(f"Applied {which}.", change)


def _with_endings(ws: OpenProfile, facts: list[Fact]) -> list[tuple[Fact, Any]]:
    return [(fact, review.would_end(ws, fact.id)) for fact in facts]
