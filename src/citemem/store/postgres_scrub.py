"""Dropping deleted rows from PostgreSQL's data files.

A plain VACUUM only marks their space as free, so each table is written afresh. Other profiles
wait for one table at a time, and never queue for long behind a rewrite that cannot start.
"""

import time
from collections.abc import Callable
from functools import partial

from psycopg import errors, sql

from citemem.errors import BusyError, StoreError
from citemem.store.postgres_schema import Connection, keyed_tables

# A rewrite keeps every row that an older transaction, in any database, might still see.
_NONE_OLDER = """
SELECT pg_snapshot_xmin(pg_current_snapshot()) > $1::xid8 AND NOT EXISTS (
    SELECT FROM pg_stat_activity WHERE datname = current_database() AND usesysid IS NOT NULL
    AND age(backend_xmin) >= age(xid($1::xid8))
)
"""


def scrub(connection: Connection, timeout: float) -> None:
    """The connection is the caller's own, and is left outside the wall."""
    connection.execute("RESET ROLE; SET lock_timeout = '200ms'")
    tables = keyed_tables(connection)
    if not all(is_owned for _, _, is_owned in tables):
        raise StoreError(
            "Only the account that owns citemem's tables can rid their files of erased text. "
            "Run `citemem erase --resume` with that account."
        )
    now = connection.execute("SELECT pg_current_xact_id()::text").fetchall()[0][0]
    _keep_trying(lambda: connection.execute(_NONE_OLDER, [now]).fetchall()[0][0], timeout)
    for table, _, _ in tables:
        _keep_trying(partial(_rewrite, connection, table), timeout)


def _rewrite(connection: Connection, table: str) -> bool:
    try:
        connection.execute(sql.SQL("VACUUM FULL {}").format(sql.Identifier(table)))
    except (errors.LockNotAvailable, errors.DeadlockDetected):
        return False
    return True


def _keep_trying(attempt: Callable[[], bool], timeout: float) -> None:
    deadline = time.monotonic() + timeout
    while not attempt():
        if time.monotonic() >= deadline:
            raise BusyError(
                "A long transaction on the database server, such as a backup, can still see the "
                "deleted rows. Try again when it has ended."
            )
        time.sleep(0.05)
