"""The interface that each database implements, so that SQL is written once for both.

Parameters are named (`:id`). `:p`, the profile's key, is bound for every statement, and
`IN (:ids)` takes a list. Rows are read by name or position.
"""

from _thread import RLock  # The same as `threading.RLock`, and quicker to import.
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, nullcontext

from citemem.quick_typing import Any
from citemem.store.table import Table

Row = Any

MARKS = Table("marks", names={"value": "a setting or Dream's guidance"}, codes=["name"])


class Database(ABC):
    """One profile's view of a database. Threads may share it: they take turns."""

    key: str
    beyond_reach: tuple[str, ...] = ()
    """Where deleted text may remain after `scrub`, in words for the user."""
    cipher: bytes | None = None
    """The key that the database is encrypted under."""
    _WRITE_LOCK: str
    """The name of the lock that each write transaction holds."""

    def __init__(self) -> None:
        self._turn = RLock()
        self._open: str | None = None
        self._in_snapshot: dict[str, Any] = {}

    @abstractmethod
    def _execute(self, sql: str, params: dict[str, Any]) -> tuple[list[Row], int]:
        """Run a statement, and give its rows and how many it changed."""

    @abstractmethod
    def _execute_many(self, sql: str, rows: Iterable[dict[str, Any]]) -> None: ...

    @abstractmethod
    def _begin(self, *, write: bool) -> None:
        """Start a snapshot, or a transaction that holds the profile's write lock."""

    @abstractmethod
    def _end(self, *, commit: bool) -> None: ...

    @abstractmethod
    def lock(self, name: str, timeout: float) -> AbstractContextManager[None]:
        """A re-entrant lock across processes that dies with its holder. May raise BusyError."""

    @abstractmethod
    def scrub(self) -> None:
        """Drop deleted content from free pages and logs. Raises BusyError if readers prevent it."""

    @abstractmethod
    def check(self) -> list[str]:
        """What the database's own integrity check finds."""

    @abstractmethod
    def close(self) -> None: ...

    @property
    def encrypted(self) -> bool:
        return self.cipher is not None

    def all(self, sql: str, /, **params: Any) -> list[Row]:
        with self._turn:
            return self._execute(sql, {**params, "p": self.key})[0]

    def one(self, sql: str, /, **params: Any) -> Row:
        """The first row, or None."""
        rows = self.all(sql, **params)
        return rows[0] if rows else None

    def value(self, sql: str, /, **params: Any) -> Any:
        """The first column of the first row, or None."""
        row = self.one(sql, **params)
        return None if row is None else row[0]

    def steady_value(self, sql: str) -> Any:
        """As `value`, but read only once within a snapshot, in which it cannot change."""
        with self._turn:
            if self._open != "read":
                return self.value(sql)
            if sql not in self._in_snapshot:
                self._in_snapshot[sql] = self.value(sql)
            return self._in_snapshot[sql]

    def column(self, sql: str, /, **params: Any) -> list[Any]:
        return [row[0] for row in self.all(sql, **params)]

    def run(self, sql: str, /, **params: Any) -> int:
        """Run a statement, and give the number of rows that it changed."""
        with self._turn:
            return self._execute(sql, {**params, "p": self.key})[1]

    def many(self, sql: str, rows: Iterable[Mapping[str, Any]]) -> None:
        with self.transaction():
            self._execute_many(sql, ({**row, "p": self.key} for row in rows))

    def insert(self, table: str, *rows: Mapping[str, Any]) -> None:
        """Add rows that have the same columns. The names come from code, never from users."""
        if rows:
            names, values = ", ".join(rows[0]), ", ".join(f":{name}" for name in rows[0])
            self.many(f"INSERT INTO {table} (profile, {names}) VALUES (:p, {values})", rows)

    def transaction(self) -> AbstractContextManager[None]:
        """Write atomically, one writer at a time. A nested call joins the outer one."""
        return self._within("write")

    def without_flushing(self) -> AbstractContextManager[None]:
        """Let commits return before they reach the disk, for what a power cut may take back.

        They stay atomic, and reach it with the next ordinary commit or when the store is closed.
        """
        return nullcontext()

    def wait_for_writers(self, timeout: float) -> None:
        """Raise BusyError if another writer is still at work after this many seconds."""
        with self.lock(self._WRITE_LOCK, timeout):
            pass

    def snapshot(self) -> AbstractContextManager[None]:
        """Read one consistent state, without holding writers up."""
        return self._within("read")

    @contextmanager
    def _within(self, mode: str) -> Iterator[None]:
        with self._turn:
            if self._open:
                assert (self._open, mode) != ("read", "write"), "cannot write inside a snapshot"
                yield
                return
            self._begin(write=mode == "write")
            self._open = mode
            try:
                yield
            except BaseException:
                self._end(commit=False)
                raise
            else:
                self._end(commit=True)
            finally:
                self._open = None
                self._in_snapshot.clear()

    def mark(self, name: str) -> str | None:
        """One of the profile's small named values, such as a counter."""
        found: str | None = MARKS.value(self, "value", name=name)
        return found

    def marks(self, prefix: str) -> dict[str, str]:
        """The marks whose names start with a prefix, which holds no wildcard."""
        ask = "SELECT name, value FROM marks WHERE profile = :p AND name LIKE :names"
        return dict(map(tuple, self.all(ask, names=f"{prefix}%")))

    def set_mark(self, name: str, value: str | int | None) -> None:
        if value is None:
            MARKS.delete(self, name=name)
            return
        self.run(
            "INSERT INTO marks (profile, name, value) VALUES (:p, :name, :value) "
            "ON CONFLICT (profile, name) DO UPDATE SET value = excluded.value",
            name=name,
            value=str(value),
        )

    def next_id(self, counter: str, count: int = 1) -> int:
        """The first of `count` new numbers. A committed number is never given again."""
        with self.transaction():
            last = int(self.mark(f"last.{counter}") or 0)
            self.set_mark(f"last.{counter}", last + count)
        return last + 1
