"""What agents did in a project, and what they found out there."""

from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from citemem.records import Fact, Turn
from citemem.text.times import stamp

FINDING = "finding"
"""The kind of a fact that an agent found out for itself."""


class Work(NamedTuple):
    """One conversation, in its own words. `cut_short` means that its last prompt has no reply."""

    session: str
    host: str | None
    at: datetime
    branch: str | None
    asked: tuple[str, ...] = ()
    done: tuple[str, ...] = ()
    open: tuple[str, ...] = ()
    cut_short: bool = False


class Handover(NamedTuple):
    """The `latest` work in this worktree, one conversation `earlier`, and work `elsewhere`.

    `branch` is the one checked out now. Work in other worktrees comes without its words.
    """

    latest: Work | None = None
    earlier: Work | None = None
    elsewhere: tuple[Work, ...] = ()
    branch: str | None = None


class Finding(NamedTuple):
    """`behind` holds the command and the agent's words that led to it. `gone` are its files."""

    fact: Fact
    session: str | None
    host: str | None
    behind: tuple[Turn, ...]
    gone: tuple[str, ...]

    def told(self) -> list[str]:
        """Its source, in the lines that `why` shows."""
        where = f", session {self.session}" if self.session else ""
        return [
            "An agent found this out. It is not the user's word.",
            *(f"  $ {t.text}" if t.role == "tool" else f"  “{t.text}”" for t in self.behind),
            f"  {self.host or 'an agent'}, {stamp(self.fact.said)}{where}",
            *([f"It is {stale_mark(self.gone)}."] if self.gone else []),
        ]


def is_finding(kind: str, basis: str) -> bool:
    """A finding that the user has since said or reworded is theirs."""
    return kind == FINDING and basis == "reported"


def stale_mark(gone: Sequence[str]) -> str:
    return f"stale: {', '.join(gone)} {'is' if len(gone) == 1 else 'are'} gone"
