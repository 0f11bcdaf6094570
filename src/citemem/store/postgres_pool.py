"""A process's connections to one PostgreSQL database, and its errors in our words."""

import atexit
import logging
import os
import selectors
import threading
import time
from typing import Any

import psycopg
from psycopg import errors
from psycopg.conninfo import conninfo_to_dict
from psycopg_pool import ConnectionPool, PoolTimeout

from citemem.errors import BusyError, CitememError, InputError, LimitError, StoreError
from citemem.store import postgres_schema, postgres_sql

CONNECTIONS = 20

_DEFAULTS = {
    "application_name": "citemem",
    "connect_timeout": 5,
    "keepalives_idle": 20,
    "keepalives_interval": 5,
    "keepalives_count": 4,
    "tcp_user_timeout": 40_000,
}
_LOST = ("08", "57")  # The classes of SQLSTATE for a broken connection and a stopped server.
_pools: dict[tuple[int, str], "Pool"] = {}
_opening = threading.Lock()

# The pool would print its own account of faults that we raise as errors.
logging.getLogger("psycopg").addHandler(logging.NullHandler())


class Connection(psycopg.Connection[Any]):
    bound: tuple[str, float] | None = None
    """The profile and lock timeout that its session is set to."""


def pool_for(url: str, timeout: float) -> "Pool":
    # A forked child must not talk over its parent's sockets.
    key = (os.getpid(), url)
    if key not in _pools:
        pool = Pool(url, timeout)
        with _opening:
            if _pools.setdefault(key, pool) is not pool:
                pool.close()
    return _pools[key]


@atexit.register
def close_pools() -> None:
    for key in [key for key in _pools if key[0] == os.getpid()]:
        _pools.pop(key).close()


class Pool:
    def __init__(self, url: str, timeout: float) -> None:
        given = _read_address(url)
        self.where = "PostgreSQL at {}:{}/{}".format(
            given.get("host", "localhost"), given.get("port", 5432), given.get("dbname", "")
        )
        self._password = str(given.get("password") or os.environ.get("PGPASSWORD", ""))
        self._options: dict[str, Any] = _DEFAULTS | given | {"client_encoding": "UTF8"}
        self._options |= {"autocommit": True, "cursor_factory": psycopg.RawCursor}
        # The pool connects in the background, where a wrong password would only look slow.
        self.connect_directly(timeout).close()
        self._free = threading.Semaphore(CONNECTIONS)
        self._pool = ConnectionPool(
            connection_class=Connection,
            kwargs=self._options,
            configure=self._configure,
            min_size=0,
            max_size=CONNECTIONS,
            reconnect_timeout=0.3,
            num_workers=1,
            open=True,
        )

    def connect_directly(self, timeout: float) -> Connection:
        """A connection outside the pool, for the caller to close."""
        patience = min(int(self._options["connect_timeout"]), max(int(timeout), 2))
        options: dict[str, Any] = self._options | {"connect_timeout": patience}
        try:
            connection = Connection.connect(**options)
        except psycopg.Error as error:
            raise StoreError(
                f"Cannot connect to {self.where}: {self._cause(error)}. Check that the server is "
                "running, and the address in CITEMEM_DATABASE_URL."
            ) from None
        try:
            self._configure(connection)
        except BaseException as error:
            connection.close()
            if isinstance(error, psycopg.Error):
                raise self.explain(error) from None
            raise
        return connection

    def _configure(self, connection: Connection) -> None:
        postgres_schema.prepare(connection, self.where)
        postgres_sql.adapt(connection)
        connection.row_factory = postgres_sql.named_rows

    def take(self, timeout: float) -> Connection:
        deadline = time.monotonic() + max(timeout, 1)
        if not self._free.acquire(timeout=max(timeout, 1)):
            raise self._busy()
        try:
            return self._living(deadline)
        except BaseException:
            self._free.release()
            raise

    def _living(self, deadline: float) -> Connection:
        while True:
            try:
                connection = self._pool.getconn(timeout=0.5)
            except PoolTimeout:
                # This raises with the cause, unless the server is only slow.
                self.connect_directly(deadline - time.monotonic()).close()
                if time.monotonic() > deadline:
                    raise self._busy() from None
                continue
            if not _has_hung_up(connection):
                return connection
            connection.close()
            self._pool.putconn(connection)

    def give_back(self, connection: Connection) -> None:
        if connection.pgconn.transaction_status != psycopg.pq.TransactionStatus.IDLE:
            connection.close()
        self._pool.putconn(connection)
        self._free.release()

    def close(self) -> None:
        self._pool.close(timeout=0.2)

    def _busy(self) -> BusyError:
        return BusyError(f"No connection to {self.where} came free. Try again in a moment.")

    def explain(self, error: psycopg.Error) -> CitememError:
        """Our own error for a database's error.

        The server's detail is left out, as it can quote a row.
        """
        if isinstance(error, errors.LockNotAvailable | errors.DeadlockDetected):
            return BusyError("The profile is locked by another process. Try again in a moment.")
        if isinstance(error, errors.ProgramLimitExceeded):
            return LimitError("A name or text is too long for PostgreSQL. Use a shorter one.")
        if isinstance(error, psycopg.DataError):
            return InputError(
                f"PostgreSQL cannot take a value ({type(error).__name__}). Check what you gave."
            )
        if isinstance(error, psycopg.OperationalError) and (error.sqlstate or "08")[:2] in _LOST:
            return StoreError(
                f"The connection to {self.where} was lost: {self._cause(error)}. "
                "Try again when the server is back."
            )
        return StoreError(
            f"Cannot use {self.where}: {self._cause(error)}. Check the account's rights, the room "
            "on the server's disk, and its log."
        )

    def _cause(self, error: psycopg.Error) -> str:
        message = error.diag.message_primary or str(error) or type(error).__name__
        line = message.splitlines()[0].rpartition("failed: ")[2].strip().rstrip(".")
        return line.replace(self._password, "***") if self._password else line


def _read_address(url: str) -> dict[str, Any]:
    """Parse the address. Errors are in our words, as the library's would quote the password."""
    try:
        given: dict[str, Any] = conninfo_to_dict(url.strip())
        int(given.get("connect_timeout", 0))
    except (psycopg.Error, ValueError):
        given = {}
    # An unescaped @ or / in a password puts a piece of it among the parts that errors name.
    named = f"{given.get('host', '')} {given.get('dbname', '')}"
    if not given or "@" in named or str(given.get("port", "")).strip("0123456789,"):
        raise InputError(
            "CITEMEM_DATABASE_URL is not a PostgreSQL address. Write it as postgresql://USER:"
            "PASSWORD@HOST:PORT/DATABASE, with any @ : / or % in the password percent-encoded."
        )
    return given


def _has_hung_up(connection: Connection) -> bool:
    """Whether the server has closed an idle connection.

    That is the only reason for it to send anything.
    """
    if connection.closed:
        return True
    with selectors.DefaultSelector() as waiting:
        waiting.register(connection.pgconn.socket, selectors.EVENT_READ)
        return bool(waiting.select(0))
