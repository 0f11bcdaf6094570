"""Settings: whose memory is on show, the switches, Dream's guidance, and starting over."""

from urllib.parse import urlencode

from fastapi import Response
from fastapi.responses import RedirectResponse

from citemem.actions import clear, delete_all
from citemem.actions.freeze import freeze, unfreeze
from citemem.config import check_name, convert, variable_for
from citemem.errors import ConflictError, InputError
from citemem.learn import guidance
from citemem.store.personas import personas
from citemem.store.projects import project_names
from citemem.store.settings import save_profile_setting
from citemem.web.pages.rendering import counted
from citemem.web.pages.visit import VIEW_COOKIE, Visiting, page_router, root_of
from citemem.web.site import site_of, token_of
from citemem.web.tokens import BROWSER_LIFE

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
def settings(visit: Visiting) -> Response:
    ws, request = visit.ws, visit.request
    ask = "SELECT DISTINCT project FROM {} WHERE profile = :p AND project IS NOT NULL"
    of_facts = visit.kept("projects", lambda: ws.db.column(ask.format("facts")))
    projects = {*project_names(ws.db), *of_facts, *ws.db.column(ask.format("sessions"))}
    return visit.page(
        "settings",
        profiles=sorted({ws.profile, *site_of(request).workspaces.names(token_of(request))}),
        personas=[name for name, archived in personas(ws.db).items() if not archived],
        projects=sorted(projects),
        guidance=guidance.guidance(ws),
        is_own_guidance=bool(guidance.own_guidance(ws)),
    )


@router.post("/settings/view")
def choose_view(visit: Visiting) -> Response:
    if (profile := check_name("profile", visit["profile"])) != visit.ws.profile:
        return RedirectResponse(f"{root_of(profile)}/settings", 303)
    chosen = {what: check_name(what, visit[what]) for what in ("project", "persona") if visit[what]}
    response, seconds = visit.done("Saved for this browser."), int(BROWSER_LIFE.total_seconds())
    response.set_cookie(VIEW_COOKIE, urlencode(chosen), seconds, path=visit.root, httponly=True)
    return response


@router.post("/settings/switch")
def switch(visit: Visiting) -> Response:
    key = visit["key"]
    if key not in _SWITCHES:
        raise InputError("That is not one of the switches. `citemem config` sets the rest.")
    if visit.ws.config.lookup(key)[1] == (variable := variable_for(key)):
        raise ConflictError(f"The variable {variable} decides this. Unset it, and restart.")
    value = convert(key, visit["value"], "the form")
    save_profile_setting(visit.ws, key, value)
    return visit.done(f"{_SWITCHES[key]} is {'on' if value else 'off'}.")


@router.post("/settings/guidance")
def save_guidance(visit: Visiting) -> Response:
    text = "" if visit["defaults"] else visit["text"]
    guidance.save_guidance(visit.ws, text)
    saved = f"Saved the guidance. {guidance.without_effect(visit.ws)}".strip()
    return visit.done(saved if text.strip() else "The default guidance is back.")


@router.get("/reset")
def preview_reset(visit: Visiting, scope: str = "global") -> Response:
    if scope == "everything":
        return visit.page("delete_all", holdings=delete_all.holdings(visit.ws))
    return visit.page("reset", going=clear.plan(visit.ws, scope))


@router.post("/reset")
def reset(visit: Visiting) -> Response:
    gone = clear.clear(visit.ws, visit["scope"])
    message = f"Cleared {counted(len(gone.facts), 'fact')}."
    return visit.done(message, gone.change, to=visit.url("memory"))


@router.post("/delete-all")
def delete_everything(visit: Visiting) -> Response:
    ws = visit.ws
    if visit["name"].strip() != ws.profile:
        raise InputError(f"Nothing was deleted. Type the profile's name, {ws.profile}, to go on.")
    froze = freeze(ws)
    delete_all.delete_all(ws)
    if froze:
        unfreeze(ws)
    return visit.done("Everything but the soul is deleted.", to=visit.url("memory"))
