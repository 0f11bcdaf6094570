"""What a person does to one fact."""

from fastapi import Response

from citemem.actions import drafts, editing, facts, history, undo
from citemem.actions.profile_pool import View
from citemem.records import Change
from citemem.web.pages.moments import end_of_day
from citemem.web.pages.page_request import PageRequest, ThisRequest, page_router

router = page_router()


@router.post("/facts")
def add(request: ThisRequest) -> Response:
    """Add a fact to the file that is shown, whichever project or persona is chosen."""
    target, project, persona = drafts.owner_of(request.ws, request["file"])
    with request.open(View(request.ws.profile, project, persona)) as ws:
        fact = editing.remember(ws, request["text"], target=target)
    return _show(request, fact.id, f"Remembered as #{fact.id}.")


@router.post("/facts/{fact_id}/correct")
def correct(request: ThisRequest, fact_id: int) -> Response:
    _require_seen(request, fact_id)
    fact = editing.correct(request.ws, fact_id, request["text"])
    if fact.id == fact_id:
        return request.redirect("The words are the same, so nothing was changed.")
    retold = _retold(request, history.last_change_to(request.ws, fact.id))
    return _show(request, fact.id, f"Corrected: #{fact.id} replaces #{fact_id}.{retold}")


def _retold(request: ThisRequest, change: Change) -> str:
    found = editing.retellings_found(request.ws, change)
    numbers = ", ".join(f"#{fact.id}" for fact in found)
    return numbers and f" It is retold in {numbers}, which prompts leave out until you review it."


@router.post("/facts/{fact_id}/forget")
def forget(request: ThisRequest, fact_id: int) -> Response:
    _require_seen(request, fact_id)
    change = editing.forget(request.ws, fact_id)
    return request.redirect(f"Forgot #{fact_id}.{_retold(request, change)}", change)


@router.post("/facts/{fact_id}/resolve")
def resolve(request: ThisRequest, fact_id: int) -> Response:
    _require_seen(request, fact_id)
    return request.redirect(f"Resolved #{fact_id}.", editing.resolve(request.ws, fact_id))


@router.post("/facts/{fact_id}/level")
def set_level(request: ThisRequest, fact_id: int) -> Response:
    change = editing.set_level(request.ws, fact_id, request["level"])
    level = facts.get_fact(request.ws, fact_id).level
    return request.redirect(f"#{fact_id} is {'pinned' if level == 'seared' else level}.", change)


@router.post("/facts/{fact_id}/end")
def set_end(request: ThisRequest, fact_id: int) -> Response:
    ws, day = request.ws, "" if request["never"] else request["day"]
    until = end_of_day(day, request["offset"], ws.clock()) if day else None
    change = editing.set_end(ws, fact_id, until)
    told = f"holds until {until:%Y-%m-%d}" if until else "has no end date"
    return request.redirect(f"#{fact_id} {told}.", change)


@router.post("/facts/{fact_id}/restore")
def restore(request: ThisRequest, fact_id: int) -> Response:
    return request.redirect(f"Restored #{fact_id}.", undo.restore(request.ws, fact_id).change)


def _require_seen(request: PageRequest, fact_id: int) -> None:
    """An edit of the file gives a fact new words and leaves its number."""
    request.require_seen(facts.get_fact(request.ws, fact_id).text)


def _show(request: PageRequest, fact_id: int, message: str) -> Response:
    change = history.last_change_to(request.ws, fact_id)
    return request.redirect(message, change, to=request.url("memory", fact=fact_id))
