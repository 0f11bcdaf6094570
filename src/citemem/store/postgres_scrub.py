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

# A rewrite keeps every row that something older might still see. A standby's feedback arrives
# through a sender, which belongs to no database, or through a slot, which outlasts the standby.
_OLDER = """
WITH deleted AS (
    SELECT age(xid($1::xid8))
        - COALESCE(current_setting('vacuum_defer_cleanup_age', true)::int, 0) AS age
)
SELECT 'a long transaction, such as a backup' FROM deleted
WHERE pg_snapshot_xmin(pg_current_snapshot()) <= $1::xid8 OR EXISTS (
    SELECT FROM pg_stat_activity WHERE datname = current_database() AND usesysid IS NOT NULL
    AND pid <> pg_backend_pid() AND age(backend_xmin) >= deleted.age
)
UNION SELECT 'a standby with hot_standby_feedback' FROM pg_stat_activity, deleted
WHERE datid IS NULL AND age(backend_xmin) >= deleted.age
UNION SELECT 'the replication slot ' || slot_name FROM pg_replication_slots, deleted
WHERE age(xmin) >= deleted.age
UNION SELECT 'the setting vacuum_defer_cleanup_age' FROM deleted
WHERE deleted.age <= 0 AND current_setting('vacuum_defer_cleanup_age', true) <> '0'
ORDER BY 1
"""


def scrub(connection: Connection, deleted_by: str, timeout: float) -> None:
    """`deleted_by` is a transaction that began after the rows were deleted.

    The connection is the caller's own, and is left outside the wall.
    """
    connection.execute("RESET ROLE; SET lock_timeout = '200ms'")
    tables = keyed_tables(connection)
    if not all(is_owned for _, _, is_owned in tables):
        raise StoreError(
            "Only the account that owns citemem's tables can rid their files of erased text. "
            "Run `citemem erase --resume` with that account."
        )
    _wait_for(lambda: [row[0] for row in connection.execute(_OLDER, [deleted_by])], timeout)
    for table, _, _ in tables:
        _wait_for(partial(_rewrite, connection, table), timeout)


def _rewrite(connection: Connection, table: str) -> list[str]:
    try:
        connection.execute(sql.SQL("VACUUM FULL {}").format(sql.Identifier(table)))
    except (errors.LockNotAvailable, errors.DeadlockDetected):
        return ["a long transaction, such as a backup"]
    return []


def _wait_for(attempt: Callable[[], list[str]], timeout: float) -> None:
    """An attempt gives what stood in its way."""
    deadline = time.monotonic() + timeout
    while obstacles := attempt():
        if time.monotonic() >= deadline:
            raise BusyError(
                f"The database server keeps the deleted rows for {' and '.join(obstacles)}. "
                "Let that end or catch up, or drop a slot that is no longer used."
            )
        time.sleep(0.05)
