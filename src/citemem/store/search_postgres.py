"""Search on PostgreSQL: a table of each term's keys, and pgvector for vectors.

Both are exact, and read only the profile's own rows, so their cost does not grow with the number
of profiles. An approximate vector index would be shared by all.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from citemem.store.search import PLACE_BITS, Scope, SearchIndex

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

_PAIRS = (
    "SELECT unnest(tsvector_to_array(terms)), key FROM entry_terms "
    "WHERE profile = :p AND key IN (:keys)"
)


class PostgresIndex(SearchIndex):
    def add_terms(self, entries: Sequence[tuple[int, Sequence[str]]]) -> None:
        # Terms arrive folded and stemmed, so they go round the server's parser.
        self.db.many(
            "INSERT INTO entry_terms (profile, key, terms) VALUES (:p, :key, :terms::tsvector)",
            ({"key": key, "terms": " ".join(map(_lexeme, terms))} for key, terms in entries),
        )
        self.db.run(
            f"INSERT INTO term_keys (profile, term, key) SELECT :p, * FROM ({_PAIRS}) AS pairs",
            keys=[key for key, _ in entries],
        )

    def postings(self, terms: Sequence[str], limit: int) -> dict[str, list[int]]:
        rows = self.db.all(
            "SELECT asked, ARRAY(SELECT key FROM term_keys WHERE profile = :p AND term = asked "
            "ORDER BY key DESC LIMIT :limit) FROM unnest(string_to_array(:terms, ' ')) AS asked",
            terms=" ".join(terms),
            limit=limit,
        )
        return {row[0]: row[1] for row in rows}

    def known(self, terms: Sequence[str]) -> set[str]:
        return set(
            self.db.column(
                "SELECT asked FROM unnest(string_to_array(:terms, ' ')) AS asked, LATERAL "
                "(SELECT FROM term_keys WHERE profile = :p AND term = asked LIMIT 1) AS held",
                terms=" ".join(terms),
            )
        )

    def add_vectors(
        self, keys: Sequence[int], sentences: NDArray[np.float32], words: Sequence[bytes]
    ) -> None:
        self.db.many(
            "INSERT INTO entry_vectors (profile, key, sentence, words) "
            "VALUES (:p, :key, :sentence::halfvec, :words)",
            (
                {"key": key, "sentence": _literal(sentence), "words": own}
                for key, sentence, own in zip(keys, sentences, words, strict=True)
            ),
        )

    def nearest(
        self, vector: NDArray[np.float32], count: int, scope: Scope, generation: str
    ) -> list[int]:
        among = "" if scope.among is None else "AND key IN (:among)"
        return self.db.column(
            "SELECT key FROM entry_vectors WHERE profile = :p AND key >= :low AND key < :high "
            f"AND key >> {PLACE_BITS} NOT IN (:barred) {among} "
            "ORDER BY sentence <#> :vector::halfvec, key LIMIT :count",
            low=scope.low,
            high=scope.high,
            barred=list(scope.barred),
            among=list(scope.among or ()),
            vector=_literal(vector),
            count=count,
        )

    def compare(
        self, vector: NDArray[np.float32], keys: Sequence[int]
    ) -> list[tuple[int, float, bytes]]:
        return self.db.all(
            "SELECT key, inner_product(sentence, :vector::halfvec), words FROM entry_vectors "
            "WHERE profile = :p AND key IN (:keys) ORDER BY key",
            vector=_literal(vector),
            keys=list(keys),
        )

    def cosines(self, vector: Sequence[float], keys: Sequence[int]) -> dict[int, float]:
        rows = self.db.all(
            "SELECT key, inner_product(sentence, :vector::halfvec) FROM entry_vectors "
            "WHERE profile = :p AND key IN (:keys)",
            vector=_literal(vector),
            keys=list(keys),
        )
        return {row[0]: row[1] for row in rows}

    def sentences(self, keys: Sequence[int]) -> dict[int, NDArray[np.float32]]:
        import numpy as np

        rows = self.db.all(
            "SELECT key, sentence::real[] FROM entry_vectors WHERE profile = :p AND key IN (:keys)",
            keys=list(keys),
        )
        return {key: np.array(numbers, np.float32) for key, numbers in rows}

    def remove(self, keys: Sequence[int]) -> None:
        self.db.run(
            f"DELETE FROM term_keys WHERE profile = :p AND (term, key) IN ({_PAIRS})",
            keys=list(keys),
        )
        for table in ("entry_terms", "entry_vectors"):
            ask = f"DELETE FROM {table} WHERE profile = :p AND key IN (:keys)"
            self.db.run(ask, keys=list(keys))

    def clear(self, *, terms: bool) -> None:
        self.db.run("DELETE FROM entry_vectors WHERE profile = :p")
        if terms:
            self.db.run("DELETE FROM entry_terms WHERE profile = :p")
            self.db.run("DELETE FROM term_keys WHERE profile = :p")

    def scrub(self) -> None:
        """Terms are kept nowhere but in their rows."""

    def stored_terms(self, keys: Sequence[int]) -> dict[int, set[str]]:
        rows = self.db.all(
            "SELECT key, tsvector_to_array(terms) FROM entry_terms "
            "WHERE profile = :p AND key IN (:keys)",
            keys=list(keys),
        )
        return {key: set(terms) for key, terms in rows}

    def counts(self) -> tuple[int, int]:
        return (
            self.db.value("SELECT COUNT(*) FROM entry_terms WHERE profile = :p"),
            self.db.value("SELECT COUNT(*) FROM entry_vectors WHERE profile = :p"),
        )


def _lexeme(term: str) -> str:
    return "'" + term.replace("\\", "\\\\").replace("'", "''") + "'" if term else ""


def _literal(vector: Iterable[float]) -> str:
    return "[" + ",".join(f"{float(number):.5f}" for number in vector) + "]"
