"""Printing: colour in a terminal, plain in a pipe, and stored text always as text."""

import json
import os
from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import Any

import click

from citemem.records import Evidence, Fact
from citemem.records.work import is_finding, stale_mark
from citemem.text.headings import with_heading
from citemem.text.plain import plain
from citemem.text.times import stamp
from citemem.text.words import printable


def styled(text: object, colour: str | None = None, **style: Any) -> str:
    """Safe text, with a colour that `show` drops in a pipe."""
    safe = printable(str(text))
    if os.environ.get("NO_COLOR") or not (colour or style):
        return safe
    return click.style(safe, fg=colour, **style)


def dim(text: object) -> str:
    return styled(text, dim=True)


def bold(text: object) -> str:
    return styled(text, bold=True)


def show(*pieces: str, err: bool = False) -> None:
    """Print pieces that came from `styled`, or are our own words."""
    click.echo(" ".join(piece for piece in pieces if piece), err=err)


def say(text: object = "", *, err: bool = False) -> None:
    """Print any text, unstyled."""
    show(styled(text), err=err)


def show_json(value: Any) -> None:
    click.echo(json.dumps(plain(value), indent=2))


def show_table(rows: Iterable[Sequence[object]], header: Sequence[str] = ()) -> None:
    cells = [[printable(str(cell)) for cell in row] for row in ([header] if header else [])]
    cells += [[printable(str(cell)).replace("\n", " ") for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    for index, row in enumerate(cells):
        line = "  ".join(map(str.ljust, row, widths)).rstrip()
        show(bold(line) if header and index == 0 else line)


def day(moment: datetime | None) -> str:
    return stamp(moment).partition(" ")[0] if moment else "-"


def reader(proposer: str) -> str:
    """What read the turns in a run of Dream."""
    return "no model" if proposer == "verbatim" else proposer


def indented(text: str, columns: int) -> str:
    return text.replace("\n", "\n" + " " * columns)


def fact_line(fact: Fact, gone: Sequence[str] = ()) -> str:
    """A fact's number and text, and whatever about it is not ordinary."""
    ordinary = ("active", "normal", "stated", "written")
    notes = [note for note in (fact.status, fact.level, fact.basis) if note not in ordinary]
    notes = ["pinned" if note == "seared" else note for note in notes]
    if is_finding(fact.kind, fact.basis):
        notes[-1] = "an agent's finding" + (f", {stale_mark(gone)}" if gone else "")
    notes += [fact.speaker] if fact.speaker else []
    tail = " " + dim(f"({', '.join(notes)})") if notes else ""
    has_heading = fact.kind not in ("skill", "retraction")
    text = with_heading(fact.topic, fact.text) if has_heading else fact.text
    return f"{styled(f'#{fact.id}'.rjust(5), 'cyan')}  {styled(indented(text, 7))}{tail}"


def show_fact(fact: Fact, *, quotes: bool = False) -> None:
    show(fact_line(fact))
    for evidence in fact.evidence[-1:] if quotes else ():
        show_quote(evidence, 7)


def show_quote(evidence: Evidence, margin: int) -> None:
    who = ", ".join(filter(None, (evidence.speaker or "user", evidence.host)))
    show(" " * margin + styled(f"“{indented(evidence.quote, margin + 1)}”", "green"))
    show(" " * margin + dim(f" {who}, {stamp(evidence.at)}, session {evidence.session}"))


def show_diff(diff: str) -> None:
    colours = {"+": "green", "-": "red", "@": "cyan"}
    for line in diff.removesuffix("\n").split("\n") if diff else ():
        line = line.removesuffix("\r")
        is_header = line.startswith(("+++ ", "--- "))
        show(bold(line) if is_header else styled(line, colours.get(line[:1])))
