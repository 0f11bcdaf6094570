"""Settings: whose memory is on show, the switches, and Dream's guidance."""

from fastapi import Response

from citemem.actions import guidance
from citemem.actions.opening import OpenProfile
from citemem.actions.personas import list_personas
from citemem.actions.profile_pool import View
from citemem.actions.projects import project_names
from citemem.actions.settings import set_for_profile
from citemem.config import check_name, convert, variable_for
from citemem.errors import ConflictError, InputError
from citemem.web.pages.page_request import (
    VIEW_COOKIE,
    PageRequest,
    ThisRequest,
    page_router,
)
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
        personas=_personas(ws),
        projects=project_names(ws),
        guidance=in_force.text,
        is_own_guidance=not in_force.is_default,
    )


@router.post("/settings/view")
def choose_view(request: ThisRequest) -> Response:
    """The lists are those of the profile on show, so another profile may lack what was chosen."""
    with request.open(View(check_name("profile", request["profile"]))) as ws:
        offered = {"project": project_names(ws), "persona": _personas(ws)}
        chosen = {what: request[what] for what in offered if request[what] in offered[what]}
        lacking = [what for what in offered if request[what] and what not in chosen]
        there = PageRequest(request.http, ws, request.fields)
        message = f"This profile has no such {' or '.join(lacking)}." if lacking else "Switched."
        response = there.redirect(message, to=there.url("settings"))
        return there.keep_in_browser(response, VIEW_COOKIE, chosen)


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
    request.require_seen(guidance.read_guidance(request.ws).text)
    text = "" if request["defaults"] else request["text"]
    warning = guidance.save_guidance(request.ws, text).warning
    saved = f"Saved the guidance. {warning}".strip()
    return request.redirect(saved if text.strip() else "The default guidance is back.")


def _personas(ws: OpenProfile) -> list[str]:
    return [name for name, archived in list_personas(ws).items() if not archived]
