"""The `profiles` table: a profile's one row, with its hash key, its freeze and its epoch."""

import os

from citemem.quick_typing import Any
from citemem.store.database import Database, Row
from citemem.store.table import Table

PROFILES = Table("profiles", codes=["hash_key"])


def add_profile_row(db: Database, now: int) -> None:
    db.run(
        "INSERT INTO profiles (profile, created, hash_key) VALUES (:p, :now, :key) "
        "ON CONFLICT DO NOTHING",
        now=now,
        key=os.urandom(32).hex(),
    )


def profile_value(db: Database, column: str) -> Any:
    return db.steady_value(f"SELECT {column} FROM profiles WHERE profile = :p")


def restore_profile_row(db: Database, saved: Row) -> None:
    PROFILES.update(db, {name: saved[name] for name in ("created", "hash_key", "frozen")})
    raise_epoch(db)


def set_frozen_since(db: Database, moment: int | None) -> None:
    PROFILES.update(db, {"frozen": moment})


def raise_epoch(db: Database) -> None:
    """Stop every job that read before this transaction from committing after it."""
    db.run("UPDATE profiles SET epoch = epoch + 1 WHERE profile = :p")
