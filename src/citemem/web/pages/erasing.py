"""Erasing a fact, a turn, a conversation or some words: the preview, its choices, the report."""

from typing import Any, NamedTuple

from fastapi import Response

from citemem.actions import erasure
from citemem.records.erasure import Preview
from citemem.web.pages.page_request import PageRequest, Position, ThisRequest, page_router

router = page_router()


class Subject(NamedTuple):
    """What was asked for. With none of these, only the ticked matches go."""

    fact: int = 0
    turn: int = 0
    session: str = ""
    matching: str = ""


@router.get("/facts/{fact}/erase")
@router.get("/erase")
def preview(request: ThisRequest, fact: int = 0, turn: Position = 0, session: str = "") -> Response:
    return _preview(request, Subject(fact, turn, session))


@router.post("/erase/preview")
def preview_posted(request: ThisRequest) -> Response:
    """Words to erase are posted, so that they stay out of the browser's history."""
    return _preview(request, _posted(request))


@router.post("/facts/{fact}/erase")
@router.post("/erase")
def erase(request: ThisRequest, fact: int = 0) -> Response:
    subject = Subject(fact) if fact else _posted(request)
    listed = _listed(request, subject)
    if listed.is_empty or not request.has_seen(_shown(listed)):
        return _preview(request, subject, outdated=True)
    report = erasure.erase(request.ws, **_arguments(request, subject, ticked=True))
    response = request.render("erased", subject=subject, report=report)
    # The report is not stored, so a reload shows the erasure's entry in the log.
    entry = f"changes/{report.change.id}" if report.change else "timeline"
    response.headers["HX-Replace-Url"] = request.url(entry)
    return response


def _preview(request: PageRequest, subject: Subject, outdated: bool = False) -> Response:
    going = listed = _listed(request, subject)
    if ticked := request.fields.getlist("also"):
        going = erasure.preview(request.ws, **_arguments(request, subject, ticked=True))
    return request.render(
        "erase",
        409 if outdated else 200,
        subject=subject,
        doubts=listed.replaced + listed.paraphrases,
        ticked=ticked,
        going=going,
        shown=_shown(listed),
        outdated=outdated,
        cancel=request.back or request.url("memory", fact=subject.fact),
    )


def _listed(request: PageRequest, subject: Subject) -> Preview:
    """The preview before anything is ticked, which lists every doubtful match."""
    return erasure.preview(request.ws, **_arguments(request, subject, ticked=not any(subject)))


def _posted(request: PageRequest) -> Subject:
    fact, turn = (max(request.numbers(field), default=0) for field in ("fact", "turn"))
    return Subject(fact, turn, request["session"], request["matching"])


def _arguments(request: PageRequest, subject: Subject, *, ticked: bool) -> dict[str, Any]:
    keys = erasure.keys_of_turn(request.ws, subject.turn) if subject.turn else []
    return {
        "fact": subject.fact or None,
        "session": subject.session or None,
        "matching": subject.matching or None,
        "also": keys + (request.fields.getlist("also") if ticked else []),
    }


def _shown(preview: Preview) -> object:
    facts = [(fact.id, fact.text) for fact in preview.facts + preview.altered]
    return facts, [(passage.turn, passage.spans) for passage in preview.turns]
