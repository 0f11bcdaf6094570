"""Rows as records, in which uids stand for this computer's numbers."""

import re
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

from citemem.ledger.evidence import EVIDENCE
from citemem.ledger.facts import FACTS
from citemem.ledger.ops import OPS, Op, find_ops
from citemem.store.database import Database, Row
from citemem.store.log import CHANGES
from citemem.store.metadata import read_sets
from citemem.store.synced import HELD, SYNCED, Link, find_links, first_shared_op
from citemem.sync.carried import FACT_KEYS, LOCAL_COLUMNS, Record
from citemem.transcript import turn_rows
from citemem.transcript.sessions import SESSIONS, Session
from citemem.transcript.summaries import SUMMARIES
from citemem.transcript.turn_rows import TURNS

_REQUEST = re.compile(r"(?:Forget|Retire) #[\d, #]+")
_NUMBER = re.compile(r"#(\d+)")
# No stored text can hold this character.
_PLACE = re.compile(r"\x00(\d+)")


class Withheld(Exception):
    """The row belongs to an excluded project, or rests on one that does."""


def without_numbers(text: str | None, numbers: Sequence[int]) -> str | None:
    """A request to end facts, with each one's place in `numbers` instead of its number."""
    if not text or not numbers or not (opening := _REQUEST.match(text)):
        return text
    places = {str(number): f"\x00{place}" for place, number in enumerate(numbers)}
    return _NUMBER.sub(lambda n: places.get(n[1], n[0]), opening[0]) + text[opening.end() :]


def with_numbers(text: str, numbers: Sequence[int | None]) -> str:
    return _PLACE.sub(lambda place: f"#{n}" if (n := numbers[int(place[1])]) else "a fact", text)


class Encoder:
    """With `is_excluded`, it raises Withheld for a row that may not leave this computer."""

    def __init__(
        self, db: Database, is_excluded: Callable[[str | None], bool] | None = None
    ) -> None:
        self._db = db
        self._is_excluded = is_excluded
        self._sessions: dict[int | None, list[Any] | None] = {None: None}

    def records(self, kind: str, links: Sequence[Link]) -> list[Record]:
        """The records of turns, summaries or notes. That of a deleted row has no `row`."""
        if kind not in ("turns", "summaries"):
            return [{"kind": kind, **_named(link), "row": link.extra} for link in links]
        table, encode = (TURNS, self.turn) if kind == "turns" else (SUMMARIES, self.summary)
        found = table.rows(self._db, ["*"], id=[link.id for link in links])
        rows = {row["id"]: encode(row) for row in found}
        return [
            {"kind": kind, **_named(link), **self._ties(link), "row": rows.get(link.id)}
            for link in links
        ]

    @cached_property
    def _holds_any(self) -> bool:
        return SYNCED.exists(self._db, file=HELD)

    def _ties(self, link: Link) -> dict[str, Any]:
        """A record that follows a held one follows, elsewhere, whatever that one followed.

        An operation on a fact also names the held ones that it is `behind`, for when they follow.
        """
        ties = dict(link.extra)
        if ties.get("after") and self._holds_any:
            shared: set[str] = set()
            seen: set[str] = set()
            uids = _follows(link)
            while uids:
                seen |= uids
                held = find_links(self._db, uid=list(uids))
                held = [each for each in held if each.file == HELD]
                shared |= uids - {each.uid for each in held}
                uids = {uid for each in held for uid in _follows(each)} - seen
            if link.kind == "ops" and link.doc is None and seen - shared:
                ties["behind"] = sorted({*ties.get("behind", ()), *(seen - shared)})
            ties["after"] = sorted(shared) if link.kind == "ops" else min(shared, default=None)
        if ties.get("apart") and self._holds_any:
            files = SYNCED.rows(self._db, ["uid", "file"], uid=ties["apart"])
            ties["apart"] = sorted(uid for uid, file in files if file != HELD)
        return ties

    def turn(self, row: Row) -> dict[str, Any]:
        sets = None if row["metadata"] is None else self.sets([row["metadata"]])
        # Only the computer that recorded a turn learns from it, and what it learns travels.
        return self._plain(row) | {"metadata": sets, "dream": row["dream"] and "read"}

    def summary(self, row: Row) -> dict[str, Any]:
        ends = {name: self.uid("turns", row[name]) for name in ("first_turn", "last_turn")}
        return self._plain(row) | ends

    def _plain(self, row: Row) -> dict[str, Any]:
        self.refuse_if_excluded(row["project"])
        plain = {name: value for name, value in dict(row).items() if name not in LOCAL_COLUMNS}
        return plain | {"session": self.session(row["session"])}

    def change(self, seq: int, links: Sequence[Link]) -> Record:
        """Operations that were written together, and so must arrive together."""
        (row,) = CHANGES.rows(self._db, ["id", "at", "actor", "cause"], seq=seq)
        about: list[str | None] = []

        def place(number: re.Match[str]) -> str:
            about.append(self.fact(int(number[1]), needed=False))
            return f"\x00{len(about) - 1}"

        ops = {op.id: op for op in find_ops(self._db, id=[link.id for link in links])}
        return {
            "kind": "ops",
            "change": dict(row) | {"cause": _NUMBER.sub(place, row["cause"]), "about": about},
            "stamp": links[0].stamp,
            "ops": [
                {**_named(link), "ties": self._ties(link), "row": self.op(ops[link.id])}
                for link in sorted(links)
            ],
        }

    def op(self, op: Op) -> dict[str, Any]:
        cited = EVIDENCE.rows(self._db, ["turn", "start", "stop"], op=op.id)
        return {
            "kind": op.kind,
            "version": OPS.value(self._db, "version", id=op.id),
            "said": op.said,
            "target": self.uid("ops", op.target),
            "text": without_numbers(op.text, op.data.get("replaces", ())),
            "data": self._hidden(op) if op.kind == "hide" else self._data(op.data),
            "evidence": [[self.uid("turns", turn), start, stop] for turn, start, stop in cited],
        }

    def _data(self, own: dict[str, Any]) -> dict[str, Any]:
        data = dict(own)
        self.refuse_if_excluded(data.get("project"))
        for key in FACT_KEYS:
            if isinstance(data.get(key), list):
                data[key] = [self.fact(number) for number in data[key]]
            elif data.get(key):
                data[key] = self.fact(data[key], needed=False)
        if data.get("lineage"):
            data["lineage"] = self._needed(first_shared_op(self._db, lineage=data["lineage"]))
        if "session" in data:
            data["session"] = self.session(data["session"])
        if "metadata" in data:
            data["metadata"] = self.sets(data["metadata"])
        if data.get("slot_value"):
            # It is a hash under this computer's key, which each computer makes for itself.
            data["slot_value"] = True
        return data

    def _hidden(self, op: Op) -> dict[str, Any]:
        """A range of turns here is no range elsewhere, so each turn is named."""
        ids = turn_rows.ids_between(self._db, **op.data)
        rows = SYNCED.rows(self._db, ["uid", "file"], kind="turns", id=ids)
        uids = [uid for uid, file in rows if file != HELD]
        self._needed(next(iter(uids), None))
        return {"turns": uids}

    def session(self, number: int | None) -> list[Any] | None:
        if number not in self._sessions:
            rows = SESSIONS.rows(self._db, Session._fields, id=number)
            self._sessions[number] = list(rows[0]) if rows else None
        if found := self._sessions[number]:
            self.refuse_if_excluded(Session(*found).project)
        return found

    def sets(self, numbers: list[int]) -> list[dict[str, Any]]:
        found = read_sets(self._db, numbers)
        return [found.get(number, {}) for number in numbers]

    def uid(self, kind: str, number: int | None) -> str | None:
        if number is None:
            return None
        rows = SYNCED.rows(self._db, ["uid", "file"], kind=kind, id=number)
        shared = [uid for uid, file in rows if file != HELD]
        if not shared and not self._is_excluded:
            shared = [uid for uid, _ in rows]
        return self._needed(min(shared, default=None))

    def fact(self, number: int, *, needed: bool = True) -> str | None:
        """A fact goes by the uid of any of its operations."""
        lineage = FACTS.value(self._db, "lineage", id=number)
        uid = first_shared_op(self._db, lineage=lineage, fact=number) if lineage else None
        return self._needed(uid) if needed else uid

    def refuse_if_excluded(self, project: str | None) -> None:
        if self._is_excluded and self._is_excluded(project):
            raise Withheld

    def _needed(self, uid: str | None) -> str | None:
        if uid is None and self._is_excluded:
            raise Withheld
        return uid


def _follows(link: Link) -> set[str]:
    after = link.extra.get("after") or ()
    return {after} if isinstance(after, str) else set(after)


def _named(link: Link) -> dict[str, Any]:
    return {"uid": link.uid, "edits": link.edits}
