"""A project: its latest work, what agents found out there, and moving and sharing its facts."""

from fastapi import Response

from citemem.actions import facts, moving, sharing, work
from citemem.actions.host_files import Edit
from citemem.actions.opening import OpenProfile
from citemem.actions.profile_pool import View
from citemem.actions.projects import project_names, require_project
from citemem.actions.sessions import list_sessions
from citemem.errors import ConflictError
from citemem.web.pages.markup import DiffLine
from citemem.web.pages.page_request import PageNumber, PageRequest, ThisRequest, page_router
from citemem.web.pages.project_labels import ProjectLabels
from citemem.web.pages.rendering import paged
from citemem.web.site import site_of

router = page_router()

_FINDINGS_PER_PAGE = 30
_KINDS = {"+": "added", "-": "removed", " ": "same"}


@router.get("/work")
def work_page(request: ThisRequest, project: str = "", page: PageNumber = 1) -> Response:
    """With no project named or chosen, show the one that was worked in last."""
    ws, names = request.ws, project_names(request.ws)
    if not names:
        return request.render("work", project=None)
    project = require_project(ws, project) if project else ws.project or _latest(ws) or names[0]
    with request.open(View(ws.profile, project)) as there:
        handover, findings = work.latest_work(there), work.list_findings(there)
    return request.render(
        "work",
        project=project,
        projects=names,
        handover=handover,
        findings=paged(findings[::-1], page, _FINDINGS_PER_PAGE),
    )


@router.post("/facts/{fact_id}/move")
def move(request: ThisRequest, fact_id: int) -> Response:
    """An empty `project` means global memory."""
    project = require_project(request.ws, request["project"]) if request["project"] else None
    with request.open(View(request.ws.profile, project)) as ws:
        change = moving.move(ws, [fact_id], "project" if project else "global")
    place = ProjectLabels(request.ws).shorten(project or "global memory")
    message = f"Moved #{fact_id} to {place}." if change else f"#{fact_id} is in {place} already."
    return request.redirect(message, change, to=request.url("memory", fact=fact_id))


@router.get("/facts/{fact_id}/share")
def preview_share(request: ThisRequest, fact_id: int) -> Response:
    with request.open(_view_to_share(request, fact_id)) as ws:
        edit = sharing.plan_share(ws, [fact_id])
    return request.render("share", fact_id=fact_id, edit=edit, diff=_lines(edit))


@router.post("/facts/{fact_id}/share")
def share(request: ThisRequest, fact_id: int) -> Response:
    with request.open(_view_to_share(request, fact_id)) as ws:
        edit = sharing.plan_share(ws, [fact_id])
        request.require_seen(edit)
        sharing.share(ws, edit)
    message = f"Shared #{fact_id} in {edit.path.name}. Commit that file for your team."
    return request.redirect(message, to=request.url("memory", fact=fact_id))


def _view_to_share(request: PageRequest, fact_id: int) -> View:
    if site_of(request.http).profiles.is_shared:
        raise ConflictError(
            "A shared server does not write to repositories. "
            f"Run `citemem share {fact_id}` in the project's folder."
        )
    return View(request.ws.profile, facts.get_fact(request.ws, fact_id).project)


def _latest(ws: OpenProfile) -> str | None:
    return next((talk.project for talk in list_sessions(ws, limit=20)[0] if talk.project), None)


def _lines(edit: Edit) -> list[DiffLine]:
    rows = edit.diff.splitlines()[1:]
    return [
        DiffLine(_KINDS[row[0]], row[1:]) if row[:1] in _KINDS else DiffLine("gap", "")
        for row in rows
    ]
