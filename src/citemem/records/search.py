"""A search result."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from citemem.text.words import Span

SOURCES = ("fact", "turn", "session", "summary")
MAX_LIMIT = 1000


@dataclass(frozen=True)
class Hit:
    """A fact, turn, session or summary. A session's `text` and `ref` are those of its best turn.

    `status` is `active`, or says why the statement no longer holds. `highlights` are spans of
    `excerpt`. Scores compare only within one search.
    """

    source: str
    id: int
    text: str
    session: str | None
    ref: str | None
    score: float
    at: datetime | None = None
    role: str | None = None
    speaker: str | None = None
    project: str | None = None
    status: str = "active"
    excerpt: str = ""
    highlights: tuple[Span, ...] = ()
    metadata: dict[str, Any] = field(default_factory=dict, hash=False)
