"""Finding the entries of metadata that an erasure takes."""

import json
from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any

from citemem.erase.echoes import Echoes
from citemem.erase.matching import Matcher
from citemem.ledger.fact_metadata import sets_of_facts
from citemem.store.database import Database
from citemem.store.metadata import read_sets
from citemem.transcript.turn_rows import TURNS


def entries_to_erase(
    db: Database, facts: Sequence[int], sessions: list[int], matcher: Matcher, echoes: Echoes
) -> list[tuple[int, str]]:
    """Return each entry's set and key.

    A set goes whole with its session, or with the last fact that carries it. One that an erased
    fact shares with another loses what echoes the fact, and any other only what copies it.
    """
    carried, erased = sets_of_facts(db), set(facts)
    of_erased = {number for fact in erased for number in carried.get(fact, ())}
    of_others = {number for fact, sets in carried.items() if fact not in erased for number in sets}
    whole = (of_erased - of_others) | TURNS.distinct(db, "metadata", session=sessions)

    @cache
    def gives_away(text: str, is_shared: bool) -> bool:
        return bool(matcher.copies(text) or (is_shared and echoes.in_reply(text)))

    return [
        (number, key)
        for number, entries in sorted(read_sets(db).items())
        for key, value in entries.items()
        if number in whole
        or any(gives_away(text, number in of_erased) for text in _texts({key: value}))
    ]


def _texts(value: Any) -> Iterator[str]:
    if isinstance(value, dict):
        value = [*value, *value.values()]
    if isinstance(value, list):
        for item in value:
            yield from _texts(item)
    else:
        yield value if isinstance(value, str) else json.dumps(value)
