"""What the API's routes share: the open profile, who may do what, and paging."""

import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Annotated, Any, TypeVar
from urllib.parse import unquote

from fastapi import APIRouter, Depends, Path, Query, Request

from citemem.actions.agent import refuse_if_frozen
from citemem.actions.opening import OpenProfile
from citemem.actions.profile_pool import View
from citemem.errors import InputError
from citemem.web.api.shapes import Failure
from citemem.web.faults import ForbiddenError
from citemem.web.site import site_of, token_of

Item = TypeVar("Item")

FAILURES: dict[int | str, dict[str, Any]] = {
    "4XX": {"model": Failure, "description": "The request was refused."},
    "5XX": {"model": Failure, "description": "The database or a model failed."},
}


def profile_router(tag: str) -> APIRouter:
    return APIRouter(prefix="/v1/profiles/{profile}", tags=[tag], responses=FAILURES)


@contextmanager
def opened(request: Request, view: View) -> Iterator[OpenProfile]:
    token, writes = token_of(request), request.method == "POST"
    with site_of(request).open(token, view, create=writes) as ws:
        request.state.profile = ws.profile
        if token.is_agent:
            ws.refuse_if_off()
        yield ws


async def _profile_name(profile: Annotated[str, Path(examples=["default"])]) -> str:
    return unquote(profile)


ProfileName = Annotated[str, Depends(_profile_name)]


def _open_profile(
    request: Request,
    profile: ProfileName,
    project: Annotated[str | None, Query(description="A project's name; else global.")] = None,
    persona: Annotated[str | None, Query(description="A persona's name.")] = None,
) -> Iterator[OpenProfile]:
    with opened(request, View(profile, project or None, persona or None)) as ws:
        yield ws


async def _is_agent(request: Request) -> bool:
    return token_of(request).is_agent


def refuse_agent() -> ForbiddenError:
    return ForbiddenError("Only a person may do this, and the token is an agent's. Ask the user.")


async def _person(request: Request) -> None:
    if token_of(request).is_agent:
        raise refuse_agent()


Open = Annotated[OpenProfile, Depends(_open_profile, scope="function")]
IsAgent = Annotated[bool, Depends(_is_agent)]
PERSON_ONLY = [Depends(_person)]


def _readable(ws: Open, agent: IsAgent) -> OpenProfile:
    """A freeze ends an agent's recall. A person still reads, to find what needs repair."""
    if agent:
        refuse_if_frozen(ws)
    return ws


Readable = Annotated[OpenProfile, Depends(_readable)]


async def _content(request: Request) -> bytes:
    return await request.body()


Upload = Annotated[bytes, Depends(_content)]
_FILE = {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}}
UPLOAD = {"requestBody": {"required": True, "content": _FILE}}


async def _where(
    where: Annotated[
        str | None, Query(description='Metadata to match, as JSON: {"app":"chat"}')
    ] = None,
) -> Any:
    try:
        return json.loads(where) if where else None
    except (ValueError, RecursionError):
        raise InputError('`where` is not JSON. Give an object, such as {"app":"chat"}.') from None


Where = Annotated[Any, Depends(_where)]
Limit = Annotated[int, Query(ge=1, le=1000)]
Cursor = Annotated[
    str | None, Query(pattern=r"^[0-9]{1,18}$", description="The last page's `next`.")
]


def page_of(found: Sequence[Item], limit: int, place: Callable[[Item], object]) -> dict[str, Any]:
    """Make a page from up to `limit + 1` items. The extra one shows that there are more."""
    more = len(found) > limit
    return {"items": found[:limit], "next": str(place(found[limit - 1])) if more else None}
