"""Setting aside the records that had their links before an exclusion or a new folder came.

Other computers may know them from another folder, so they keep their uids, stamps and ties.
"""

from collections.abc import Iterable
from contextlib import suppress

from citemem.documents import paths
from citemem.ledger.facts import FACTS
from citemem.ledger.ops import find_ops
from citemem.store import synced
from citemem.store.database import Database
from citemem.store.synced import HELD, SYNCED, UNSENT, Link
from citemem.store.workspace import Workspace
from citemem.sync.carried import entries_of
from citemem.sync.encoding import Encoder, Withheld
from citemem.sync.excluded import Excluded, shows_withheld
from citemem.sync.files import Folder, Unreadable
from citemem.transcript.summaries import SUMMARIES
from citemem.transcript.turn_rows import TURNS

UNCHECKED = "sync.unchecked"
"""The mark that is set while unsent records may belong to an excluded project."""

_ASIDE = "aside"
_ROWS = ("turns", "summaries", "ops")
_NOTES = ("projects", "same")


def is_set_aside(link: Link) -> bool:
    return link.file == HELD and (link.kind in _NOTES or _ASIDE in link.extra)


def extra_before(link: Link) -> dict[str, object]:
    return {name: value for name, value in link.extra.items() if name != _ASIDE}


def put_back(db: Database) -> None:
    """Have all that was set aside judged again before the next sending."""
    for link in filter(is_set_aside, synced.find_links(db, file=HELD)):
        synced.change_links(db, {"file": UNSENT, "extra": extra_before(link)}, uid=link.uid)
    db.set_mark(UNCHECKED, 1)


def set_aside(ws: Workspace, folder: Folder) -> None:
    """Call it after the folder has been read, and before anything is sent."""
    db = ws.db
    if db.mark(UNCHECKED) is None:
        return
    links = []
    if ws.config["memory.exclude"]:
        links = synced.find_links(db, file=UNSENT, kind=[*_ROWS, *_NOTES])
    # A record that the folder holds must still be replaced when it loses words.
    there = set(_uids_in(db, folder)) if links else set()
    links = [link for link in links if link.uid not in there]
    links.sort(key=lambda link: ((*_ROWS, *_NOTES).index(link.kind), link.stamp or 0, link.id))
    with db.transaction():
        encoder, count = Encoder(db, Excluded(ws).holds), None
        # One record can rest on a later one, so it goes round until no more are held.
        while count != (count := len(links)):
            links = [link for link in links if not _hold_if_withheld(db, encoder, link)]
        db.set_mark(UNCHECKED, None)


def _uids_in(db: Database, folder: Folder) -> Iterable[str]:
    for file in synced.find_files(db, state=["taken", "spent"], path=list(folder.files)):
        with suppress(Unreadable):
            for record in folder.read(file.path)[0]["records"]:
                yield from (entry["uid"] for entry in entries_of(record))


def _hold_if_withheld(db: Database, encoder: Encoder, link: Link) -> bool:
    try:
        _check(db, encoder, link)
    except Withheld:
        extra = link.extra if link.kind in _NOTES else {**link.extra, _ASIDE: True}
        synced.change_links(db, {"file": HELD, "extra": extra}, uid=link.uid)
        return True
    return False


def _check(db: Database, encoder: Encoder, link: Link) -> None:
    if link.kind == "turns":
        for project, session in TURNS.rows(db, ["project", "session"], id=link.id):
            encoder.refuse_if_excluded(project)
            encoder.session(session)
    elif link.kind == "summaries":
        for row in SUMMARIES.rows(db, ["*"], id=link.id):
            encoder.summary(row)
    elif link.kind == "projects":
        encoder.refuse_if_excluded(link.extra["project"])
    elif link.kind == "same":
        if SYNCED.exists(db, uid=link.extra["ops"], file=HELD):
            raise Withheld
    else:
        for op in find_ops(db, id=link.id):
            encoder.op(op)
            encoder.refuse_if_excluded(FACTS.value(db, "project", id=op.fact or 0))
            encoder.refuse_if_excluded(paths.owner_of(link.doc)[1] if link.doc else None)
            is_on_held = SYNCED.value(db, "file", uid=link.extra.get("on", "")) == HELD
            if is_on_held or (op.block is not None and shows_withheld(db, op, link.doc)):
                raise Withheld
