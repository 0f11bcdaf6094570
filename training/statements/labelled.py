"""Reading the example files, all model-written and model-labelled for this project.

In a turn, `\\n` is a line break, `[[…]]` marks what lasts, `{{…}}` what is to be forgotten and
`<<…>>` words that are someone else's or said in play.
"""

import re
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

HERE = Path(__file__).parent
LASTS, FORGET, HANDED_OVER = "[[", "{{", "<<"
MARKED_CHANGES = tuple(
    f"../conflicts/changes-{name}" for name in ("life", "work", "plain-life", "plain-work")
)
_MARKED = re.compile(r"(\[\[.*?\]\]|\{\{.*?\}\}|<<.*?>>)")


class Change(NamedTuple):
    old: str
    new: str
    outdates: bool
    block: str


def lines(name: str) -> list[str]:
    text = (HERE / f"{name}.txt").read_text(encoding="utf-8")
    return [line for line in text.splitlines() if line and not line.startswith("#")]


def marked(line: str) -> list[tuple[str, str]]:
    """A turn in parts, each with its opening mark or none."""
    parts = [part.replace("\\n", "\n") for part in _MARKED.split(line)]
    return [(part[2:-2], part[:2]) if n % 2 else (part, "") for n, part in enumerate(parts)]


def unmarked(line: str) -> str:
    return "".join(words for words, _ in marked(line))


def changes(*names: str) -> Iterator[Change]:
    """An old fact (`O:`) or news (`N:`), then its partners: `+` if the news ends the fact."""
    head = ""
    for line in (line for name in names for line in lines(name)):
        if line[1] == ":":
            head = line
        else:
            old, new = (head[3:], line[2:])[:: 1 if head[0] == "O" else -1]
            yield Change(old, new, line[0] == "+", head)


def is_kept_aside(text: str) -> bool:
    """A tenth is never fitted on, and is there to measure on."""
    return zlib.crc32(text.encode()) % 10 == 0
