"""The computers that share a profile, and what a sync did."""

from dataclasses import dataclass
from datetime import datetime


@dataclass(frozen=True)
class Computer:
    """`confirmed` is false while it has not yet reported carrying out an erasure."""

    name: str
    last_heard: datetime
    is_this_one: bool
    confirmed: bool


@dataclass(frozen=True)
class SyncState:
    """`problems` are those of the last sync, each naming its file or folder."""

    folder: str
    encrypted: bool
    computers: tuple[Computer, ...]
    problems: tuple[str, ...]

    @property
    def unconfirmed(self) -> tuple[str, ...]:
        return tuple(computer.name for computer in self.computers if not computer.confirmed)


@dataclass
class Carried:
    turns: int = 0
    summaries: int = 0
    changes: int = 0
    erasures: int = 0

    def __bool__(self) -> bool:
        return bool(self.turns or self.summaries or self.changes or self.erasures)


@dataclass(frozen=True)
class SyncReport:
    """`to_review` are the numbers of corrections that lost to a later one."""

    state: SyncState
    sent: Carried
    received: Carried
    to_review: tuple[int, ...] = ()
