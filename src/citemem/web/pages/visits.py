"""What has changed since this browser's last visit. A cookie holds how far it has seen."""

from itertools import islice
from typing import NamedTuple
from urllib.parse import parse_qsl

from fastapi import Response

from citemem.actions import timeline
from citemem.web.pages.page_request import PageRequest, ThisRequest, page_router

router = page_router()

_COOKIE = "citemem_visit"
_PAUSE_SECONDS = 30 * 60
_MOST_KEPT = 200


class Visit(NamedTuple):
    """News starts after the change `since`, and had got to `reached` at the time `at`.

    `kept` are the items that were dismissed one by one.
    """

    since: int
    reached: int
    at: int
    kept: tuple[str, ...] = ()


def this_visit(request: PageRequest) -> Visit:
    """After a pause, a new visit takes up where the last one ended. A first visit has no news."""
    latest, now = timeline.position(request.ws), int(request.ws.clock().timestamp())
    stored = dict(parse_qsl(request.http.cookies.get(_COOKIE, "")))
    try:
        since, reached, at = (int(stored[name]) for name in ("since", "reached", "at"))
    except (KeyError, ValueError):
        return Visit(latest, latest, now)
    if now - at > _PAUSE_SECONDS:
        return Visit(max(0, min(reached, latest)), latest, now)
    return Visit(max(0, min(since, latest)), latest, now, tuple(stored.get("kept", "").split()))


def news_of(request: PageRequest, visit: Visit, most: int) -> dict[str, timeline.News]:
    """Return the newest items that were not dismissed, by the key that dismisses each."""
    found = timeline.news(request.ws, visit.since, everywhere=request.everywhere)
    keyed = ((f"{item.change.seq}-{item.fact.id}", item) for item in found)
    return dict(islice((pair for pair in keyed if pair[0] not in visit.kept), most))


def noting(request: PageRequest, visit: Visit, response: Response) -> Response:
    values = visit._asdict() | {"kept": " ".join(visit.kept[-_MOST_KEPT:])}
    return request.keep_in_browser(response, _COOKIE, values)


@router.post("/keep")
def keep(request: ThisRequest) -> Response:
    """Dismiss one `item`, or all up to the change `reached`. Memory stays as it is."""
    visit = this_visit(request)
    since = max(request.numbers("reached"), default=visit.since)
    visit = visit._replace(since=since, kept=(*visit.kept, request["item"][:40]))
    return noting(request, visit, request.redirect(""))
