"""The metadata that turns were recorded with."""

from typing import Any

from citemem.store.database import Database
from citemem.store.metadata import Filter, read_sets
from citemem.transcript.turn_rows import TURNS


def metadata_of_turns(db: Database, ids: list[int]) -> dict[int, dict[str, Any]]:
    sets = {turn: n for turn, n in TURNS.rows(db, ["id", "metadata"], id=ids) if n is not None}
    contents = read_sets(db, sets.values())
    return {turn: dict(contents.get(number, {})) for turn, number in sets.items()}


def turns_matching(db: Database, where: Filter) -> list[int]:
    return TURNS.column(db, "id", metadata=[n for n in where.candidates if where.accepts([n])])
