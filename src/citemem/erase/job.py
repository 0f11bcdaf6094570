"""An erasure that has been committed but not yet carried to the files, kept so that it resumes."""

import json

from citemem.quick_typing import Any
from citemem.store.database import Database
from citemem.store.profiles import raise_epoch

MARK = "erasing"
EVERYTHING = {"everything": True}
"""The job of `delete-all`, which has no words to look for."""
NO_WORDS = {"sieve": {"literals": [], "phrases": []}, "archives": {"session": None}}
"""The job for rows that another computer has deleted."""
OUTGOING = "sync.erasures"
"""The mark that lists this computer's erasures until a sync has made records of them."""


def unfinished(db: Database) -> bool:
    return db.mark(MARK) is not None


def jobs(db: Database) -> list[dict[str, Any]]:
    """What is still to be looked for. Empty, yet unfinished, once only the scrub is left."""
    found: list[dict[str, Any]] = json.loads(db.mark(MARK) or "{}").get("jobs", [])
    return found


def residue(db: Database) -> list[str]:
    """What the scan of the files found, before the words were dropped."""
    found: list[str] = json.loads(db.mark(MARK) or "{}").get("residue", [])
    return found


def add_job(db: Database, job: dict[str, Any]) -> None:
    """Call it in the transaction that deletes."""
    db.set_mark(MARK, json.dumps({"jobs": [*jobs(db), job]}))
    raise_epoch(db)


def drop_words(db: Database, found: list[str]) -> None:
    """The jobs hold the erased words, so they must go before the last scrub."""
    db.set_mark(MARK, json.dumps({"residue": found}))


def close(db: Database) -> None:
    db.set_mark(MARK, None)
