"""Which tables travel, and which of their values mean something only on one computer.

Any other column of a turn or a summary, and any other key of an operation's data, goes as it is.
"""

import hashlib
import json
from typing import Any

Record = dict[str, Any]
"""What a file holds for one turn, summary or note, or for one change with its operations."""

CARRIED = (
    *("turns", "sessions", "metadata", "summaries", "erased"),
    *("changes", "ops", "texts", "evidence", "personas", "project_aliases"),
)
LOCAL = (
    *("facts", "tombstones", "blocks", "entries", "speakers"),
    *("profiles", "marks", "runs", "batches", "verdicts", "model_usage", "host_sessions", "tokens"),
    *("synced", "sync_files"),
)

LOCAL_COLUMNS = ("profile", "id", "hash", "failures", "hidden")

FACT_KEYS = ("by", "replaces")
"""The keys of an operation's data that hold facts' numbers."""
NUMBERED_KEYS = (*FACT_KEYS, "lineage", "session", "metadata")
"""All the keys that hold this computer's numbers. Each is translated on its way."""


def uid_of(*parts: object, digits: int = 24) -> str:
    """A name that depends only on the parts, so that copies of a home name their rows alike."""
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:digits]


def entries_of(record: Record) -> list[Record]:
    """The parts that each have a `uid`, a number of `edits` and a `row`."""
    return record["ops"] if record["kind"] == "ops" else [record]
