"""Migrations: one numbered folder of SQL files for each format version, applied in order."""

from pathlib import Path

from citemem.errors import StoreError

VERSION = 2

_FOLDER = Path(__file__).with_name("migrations")


def refuse_if_newer(found: int, where: object) -> None:
    if found > VERSION:
        raise StoreError(
            f"{where} was written by a newer citemem (format {found}; this one reads up to "
            f"{VERSION}). It was left untouched. Upgrade citemem to open it."
        )


def scripts(dialect: str, after: int) -> list[str]:
    """The SQL that brings version `after` up to date. `NAME.DIALECT.sql` is for one database."""
    return [
        file.read_text(encoding="utf-8")
        for version in range(after + 1, VERSION + 1)
        for file in sorted((_FOLDER / f"{version:04}").glob("*.sql"))
        if file.suffixes[:-1] in ([], [f".{dialect}"])
    ]


def file_schema() -> list[str]:
    """The SQL whose words stand in a database file as its schema."""
    return scripts("sqlite", after=0)
