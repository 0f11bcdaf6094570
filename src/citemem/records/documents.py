"""The Markdown files, as they are listed and read."""

from datetime import datetime
from typing import NamedTuple


class Listing(NamedTuple):
    """`kind` is `memory` (two-way), `generated` or `session`. `size` is in bytes."""

    path: str
    kind: str
    size: int
    tokens: int
    entries: int
    updated: datetime | None


class FactLines(NamedTuple):
    """The first and last line, counted from 1, that show a fact."""

    fact: int
    first: int
    last: int


class Document(NamedTuple):
    """`revision` changes with the text. `version` names the state that `rebased` merges from."""

    path: str
    text: str
    revision: str
    editable: bool
    facts: tuple[FactLines, ...] = ()
    version: str = ""
