"""What the API's routes share: the open profile, who may do what, and paging."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Annotated, Any, TypeVar

from fastapi import APIRouter, Depends, Path, Query, Request

from citemem.actions.switches import Switches, refuse_if_off
from citemem.errors import FrozenError
from citemem.hosts.tool import FROZEN
from citemem.store.workspace import Workspace
from citemem.web.api.shapes import Failure
from citemem.web.faults import ForbiddenError
from citemem.web.site import site_of, token_of
from citemem.web.workspaces import View

Item = TypeVar("Item")

FAILURES: dict[int | str, dict[str, Any]] = {
    "4XX": {"model": Failure, "description": "The request was refused."},
    "5XX": {"model": Failure, "description": "The database or a model failed."},
}


def profile_router(tag: str) -> APIRouter:
    return APIRouter(prefix="/v1/profiles/{profile}", tags=[tag], responses=FAILURES)


@contextmanager
def opened(request: Request, view: View) -> Iterator[Workspace]:
    token, writes = token_of(request), request.method == "POST"
    with site_of(request).workspaces.open(token, view, create=writes) as ws:
        request.state.profile = ws.profile
        if token.is_agent:
            refuse_if_off(Switches().off_by_settings(ws.config))
        yield ws


def _workspace(
    request: Request,
    profile: Annotated[str, Path(examples=["default"])],
    project: Annotated[str | None, Query(description="A project's name; else global.")] = None,
    persona: Annotated[str | None, Query(description="A persona's name.")] = None,
) -> Iterator[Workspace]:
    with opened(request, View(profile, project or None, persona or None)) as ws:
        yield ws


async def _is_agent(request: Request) -> bool:
    return token_of(request).is_agent


def refuse_agent() -> ForbiddenError:
    return ForbiddenError("Only a person may do this, and the token is an agent's. Ask the user.")


async def _person(request: Request) -> None:
    if token_of(request).is_agent:
        raise refuse_agent()


Open = Annotated[Workspace, Depends(_workspace, scope="function")]
IsAgent = Annotated[bool, Depends(_is_agent)]
PERSON_ONLY = [Depends(_person)]


def _readable(ws: Open, agent: IsAgent) -> Workspace:
    """A freeze ends an agent's recall. A person still reads, to find what needs repair."""
    if agent and ws.frozen:
        raise FrozenError(FROZEN)
    return ws


def _switched_on(ws: Open) -> Workspace:
    """Only a program records turns or builds prompts, whoever's token it holds."""
    refuse_if_off(Switches().off_by_settings(ws.config))
    return ws


Readable = Annotated[Workspace, Depends(_readable)]
SwitchedOn = Annotated[Workspace, Depends(_switched_on)]

Limit = Annotated[int, Query(ge=1, le=1000)]
Cursor = Annotated[
    str | None, Query(pattern=r"^[0-9]{1,18}$", description="The last page's `next`.")
]


def page_of(found: Sequence[Item], limit: int, place: Callable[[Item], object]) -> dict[str, Any]:
    """From up to `limit + 1` items, the last of which only shows that there are more."""
    more = len(found) > limit
    return {"items": found[:limit], "next": str(place(found[limit - 1])) if more else None}
