"""Checks every request for its Host, Origin, credential, rate and size before any route runs."""

import logging
import re
import time
from collections.abc import Callable
from contextlib import suppress
from urllib.parse import quote, unquote, urlsplit

import anyio
from anyio.to_thread import run_sync
from starlette.datastructures import MutableHeaders
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from citemem.errors import CitememError, LimitError
from citemem.records.tokens import API_KINDS, Token
from citemem.web.faults import ForbiddenError, RateError, UnauthorisedError
from citemem.web.site import Site

MAX_BODY_BYTES = 8 * 1024 * 1024
COOKIE = "citemem"

_LINGER_SECONDS = 5
_METHODS = ("GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS")
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
        "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    # A browser's cache would be a copy that erasure cannot reach.
    "Cache-Control": "no-store",
}

log = logging.getLogger("citemem.server")


def is_page(path: str) -> bool:
    return path in ("/", "/signin", "/signout") or path.startswith("/ui/")


def _is_open(path: str) -> bool:
    return path in ("/healthz", "/signin") or path.startswith("/static/")


class _Upload:
    """A request's body, which may still be on its way when the request is refused."""

    def __init__(self, receive: Receive) -> None:
        self._receive = receive
        self._ended = False

    async def receive(self) -> Message:
        message = await self._receive()
        self._ended = not message.get("more_body")
        return message

    async def refuse(self, answer: Response, send: Send) -> None:
        """Answer at once, then read the rest: a client that is cut off never sees the answer."""
        head = {"status": answer.status_code, "headers": answer.raw_headers}
        await send({"type": "http.response.start", **head})
        await send({"type": "http.response.body", "body": answer.body, "more_body": True})
        with anyio.move_on_after(_LINGER_SECONDS):
            while not self._ended:
                await self.receive()
        await send({"type": "http.response.body"})


class Guard:
    def __init__(
        self, app: ASGIApp, site: Site, explain: Callable[[Request, CitememError], Response]
    ) -> None:
        self._app = app
        self._site = site
        self._explain = explain

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        _keep_profile_quoted(scope)
        upload = _Upload(receive)
        request, began, status = Request(scope, upload.receive), time.perf_counter(), 0

        async def send_guarded(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                headers = MutableHeaders(scope=message)
                if scope["path"].startswith("/static/"):
                    headers["Cache-Control"] = "no-cache"
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        try:
            with self._site.metrics.in_progress.track_inprogress(), suppress(ClientDisconnect):
                await self._app(scope, await self._admit(request), send_guarded)
        except Exception as error:
            if not isinstance(error, CitememError):
                log.exception("unexpected error")
                error = CitememError("citemem met a fault of its own. Its log says where.")
            if not status:
                await upload.refuse(self._explain(request, error), send_guarded)
        self._report(request, status, time.perf_counter() - began)

    async def _admit(self, request: Request) -> Receive:
        self._check_host(request)
        _check_origin(request)
        if not _is_open(request.scope["path"]):
            request.state.token = await run_sync(self._credential, request)
        return await _within_limit(request)

    def _check_host(self, request: Request) -> None:
        """Refuse an unknown Host, which is how a page that rebinds its DNS name would come."""
        own_address = (request.scope.get("server") or ("",))[0]
        with suppress(ValueError):
            name = urlsplit("//" + request.headers.get("host", "")).hostname
            if name and name in (*self._site.hosts, own_address):
                return
        raise ForbiddenError(
            "The server does not answer to this Host. Start it with --allow-host NAME."
        )

    def _credential(self, request: Request) -> Token:
        """A cookie opens only the dashboard, and a bearer token only the API."""
        if is_page(request.scope["path"]):
            token = self._site.tokens.find(request.cookies.get(COOKIE, ""), ["browser"])
        else:
            scheme, _, secret = request.headers.get("authorization", "").partition(" ")
            token = (
                self._site.tokens.find(secret, API_KINDS) if scheme.lower() == "bearer" else None
            )
        if token is None:
            raise UnauthorisedError(
                "This needs a valid token. Run `citemem token create`, and send what it prints "
                "in the header `Authorization: Bearer TOKEN`."
            )
        if seconds := self._site.rates.spend(token):
            raise RateError(
                f"This token may make {token.rate_limit:,} requests a minute. "
                f"Try again in {seconds} seconds.",
                seconds,
            )
        return token

    def _report(self, request: Request, status: int, seconds: float) -> None:
        """Log the route's pattern, because a path or a query may hold the user's words."""
        path = request.scope["path"]
        fixed = path if path in ("/mcp", "/openapi.json") else "other"
        route = str(getattr(request.scope.get("route"), "path", fixed))
        method = request.method if request.method in _METHODS else "other"
        self._site.metrics.observe(method, route, status, seconds)
        token: Token | None = getattr(request.state, "token", None)
        fields = {"method": method, "route": route, "status": status, "ms": round(seconds * 1000)}
        fields |= {"token": token and token.id, "profile": getattr(request.state, "profile", None)}
        level = logging.WARNING if status >= 500 else logging.INFO
        log.log(level, "request", extra={"fields": fields})


def _keep_profile_quoted(scope: Scope) -> None:
    """A profile's name may hold a slash, so it stays encoded until the route has been found."""
    if found := re.fullmatch(rb"(/v1/profiles/|/ui/)([^/]+)(.*)", scope.get("raw_path") or b""):
        start, name, rest = map(unquote, found.groups())
        scope["path"] = start + quote(name, safe="") + rest


def _check_origin(request: Request) -> None:
    """Refuse other origins. That includes other ports here, although they share our cookie."""
    headers = request.headers
    own = [f"{scheme}://{headers['host'].lower()}" for scheme in ("http", "https")]
    foreign = headers.get("origin", own[0]).lower() not in own
    if request.method not in ("GET", "HEAD"):
        foreign = foreign or headers.get("sec-fetch-site", "none") not in ("none", "same-origin")
    if foreign:
        raise ForbiddenError("The request came from another site's page, so it was refused.")


async def _within_limit(request: Request) -> Receive:
    """Read the body, which may have no stated length, and return a way to read it again."""
    too_large = LimitError("The request is over the limit of 8 MB. Send it in parts.")
    stated = request.headers.get("content-length", "")
    if stated.isdecimal() and int(stated) > MAX_BODY_BYTES:
        raise too_large
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > MAX_BODY_BYTES:
            raise too_large
    waiting = [{"type": "http.request", "body": bytes(body), "more_body": False}]

    async def receive() -> Message:
        return waiting.pop() if waiting else await request.receive()

    return receive
