"""The routes that concern the server, not one profile."""

from typing import Any

from fastapi import APIRouter, Request, Response
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest

from citemem.errors import StoreError
from citemem.web.api.access import FAILURES, Cursor, Limit
from citemem.web.api.shapes import Page, Profile
from citemem.web.site import site_of, token_of

router = APIRouter(tags=["server"], responses=FAILURES)


@router.head("/healthz", include_in_schema=False)
@router.get("/healthz", openapi_extra={"security": []})
def health(request: Request) -> dict[str, str]:
    """Open to all. 503 while the database cannot be reached."""
    try:
        site_of(request).tokens.check_connection()
    except StoreError:
        # The cause names a path or an address, which a caller without a token must not see.
        raise StoreError("The database cannot be reached. Try again in a moment.") from None
    return {"status": "ok"}


@router.get("/metrics", include_in_schema=False)
def metrics(request: Request) -> Response:
    text = generate_latest(site_of(request).metrics.registry)
    return Response(text, media_type=CONTENT_TYPE_PLAIN_0_0_4)


@router.get("/v1/profiles", response_model=Page[Profile])
def list_profiles(request: Request, cursor: Cursor = None, limit: Limit = 100) -> Any:
    """The profiles that the token covers."""
    names, start = site_of(request).profile_names(token_of(request)), int(cursor or 0)
    stop = start + limit
    items = [{"name": name} for name in names[start:stop]]
    return {"items": items, "next": str(stop) if len(names) > stop else None}
