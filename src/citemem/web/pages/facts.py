"""What a person does to one fact."""

from fastapi import Response

from citemem.documents import library, paths
from citemem.erase import run as erase
from citemem.errors import InputError
from citemem.learn.writing import remember
from citemem.ledger.facts import fact_row
from citemem.records import Change
from citemem.repair import editing
from citemem.store.log import changes_by_seq
from citemem.web.pages.visit import Visit, Visiting, page_router
from citemem.web.site import site_of, token_of
from citemem.web.workspaces import View

router = page_router()


@router.post("/facts")
def add(visit: Visiting) -> Response:
    """It goes into the file on show, whichever project or persona is chosen."""
    file, request = visit["file"], visit.request
    if not library.read_document(visit.ws, file).editable:
        raise InputError(f"{file} is generated. Add the fact to another file.")
    target, project, persona = paths.owner_of(file)
    view = View(visit.ws.profile, project, persona)
    with site_of(request).workspaces.open(token_of(request), view) as ws:
        fact = remember(ws, visit["text"], target=target)
    return _show(visit, fact.id, f"Remembered as #{fact.id}.")


@router.post("/facts/{fact_id}/correct")
def correct(visit: Visiting, fact_id: int) -> Response:
    fact = editing.correct(visit.ws, fact_id, visit["text"])
    if fact.id == fact_id:
        return visit.done("The words are the same, so nothing was changed.")
    retold = _retold(visit, visit.last_change())
    return _show(visit, fact.id, f"Corrected: #{fact.id} replaces #{fact_id}.{retold}")


def _retold(visit: Visiting, change: Change | None) -> str:
    found = editing.retellings_found(visit.ws, change) if change else []
    numbers = ", ".join(f"#{fact.id}" for fact in found)
    return numbers and f" It is retold in {numbers}, which prompts leave out until you review it."


@router.post("/facts/{fact_id}/forget")
def forget(visit: Visiting, fact_id: int) -> Response:
    change = editing.forget(visit.ws, fact_id)
    return visit.done(f"Forgot #{fact_id}.{_retold(visit, change)}", change)


@router.post("/facts/{fact_id}/resolve")
def resolve(visit: Visiting, fact_id: int) -> Response:
    return visit.done(f"Resolved #{fact_id}.", editing.resolve(visit.ws, fact_id))


@router.post("/facts/{fact_id}/level")
def set_level(visit: Visiting, fact_id: int) -> Response:
    change = editing.set_level(visit.ws, fact_id, visit["level"])
    return visit.done(f"#{fact_id} is {fact_row(visit.ws.db, fact_id).level}.", change)


@router.get("/facts/{fact_id}/erase")
def preview_erasure(visit: Visiting, fact_id: int) -> Response:
    return visit.page("erase", fact_id=fact_id, preview=erase.plan(visit.ws, fact=fact_id).preview)


@router.post("/facts/{fact_id}/erase")
def erase_fact(visit: Visiting, fact_id: int) -> Response:
    report = erase.erase(visit.ws, erase.plan(visit.ws, fact=fact_id))
    return visit.page("erased", fact_id=fact_id, report=report)


def _show(visit: Visit, fact_id: int, message: str) -> Response:
    seq = fact_row(visit.ws.db, fact_id).changed
    change: Change = changes_by_seq(visit.ws.db, [seq])[seq]
    return visit.done(message, change, to=visit.url("memory", fact=fact_id))
