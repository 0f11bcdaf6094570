"""Erasing for good, and seeing first what that would take. Only a person may."""

from typing import Any

from pydantic import BaseModel, Field

from citemem.actions import erasure
from citemem.records import Change
from citemem.records.erasure import Doubt, EraseReport, Preview
from citemem.text.plain import plain
from citemem.web.api.access import PERSON_ONLY, Open, profile_router
from citemem.web.api.shapes import Body

router = profile_router("erasure")


class Picks(Body):
    also: list[str] = Field([], description="The keys of doubtful matches that are to go too.")


class EraseRequest(Picks):
    """Name one of `fact`, `session` and `matching`, or only keys from an earlier answer."""

    fact: int | None = None
    session: str | None = None
    matching: str | None = None


class Erasure(BaseModel):
    complete: bool = Field(description="Whether a scan found no residue.")
    nothing_left: bool = Field(description="Whether, besides, nothing doubtful was kept.")
    change: Change | None
    facts: list[int]
    turns: int
    summaries: int
    residue: list[str]
    unreached: list[str] = Field(description="Copies that are not citemem's to change.")
    paraphrases: list[str] = Field(description="What remains, and may say the same.")
    doubts: list[Doubt] = Field(description="The same, each with the `key` that `also` takes.")


@router.post("/erase/preview", dependencies=PERSON_ONLY)
def preview_erase(ws: Open, body: EraseRequest) -> Preview:
    """What would go. `replaced` and `paraphrases` would stay, unless `also` has their keys."""
    return erasure.preview(ws, **dict(body))


@router.post("/erase", dependencies=PERSON_ONLY, response_model=Erasure)
def erase(ws: Open, body: EraseRequest) -> Any:
    """Remove a fact, a session or matching text from all that citemem owns, for good."""
    return _answer(erasure.erase(ws, **dict(body)))


@router.post("/facts/{fact_id}/erase", dependencies=PERSON_ONLY, response_model=Erasure)
def erase_fact(ws: Open, fact_id: int, body: Picks | None = None) -> Any:
    """Remove a fact's words from everything that citemem owns. This cannot be undone."""
    return _answer(erasure.erase(ws, fact=fact_id, also=body.also if body else ()))


def _answer(report: EraseReport) -> Any:
    doubts = [*report.replaced, *report.paraphrases]
    return plain(report) | {"paraphrases": [doubt.text for doubt in doubts], "doubts": doubts}
