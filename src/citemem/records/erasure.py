"""The preview of an erasure, and its report."""

from dataclasses import dataclass

from citemem.records import Change, Fact
from citemem.text.words import Span


@dataclass(frozen=True)
class Doubt:
    """Something that may give the fact away, and goes only if its `key` is picked.

    `source` is `fact`, `turn` or `summary`, and `id` is its number. All of `text` would go.
    `spans` are where in it the fact's words stand. A key names the place itself, so it holds
    from one preview to the next, and after the erasure.
    """

    key: str
    source: str
    id: int
    text: str
    spans: tuple[Span, ...] = ()
    session: str | None = None
    role: str | None = None


@dataclass(frozen=True)
class Passage:
    """What is to be blanked in a turn, with its surroundings. `spans` are within `text`."""

    turn: int
    session: str
    role: str
    host: str | None
    text: str
    spans: tuple[Span, ...]


@dataclass(frozen=True)
class Preview:
    """What would go, and what would stay unless it is picked.

    `altered` facts stay and lose a distinctive word. `replaced` are the facts that an erased one
    superseded, and `paraphrases` may say the same. `words_left` counts turns by a name that stays.
    """

    facts: tuple[Fact, ...]
    altered: tuple[Fact, ...]
    turns: tuple[Passage, ...]
    summaries: int
    files: tuple[str, ...]
    archives: tuple[str, ...]
    replaced: tuple[Doubt, ...]
    paraphrases: tuple[Doubt, ...]
    words_left: dict[str, int]
    is_empty: bool
    """Whether there is nothing to erase."""
    metadata: tuple[str, ...] = ()
    """The keys of the entries of metadata that would go."""


@dataclass(frozen=True)
class EraseReport:
    """`complete` means that the scan found no `residue` of what was to be erased.

    `nothing_left` means more: the scan saw the words nowhere, and nothing doubtful was kept.
    `unreached` names copies that are not citemem's to change. `replaced` and `paraphrases` stay
    until their keys are picked, and `words_left` counts the turns that still use a name.
    """

    complete: bool = True
    change: Change | None = None
    facts: tuple[int, ...] = ()
    turns: int = 0
    summaries: int = 0
    archives: tuple[str, ...] = ()
    residue: tuple[str, ...] = ()
    unreached: tuple[str, ...] = ()
    paraphrases: tuple[Doubt, ...] = ()
    words_left: tuple[tuple[str, int], ...] = ()
    replaced: tuple[Doubt, ...] = ()
    nothing_left: bool = False
    unconfirmed: tuple[str, ...] = ()
    """The synced computers that have yet to carry it out. `unreached` names them too."""
