"""The interface to each database's word and vector search, so that ranking is written once.

An entry's key holds its source, its group and its place in the group. A turn's group is its
session; a fact or a summary is a group of its own. So the keys of the entries that hold a term
are enough to tell which of them are neighbours, and which share a session.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence

from citemem.quick_typing import TYPE_CHECKING, Any, NamedTuple
from citemem.store.database import Database

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

PLACE_BITS = 24
SOURCE_BITS = 60
SOURCES = ("turn", "summary", "fact")
KEY_LIMIT = len(SOURCES) << SOURCE_BITS
_MOST_KEPT = 5000
"""About 8 MB of vectors."""


def first_key(source: str, group: int = 0) -> int:
    return SOURCES.index(source) << SOURCE_BITS | group << PLACE_BITS


def source_of(key: int) -> str:
    return SOURCES[key >> SOURCE_BITS]


class Scope(NamedTuple):
    """The keys in [low, high), and in `among` if given, whose `key >> PLACE_BITS` is not barred."""

    low: int = 0
    high: int = KEY_LIMIT
    among: frozenset[int] | None = None
    barred: frozenset[int] = frozenset()

    def keep(self, keys: Iterable[int]) -> list[int]:
        low, high, among, barred = self
        if among is not None:
            keys = among.intersection(keys)
        if barred:
            keys = [key for key in keys if key >> PLACE_BITS not in barred]
        return [key for key in keys if low <= key < high]


class KeptRows:
    """Rows by key, kept between searches. They hold for one generation of the index.

    Within it only a fact's rows can change, so those are read every time.
    """

    def __init__(self, generation: str) -> None:
        self.generation = generation
        self._rows: dict[int, Any] = {}

    def get(
        self, keys: Sequence[int], read: Callable[[list[int]], dict[int, Any]]
    ) -> dict[int, Any]:
        """The row of each key that has one. `read` is asked for those that were not kept."""
        kept = self._rows
        found = {key: kept[key] for key in keys if key in kept}
        if len(found) < len(keys):
            new = read([key for key in keys if key not in found])
            if len(kept) > _MOST_KEPT:
                kept.clear()
            kept.update({key: row for key, row in new.items() if source_of(key) != "fact"})
            found |= new
        return found


class SearchIndex(ABC):
    """Writes join the caller's transaction."""

    def __init__(self, db: Database) -> None:
        self.db = db

    @abstractmethod
    def add_terms(self, entries: Sequence[tuple[int, Sequence[str]]]) -> None:
        """Index new keys under their terms, which are to be matched exactly as given."""

    @abstractmethod
    def postings(self, terms: Sequence[str], limit: int) -> dict[str, list[int]]:
        """For each term, the highest `limit` keys that hold it, in any order."""

    @abstractmethod
    def known(self, terms: Sequence[str]) -> set[str]:
        """Those of these terms that some key holds."""

    @abstractmethod
    def add_vectors(
        self, keys: Sequence[int], sentences: "NDArray[np.float32]", words: Sequence[bytes]
    ) -> None:
        """Store, for keys that have none, a unit vector and some bytes to be handed back."""

    @abstractmethod
    def nearest(
        self, vector: "NDArray[np.float32]", count: int, scope: Scope, generation: str
    ) -> list[int]:
        """The keys in scope with the closest vectors, closest first.

        Whatever was kept in memory under another `generation` is out of date.
        """

    @abstractmethod
    def compare(
        self, vector: "NDArray[np.float32]", keys: Sequence[int]
    ) -> list[tuple[int, float, bytes]]:
        """The key, cosine and stored bytes of each of these keys that has a vector."""

    @abstractmethod
    def cosines(self, vector: Sequence[float], keys: Sequence[int]) -> dict[int, float]:
        """The cosine of each of these keys that has a vector, found without importing NumPy."""

    @abstractmethod
    def sentences(self, keys: Sequence[int]) -> "dict[int, NDArray[np.float32]]":
        """The unit vector of each of these keys that has one."""

    @abstractmethod
    def remove(self, keys: Sequence[int]) -> None:
        """Drop these keys' terms and vectors."""

    @abstractmethod
    def clear(self, *, terms: bool) -> None:
        """Drop every vector, and every term too if asked."""

    @abstractmethod
    def scrub(self) -> None:
        """Leave no trace of removed terms in the index's own structures."""

    @abstractmethod
    def stored_terms(self, keys: Sequence[int]) -> dict[int, set[str]]:
        """What these keys are indexed under."""

    @abstractmethod
    def counts(self) -> tuple[int, int]:
        """How many keys were given terms (even none), and how many have a vector."""
