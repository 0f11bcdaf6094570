"""Giving a uid to each row that this computer has written, and noting those that lost words.

It runs before anything is taken in. So an operation's stamp and ties show just what its computer
knew, and copies of a home give the rows that they share the same ones.
"""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from citemem.documents import paths
from citemem.ledger.facts import FACTS
from citemem.ledger.ops import (
    OPS,
    Op,
    assertions_with_metadata,
    facts_worded,
    find_ops,
    grouped,
    ops_by_tools,
)
from citemem.store import synced
from citemem.store.log import CHANGES
from citemem.store.synced import HELD, SYNCED, Link
from citemem.store.workspace import Workspace
from citemem.sync.carried import uid_of
from citemem.sync.computers import family_of
from citemem.sync.encoding import Encoder, Withheld
from citemem.sync.excluded import Excluded, shows_withheld
from citemem.sync.holding import put_back
from citemem.sync.notes import gather_notes
from citemem.sync.notices import gather_notices
from citemem.sync.order import put_in_order
from citemem.transcript.off_record import private_since
from citemem.transcript.summaries import SUMMARIES
from citemem.transcript.turn_rows import TURNS

SWEEP = "sync.sweep"
"""The mark that is set while the folder may hold words that have left a row."""

_ALTERED = "sync.altered."
_PAGE = 1000
_TURN_COLUMNS = ["session", "project", "recorded", "hash"]


class Gatherer:
    def __init__(self, ws: Workspace) -> None:
        self._ws, self._db = ws, ws.db
        self._excluded = Excluded(ws)
        self._family = family_of(ws.db)

    def gather(self) -> None:
        """Outside a transaction it commits a page at a time, so that hooks can write between."""
        more = True
        while more:
            with self._db.transaction():
                self._encoder = Encoder(self._db, self._excluded.holds)
                if self._excluded.has_changed:
                    self._reconsider()
                more = self._new_turns() or self._new_summaries() or self._new_ops()
                if not more:
                    gather_notes(self._db, self._excluded.holds)
                    gather_notices(self._ws)
                    self._count_edits()

    def _last(self, kind: str) -> int:
        return SYNCED.largest(self._db, "id", kind=kind) or 0

    def _new_turns(self) -> bool:
        rows = TURNS.page(self._db, _TURN_COLUMNS, self._last("turns"), _PAGE)
        self._link_turns(rows)
        return bool(rows)

    def _new_summaries(self) -> bool:
        ids = [row["id"] for row in SUMMARIES.page(self._db, [], self._last("summaries"), _PAGE)]
        self._link_summaries(ids)
        return bool(ids)

    def _new_ops(self) -> bool:
        last = self._last("ops")
        seqs = list({row["seq"] for row in OPS.page(self._db, ["seq"], last, _PAGE)})
        self._link_ops([op for op in find_ops(self._db, seq=seqs) if op.id > last] if seqs else [])
        return bool(seqs)

    def _reconsider(self) -> None:
        """After the exclusions have changed, treat what they held as if it were new."""
        db = self._db
        while self._new_turns() or self._new_summaries() or self._new_ops():
            pass
        put_back(db)
        turns, summaries, ops = (
            sorted(SYNCED.column(db, "id", kind=kind, file=HELD))
            for kind in ("turns", "summaries", "ops")
        )
        synced.remove_links(db, file=HELD)
        self._link_turns(sorted(TURNS.rows(db, ["id", *_TURN_COLUMNS], id=turns), key=tuple))
        self._link_summaries(summaries)
        held = find_ops(db, id=ops)
        self._link_ops(held)
        put_in_order(db, grouped(held, "lineage"), grouped(held, "block"))
        self._excluded.save()

    def _link_turns(self, rows: Sequence[Any]) -> None:
        latest: dict[int, str | None] = {}
        private: dict[int, int] = {}
        links = []
        for number, session, project, recorded, digest in rows:
            link = Link(self._family + uid_of(number, recorded, digest, digits=16), "turns", number)
            try:
                self._encoder.refuse_if_excluded(project)
                name, host, *_ = self._encoder.session(session) or ("", None)
            except Withheld:
                links.append(link._replace(file=HELD))
                continue
            if session not in latest:
                latest[session] = synced.last_shared_turn(self._db, session, number)
                private[session] = private_since(self._ws, host, name)
            # Replies after private words may repeat them, which the other computers must know too.
            marked = {"private": private[session]} if private[session] <= recorded else {}
            links.append(link._replace(extra={"after": latest[session], **marked}))
            latest[session] = link.uid
        synced.add_links(self._db, links)

    def _link_summaries(self, ids: list[int]) -> None:
        for row in SUMMARIES.rows(self._db, ["*"], id=ids) if ids else ():
            link = Link(uid_of(row["id"], row["at"], row["hash"]), "summaries", row["id"])
            try:
                self._encoder.summary(row)
            except Withheld:
                link = link._replace(file=HELD)
            synced.add_links(self._db, [link])

    def _link_ops(self, ops: Sequence[Op]) -> None:
        db = self._db
        seen = synced.last_stamp(db, received=1) if ops else 0
        for seq, own in sorted(grouped(ops, "seq").items()):
            ((change, at),) = CHANGES.rows(db, ["id", "at"], seq=seq)
            # It follows all that this computer has seen, however wrong any clock is.
            stamp = max(at, synced.last_stamp(db) + 1)
            for op in own:
                uid = f"{uid_of(change, at, digits=16)}{op.id:08x}"
                link = Link(uid, "ops", op.id, stamp, file=HELD)
                with suppress(Withheld):
                    link = self._tied(link, op, seen)
                add_op_link(self._ws, link)

    def _tied(self, link: Link, op: Op, seen: int) -> Link:
        """Tie an operation to earlier ones.

        It is `on` the same fact or block as one, comes `after` some in its lineage or file, and is
        `apart` from facts with the same words that its computer knew and kept separate. One that
        opens a fact tells the latest stamp that its computer had `seen` from the others.
        """
        db, encoder = self._db, self._encoder
        encoder.op(op)
        on, doc, before, apart = None, None, [], []
        if op.fact is not None:
            encoder.refuse_if_excluded(FACTS.value(db, "project", id=op.fact))
            on = synced.first_shared_op(db, lineage=op.lineage, fact=op.fact)
            before = synced.links_of_ops(db, lineage=op.lineage)
            # A new wording of a withheld fact is withheld too.
            is_rewording = on is None and op.data.get("rewords")
            if is_rewording and synced.links_of_ops(db, lineage=op.lineage, fact=op.fact):
                raise Withheld
            if on is None and op.text:
                twins = facts_worded(db, op.hash or "")
                apart = [uid for fact in twins if (uid := encoder.fact(fact, needed=False))]
        elif op.block is not None:
            on = synced.first_shared_op(db, block=op.block)
            doc = op.data.get("doc") or SYNCED.value(db, "doc", uid=on or "")
            encoder.refuse_if_excluded(paths.owner_of(doc)[1] if doc else None)
            if shows_withheld(db, op, doc):
                raise Withheld
            before = synced.find_links(db, doc=doc, head=1) if doc else []
        if on is None and op.kind not in ("assert", "place") and (op.fact or op.block):
            raise Withheld
        ties = {"on": on, "after": sorted(each.uid for each in before if each.head), "apart": apart}
        extra: dict[str, Any] = {name: value for name, value in ties.items() if value}
        if seen and on is None and op.kind == "assert":
            extra["seen"] = seen
        return link._replace(doc=doc, head=1, file=synced.UNSENT, extra=extra)

    def _count_edits(self) -> None:
        db = self._db
        marks = db.marks(_ALTERED)
        changed: dict[str, list[int]] = {"session": [], "metadata": []}
        for name in marks:
            *_, table, number = name.split(".")
            changed[table].append(int(number))
            db.set_mark(name, None)
        if marks:
            sessions, sets = set(changed["session"]), set(changed["metadata"])
            ops = [op.id for op in ops_by_tools(db) if op.data.get("session") in sessions]
            ops += [op.id for op in assertions_with_metadata(db) if sets & {*op.data["metadata"]}]
            for kind, ids in (
                ("turns", TURNS.column(db, "id", session=changed["session"])),
                ("turns", TURNS.column(db, "id", metadata=changed["metadata"])),
                ("summaries", SUMMARIES.column(db, "id", session=changed["session"])),
                ("ops", ops),
            ):
                synced.change_links(db, {"altered": 1}, kind=kind, id=ids)
        if synced.count_edits(db):
            db.set_mark(SWEEP, 1)


def add_op_link(ws: Workspace, link: Link) -> None:
    synced.add_links(ws.db, [link])
    if after := link.extra.get("after"):
        synced.change_links(ws.db, {"head": 0}, uid=after)
