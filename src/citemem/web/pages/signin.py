"""Signing in, by the printed link or a person's token, and signing out."""

from typing import Annotated
from urllib.parse import unquote

from fastapi import APIRouter, Depends, Request, Response
from fastapi.responses import RedirectResponse

from citemem.records.tokens import BROWSER_LIFE, Token
from citemem.web.guard import COOKIE
from citemem.web.pages.page_request import (
    PROFILE_COOKIE,
    WANTED_COOKIE,
    Fields,
    checked_fields,
    fields_of,
    root_of,
)
from citemem.web.pages.rendering import render
from citemem.web.site import site_of, token_of

router = APIRouter(include_in_schema=False)


@router.get("/")
def start(request: Request) -> Response:
    return _first_page(request, token_of(request))


@router.get("/signin")
def follow_link(request: Request, key: str = "") -> Response:
    """Sign in by a link, and redirect so that the key does not stay in the address bar."""
    tokens = site_of(request).tokens
    if link := tokens.find(key, ["link"]):
        return _signed_in(request, link)
    if known := tokens.find(request.cookies.get(COOKIE, ""), ["browser"]):
        return _first_page(request, known)
    if key:
        return RedirectResponse("/signin?expired", 303)
    expired = "expired" in request.query_params
    return render("signin", problem="That link has expired." if expired else None)


@router.post("/signin")
def present_token(request: Request, fields: Annotated[Fields, Depends(fields_of)]) -> Response:
    if token := site_of(request).tokens.find(fields.get("token", ""), ["person"]):
        return _signed_in(request, token)
    problem = "That token is unknown, revoked or an agent's."
    return render("signin", 401, problem=problem)


@router.post("/signout", dependencies=[Depends(checked_fields)])
def sign_out(request: Request) -> Response:
    site_of(request).tokens.revoke(token_of(request).id)
    response = RedirectResponse("/signin", 303)
    response.delete_cookie(COOKIE)
    return response


def _first_page(request: Request, token: Token) -> Response:
    """Go to the page that asked for a sign-in, or else to the profile that was shown last."""
    site, wanted = site_of(request), unquote(request.cookies.get(WANTED_COOKIE, ""))
    usual, last = token.first_profile(site.config.profile), request.cookies.get(PROFILE_COOKIE, "")
    profiles = {usual, *site.profile_names(token)}
    if not wanted.startswith(tuple(f"{root_of(profile)}/" for profile in profiles)):
        wanted = f"{root_of(unquote(last) if unquote(last) in profiles else usual)}/memory"
    response = RedirectResponse(wanted, 303)
    if WANTED_COOKIE in request.cookies:
        response.delete_cookie(WANTED_COOKIE)
    return response


def _signed_in(request: Request, token: Token) -> Response:
    response = _first_page(request, token)
    # Behind a proxy that ends TLS, only the form's origin shows that the browser has it.
    secure = request.url.scheme == "https" or request.headers.get("origin", "").startswith("https:")
    secret, seconds = site_of(request).tokens.sign_in(token), int(BROWSER_LIFE.total_seconds())
    response.set_cookie(COOKIE, secret, seconds, secure=secure, httponly=True, samesite="lax")
    return response
