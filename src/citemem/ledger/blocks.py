"""The `blocks` table, which holds each block of the Markdown files as replay last gave it."""

from collections.abc import Iterable
from typing import Any

from citemem.ledger.replay import BlockRow
from citemem.store.database import Database
from citemem.store.table import Table

BLOCKS = Table("blocks", copies=["source"], codes=["doc", "position"])


def find_blocks(db: Database, /, **match: Any) -> list[BlockRow]:
    """The blocks whose columns match, by number."""
    return sorted(map(BlockRow._make, BLOCKS.rows(db, BlockRow._fields, **match)))


def replace_blocks(db: Database, rows: Iterable[BlockRow], /, **match: Any) -> None:
    """Put replayed rows in the place of those that match."""
    BLOCKS.delete(db, **match)
    db.insert("blocks", *(row._asdict() for row in rows))
