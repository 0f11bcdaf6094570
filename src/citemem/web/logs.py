"""Logs as JSON lines that hold no memory text: no query, body, path or exception's message."""

import json
import logging
import traceback
from datetime import UTC, datetime
from pathlib import Path
from typing import Any


class JsonLines(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line: dict[str, Any] = {
            "at": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
        }
        if record.name.startswith("citemem."):
            line |= {"event": record.getMessage(), **getattr(record, "fields", {})}
        else:
            # A library's message may quote a request, so only its place is told.
            line |= {"event": "library message", "where": f"{record.filename}:{record.lineno}"}
        if record.exc_info and (error := record.exc_info[1]):
            frames = traceback.extract_tb(error.__traceback__)[-8:]
            line["exception"] = type(error).__name__
            line["stack"] = [f"{Path(each.filename).name}:{each.lineno}" for each in frames]
        return json.dumps(line, default=str)


def log_as_json(*, verbose: bool = True) -> None:
    """Log to standard error. Without `verbose`, log only what went wrong."""
    handler = logging.StreamHandler()
    handler.setFormatter(JsonLines())
    logging.basicConfig(handlers=[handler], level=logging.WARNING, force=True)
    logging.getLogger("citemem").setLevel(logging.INFO if verbose else logging.WARNING)
