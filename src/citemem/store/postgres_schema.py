"""Setting up a PostgreSQL database: migrations, and row-level security between profiles.

The tables live in the schema `citemem`. Each one with a `profile` column shows a connection only
the rows of the profile in its `citemem.profile` setting, whatever a query asks for.
"""

import re
from typing import Any, TypeAlias

import psycopg
from psycopg import sql

from citemem.errors import StoreError
from citemem.store import schema

Connection: TypeAlias = psycopg.Connection[Any]

CONFINED = "citemem_confined"
"""The role that a superuser's connections take on, as row-level security does not bind one."""

_OWN_ROWS = "profile = current_setting('citemem.profile', true)"
_SETTING_UP = 0x636974656D656D

_KEYED_TABLES = """
SELECT c.relname, c.relrowsecurity AND c.relforcerowsecurity,
    pg_has_role(session_user, c.relowner, 'USAGE')
FROM pg_class c JOIN pg_attribute a ON a.attrelid = c.oid AND a.attname = 'profile'
WHERE c.relnamespace = 'citemem'::regnamespace AND c.relkind IN ('r', 'p') ORDER BY c.relname
"""
_ROLE_IS_READY = f"""
SELECT pg_has_role(oid, 'MEMBER') AND has_schema_privilege(oid, 'citemem', 'USAGE') AND NOT EXISTS (
    SELECT FROM pg_class c WHERE relnamespace = 'citemem'::regnamespace AND relkind IN ('r', 'p')
    AND NOT has_table_privilege(r.oid, c.oid, 'DELETE')
) FROM pg_roles r WHERE rolname = '{CONFINED}'
"""
_MAKE_ROLE = f"""
DO $$ BEGIN CREATE ROLE {CONFINED} NOLOGIN;
EXCEPTION WHEN duplicate_object OR unique_violation THEN NULL; END $$;
DO $$ BEGIN IF NOT (SELECT rolsuper FROM pg_roles WHERE rolname = current_user)
THEN GRANT {CONFINED} TO CURRENT_USER; END IF; END $$;
GRANT USAGE ON SCHEMA citemem TO {CONFINED};
GRANT SELECT, INSERT, UPDATE, DELETE ON ALL TABLES IN SCHEMA citemem TO {CONFINED}
"""
# Every query has the profile's key to look up, even while statistics call a table small.
_SESSION = """
SET jit = off; SET enable_seqscan = off; SET default_transaction_isolation = 'read committed';
SET tcp_keepalives_idle = 20; SET tcp_keepalives_interval = 5; SET tcp_keepalives_count = 4;
SELECT set_config('synchronous_commit', 'on', false)
    WHERE current_setting('synchronous_commit') = 'off';
SELECT set_config('search_path', 'citemem, ' || extnamespace::regnamespace::text, false)
    FROM pg_extension WHERE extname = 'vector'
"""


def prepare(connection: Connection, where: str) -> None:
    """Bring the database up to date, and make row-level security apply to this connection."""
    if _version(connection, where) < schema.VERSION:
        with connection.transaction():
            _take_turn(connection)
            _migrate(connection, where)
    connection.execute(_SESSION)
    exempt = "SELECT rolsuper OR rolbypassrls FROM pg_roles WHERE rolname = current_user"
    if _value(connection, exempt):
        _confine(connection, where)


def keyed_tables(connection: Connection) -> list[tuple[str, bool, bool]]:
    """Each table's name, whether it has row-level security, and whether the account owns it."""
    return connection.execute(_KEYED_TABLES).fetchall()


def _value(connection: Connection, ask: str) -> Any:
    row = connection.execute(ask).fetchone()
    return row and row[0]


def _take_turn(connection: Connection) -> None:
    connection.execute(f"SELECT pg_advisory_xact_lock({_SETTING_UP})")


def _version(connection: Connection, where: str) -> int:
    exists = "SELECT true FROM pg_tables WHERE schemaname = 'citemem' AND tablename = 'format'"
    if not _value(connection, exists):
        return 0
    found: int = _value(connection, "SELECT version FROM citemem.format")
    schema.refuse_if_newer(found, f"The store in {where}")
    return found


def _migrate(connection: Connection, where: str) -> None:
    found = _version(connection, where)
    if found == schema.VERSION:
        return
    if _value(connection, "SHOW server_encoding") != "UTF8":
        raise StoreError(f"The database in {where} is not UTF-8. Create it with ENCODING 'UTF8'.")
    _require_pgvector(connection, where)
    if not _value(connection, "SELECT true FROM pg_namespace WHERE nspname = 'citemem'"):
        connection.execute("CREATE SCHEMA citemem")
    connection.execute(_SESSION)
    for script in schema.scripts("postgres", after=found):
        # Text sorts by code point, as in SQLite, whatever the database's language.
        connection.execute(re.sub(r"\bTEXT\b", 'TEXT COLLATE "C"', script))
    for table, is_walled, _ in keyed_tables(connection):
        if not is_walled:
            _wall(connection, table)
    _keep_text_out_of_statistics(connection)
    connection.execute(f"UPDATE format SET version = {schema.VERSION}")


def _require_pgvector(connection: Connection, where: str) -> None:
    try:
        connection.execute("CREATE EXTENSION IF NOT EXISTS vector")
        has_halves = _value(connection, "SELECT true FROM pg_type WHERE typname = 'halfvec'")
    except (psycopg.ProgrammingError, psycopg.NotSupportedError, psycopg.errors.UndefinedFile):
        has_halves = False
    if not has_halves:
        raise StoreError(
            f"The database in {where} lacks pgvector 0.7 or later. Install it on the server, "
            "then run `CREATE EXTENSION vector` there as a superuser."
        )


def _wall(connection: Connection, table: str) -> None:
    wall = (
        "ALTER TABLE {table} ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY; "
        f"CREATE POLICY own_rows ON {{table}} USING ({_OWN_ROWS})"
    )
    connection.execute(sql.SQL(wall).format(table=sql.Identifier(table)))


def _keep_text_out_of_statistics(connection: Connection) -> None:
    """Turn off statistics on text, since ANALYZE copies values to where erasure cannot reach."""
    columns = connection.execute(
        "SELECT table_name, column_name FROM information_schema.columns "
        "WHERE table_schema = 'citemem' AND udt_name IN ('text', 'tsvector', 'bytea') "
        "AND column_name NOT IN ('profile', 'status', 'dream')"
    ).fetchall()
    change = sql.SQL("ALTER TABLE {} ALTER {} SET STATISTICS 0")
    connection.execute(sql.SQL("; ").join(change.format(*map(sql.Identifier, c)) for c in columns))


def _confine(connection: Connection, where: str) -> None:
    try:
        if not _value(connection, _ROLE_IS_READY):
            with connection.transaction():
                _take_turn(connection)
                connection.execute(_MAKE_ROLE)
        connection.execute(f"SET ROLE {CONFINED}")
    except psycopg.errors.InsufficientPrivilege:
        raise StoreError(
            f"The account for {where} is exempt from row-level security, which keeps profiles "
            "apart. Connect with an account that has neither SUPERUSER nor BYPASSRLS."
        ) from None
