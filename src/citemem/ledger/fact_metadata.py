"""A fact's metadata: the sets of its live assertions and of the turns that they cite, merged."""

from collections.abc import Sequence

from citemem.ledger.evidence import cited_metadata
from citemem.ledger.ops import assertions_with_metadata
from citemem.ledger.replay import FactRow
from citemem.quick_typing import Any
from citemem.store.database import Database
from citemem.store.metadata import METADATA, Filter, read_sets


def sets_of_facts(db: Database, /, **match: Any) -> dict[int, set[int]]:
    """Return the numbers of each fact's sets, through the assertions that match."""
    found: dict[int, set[int]] = {}
    if METADATA.exists(db):
        for op in assertions_with_metadata(db, **match):
            found.setdefault(op.fact or 0, set()).update(op.data["metadata"])
        for fact, number in cited_metadata(db, **match):
            found.setdefault(fact, set()).add(number)
    return found


def sets_of(db: Database, row: FactRow) -> list[int]:
    """Return one fact's sets, for a fact that takes its place."""
    return sorted(sets_of_facts(db, lineage=row.lineage, live=1).get(row.id, ()))


def metadata_of_facts(db: Database, rows: Sequence[FactRow]) -> dict[int, dict[str, Any]]:
    """Where two sets have the same key, the newer one gives its value."""
    sets = sets_of_facts(db, lineage=list({row.lineage for row in rows}), live=1)
    contents = read_sets(db, set[int]().union(*sets.values()))
    return {
        row.id: {k: v for n in sorted(sets[row.id]) for k, v in contents.get(n, {}).items()}
        for row in rows
        if row.id in sets and row.status != "erased"
    }


def facts_matching(db: Database, where: Filter) -> list[int]:
    return [fact for fact, sets in sets_of_facts(db, live=1).items() if where.accepts(sets)]
