"""Search on SQLite: FTS5 for terms, and a scan in memory for vectors."""

from __future__ import annotations

import json
import struct
from collections.abc import Sequence
from math import dist, hypot

from citemem.quick_typing import TYPE_CHECKING
from citemem.store.database import Database
from citemem.store.search import PLACE_BITS, KeptRows, Scope, SearchIndex

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

_LOAD_ROWS = 5000
_SENTENCES = "SELECT key, sentence FROM entry_vectors WHERE key IN (:keys)"


class SQLiteIndex(SearchIndex):
    def __init__(self, db: Database) -> None:
        super().__init__(db)
        self._loaded: _Loaded | None = None

    def add_terms(self, entries: Sequence[tuple[int, Sequence[str]]]) -> None:
        # FTS5 starts a new segment whenever a rowid is lower than the one before.
        self.db.many(
            "INSERT INTO entry_terms (rowid, terms) VALUES (:key, :terms)",
            ({"key": key, "terms": " ".join(terms)} for key, terms in sorted(entries)),
        )

    def postings(self, terms: Sequence[str], limit: int) -> dict[str, list[int]]:
        found = self.db.column(
            "SELECT (SELECT json_group_array(rowid) FROM (SELECT rowid FROM entry_terms "
            "WHERE entry_terms MATCH char(34) || asked.value || char(34) "
            "ORDER BY rowid DESC LIMIT :limit)) FROM json_each(:terms) AS asked ORDER BY asked.key",
            terms=json.dumps(terms),
            limit=limit,
        )
        return dict(zip(terms, json.loads(f"[{','.join(found)}]"), strict=True))

    def known(self, terms: Sequence[str]) -> set[str]:
        return set(
            self.db.column(
                "SELECT value FROM json_each(:terms) WHERE EXISTS (SELECT 1 FROM entry_terms "
                "WHERE entry_terms MATCH char(34) || value || char(34))",
                terms=json.dumps(terms),
            )
        )

    def add_vectors(
        self, keys: Sequence[int], sentences: NDArray[np.float32], words: Sequence[bytes]
    ) -> None:
        largest = abs(sentences).max(axis=1, keepdims=True).clip(min=1e-9)
        small = (sentences * (127 / largest)).round().astype("int8")
        self.db.many(
            "INSERT INTO entry_vectors (key, sentence, words) VALUES (:key, :sentence, :words)",
            (
                {"key": key, "sentence": sentence.tobytes(), "words": own}
                for key, sentence, own in zip(keys, small, words, strict=True)
            ),
        )

    def nearest(
        self, vector: NDArray[np.float32], count: int, scope: Scope, generation: str
    ) -> list[int]:
        with self.db.snapshot():
            if self._loaded is None or self._loaded.generation != generation:
                self._loaded = _Loaded(generation)
            self._loaded.extend(self.db)
            return self._loaded.nearest(vector, count, scope)

    def compare(
        self, vector: NDArray[np.float32], keys: Sequence[int]
    ) -> list[tuple[int, float, bytes]]:
        read = self._read_vectors
        rows = self._loaded.compared.get(keys, read) if self._loaded else read(list(keys))
        if not rows:
            return []
        sentences, words = zip(*rows.values(), strict=True)
        return list(zip(rows, (_unit_rows(sentences) @ vector).tolist(), words, strict=True))

    def _read_vectors(self, keys: list[int]) -> dict[int, tuple[bytes, bytes]]:
        ask = "SELECT key, sentence, words FROM entry_vectors WHERE key IN (:keys)"
        return {key: (sentence, words) for key, sentence, words in self.db.all(ask, keys=keys)}

    def cosines(self, vector: Sequence[float], keys: Sequence[int]) -> dict[int, float]:
        found, unpack, unit = {}, struct.Struct(f"{len(vector)}b").unpack, tuple(vector)
        for key, blob in self.db.all(_SENTENCES, keys=list(keys)):
            # The law of cosines, since `math` has lengths and distances but no dot product.
            stored = unpack(blob)
            length = hypot(*stored) or 1
            found[key] = (1 + length**2 - dist(unit, stored) ** 2) / (2 * length)
        return found

    def sentences(self, keys: Sequence[int]) -> dict[int, NDArray[np.float32]]:
        rows = self.db.all(_SENTENCES, keys=list(keys))
        return {key: _unit_rows([blob])[0] for key, blob in rows}

    def remove(self, keys: Sequence[int]) -> None:
        rows = [{"key": key} for key in sorted(keys)]
        self.db.many("DELETE FROM entry_terms WHERE rowid = :key", rows)
        self.db.many("DELETE FROM entry_vectors WHERE key = :key", rows)

    def clear(self, *, terms: bool) -> None:
        self._loaded = None
        self.db.run("DELETE FROM entry_vectors")
        if terms:
            # Going round FTS5 is quick, and works even when its index is damaged.
            self.db.run("DELETE FROM entry_terms_content")
            self.scrub()

    def scrub(self) -> None:
        self._loaded = None
        self.db.run("INSERT INTO entry_terms (entry_terms) VALUES ('rebuild')")

    def stored_terms(self, keys: Sequence[int]) -> dict[int, set[str]]:
        rows = self.db.all(
            "SELECT rowid, terms FROM entry_terms WHERE rowid IN (:keys)", keys=list(keys)
        )
        return {key: set(terms.split()) for key, terms in rows}

    def counts(self) -> tuple[int, int]:
        return (
            self.db.value("SELECT COUNT(*) FROM entry_terms"),
            self.db.value("SELECT COUNT(*) FROM entry_vectors"),
        )


def _unit_rows(blobs: Sequence[bytes]) -> NDArray[np.float32]:
    import numpy as np

    rows = np.frombuffer(b"".join(blobs), np.int8).reshape(len(blobs), -1).astype(np.float32)
    rows /= np.sqrt(np.maximum(np.vecdot(rows, rows), 1))[:, None]
    return rows


class _Loaded:
    """The vectors, in blocks, so that a new one never copies them all.

    A removed row stays until the generation changes. It can only waste a candidate's place.
    """

    def __init__(self, generation: str) -> None:
        import numpy as np

        self.generation, self.compared = generation, KeptRows(generation)
        self._last = 0
        self._keys: NDArray[np.int64] = np.zeros(0, np.int64)
        self._blocks: list[NDArray[np.float32]] = []

    def extend(self, db: Database) -> None:
        import numpy as np

        ask = "SELECT id, key, sentence FROM entry_vectors WHERE id > :last ORDER BY id LIMIT :rows"
        while rows := db.all(ask, last=self._last, rows=_LOAD_ROWS):
            ids, keys, sentences = zip(*rows, strict=True)
            block = _unit_rows(sentences)
            if self._blocks and len(self._blocks[-1]) < _LOAD_ROWS // 5:
                block = np.concatenate([self._blocks.pop(), block])
            self._blocks.append(block)
            self._keys = np.concatenate([self._keys, np.array(keys, np.int64)])
            self._last = ids[-1]

    def nearest(self, vector: NDArray[np.float32], count: int, scope: Scope) -> list[int]:
        import numpy as np

        if not self._blocks:
            return []
        keys = self._keys
        if scope == Scope():
            cosines = np.concatenate([block @ vector for block in self._blocks])
        else:
            wanted = (keys >= scope.low) & (keys < scope.high)
            if scope.among is not None:
                wanted &= np.isin(keys, np.fromiter(scope.among, np.int64))
            if scope.barred:
                wanted &= ~np.isin(keys >> PLACE_BITS, np.fromiter(scope.barred, np.int64))
            parts = np.split(
                wanted, np.cumsum([len(block) for block in self._blocks[:-1]], dtype=int)
            )
            keys = keys[wanted]
            cosines = np.concatenate(
                [_cosines(*pair, vector) for pair in zip(self._blocks, parts, strict=True)]
            )
        if len(keys) > count:
            best = (-cosines).argpartition(count)[:count]
            keys, cosines = keys[best], cosines[best]
        found: list[int] = keys[(-cosines).argsort()].tolist()
        return found


def _cosines(
    block: NDArray[np.float32], wanted: NDArray[np.bool_], vector: NDArray[np.float32]
) -> NDArray[np.float32]:
    """Copying rows out costs more than reading them, so it pays only for a few, such as facts."""
    return block[wanted] @ vector if 4 * wanted.sum() < len(block) else (block @ vector)[wanted]
