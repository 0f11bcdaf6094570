"""The records of what is stored. Import them from `citemem.records`."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, NamedTuple


@dataclass(frozen=True)
class Turn:
    """One message. `at` is None only for an import that gave no time."""

    id: int
    session: str
    role: str
    text: str
    at: datetime | None
    ref: str | None = None
    speaker: str | None = None
    host: str | None = None
    project: str | None = None
    persona: str | None = None
    metadata: dict[str, Any] = field(default_factory=dict, hash=False)


@dataclass(frozen=True)
class Summary:
    """What compaction wrote for a range of turns. It is never evidence."""

    id: int
    session: str | None
    text: str
    at: datetime | None
    first_turn: int | None = None
    last_turn: int | None = None
    project: str | None = None


@dataclass(frozen=True)
class Evidence:
    """A span of a turn, in code points, and the words that stand there."""

    turn: int
    start: int
    end: int
    quote: str
    session: str
    at: datetime | None
    speaker: str | None = None
    host: str | None = None


@dataclass(frozen=True)
class Fact:
    """One numbered entry of memory. A pending one says why it waits, and what it would replace."""

    id: int
    text: str
    target: str
    kind: str
    topic: str
    level: str
    basis: str
    status: str
    said: datetime | None
    evidence: tuple[Evidence, ...] = ()
    project: str | None = None
    persona: str | None = None
    speaker: str | None = None
    valid_from: datetime | None = None
    valid_until: datetime | None = None
    superseded_by: int | None = None
    reason: str | None = None
    replaces: tuple[int, ...] = ()
    metadata: dict[str, Any] = field(default_factory=dict, hash=False)

    @property
    def said_by(self) -> str | None:
        """A sentence on who stated it, unless that was simply the user."""
        if self.basis != "stated":
            return None
        if any(cited.speaker == "assistant" for cited in self.evidence):
            return f"The assistant said this, and {self.speaker or 'you'} asked to keep it."
        return f"{self.speaker} said this." if self.speaker else None


@dataclass(frozen=True)
class Change:
    """One transaction of operations. `cause` never holds remembered text."""

    id: str
    seq: int
    at: datetime
    actor: str
    cause: str


@dataclass(frozen=True)
class Revision:
    """One step of a fact's history. `what` says in a word or two what `change` did to `fact`.

    `text` is the wording that the step gave, if it gave one, and `evidence` is what it cited.
    """

    change: Change
    fact: int
    what: str
    text: str | None = None
    evidence: tuple[Evidence, ...] = ()
    undone: bool = False


@dataclass(frozen=True)
class DreamRun:
    """One run of Dream. `learned` and `pending` are fact numbers; `changes` are change ids.

    `status` is `done`, `failed`, `capped`, `cancelled`, `interrupted` or `running`. A run that
    did not start has no `id`, and is `idle` (nothing new), `busy` or `off`.
    """

    id: int | None
    status: str
    started: datetime
    finished: datetime | None = None
    proposer: str = "verbatim"
    turns: int = 0
    learned: tuple[int, ...] = ()
    pending: tuple[int, ...] = ()
    refused: int = 0
    set_aside: tuple[int, ...] = ()
    changes: tuple[str, ...] = ()
    error: str | None = None
    archived: bool = False


class Round(NamedTuple):
    """`run` is None if Dream was not due. `error` is compaction's; the run has its own."""

    run: DreamRun | None
    summaries: int = 0
    error: str | None = None

    @property
    def failed(self) -> bool:
        return bool(self.error or (self.run and self.run.status in ("failed", "capped")))
