"""Dreams: running one, the review queue, and each run's diff and trace."""

import logging
import sys
import threading
from concurrent.futures import Future
from typing import Any

from fastapi import Response

from citemem.errors import CitememError, InputError
from citemem.learn import queue, review, runs
from citemem.learn.background import run_now
from citemem.ledger.changes import find_change
from citemem.ledger.facts import fact_row, get_fact
from citemem.records import DreamRun, Fact
from citemem.store.workspace import Workspace
from citemem.web.pages.rendering import counted, paged
from citemem.web.pages.timeline import entries_for
from citemem.web.pages.visit import PageNumber, Place, Visit, Visiting, page_router
from citemem.web.site import site_of, token_of
from citemem.web.workspaces import View

router = page_router()
log = logging.getLogger("citemem.server")

_A_PAGE = 20
_STEPS_A_PAGE = 100
_WAIT_SECONDS = 5
_NOT_STARTED = {
    "idle": "Nothing new to dream about.",
    "busy": "A Dream is running already.",
    "off": "Dream is switched off in the settings.",
}


@router.get("/dreams")
def dreams(
    visit: Visiting, after: Place = 0, before: Place = 0, archived: bool = False
) -> Response:
    ws = visit.ws
    waiting = review.pending(ws, after=after, limit=_A_PAGE + 1)
    found = runs.list_runs(
        ws.db, archived=archived, before=before or sys.maxsize, limit=_A_PAGE + 1
    )
    return visit.page(
        "dreams",
        proposals=_with_endings(ws, waiting[:_A_PAGE]),
        after=after,
        next_after=waiting[_A_PAGE - 1].id if len(waiting) > _A_PAGE else None,
        runs=found[:_A_PAGE],
        before=before,
        next_before=found[_A_PAGE - 1].id if len(found) > _A_PAGE else None,
        archived=archived,
        waiting=queue.count_waiting(ws.db),
    )


@router.post("/dreams")
def dream_now(visit: Visiting) -> Response:
    """A model may take minutes, so the run outlives the request, and the page follows it."""
    visit.ws.refuse_if_frozen()
    outcome: Future[DreamRun] = Future()
    threading.Thread(target=_dream, args=(visit, outcome), daemon=True).start()
    try:
        run = outcome.result(_WAIT_SECONDS)
    except TimeoutError:
        return visit.done("Dream is running.", to=visit.url("dreams"))
    if run.id is None:
        return visit.done(_NOT_STARTED.get(run.status, run.status), to=visit.url("dreams"))
    return visit.done(f"Dream read {counted(run.turns, 'turn')}.", to=visit.url(f"dreams/{run.id}"))


def _dream(visit: Visit, outcome: Future[DreamRun]) -> None:
    request = visit.request
    try:
        with site_of(request).workspaces.open(token_of(request), View(visit.ws.profile)) as ws:
            run = run_now(ws).run
        assert run is not None
        outcome.set_result(run)
    except Exception as error:
        if not isinstance(error, CitememError):
            log.exception("dream failed")
        outcome.set_exception(error)


@router.get("/dreams/{run_id}")
def run_page(visit: Visiting, run_id: int, page: PageNumber = 1) -> Response:
    ws = visit.ws
    run, waiting = runs.get_run(ws.db, run_id), review.pending_of_run(ws, run_id)
    steps: list[tuple[str, Any]] = []
    for batch in runs.trace(ws.db, run_id):
        steps += [("batch", batch), *(("turn", turn) for turn in batch.turns)]
        steps += [("reply", batch.reply)] if batch.reply else []
        steps += [("verdict", verdict) for verdict in batch.verdicts]
    changes = [find_change(ws.db, change_id) for change_id in run.changes[-_A_PAGE:]]
    return visit.page(
        "run",
        run=run,
        proposals=_with_endings(ws, [get_fact(ws.db, number) for number in waiting[:_A_PAGE]]),
        more_proposals=len(waiting[_A_PAGE:]),
        entries=entries_for(ws, changes),
        steps=paged(steps, page, _STEPS_A_PAGE),
    )


@router.post("/dreams/{run_id}/cancel")
def cancel(visit: Visiting, run_id: int) -> Response:
    runs.cancel_run(visit.ws, run_id)
    return visit.done(f"Cancelled Dream {run_id}. Its unread turns go on waiting.")


@router.post("/dreams/{run_id}/archive")
def archive(visit: Visiting, run_id: int) -> Response:
    review.archive_run(visit.ws, run_id)
    return visit.done(f"Archived Dream {run_id}.", to=visit.url("dreams"))


@router.post("/review")
def decide(visit: Visiting) -> Response:
    """By number, so that nothing is applied which the person has not seen."""
    typed, verdict = visit.fields.getlist("fact"), visit["verdict"]
    known = verdict in ("apply", "edit", "both", "discard")
    if not (known and typed and all(each.isdecimal() and len(each) < 19 for each in typed)):
        raise InputError("Nothing was chosen. Reload the page and try again.")
    numbers = [int(each) for each in typed]
    which = f"#{numbers[0]}" if len(numbers) == 1 else counted(len(numbers), "proposal")
    if verdict == "discard":
        return visit.done(f"Discarded {which}.", review.discard(visit.ws, numbers))
    text = visit["text"] if verdict == "edit" else None
    change = review.apply(visit.ws, numbers, text=text, keep_both=verdict == "both")
    return visit.done(f"Applied {which}.", change)


def _with_endings(ws: Workspace, facts: list[Fact]) -> list[tuple[Fact, Any]]:
    return [(fact, review.would_end(ws, fact_row(ws.db, fact.id))) for fact in facts]
