"""Running Dream, compaction, embedding and sync in every profile as they fall due."""

import threading
from pathlib import Path

from citemem.actions.sync import sync_if_due
from citemem.erase.resuming import finish_interrupted
from citemem.learn.worker import Worker


def work_once(home: Path, only: str | None = None) -> bool:
    """Do what is due now, and return whether all of it succeeded. `only` names one profile."""
    worker = Worker(home, only=only, on_open=finish_interrupted, after_work=sync_if_due)
    worker.run_once()
    return not worker.failures


def work_until(home: Path, stop: threading.Event, only: str | None = None) -> None:
    """Go on, through any fault, until `stop` is set."""
    Worker(home, only=only, on_open=finish_interrupted, after_work=sync_if_due).run(stop)
