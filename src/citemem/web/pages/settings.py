"""Settings: whose memory is on show, the switches, Dream's guidance, and starting over."""

from urllib.parse import urlencode

from fastapi import Response
from fastapi.responses import RedirectResponse

from citemem.actions import clear, delete_all, guidance
from citemem.actions.personas import list_personas
from citemem.actions.projects import project_names
from citemem.actions.settings import set_for_profile
from citemem.config import check_name, convert, variable_for
from citemem.errors import ConflictError, InputError
from citemem.records.tokens import BROWSER_LIFE
from citemem.text.words import counted
from citemem.web.pages.page_request import VIEW_COOKIE, ThisRequest, page_router, root_of
from citemem.web.site import site_of, token_of

router = page_router()

# No other setting can be changed from a browser: a model's address would send memory elsewhere.
_SWITCHES = {
    "memory.enabled": "Memory",
    "dream.enabled": "Dream",
    "dream.auto_apply": "Auto-apply",
    "dream.review_all": "Review everything",
    "compaction.idle": "Idle compaction",
}


@router.get("/settings")
def settings(request: ThisRequest) -> Response:
    ws, http = request.ws, request.http
    in_force = guidance.read_guidance(ws)
    return request.render(
        "settings",
        profiles=sorted({ws.profile, *site_of(http).profile_names(token_of(http))}),
        personas=[name for name, archived in list_personas(ws).items() if not archived],
        projects=project_names(ws),
        guidance=in_force.text,
        is_own_guidance=not in_force.is_default,
    )


@router.post("/settings/view")
def choose_view(request: ThisRequest) -> Response:
    if (profile := check_name("profile", request["profile"])) != request.ws.profile:
        return RedirectResponse(f"{root_of(profile)}/settings", 303)
    chosen = {
        what: check_name(what, request[what]) for what in ("project", "persona") if request[what]
    }
    response, seconds = (
        request.redirect("Saved for this browser."),
        int(BROWSER_LIFE.total_seconds()),
    )
    response.set_cookie(VIEW_COOKIE, urlencode(chosen), seconds, path=request.root, httponly=True)
    return response


@router.post("/settings/switch")
def switch(request: ThisRequest) -> Response:
    key = request["key"]
    if key not in _SWITCHES:
        raise InputError("That is not one of the switches. `citemem config` sets the rest.")
    if request.ws.config.lookup(key)[1] == (variable := variable_for(key)):
        raise ConflictError(f"The variable {variable} decides this. Unset it, and restart.")
    value = convert(key, request["value"], "the form")
    set_for_profile(request.ws, key, value)
    return request.redirect(f"{_SWITCHES[key]} is {'on' if value else 'off'}.")


@router.post("/settings/guidance")
def save_guidance(request: ThisRequest) -> Response:
    text = "" if request["defaults"] else request["text"]
    warning = guidance.save_guidance(request.ws, text).warning
    saved = f"Saved the guidance. {warning}".strip()
    return request.redirect(saved if text.strip() else "The default guidance is back.")


@router.get("/reset")
def preview_reset(request: ThisRequest, scope: str = "global") -> Response:
    if scope == "everything":
        return request.render("delete_all", holdings=delete_all.holdings(request.ws))
    return request.render("reset", going=clear.plan(request.ws, scope))


@router.post("/reset")
def reset(request: ThisRequest) -> Response:
    gone = clear.clear(request.ws, request["scope"])
    message = f"Cleared {counted(len(gone.facts), 'fact')}."
    return request.redirect(message, gone.change, to=request.url("memory"))


@router.post("/delete-all")
def delete_everything(request: ThisRequest) -> Response:
    ws = request.ws
    if request["name"].strip() != ws.profile:
        raise InputError(f"Nothing was deleted. Type the profile's name, {ws.profile}, to go on.")
    delete_all.freeze_and_delete_all(ws)
    return request.redirect("Everything but the soul is deleted.", to=request.url("memory"))
