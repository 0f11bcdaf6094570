"""Writing the records that no file in the folder holds."""

import json
from collections.abc import Iterator

from citemem.ledger.ops import OPS
from citemem.records.sync import Carried
from citemem.store import synced
from citemem.store.database import Database
from citemem.store.synced import HELD, SYNCED, UNSENT, SyncFile
from citemem.store.workspace import Workspace
from citemem.sync.carried import Record, entries_of
from citemem.sync.computers import family_of
from citemem.sync.encoding import Encoder
from citemem.sync.files import Folder
from citemem.sync.notices import notice_ids

MOST_RECORDS = 1000
"""A file is taken in within one transaction, which hooks must not have to wait for."""
MOST_BYTES = 1_000_000

_PAGE = 100
# Each kind refers only to those before it.
_KINDS = ("erasures", "projects", "personas", "turns", "summaries", "ops", "same")


def send(ws: Workspace, folder: Folder, computer: str) -> Carried:
    db, sent = ws.db, Carried()
    unsent = SYNCED.rows(db, ["kind", "id", "uid"], file=UNSENT)
    uids = {
        kind: [row["uid"] for row in sorted(unsent, key=tuple) if row["kind"] == kind]
        for kind in {row["kind"] for row in unsent}
    }
    for name, kinds in (("erasure", _KINDS[:1]), ("batch", _KINDS[1:])):
        # Read first: a row that is encoded later can only have lost more words.
        header = {"family": family_of(db), "erasures": notice_ids(db) if name == "batch" else []}
        records = (record for kind in kinds for record in _records(db, kind, uids.get(kind, [])))
        for batch in _batches(records):
            number = db.next_id("sync_file")
            order = (max(ws.now(), 0) << 16) + number
            file = folder.write(computer, name, order, header | {"records": batch})
            held = [entry["uid"] for record in batch for entry in entries_of(record)]
            with db.transaction():
                known = SyncFile(number, file.path, "taken", file.stat, folder.seal, len(held))
                synced.save_file(db, known)
                synced.change_links(db, {"file": number}, uid=held)
            _count(sent, batch)
    return sent


def _records(db: Database, kind: str, uids: list[str]) -> Iterator[Record]:
    if kind == "ops":
        yield from _changes(db, uids)
        return
    for start in range(0, len(uids), _PAGE):
        with db.snapshot():
            links = synced.find_links(db, uid=uids[start : start + _PAGE])
            records = Encoder(db).records(kind, sorted(links, key=lambda link: link.id))
        yield from records


def _changes(db: Database, uids: list[str]) -> Iterator[Record]:
    """Each goes whole, even if only one of its operations has to."""
    stamps = dict(map(tuple, SYNCED.rows(db, ["id", "stamp"], uid=uids)))
    changes = {(stamps[op], seq) for op, seq in OPS.rows(db, ["id", "seq"], id=list(stamps))}
    for stamp, seq in sorted(changes):
        with db.snapshot():
            links = synced.links_of_ops(db, seq=seq)
            shared = [link for link in links if link.stamp == stamp and link.file != HELD]
            record = Encoder(db).change(seq, shared)
        yield record


def _batches(records: Iterator[Record]) -> Iterator[list[Record]]:
    batch: list[Record] = []
    count = size = 0
    for record in records:
        batch.append(record)
        # An operation takes several times as long to take in as a turn.
        count += 4 * len(record["ops"]) if record["kind"] == "ops" else 1
        size += len(json.dumps(record))
        if count >= MOST_RECORDS or size >= MOST_BYTES:
            yield batch
            batch, count, size = [], 0, 0
    if batch:
        yield batch


def _count(sent: Carried, batch: list[Record]) -> None:
    kinds = [record["kind"] for record in batch]
    sent.turns += kinds.count("turns")
    sent.summaries += kinds.count("summaries")
    sent.changes += kinds.count("ops")
    sent.erasures += sum(each["kind"] == "erasures" and "at" in each["row"] for each in batch)
