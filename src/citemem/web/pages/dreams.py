"""Dreams: the review queue, the list of runs, and each run's diff and trace."""

import sys
from typing import Any, NamedTuple

from fastapi import Response

from citemem.actions import dream, history, review
from citemem.actions.facts import get_fact, get_facts
from citemem.actions.opening import OpenProfile
from citemem.actions.scope import in_scope
from citemem.errors import InputError
from citemem.records import Fact
from citemem.text.words import counted
from citemem.web.pages.dreaming import progress_of
from citemem.web.pages.page_request import PageNumber, Position, ThisRequest, page_router
from citemem.web.pages.rendering import paged
from citemem.web.pages.timeline import entries_for

router = page_router()

_PER_PAGE = 20
_STEPS_PER_PAGE = 100


class Proposal(NamedTuple):
    """A pending fact, and the facts that approving it would end."""

    fact: Fact
    ending: list[Fact]

    @property
    def shown(self) -> object:
        return [(each.id, each.status, each.text) for each in (self.fact, *self.ending)]


@router.get("/dreams")
def dreams(
    request: ThisRequest,
    after: Position = 0,
    before: Position = 0,
    archived: bool = False,
    runs: bool = False,
) -> Response:
    """`runs` chooses the half of the page that a narrow screen shows."""
    ws, everywhere = request.ws, request.everywhere
    # Read first, so that a run which ends while the page is made is still followed.
    progress = progress_of(request)
    waiting = review.pending(ws, everywhere=everywhere, after=after, limit=_PER_PAGE + 1)
    found = dream.list_runs(
        ws, archived=archived, before=before or sys.maxsize, limit=_PER_PAGE + 1
    )
    to_review = review.count_pending(ws, everywhere=everywhere)
    return request.render(
        "dreams",
        progress=progress,
        proposals=[_proposal(ws, fact) for fact in waiting[:_PER_PAGE]],
        to_review=to_review,
        elsewhere=0 if everywhere else review.count_pending(ws) - to_review,
        after=after,
        next_after=waiting[_PER_PAGE - 1].id if len(waiting) > _PER_PAGE else None,
        runs=found[:_PER_PAGE],
        shows_runs=runs,
        before=before,
        next_before=found[_PER_PAGE - 1].id if len(found) > _PER_PAGE else None,
        archived=archived,
        waiting=dream.count_waiting(ws),
    )


@router.get("/dreams/{run_id}")
def run_page(request: ThisRequest, run_id: int, page: PageNumber = 1) -> Response:
    ws, everywhere, progress = request.ws, request.everywhere, progress_of(request)
    run, batches = dream.trace(ws, run_id)
    proposed = get_facts(ws, run.pending, evidence=False)
    waiting = [
        fact.id
        for fact in proposed
        if fact.status == "pending" and (everywhere or in_scope(ws, fact.project, fact.persona))
    ]
    batches = [
        batch
        for batch in batches
        if everywhere or any(in_scope(ws, turn.project) for turn in batch.turns)
    ]
    steps: list[tuple[str, Any]] = []
    for batch in batches:
        steps += [("batch", batch), *(("turn", turn) for turn in batch.turns)]
        steps += [("reply", batch.reply)] if batch.reply else []
        steps += [("verdict", verdict) for verdict in batch.verdicts]
    changed = [batch.change for batch in batches if batch.change]
    changes = [history.get_change(ws, change_id) for change_id in changed[-_PER_PAGE:]]
    return request.render(
        "run",
        run=run,
        progress=progress,
        proposals=[_proposal(ws, fact) for fact in get_facts(ws, waiting[:_PER_PAGE])],
        to_review=len(waiting),
        decided={fact.id: fact.status for fact in proposed if fact.status != "pending"},
        entries=entries_for(request, changes),
        more_changes=len(changed) > len(changes),
        steps=paged(steps, page, _STEPS_PER_PAGE),
    )


@router.post("/dreams/{run_id}/archive")
def archive(request: ThisRequest, run_id: int) -> Response:
    review.archive_run(request.ws, run_id)
    return request.redirect(
        f"Archived Dream {run_id}.", to=request.url("dreams"), undo=f"dreams/{run_id}/restore"
    )


@router.post("/dreams/{run_id}/restore")
def unarchive(request: ThisRequest, run_id: int) -> Response:
    review.unarchive_run(request.ws, run_id)
    return request.redirect(f"Restored Dream {run_id}.", undo=f"dreams/{run_id}/archive")


@router.post("/review")
def decide(request: ThisRequest) -> Response:
    """Decide on proposals by number, so that nothing is applied which the person has not seen."""
    ws, numbers, verdict = request.ws, request.numbers("fact"), request["verdict"]
    if not numbers or verdict not in ("apply", "edit", "both", "discard"):
        raise InputError("Nothing was chosen. Tick a proposal, and try again.")
    which = f"#{numbers[0]}" if len(numbers) == 1 else counted(len(numbers), "proposal")
    if verdict == "discard":
        return request.redirect(f"Discarded {which}.", review.discard(ws, numbers))
    for number in numbers:
        request.require_seen(_proposal(ws, get_fact(ws, number)).shown)
    text = request["text"] if verdict == "edit" else None
    change = review.apply(ws, numbers, text=text, keep_both=verdict == "both")
    return request.redirect(f"Applied {which}.", change)


def _proposal(ws: OpenProfile, fact: Fact) -> Proposal:
    return Proposal(fact, review.would_end(ws, fact.id))
