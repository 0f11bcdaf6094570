"""Erasures as records. A notice names the rows that went, and holds clues to the words.

Every file lists the notices that its writer had carried out. One that lacks a notice is late: its
new rows are put through that erasure in the transaction that takes them in.
"""

import json
import os
from collections.abc import Iterable
from typing import Any

from citemem.erase.job import OUTGOING
from citemem.ledger.evidence import EVIDENCE
from citemem.ledger.ops import OPS
from citemem.store import synced
from citemem.store.database import Database
from citemem.store.log import CHANGES
from citemem.store.profiles import PROFILES
from citemem.store.synced import HELD, SYNC_FILES, SYNCED, UNSENT, Link
from citemem.store.workspace import Workspace
from citemem.sync.computers import Computers, family_of
from citemem.sync.encoding import Encoder
from citemem.sync.holding import is_set_aside
from citemem.transcript.erased import ERASED, add_foreign_hashes
from citemem.transcript.summaries import SUMMARIES
from citemem.transcript.turn_rows import TURNS

_CLUES_KEPT = 90 * 86_400_000_000


def notices(db: Database) -> list[Link]:
    return sorted(synced.find_links(db, kind="erasures"))


def notice_ids(db: Database) -> list[str]:
    return sorted(SYNCED.column(db, "uid", kind="erasures"))


def gather_notices(ws: Workspace) -> None:
    """Make records of this computer's erasures. Every row must have its link."""
    db, encoder = ws.db, Encoder(ws.db)
    for note in json.loads(db.mark(OUTGOING) or "[]"):
        turns = synced.find_links(db, kind="turns", id=[*map(int, note["turns"])])
        # Other computers may have what was set aside, from an earlier folder.
        turns = [link for link in turns if link.file != HELD or is_set_aside(link)]
        families = {family_of(db), *(card["family"] for card in Computers(ws).others.values())}
        shared = {
            "turns": {link.uid: note["turns"][str(link.id)] for link in turns},
            "families": sorted(families),
            # These were read before the erasure, so it has seen all that they hold.
            "seen": SYNC_FILES.column(db, "path", state="taken"),
        }
        for name in ("facts", "kept"):
            shared[name] = list(filter(None, map(encoder.fact, note[name])))
            links = synced.links_of_ops(db, fact=note[name]) if note[name] else []
            shared[name] = [*shared[name], *(link.uid for link in links if is_set_aside(link))]
        _add(db, note | shared, since=note["at"])
        db.set_mark(OUTGOING, None)


def announce_earlier_erasures(db: Database) -> None:
    """On first joining. The words are long gone, but their hashes keep imports from them."""
    if ERASED.exists(db) and not SYNCED.exists(db):
        _add(db, {}, since=0)


def _add(db: Database, notice: dict[str, Any], *, since: int) -> None:
    hashes = {digest: at for digest, at in ERASED.rows(db, ["hash", "at"]) if at >= since}
    row = notice | {"key": PROFILES.value(db, "hash_key"), "hashes": hashes}
    synced.add_links(db, [Link(os.urandom(12).hex(), "erasures", extra=row)])


def carry_out(ws: Workspace, notice: dict[str, Any]) -> None:
    """Apply a notice that has just arrived to all that this computer holds."""
    from citemem.erase.clues import open_clues
    from citemem.erase.travelling import Reach, all_texts, repeat

    db = ws.db
    add_foreign_hashes(db, notice["key"], notice["hashes"])
    if "at" in notice:
        erased = _by_number(db, notice)
        is_party = family_of(db) in notice["families"] or erased.facts or erased.turns
        reach = None if is_party else Reach(*_written_before(db, notice["at"]))
        repeat(ws, erased, open_clues(notice["words"], all_texts(db)), reach)


def late_for(db: Database, path: str, content: dict[str, Any]) -> list[dict[str, Any]]:
    """The notices that a file's writer did not know, and whose erasure did not see the file."""
    lacking = list(set(notice_ids(db)) - set(content["erasures"]))
    rows = (dict(link.extra) for link in sorted(synced.find_links(db, uid=lacking)))
    return [row for row in rows if "at" in row and path not in row["seen"]]


def names_words(late: list[dict[str, Any]], text: str) -> bool:
    from citemem.erase.clues import open_clues

    return any(open_clues(notice["words"], [text]) for notice in late)


def screen(
    ws: Workspace, notice: dict[str, Any], family: str, uids: list[str], texts: Iterable[str]
) -> None:
    """Apply a notice to the new rows of a late file, if they come anywhere near what it erased."""
    from citemem.erase.clues import open_clues
    from citemem.erase.travelling import Reach, repeat

    db = ws.db
    new = [set(SYNCED.column(db, "id", uid=uids, kind=k)) for k in ("turns", "summaries", "ops")]
    if family not in notice["families"]:
        new = [
            ids & older for ids, older in zip(new, _written_before(db, notice["at"]), strict=True)
        ]
    turns, summaries, ops = map(list, new)
    erased, words = _by_number(db, notice), open_clues(notice["words"], texts)
    sessions = TURNS.distinct(db, "session", id=list(erased.turns))
    if (
        words
        or notice["session"]
        or sessions & TURNS.distinct(db, "session", id=turns)
        or sessions & SUMMARIES.distinct(db, "session", id=summaries)
        or erased.turns.keys() & EVIDENCE.distinct(db, "turn", op=ops)
    ):
        repeat(ws, erased, words, Reach(*new))


def drop_old_clues(ws: Workspace, computers: Computers) -> None:
    """A right guess opens a clue, so they go once they are old and every computer has confirmed."""
    for link in notices(ws.db):
        notice = link.extra
        is_old = notice.get("words") and ws.now() - notice["at"] > _CLUES_KEPT
        if is_old and all(computer.confirmed for computer in computers.listed({link.uid})):
            edited = {"extra": {**notice, "words": {}}, "altered": 1, "file": UNSENT}
            synced.change_links(ws.db, edited, uid=link.uid)


def _by_number(db: Database, notice: dict[str, Any]) -> Any:
    from citemem.erase.travelling import Erased

    def facts(uids: list[str]) -> list[int]:
        return sorted(OPS.distinct(db, "fact", id=SYNCED.column(db, "id", uid=uids)))

    turns = {
        number: [(start, stop) for start, stop in notice["turns"][uid]]
        for uid, number in SYNCED.rows(db, ["uid", "id"], uid=list(notice["turns"]))
    }
    return Erased(facts(notice["facts"]), facts(notice["kept"]), turns, notice["session"])


def _written_before(db: Database, moment: int) -> list[set[int]]:
    """The turns, summaries and operations that an erasure reaches on a computer that joins later.

    What was said there afterwards is that computer's own, as it would be on the one that erased.
    """

    def older(rows: list[Any]) -> set[int]:
        return {number for number, at in rows if (at or 0) <= moment}

    seqs = list(older(CHANGES.rows(db, ["seq", "at"])))
    turns = older(TURNS.rows(db, ["id", "COALESCE(at, recorded)"]))
    return [turns, older(SUMMARIES.rows(db, ["id", "at"])), set(OPS.column(db, "id", seq=seqs))]
