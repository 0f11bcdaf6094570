"""Taking in the records of one file, in one transaction."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any

from citemem.records.sync import Carried
from citemem.store import synced
from citemem.store.workspace import Workspace
from citemem.sync import notes, notices
from citemem.sync.carried import Record
from citemem.sync.intake import Intake, Waiting
from citemem.sync.taking_changes import take_change, take_same
from citemem.sync.taking_turns import take_summary, take_turns


def receive(
    ws: Workspace, file: synced.SyncFile, content: dict[str, Any], tally: Carried
) -> tuple[list[Record], bool]:
    """Give the records that wait for others, and whether the file holds words that have gone.

    Call it in a transaction, after gathering.
    """
    records = content["records"]
    # Rows from after an erasure must not be here when it is carried out.
    if not set(content["erasures"]) <= set(notices.notice_ids(ws.db)):
        return records, False
    late = notices.late_for(ws.db, file.path, content)
    intake, waiting = Intake(ws, file.id, late, tally), []
    for kind, group in groupby(records, key=lambda record: record["kind"]):
        if kind == "turns":
            waiting += take_turns(intake, list(group))
            continue
        for record in group:
            try:
                _TAKERS.get(kind, _take_note)(intake, record)
            except Waiting:
                waiting.append(record)
    for notice in late if intake.new else ():
        notices.screen(ws, notice, content["family"], intake.new, _texts(records))
    intake.finish_blanking()
    return waiting, intake.is_stale


def _take_note(intake: Intake, record: Record) -> None:
    """Of two versions of a note, the one with more edits stands."""
    db, kind, row = intake.db, record["kind"], record["row"]
    link = intake.link(record["uid"])
    is_newer = link is None or _rank(record["edits"], row) > _rank(link.edits, dict(link.extra))
    if is_newer and kind == "personas":
        notes.take_persona(db, row)
    elif link is None and kind == "projects":
        notes.take_project(db, row)
        intake.projects.clear()
    elif link is None and kind == "same":
        take_same(intake, row)
    elif link is None and kind == "erasures":
        notices.carry_out(intake.ws, row)
        intake.tally.erasures += "at" in row
    elif link is None:
        raise ValueError("a record is of no known kind")
    if link is None:
        synced.add_links(db, [intake.new_link(kind, record, extra=row)])
        return
    intake.note_version(link, record, is_behind=not is_newer and row != link.extra)
    if is_newer:
        synced.change_links(db, {"extra": row}, uid=link.uid)


def _rank(edits: int, row: dict[str, Any]) -> tuple[int, bool]:
    return edits, bool(row.get("archived"))


_TAKERS = {"ops": take_change, "summaries": take_summary}


def _texts(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | Sequence):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _texts(item)
