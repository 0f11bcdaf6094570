"""What agents did in a project, and what they found out there."""

from collections.abc import Sequence
from datetime import datetime

from citemem.quick_typing import NamedTuple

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


def is_finding(kind: str, basis: str) -> bool:
    """A finding that the user has since said or reworded is theirs."""
    return kind == FINDING and basis == "reported"


def stale_mark(gone: Sequence[str]) -> str:
    return f"stale: {', '.join(gone)} {'is' if len(gone) == 1 else 'are'} gone"
