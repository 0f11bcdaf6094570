"""Metadata in search: the entries that a `where` lets through, and each hit's own."""

from citemem.ledger.fact_metadata import facts_matching, metadata_of_facts
from citemem.ledger.facts import find_facts
from citemem.recall.entries import keys_of_items
from citemem.records import Metadata
from citemem.store.database import Database
from citemem.store.metadata import METADATA, read_filter
from citemem.store.search import Scope
from citemem.transcript.turn_metadata import metadata_of_turns, turns_matching

Item = tuple[str, int]
"""A source and an id."""


def narrowed(db: Database, within: Scope, where: Metadata | None) -> Scope:
    """Keep a scope to the turns and facts that match. A summary has no metadata."""
    labelled = read_filter(db, where)
    if labelled is None:
        return within
    keys = keys_of_items(db, "turn", turns_matching(db, labelled))
    keys += keys_of_items(db, "fact", facts_matching(db, labelled))
    return within._replace(among=frozenset(within.keep(keys)))


def metadata_of(db: Database, items: list[Item]) -> dict[Item, Metadata]:
    if not METADATA.exists(db):
        return {}
    turns, facts = ([id for source, id in items if source == wanted] for wanted in ("turn", "fact"))
    by_source = {
        "turn": metadata_of_turns(db, turns),
        "fact": metadata_of_facts(db, find_facts(db, id=facts)),
    }
    return {(source, id): own for source, found in by_source.items() for id, own in found.items()}
