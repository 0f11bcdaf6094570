"""A profile in a PostgreSQL database that it shares with others.

A thread borrows a connection for one statement, or for as long as it holds a transaction or a
lock. So whatever is done under a lock goes through the session that holds it: if the lock is
lost, so is the session, and nothing more can be committed.
"""

import hashlib
import os
import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from itertools import islice
from typing import Any

import psycopg

from citemem.errors import BusyError, StoreError
from citemem.store import postgres_directory, postgres_scrub
from citemem.store.database import Database, Row
from citemem.store.postgres_pool import Connection, pool_for
from citemem.store.postgres_schema import keyed_tables
from citemem.store.postgres_sql import bind
from citemem.store.profiles import PROFILES

_BATCH = 1000
_BIND = "SELECT set_config('citemem.profile', $1, false), set_config('lock_timeout', $2, false)"

_held: set[tuple[int, int, int, int]] = set()


class _Borrowed(threading.local):
    connection: Connection | None = None
    users = 0


class Postgres(Database):
    beyond_reach = ("the database server's own log and backups",)
    _WRITE_LOCK = ""

    def __init__(self, url: str, key: str, timeout: float) -> None:
        super().__init__()
        self.key = key
        self._timeout = timeout
        self._pool = pool_for(url, timeout)
        self._borrowed = _Borrowed()
        self._transaction = ExitStack()
        self._closed = False

    @contextmanager
    def _session(self) -> Iterator[Connection]:
        """This thread's connection. Its last user gives it back, as locks end in any order."""
        borrowed = self._borrowed
        if self._closed and not borrowed.connection:
            raise StoreError(f"The profile {self.key!r} has been closed. Open it again.")
        connection = borrowed.connection = borrowed.connection or self._pool.take(self._timeout)
        borrowed.users += 1
        try:
            if borrowed.users == 1 and connection.bound != (self.key, self._timeout):
                connection.bound = None
                self._send(connection, _BIND, [self.key, f"{int(self._timeout * 1000) + 1}ms"])
                connection.bound = (self.key, self._timeout)
            yield connection
        finally:
            borrowed.users -= 1
            if not borrowed.users:
                borrowed.connection = None
                self._pool.give_back(connection)

    def _send(
        self, connection: Connection, sql: str, values: list[Any] | None = None
    ) -> psycopg.Cursor[Row]:
        try:
            return connection.execute(sql, values, prepare=None if values else False)
        except psycopg.Error as error:
            raise self._pool.explain(error) from None

    def _execute(self, sql: str, params: dict[str, Any]) -> tuple[list[Row], int]:
        if not self._open and not sql.lstrip().startswith("SELECT"):
            with self.transaction():
                return self._execute(sql, params)
        with self._session() as connection:
            cursor = self._send(connection, *bind(sql, params))
            return [] if cursor.rownumber is None else cursor.fetchall(), cursor.rowcount

    def _execute_many(self, sql: str, rows: Iterable[dict[str, Any]]) -> None:
        remaining = (bind(sql, row) for row in rows)
        with self._session() as connection:
            while batch := list(islice(remaining, _BATCH)):
                if len(batch) == 1:
                    self._send(connection, *batch[0])
                    continue
                try:
                    connection.cursor().executemany(batch[0][0], [values for _, values in batch])
                except psycopg.Error as error:
                    raise self._pool.explain(error) from None

    def _begin(self, *, write: bool) -> None:
        with ExitStack() as stack:
            connection = stack.enter_context(self._session())
            stack.callback(_roll_back, connection)
            if write:
                # Each statement after the lock sees all that earlier writers committed.
                lock = self._number(self._WRITE_LOCK)
                self._send(connection, f"BEGIN; SELECT pg_advisory_xact_lock({lock})")
            else:
                self._send(connection, "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY")
            self._transaction = stack.pop_all()

    def _end(self, *, commit: bool) -> None:
        with self._transaction, self._session() as connection:
            if commit:
                self._send(
                    connection, postgres_directory.COMMIT if self._open == "write" else "COMMIT"
                )

    def run_unannounced(self, sql: str, /, **params: Any) -> None:
        """One statement of a worker's bookkeeping, which must not itself count as work to do."""
        with self._turn, self._session() as connection:
            self._send(connection, *bind(sql, {**params, "p": self.key}))

    def _number(self, lock: str) -> int:
        digest = hashlib.blake2b(f"citemem/{self.key}/{lock}".encode(), digest_size=8).digest()
        return int.from_bytes(digest) >> 1

    @contextmanager
    def lock(self, name: str, timeout: float) -> Iterator[None]:
        number = self._number(name)
        holder = (os.getpid(), threading.get_ident(), id(self._pool), number)
        if holder in _held:
            yield
            return
        deadline, pause = time.monotonic() + timeout, 0.002
        # Between tries the connection goes back, so that one busy profile cannot drain the pool.
        while True:
            with self._session() as connection:
                if self._try_lock(connection, number):
                    try:
                        _held.add(holder)
                        yield
                    finally:
                        _held.discard(holder)
                        _unlock(connection, number)
                    return
            if time.monotonic() >= deadline:
                raise BusyError(
                    f"Another citemem process holds the {name} lock of {self.key!r}. "
                    "Try again when it has finished."
                )
            time.sleep(pause := min(pause * 1.5, 0.02))

    def _try_lock(self, connection: Connection, number: int) -> bool:
        try:
            cursor = self._send(connection, "SELECT pg_try_advisory_lock($1)", [number])
        except BaseException:
            connection.close()  # The server may have granted it.
            raise
        return bool(cursor.fetchall()[0][0])

    def scrub(self) -> None:
        # A standby always lags a little, so a second try waits for the same point as the first.
        epoch = str(PROFILES.value(self, "epoch"))
        tried_in, _, deleted_by = (self.mark("scrubbing") or "").partition(" ")
        if tried_in != epoch:
            deleted_by = self.value("SELECT CAST(pg_current_xact_id() AS text)")
            self.set_mark("scrubbing", f"{epoch} {deleted_by}")
        with self._pool.connect_directly(self._timeout) as connection:
            try:
                postgres_scrub.scrub(connection, deleted_by, self._timeout)
            except psycopg.Error as error:
                raise self._pool.explain(error) from None
        self.set_mark("scrubbing", None)

    def check(self) -> list[str]:
        with self._turn, self._session() as connection:
            try:
                tables = keyed_tables(connection)
            except psycopg.Error as error:
                raise self._pool.explain(error) from None
        return [f"row-level security is off for {name}" for name, wall, _ in tables if not wall]

    def close(self) -> None:
        self._closed = True


def _roll_back(connection: Connection) -> None:
    try:
        if connection.pgconn.transaction_status != psycopg.pq.TransactionStatus.IDLE:
            connection.execute("ROLLBACK")
    except psycopg.Error:
        connection.close()


def _unlock(connection: Connection, number: int) -> None:
    """A session that cannot give its lock up is ended, which frees the lock too."""
    try:
        connection.execute("SELECT pg_advisory_unlock($1)", [number])
    except psycopg.Error:
        connection.close()
