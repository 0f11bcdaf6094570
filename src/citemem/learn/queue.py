"""The turns that wait for Dream. Progress is kept on each turn."""

from collections.abc import Collection
from typing import NamedTuple

from citemem.store.database import Database

_WAITING = "FROM turns WHERE profile = :p AND dream = 'waiting' AND hidden = 0"
_MOST_TURNS = 500
_MOST_CHARS = 2_000_000


class Waiting(NamedTuple):
    id: int
    session: int
    failures: int
    chars: int


def count_waiting(db: Database) -> int:
    return int(db.value(f"SELECT COUNT(*) {_WAITING}"))


def any_waiting(db: Database, least: int = 1) -> bool:
    return db.one(f"SELECT 1 {_WAITING} LIMIT 1 OFFSET :skip", skip=least - 1) is not None


def sessions_waiting(db: Database) -> int:
    return int(db.value(f"SELECT COUNT(DISTINCT session) {_WAITING}"))


def next_batch(db: Database, skip: Collection[int], model_tokens: int | None) -> list[Waiting]:
    """The oldest waiting turns, whole. A model gets those of one session, within its budget."""
    rows = db.all(
        f"SELECT id, session, failures, LENGTH(text) {_WAITING} AND NOT (id IN (:skip)) "
        "ORDER BY at NULLS FIRST, id LIMIT :most",
        skip=list(skip),
        most=_MOST_TURNS,
    )
    turns = [Waiting._make(row) for row in rows]
    if model_tokens and turns:
        # Turns that have failed before go by themselves, so that they hold up no others.
        first = (turns[0].session, turns[0].failures > 0)
        turns = [turn for turn in turns if (turn.session, turn.failures > 0) == first]
    room = 4 * model_tokens if model_tokens else _MOST_CHARS
    batch: list[Waiting] = []
    for turn in turns:
        room -= turn.chars + (400 if model_tokens else 0)
        if batch and room < 0:
            break
        batch.append(turn)
    return batch


def still_waiting(db: Database, ids: list[int]) -> bool:
    return bool(db.value(f"SELECT COUNT(*) {_WAITING} AND id IN (:ids)", ids=ids) == len(ids))


def mark(db: Database, ids: list[int], state: str) -> None:
    db.run(
        "UPDATE turns SET dream = :state WHERE profile = :p AND id IN (:ids)", ids=ids, state=state
    )


def count_failure(db: Database, ids: list[int]) -> None:
    db.run("UPDATE turns SET failures = failures + 1 WHERE profile = :p AND id IN (:ids)", ids=ids)


def set_aside(db: Database) -> list[int]:
    return db.column("SELECT id FROM turns WHERE profile = :p AND dream = 'aside' ORDER BY id")


def retry_set_aside(db: Database) -> int:
    return db.run(
        "UPDATE turns SET dream = 'waiting', failures = 0 WHERE profile = :p AND dream = 'aside'"
    )
