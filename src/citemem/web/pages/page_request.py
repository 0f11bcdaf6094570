"""One request for a page: its open profile, its form, and the ways to answer it."""

import hashlib
import hmac
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack
from typing import Annotated, Any, TypeAlias
from urllib.parse import parse_qsl, quote, unquote, urlencode

from fastapi import APIRouter, Depends, Query, Request, Response
from fastapi.responses import RedirectResponse
from starlette.datastructures import ImmutableMultiDict

from citemem.actions.opening import OpenProfile
from citemem.actions.profile_pool import View
from citemem.actions.review import count_pending
from citemem.errors import CitememError, ConflictError, InputError
from citemem.records import Change
from citemem.web.faults import ForbiddenError, error_response, status_of
from citemem.web.guard import COOKIE
from citemem.web.pages.project_labels import ProjectLabels
from citemem.web.pages.rendering import fingerprint, render
from citemem.web.site import site_of, token_of

Fields: TypeAlias = ImmutableMultiDict[str, str]
PageNumber = Annotated[int, Query(ge=0, le=10**9)]
Position = Annotated[int, Query(ge=0, le=10**18)]

VIEW_COOKIE = "citemem_view"
PROFILE_COOKIE = "citemem_profile"
WANTED_COOKIE = "citemem_wanted"
_NEWS_COOKIE = "citemem_news"
_MOST_FIELDS = 2000
_SIGN_IN_SECONDS = 900
_YEAR_SECONDS = 365 * 24 * 3600


class FormKeyError(ForbiddenError):
    """The form was not made for this sign-in."""


class OutdatedError(ConflictError):
    """What a form showed has changed. `answer` leads back to its page, as that stands now."""

    def __init__(self, answer: Response) -> None:
        super().__init__("The page is out of date.")
        self.answer = answer


def page_router() -> APIRouter:
    return APIRouter(prefix="/ui/{profile}", include_in_schema=False)


def root_of(profile: str) -> str:
    return f"/ui/{quote(profile, safe='')}"


def form_key(request: Request) -> str:
    """Return the key that shows a form to be ours. No other site can read the cookie for it."""
    secret = request.cookies.get(COOKIE, "").encode()
    return hmac.new(secret, b"form", hashlib.sha256).hexdigest()


async def fields_of(request: Request) -> Fields:
    try:
        body = (await request.body()).decode()
        return ImmutableMultiDict(parse_qsl(body, True, max_num_fields=_MOST_FIELDS))
    except ValueError:
        raise InputError("The form cannot be read. Reload the page and try again.") from None


async def checked_fields(request: Request) -> Fields:
    fields = await fields_of(request)
    sent = fields.get("form_key", "").encode()
    if request.method == "POST" and not hmac.compare_digest(sent, form_key(request).encode()):
        raise FormKeyError("This form is out of date, so nothing was changed. Reload the page.")
    return fields


class PageRequest:
    def __init__(self, request: Request, ws: OpenProfile, fields: Fields) -> None:
        self.http = request
        self.ws = ws
        self.fields = fields
        self.root = root_of(ws.profile)
        self._notices: list[str] = []
        ws.notify = self._notices.append

    def __getitem__(self, field: str) -> str:
        return self.fields.get(field, "")

    @property
    def everywhere(self) -> bool:
        """Whether a list covers every project: on request, or while none is chosen."""
        return not self.ws.project or bool(self.http.query_params.get("all_projects"))

    @property
    def back(self) -> str:
        """The page that the form was on, or nothing if it names none of this profile's."""
        address = self["back"] or self.http.query_params.get("back", "")
        return address if address.startswith(f"{self.root}/") else ""

    def numbers(self, field: str) -> list[int]:
        typed = self.fields.getlist(field)
        if not all(each.isdecimal() and len(each) < 19 for each in typed):
            raise InputError("The form cannot be read. Reload the page and try again.")
        return [int(each) for each in typed]

    def has_seen(self, shown: object) -> bool:
        """Whether this is what the form showed. A form that showed nothing carries no `seen`."""
        seen = self.fields.getlist("seen")
        return not seen or fingerprint(shown) in seen

    def require_seen(self, shown: object) -> None:
        if not self.has_seen(shown):
            message = "Nothing was done, because this had changed since you saw it. Look again."
            raise OutdatedError(self.redirect(message, failed=True))

    def open(self, view: View) -> AbstractContextManager[OpenProfile]:
        """Open the profile again, from another project or persona or for another thread."""
        return site_of(self.http).open(token_of(self.http), view)

    def url(self, page: str, /, **query: object) -> str:
        given = urlencode({name: value for name, value in query.items() if value})
        return f"{self.root}/{page}{given and '?' + given}"

    def render(self, template: str, status: int = 200, /, **values: Any) -> Response:
        ws, request = self.ws, self.http
        news = dict(parse_qsl(request.cookies.get(_NEWS_COOKIE, "")))
        response = render(
            template,
            status,
            ws=ws,
            url=self.url,
            here=(self.fields and self.back) or _address_of(request),
            form_key=form_key(request),
            frozen=ws.frozen,
            pending=count_pending(ws, everywhere=not ws.project),
            everywhere=self.everywhere,
            named=ProjectLabels(ws).shorten,
            news=news,
            notices=self._notices,
            **values,
        )
        if news:
            response.delete_cookie(_NEWS_COOKIE, path=self.root)
        if request.cookies.get(PROFILE_COOKIE) != (profile := quote(ws.profile, safe="")):
            response.set_cookie(PROFILE_COOKIE, profile, _YEAR_SECONDS, httponly=True)
        if request.method == "POST":
            response.headers["HX-Push-Url"] = "false"
        return response

    def redirect(
        self,
        message: str,
        change: Change | None = None,
        *,
        to: str = "",
        undo: str = "",
        label: str = "Undo",
        failed: bool = False,
    ) -> Response:
        """Go on to a page, or back to the form's. The message must hold no remembered text.

        A button beside the message takes back the `change`, or else posts to `undo`.
        """
        response = RedirectResponse(to or self.back or self.url("memory"), 303)
        news = {
            "message": " ".join([message, *self._notices])[:1000].strip(),
            "undo": f"changes/{change.id}/undo" if change else undo,
            "label": label,
            "failed": "yes" if failed else "",
        }
        response.set_cookie(_NEWS_COOKIE, urlencode(news), 30, path=self.root, httponly=True)
        return response

    def keep_in_browser(self, response: Response, cookie: str, values: dict[str, Any]) -> Response:
        """Store a few values for this profile's pages in the browser."""
        response.set_cookie(cookie, urlencode(values), _YEAR_SECONDS, path=self.root, httponly=True)
        return response


def _address_of(request: Request) -> str:
    # The guard leaves the profile's name in the path encoded.
    return quote(request.url.path, safe="/%") + (request.url.query and "?" + request.url.query)


def _page_request(
    request: Request, profile: str, fields: Annotated[Fields, Depends(checked_fields)]
) -> Iterator[PageRequest]:
    site, token, profile = site_of(request), token_of(request), unquote(profile)
    chosen = dict(parse_qsl(request.cookies.get(VIEW_COOKIE, "")))
    with ExitStack() as stack:
        try:
            view = View(profile, chosen.get("project"), chosen.get("persona"))
            ws = stack.enter_context(site.open(token, view))
        except (ConflictError, InputError):
            # A persona archived since it was chosen must not lock anyone out of the settings.
            ws = stack.enter_context(site.open(token, View(profile)))
        request.state.profile = ws.profile
        yield PageRequest(request, ws, fields)


ThisRequest = Annotated[PageRequest, Depends(_page_request, scope="function")]


def error_page(request: Request, error: CitememError) -> Response:
    """Show an error. For htmx it is a toast, so that nothing typed into the page is lost."""
    if isinstance(error, OutdatedError):
        return error.answer
    status, message = status_of(error), str(error)
    if "hx-request" in request.headers:
        response = render("toast", status, message=message, signed_out=status == 401)
        placing = {"Retarget": "#toasts", "Reselect": ".toast", "Reswap": "innerHTML"}
        response.headers.update({f"HX-{name}": value for name, value in placing.items()})
        response.headers["HX-Push-Url"] = "false"
        if isinstance(error, FormKeyError):
            # Only our own pages can read this. Their script sends the form again with it.
            response.headers["Form-Key"] = form_key(request)
    elif status == 401:
        response = render("signin", status, problem=None)
        if request.method == "GET":
            wanted = quote(_address_of(request), safe="")
            response.set_cookie(WANTED_COOKIE, wanted, _SIGN_IN_SECONDS, httponly=True)
    else:
        response = render("error", status, message=message, status=status)
    if wait := error_response(error).headers.get("Retry-After"):
        response.headers["Retry-After"] = wait
    return response
