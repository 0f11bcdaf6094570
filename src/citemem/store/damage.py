"""Telling a damaged database from other faults, and saying what to do about it."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from citemem.errors import CitememError, StoreError
from citemem.store.database import Database

RESTORE_BESIDE = "Bring a backup back beside it: `citemem restore FILE --profile NEW`."

_JSON = {
    "operations": "SELECT data FROM ops WHERE profile = :p",
    "traces": "SELECT turns FROM batches WHERE profile = :p",
    "marks": "SELECT value FROM marks WHERE profile = :p AND (name LIKE 'files%' "
    "OR name LIKE 'last.%' OR name IN ('settings', 'erasing', 'index'))",
}


def damaged_file(path: Path, cause: object, *, encrypted: bool = False) -> StoreError:
    if path.name != "memory.db":
        remedy = "Move it aside, then `citemem token create` the tokens again."
    elif encrypted:
        remedy = (
            "Move the profile's folder out of citemem's home, run `citemem profile encrypt`, then "
            "`citemem restore` a backup."
        )
    else:
        remedy = (
            "Move the profile's folder out of citemem's home. Then `citemem restore` a backup, or "
            "`citemem import` that folder for the facts in its Markdown."
        )
    return StoreError(f"{path} is damaged ({cause}). It was left as it is. {remedy}")


def find_damage(db: Database) -> list[str]:
    """What the database's own check finds, and the rows that it passes but we cannot read."""
    try:
        # A fault in the search index is no damage, as the index can be rebuilt.
        found = [line for line in db.check() if "FTS5" not in line.upper()]
        for what, ask in _JSON.items():
            if count := sum(not _is_json(value) for value in db.column(ask)):
                found.append(f"{count} {what} cannot be read")
    except StoreError as error:
        return [str(error)]
    return found


def _is_json(value: str) -> bool:
    try:
        json.loads(value)
    except (ValueError, TypeError):
        return False
    return True


@contextmanager
def explaining(db: Database) -> Iterator[None]:
    """For a surface. A damaged row may break any code that reads it, in any way."""
    try:
        yield
    except (CitememError, BrokenPipeError):
        raise
    except OSError as error:
        raise StoreError(
            f"{error}. Check the path, its permissions and the room on the disk."
        ) from error
    except (ValueError, TypeError, LookupError, AttributeError, ArithmeticError) as error:
        if not find_damage(db):
            raise
        raise StoreError(
            "The profile's database is damaged, and `citemem doctor verify` says where. "
            + RESTORE_BESIDE
        ) from error
