"""PostgreSQL's `directory` table: the names of all profiles, and which of them need a worker."""

from citemem.store.database import Database, Row

COMMIT = """
INSERT INTO directory (profile) SELECT profile FROM profiles
WHERE profile = current_setting('citemem.profile') AND pg_current_xact_id_if_assigned() IS NOT NULL
ON CONFLICT (profile) DO UPDATE SET revision = directory.revision + 1;
COMMIT
"""
"""Ends a transaction. If it wrote, this tells the workers so, and lists a new profile."""

SAVE_PROGRESS = (
    "UPDATE directory SET settled = :settled, visited = :visited, due = :due, "
    "failures = :failures WHERE profile = :p"
)

_PROGRESS = "revision, settled, visited, due, failures"


def names(db: Database) -> list[str]:
    return db.column("SELECT profile FROM directory ORDER BY profile")


def has(db: Database, name: str) -> bool:
    return db.one("SELECT 1 FROM directory WHERE profile = :name", name=name) is not None


def progress(db: Database) -> Row:
    """How far workers have come with this profile, or None if it is not listed."""
    return db.one(f"SELECT {_PROGRESS} FROM directory WHERE profile = :p")


def progress_of_due(db: Database, now: int) -> dict[str, Row]:
    """The progress of each profile that has changed or whose time has come."""
    ask = f"SELECT profile, {_PROGRESS} FROM directory WHERE due <= :now OR revision <> settled"
    return {row[0]: row[1:] for row in db.all(ask, now=now)}
