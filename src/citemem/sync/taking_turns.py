"""Taking in the records of turns and summaries."""

from collections.abc import Sequence
from typing import Any

from citemem.learn.runs import BATCHES, VERDICTS
from citemem.ledger.evidence import remove_evidence
from citemem.store import backup_format, synced
from citemem.store.archives import wipe
from citemem.store.metadata import read_sets, remove_entries
from citemem.store.synced import SYNCED, Link
from citemem.store.table import Table
from citemem.sync.carried import Record
from citemem.sync.intake import Intake, is_erased, name_left
from citemem.sync.settling import REINDEX
from citemem.sync.versions import are_alike, newly_blank
from citemem.text.times import maybe_from_micros
from citemem.transcript import off_record, sessions, summaries, turn_rows
from citemem.transcript.live import forget_sessions
from citemem.transcript.sessions import SESSIONS
from citemem.transcript.summaries import SUMMARIES
from citemem.transcript.turn_rows import TURNS
from citemem.transcript.turns import Incoming, turn_hash

_FAMILY = 8


def take_turns(intake: Intake, records: Sequence[Record]) -> list[Record]:
    """Add or merge turns, each after the one before it in its session. Gives those that wait."""
    db = intake.db
    wanted = {uid for record in records for uid in (record["uid"], record.get("after")) if uid}
    links = {link.uid: link for link in synced.find_links(db, uid=list(wanted))}
    new, waiting, gone = _NewTurns(intake), [], []
    for record in records:
        link, row = links.get(record["uid"]), record["row"]
        if link is None and row and record.get("after") and record["after"] not in links:
            waiting.append(record)
            continue
        if link is None:
            link, is_whole = new.add(record)
            links[link.uid] = link
            if is_whole:
                continue
        new.store()
        if _merge(intake, TURNS, link, record):
            gone.append(link.id)
    new.store()
    if gone:
        _delete_turns(intake, gone)
    return waiting


class _NewTurns:
    """They are stored together, as a first sync brings very many."""

    def __init__(self, intake: Intake) -> None:
        self._intake, self._db = intake, intake.db
        self._rows: list[dict[str, Any]] = []
        self._links: list[Link] = []
        self._last = int(self._db.mark("last.turn") or 0)
        self._known: dict[int, dict[object, list[int]]] = {}
        self._has_name: dict[int, bool] = {}

    def add(self, record: Record) -> tuple[Link, bool]:
        """Give its link, and whether it stands here as it was sent, with nothing to merge."""
        intake, extra = self._intake, {"after": record.get("after")}
        extra |= {"private": int(record["private"])} if "private" in record else {}
        link = intake.new_link("turns", record, extra=extra)
        if record["row"] is None:
            self._links.append(link)
            return link, True
        row = intake.scoped(_checked(TURNS, record["row"]))
        session = row["session"] = intake.session(row["session"])
        assert session is not None
        if "private" in record:
            _note_private(intake, session, int(record["private"]))
        same = self._in_session(session).setdefault(row["ref"] or (row["role"], row["at"]), [])
        if twin := self._twin(same, row, link.uid):
            self._links.append(link._replace(id=twin))
            return self._links[-1], False
        if same:
            row["ref"] = None
        self._last += 1
        same.append(self._last)
        if row["metadata"] is not None:
            (row["metadata"],) = intake.replace_sets([], row["metadata"])
        digest = turn_hash(intake.ws, Incoming(row["role"], row["text"]))
        self._rows.append(row | {"id": self._last, "hash": digest})
        self._links.append(link._replace(id=self._last))
        intake.new.append(link.uid)
        intake.tally.turns += 1
        return self._links[-1], self._has_name[session]

    def _in_session(self, session: int) -> dict[object, list[int]]:
        if session not in self._known:
            known = self._known[session] = {}
            columns = ["id", "ref", "role", "at"]
            for number, ref, role, at in TURNS.rows(self._db, columns, session=session):
                known.setdefault(ref or (role, at), []).append(number)
            self._has_name[session] = not is_erased(SESSIONS.value(self._db, "name", id=session))
        return self._known[session]

    def _twin(self, candidates: list[int], row: dict[str, Any], uid: str) -> int | None:
        """The same message, if both computers imported one conversation."""
        if not candidates or not (row["ref"] or row["at"]):
            return None
        self.store()
        others = set(candidates)
        if not row["ref"]:
            # One computer's two messages are two, even with the same words and time.
            links = SYNCED.rows(self._db, ["id", "uid"], kind="turns", id=candidates)
            others -= {number for number, own in links if own[:_FAMILY] == uid[:_FAMILY]}
        rows = TURNS.rows(self._db, ["id", "text"], id=list(others), role=row["role"])
        return min((number for number, text in rows if are_alike(text, row["text"])), default=None)

    def store(self) -> None:
        db = self._db
        synced.add_links(db, self._links)
        if self._rows:
            db.next_id("turn", len(self._rows))
            turn_rows.add_rows(db, self._rows)
        by_session: dict[int, list[dict[str, Any]]] = {}
        for row in self._rows:
            by_session.setdefault(row["session"], []).append(row)
        for session, rows in by_session.items():
            times = [row["at"] for row in rows if row["at"] is not None]
            # They add no tokens, as the computer that recorded them writes their summaries.
            sessions.note_new_turns(db, session, rows[-1]["id"], 0, times)
        self._rows, self._links = [], []


def _note_private(intake: Intake, session: int, since: int) -> None:
    ((host, name),) = SESSIONS.rows(intake.db, ["host", "name"], id=session)
    if since < off_record.private_since(intake.ws, host, name):
        standing = off_record.standing(intake.ws, host, name)._replace(first_at=since)
        off_record.save_standing(intake.ws, host, name, standing)


def take_summary(intake: Intake, record: Record) -> None:
    db, link = intake.db, intake.link(record["uid"])
    if link is None:
        number = _add_summary(intake, record) if record["row"] else 0
        synced.add_links(db, [link := intake.new_link("summaries", record, number)])
    if _merge(intake, SUMMARIES, link, record):
        summaries.delete_summaries(db, id=link.id)


def _add_summary(intake: Intake, record: Record) -> int:
    db, row = intake.db, intake.scoped(_checked(SUMMARIES, record["row"]))
    ends = [row["first_turn"], row["last_turn"]]
    intake.require(ends)
    first, last = map(intake.number, ends)
    if any(ends) and not TURNS.exists(db, id=last or 0):
        return 0
    row |= {"session": intake.session(row["session"]), "first_turn": first, "last_turn": last}
    row["hash"] = intake.ws.digest(row["text"])
    same = {name: row[name] for name in ("hash", "session", "last_turn", "project")}
    if row["text"] and (twin := SUMMARIES.value(db, "id", **same)):
        return int(twin)
    number = summaries.add_summary_row(db, row)
    if last and row["text"]:
        before = SESSIONS.value(db, "compacted", id=row["session"])
        sessions.advance_compacted(db, row["session"], before, max(before, last), 0)
    intake.new.append(record["uid"])
    intake.tally.summaries += 1
    return number


def _merge(intake: Intake, table: Table, link: Link, record: Record) -> bool:
    """Merge a record with its row. Gives whether the row is to be deleted."""
    db, sent = intake.db, record["row"]
    row = next(iter(table.rows(db, ["*"], id=link.id)), None)
    if row is None or sent is None:
        intake.note_version(link, record, is_behind=sent is not None)
        intake.lost_words |= row is not None
        return row is not None
    ours = {name: row[name] for name in table.text}
    theirs = {name: sent[name] for name in table.text}
    ours["session"] = name_left(intake.encoder.session(row["session"]))
    theirs["session"] = name_left(sent["session"])
    sets = [row["metadata"]] if table is TURNS and row["metadata"] else []
    if table is TURNS:
        ours["metadata"], theirs["metadata"] = intake.encoder.sets(sets) or None, sent["metadata"]
    for name, value in intake.merge(link, record, ours, theirs).items():
        if name == "session":
            intake.lose_session_name(row["session"])
        elif name == "metadata":
            turn_rows.set_metadata(db, [link.id], *intake.replace_sets(sets, value))
        elif table is SUMMARIES:
            summaries.remove_summaries(db, [link.id])
        elif name == "text":
            intake.blanked[link.id] += newly_blank(row["text"], value)
        else:
            turn_rows.rewrite(db, link.id, value, column=name)
    return False


def _delete_turns(intake: Intake, ids: list[int]) -> None:
    """Follow another computer's `delete-all`, which keeps none of Dream's traces either."""
    db = intake.db
    affected = list(TURNS.distinct(db, "session", id=ids))
    sets = read_sets(db, TURNS.distinct(db, "metadata", id=ids))
    remove_entries(db, [(number, key) for number, entries in sets.items() for key in entries])
    remove_evidence(db, ids)
    turn_rows.delete_turns(db, ids)
    summaries.delete_summaries(db, session=affected)
    empty = list(set(affected) - TURNS.distinct(db, "session", session=affected))
    forget_sessions(db, SESSIONS.column(db, "name", id=empty))
    sessions.delete_sessions(db, empty)
    wipe(db, [BATCHES.name, VERDICTS.name])
    db.set_mark(REINDEX, 1)


def _checked(table: Table, row: dict[str, Any]) -> dict[str, Any]:
    """A record's keys become the names of columns in SQL, and its time must be one to show."""
    if not row.keys() <= backup_format.TABLES[table.name].keys():
        raise ValueError("a key is no column's name")
    maybe_from_micros(row["at"], row.get("utc_offset") or 0)
    return row
