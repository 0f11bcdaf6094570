"""The application: the API, MCP and the dashboard behind one guard."""

import mimetypes
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.metadata import version
from pathlib import Path
from typing import Any

import anyio
from anyio.to_thread import run_sync
from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.staticfiles import StaticFiles

from citemem.errors import CitememError, InputError, NotFoundError
from citemem.web.api import (
    changes,
    documents,
    erasure,
    facts,
    learning,
    recall,
    server,
    whole_profile,
)
from citemem.web.api.mcp import McpEndpoint
from citemem.web.faults import MethodError, error_response
from citemem.web.guard import Guard, is_page
from citemem.web.pages import (
    dreaming,
    dreams,
    editor,
    erasing,
    memory,
    project,
    reading,
    reset,
    settings,
    signin,
    timeline,
    usage,
    visits,
)
from citemem.web.pages import facts as fact_pages
from citemem.web.pages.page_request import error_page
from citemem.web.site import Site

_PAGES = (
    *(signin, memory, visits, fact_pages, project, editor, erasing, timeline),
    *(dreams, dreaming, reading, usage, settings, reset),
)


class _App(FastAPI):
    def openapi(self) -> dict[str, Any]:
        """The guard asks for the token, not the routes, so FastAPI does not know of it."""
        schema = super().openapi()
        schema["components"]["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}
        schema["security"] = [{"token": []}]
        return schema


def create_app(site: Site) -> FastAPI:
    mcp = McpEndpoint()

    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        async with mcp.manager.run(), anyio.create_task_group() as tasks:
            tasks.start_soon(_close_idle_profiles, site)
            yield
            tasks.cancel_scope.cancel()

    app = _App(
        title="citemem",
        version=version("citemem"),
        summary="Long-term memory for AI agents that a person can read, check, correct and undo.",
        lifespan=lifespan,
        docs_url=None,
        redoc_url=None,
        redirect_slashes=False,
        # Traces would hold queries, and citemem sends nothing anywhere.
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
        generate_unique_id_function=lambda route: route.name,
        exception_handlers={RequestValidationError: _invalid, HTTPException: _unrouted},
    )
    app.state.site = site
    for part in (server, facts, learning, recall, changes, documents, erasure, whole_profile):
        app.include_router(part.router)
    for part in _PAGES:
        app.include_router(part.router)
    # The registry of Windows may give these other types, which a browser would then refuse.
    mimetypes.add_type("text/javascript", ".js")
    mimetypes.add_type("text/css", ".css")
    app.mount("/static", StaticFiles(directory=Path(__file__).with_name("static")))
    app.router.add_route("/mcp", mcp, include_in_schema=False)  # type: ignore[arg-type]
    app.add_middleware(Guard, site=site, explain=_explain)
    return app


async def _close_idle_profiles(site: Site) -> None:
    while True:
        await anyio.sleep(30)
        await run_sync(site.profiles.close_idle)


def _explain(request: Request, error: CitememError) -> Response:
    return error_page(request, error) if is_page(request.scope["path"]) else error_response(error)


async def _invalid(request: Request, error: RequestValidationError) -> Response:
    if is_page(request.scope["path"]):
        return _explain(request, InputError("A part of this address is wrong. Check the link."))
    if isinstance(error.body, bytes):
        problem = "The body is not marked as JSON. Send `Content-Type: application/json`."
        return _explain(request, InputError(problem))
    faults = [f"{'.'.join(map(str, each['loc']))}: {each['msg']}" for each in error.errors()[:5]]
    return _explain(
        request, InputError(f"{'; '.join(faults)}. /openapi.json describes each field.")
    )


async def _unrouted(request: Request, error: HTTPException) -> Response:
    faults = {
        404: NotFoundError("There is nothing at this address. Check it."),
        405: MethodError("This address does not take that method. /openapi.json lists them."),
    }
    unreadable = InputError("The body cannot be read. Send JSON in UTF-8.")
    response = _explain(request, faults.get(error.status_code, unreadable))
    response.headers.update(error.headers or {})
    return response
