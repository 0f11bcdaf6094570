"""Reading a memory file into notes."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field, replace
from datetime import datetime
from pathlib import PurePosixPath

from citemem.importers.notes import dialects, layout
from citemem.importers.notes.markdown import (
    Entry,
    entries,
    one_line,
    split_front_matter,
    without_comments,
)
from citemem.importers.notes.placeholders import is_placeholder
from citemem.importers.notes.scope import subfolder_of
from citemem.importers.notes.text import DAMAGED
from citemem.importers.source import Source
from citemem.records import MAX_FACT_CHARS, Metadata
from citemem.text.headings import MAX_TOPIC_CHARS, SEPARATOR, is_label
from citemem.text.sentences import sentences

_ABOUT_THE_USER = re.compile(r"(?i)\b(?:user|about me|personal|preferences)\b|用户")
_ENTRY_MARK = re.compile(r"(?m)^[ \t]*§[ \t]*$")
_INDEX_LINE = re.compile(r"(?:[^:\[]{1,80}: )?\[([^\]]*)\]\(([^():]{1,200}\.md)\)[\s—–:-]*(.*)")
_INCLUDE = re.compile(r"(?:@[\w~./-]+\.\w+ ?)+")
_BLANKS = "unticked boxes, and lines that look like a template's (--json gives their numbers)"
_NO_HEADINGS = ("Gemini Added Memories",)


@dataclass(frozen=True)
class Note:
    """One thing that another agent remembered. `topic` is its headings, or empty."""

    text: str
    target: str
    topic: str
    file: str
    line: int
    project: str | None = None
    folder: str | None = None
    """The folder of work that the entry itself names."""
    origin: str | None = None
    """A keyed hash of its file's path, by which a later import knows the file again."""
    profile: str | None = None
    until: datetime | None = None
    metadata: Metadata | None = field(default=None, compare=False)


def read_notes(
    source: Source, text: str, places: Collection[PurePosixPath], project: str | None = None
) -> Iterator[Note]:
    """What is about the person goes to their profile, and the rest to `project`."""
    front, body = split_front_matter(text)
    undreamt = dialects.without_dreaming(body)
    if dialects.has_dreaming(body):
        source.pass_over(None, "what OpenClaw's dreaming wrote in it")
    outer = _outer_headings(source, front)
    for entry, folder in _entries(source.place, without_comments(undreamt), front):
        if DAMAGED in entry.text:
            continue
        if entry.is_blank:
            source.pass_over(entry.line, _BLANKS)
            continue
        if _INCLUDE.fullmatch(entry.text):
            source.pass_over(entry.line, "a line that includes another file, which is not followed")
            continue
        if index := _INDEX_LINE.fullmatch(entry.text):
            if source.place.parent / index[2] in places:
                continue
            entry = replace(entry, text=index[3] or index[1])
        target = "memory" if folder else _target(source.place, front, entry, project)
        headings = [each for each in (*outer, *entry.headings) if each not in _NO_HEADINGS]
        lead = entry.lead
        while len(topic := SEPARATOR.join(headings)) > MAX_TOPIC_CHARS:
            lead = f"{headings.pop()}: {lead}"
        where = project if target == "memory" else None
        # About the person, a tick chooses an option. About work, it may say that a task is done.
        tick = " (ticked)" if entry.is_ticked and target == "memory" else ""
        for piece in _within_limit(lead, entry.text + tick):
            yield Note(piece, target, topic, source.name, entry.line, where, folder)


def _outer_headings(source: Source, front: dict[str, str]) -> list[str]:
    """Where a rule applies, if not everywhere."""
    headings = [f"In {inner}"] if (inner := subfolder_of(source)) else []
    if layout.is_instructions(source.place) and front.get("alwaysapply", "").lower() != "true":
        files = front.get("globs") or front.get("paths")
        headings += filter(None, [f"For {files}" if files else front.get("description")])
    return headings


def _entries(
    place: PurePosixPath, body: str, front: dict[str, str]
) -> Iterator[tuple[Entry, str | None]]:
    """Each entry, with the folder of work that the file gives for it."""
    if dialects.is_codex_memory(place.name, body):
        for above, group, folder in dialects.codex_groups(body):
            for entry in entries(group, keep_title=True):
                yield replace(entry, line=above + entry.line), folder
        return
    has_structure = re.search(r"(?m)^(?:#+|[-*+•]|\d+\.)[^\S\n]", body)
    on_one_topic = layout.is_on_one_topic(place)
    if "type" in front and not has_structure:
        on_one_topic = False
        found = _whole([body if body.strip() else front.get("description", "")])
    elif _ENTRY_MARK.search(body) or (place.parent.name == "memories" and not has_structure):
        found = _whole(_ENTRY_MARK.split(body))
    else:
        is_groks = _is_groks(place, body)
        found = entries(body, keep_title=on_one_topic, name=place.stem, notes_as_headings=is_groks)
    is_untitled = (
        on_one_topic and not layout.is_instructions(place) and not re.match(r"\s*# ", body)
    )
    subject = (front.get("name") or place.stem,) if is_untitled else ()
    for entry in found:
        yield replace(entry, headings=(*subject, *entry.headings)), None


def _whole(pieces: list[str]) -> Iterator[Entry]:
    """Entries that the file itself marks off are kept whole, however many lines they span."""
    line = 1
    for piece in pieces:
        if text := one_line(piece):
            start = line + piece.count("\n", 0, len(piece) - len(piece.lstrip()))
            yield Entry(text, start, is_blank=is_placeholder(text))
        line += piece.count("\n")


def _is_groks(place: PurePosixPath, body: str) -> bool:
    return bool(
        {".grok", ".rightnow"} & set(place.parts)
        or layout.PROJECT_FOLDER.fullmatch(place.parent.name)
        or re.match(r"\s*# Global Memory", body)
    )


def _target(place: PurePosixPath, front: dict[str, str], entry: Entry, project: str | None) -> str:
    name = place.stem.lower()
    if name in ("user", "soul"):
        return name
    if front.get("type") == "user":
        return "user"
    headings = [heading for heading in entry.headings if _ABOUT_THE_USER.search(heading)]
    if project:
        # In a project, "User sessions" is about the work, and an instruction file is all its own.
        is_personal = not layout.is_instructions(place) and any(
            is_label(heading) and heading.lower() != "preferences" for heading in headings
        )
    else:
        is_personal = bool(headings or re.match(r"(?i)(?:the )?user\b", entry.text))
    return "user" if is_personal else "memory"


def _within_limit(lead: str, text: str) -> list[str]:
    is_short = len(lead) + len(text) < MAX_FACT_CHARS
    pieces = [text] if is_short else [text[start:end] for start, end in sentences(text)]
    return [f"{lead} {piece}".strip() for piece in pieces]
