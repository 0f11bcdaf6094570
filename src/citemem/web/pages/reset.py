"""Starting over: clearing a project or global memory, and deleting everything."""

from fastapi import Response

from citemem.actions import backup, clear, delete_all
from citemem.actions.profile_pool import View
from citemem.errors import InputError
from citemem.text.words import counted
from citemem.web.pages.page_request import PageNumber, ThisRequest, page_router
from citemem.web.pages.project_labels import ProjectLabels
from citemem.web.pages.rendering import paged

router = page_router()

_FACTS_PER_PAGE = 100


@router.get("/reset")
def preview_reset(
    request: ThisRequest, scope: str = "global", project: str = "", page: PageNumber = 1
) -> Response:
    if scope == "everything":
        return request.render("delete_all", holdings=delete_all.holdings(request.ws))
    with request.open(View(request.ws.profile, project or request.ws.project)) as ws:
        going = clear.plan(ws, scope)
    facts = paged(going.facts, page, _FACTS_PER_PAGE)
    return request.render("reset", going=going, facts=facts, shown=_shown(going))


@router.post("/reset")
def reset(request: ThisRequest) -> Response:
    """The project is the form's own, because another tab may have chosen another since."""
    with request.open(View(request.ws.profile, request["project"] or None)) as ws:
        request.require_seen(_shown(clear.plan(ws, request["scope"])))
        gone = clear.clear(ws, request["scope"])
    place = ProjectLabels(request.ws).shorten(gone.project or "global memory")
    message = f"Cleared {counted(len(gone.facts), 'fact')} from {place}."
    return request.redirect(message, gone.change, to=request.url("memory"))


@router.post("/backup")
def download_backup(request: ThisRequest) -> Response:
    saved_as = {"Content-Disposition": 'attachment; filename="citemem-backup.jsonl.gz"'}
    return Response(backup.download(request.ws), media_type="application/gzip", headers=saved_as)


@router.post("/delete-all")
def delete_everything(request: ThisRequest) -> Response:
    ws = request.ws
    if request["name"].strip() != ws.profile:
        raise InputError(f"Nothing was deleted. Type the profile's name, {ws.profile}, to go on.")
    request.require_seen(delete_all.holdings(ws))
    delete_all.freeze_and_delete_all(ws)
    return request.redirect("Everything but the soul is deleted.", to=request.url("memory"))


def _shown(going: clear.Clearing) -> object:
    """Turns are left out, or an agent at work would keep the preview out of date."""
    return going.project, [(fact.id, fact.text) for fact in going.facts]
