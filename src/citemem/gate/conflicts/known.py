"""Facts and tombstones, indexed so that a claim is compared only with those that it may touch."""

from collections import Counter, defaultdict
from collections.abc import Container, Iterable
from itertools import islice
from typing import Generic, TypeVar

from citemem.gate.conflicts.nearness import words
from citemem.ledger.facts import find_facts
from citemem.ledger.ops import OPS, lineages_after
from citemem.ledger.replay import FactRow, Tombstone
from citemem.ledger.tombstones import tombstones
from citemem.store.database import Database

_Row = TypeVar("_Row", bound=FactRow | Tombstone)


class _Index(Generic[_Row]):
    def __init__(self) -> None:
        self._rows: dict[int, list[_Row]] = {}
        self._lineages: dict[str, set[int]] = defaultdict(set)
        self.passed_over: set[int] = set()
        """Lineages that no word leads to for now."""

    def replace(self, lineages: Iterable[int], rows: Iterable[_Row]) -> None:
        for lineage in lineages:
            self._rows.pop(lineage, None)
        for row in rows:
            self._rows.setdefault(row.lineage, []).append(row)
            hashes = (row.hash, row.slot_value, *(row.slot or "").split())
            for key in (*words(row.text), *(f"={one}" for one in hashes)):
                self._lineages[key].add(row.lineage)

    def latest(self, most: int = 300) -> list[_Row]:
        """The latest rows. They are compared too, as news may share no word with what it ends."""
        return [row for rows in islice(reversed(self._rows.values()), most) for row in rows]

    def near(self, text: str, *hashes: str | None, most: int = 50) -> list[_Row]:
        """The lineages that share the rarest words with the text, and any with these hashes."""
        weights: Counter[int] = Counter()
        for word in words(text):
            holders = self._lineages.get(word, set())
            weights.update(dict.fromkeys(holders, 1 + 1000 // (len(holders) + 1)))
        found = {lineage for lineage, _ in weights.most_common(most)} - self.passed_over
        found.update(*(self._lineages.get(f"={key}", ()) for key in hashes if key))
        return [row for lineage in sorted(found) for row in self._rows.get(lineage, ())]


class Known:
    """Follows the ledger by its operations. Drop it if a transaction that it saw rolls back.

    The `ignored` lineages are left out, unless they change.
    """

    def __init__(self, db: Database, ignored: Container[int] = ()) -> None:
        self._ignored = ignored
        self._db = db
        self._seen: int | None = None
        self.facts: _Index[FactRow] = _Index()
        self.stones: _Index[Tombstone] = _Index()

    def catch_up(self) -> None:
        last = OPS.largest(self._db, "id") or 0
        if self._seen is None:
            facts, stones = find_facts(self._db), tombstones(self._db)
            self.facts.replace((), (row for row in facts if row.lineage not in self._ignored))
            self.stones.replace((), (row for row in stones if row.lineage not in self._ignored))
        elif last != self._seen:
            touched = lineages_after(self._db, self._seen)
            self.facts.replace(touched, find_facts(self._db, lineage=touched))
            self.stones.replace(touched, tombstones(self._db, touched))
        self._seen = last
