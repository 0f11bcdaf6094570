"""The files that show summaries: one log a session, and history.jsonl."""

import json
import re
import sys
from typing import NamedTuple

from citemem.documents import paths
from citemem.documents.layout import GENERATED
from citemem.documents.markdown import inert
from citemem.store.database import Database
from citemem.text.plain import plain
from citemem.text.times import from_micros, stamp
from citemem.transcript.summaries import (
    latest_summaries,
    summarised_sessions,
)

SUMMARIES_SHOWN = 1000
LOG_PATTERNS = ("sessions/*.md", "projects/*/sessions/*.md")


class SessionLog(NamedTuple):
    """`latest` is the number of its last summary, and `at` that summary's time."""

    path: str
    session: int
    name: str
    host: str
    summaries: int
    latest: int
    at: int | None


def session_logs(db: Database) -> dict[str, SessionLog]:
    """Each session's log by its path, which holds the session's number and never its name."""
    logs = {}
    for number, name, host, project, started, *counts in summarised_sessions(db):
        day = "undated" if started is None else from_micros(started).date().isoformat()
        has_folder = project and paths.is_two_way(paths.project_memory(project))
        path = f"{f'projects/{project}/' if has_folder else ''}sessions/{day}-{number}.md"
        logs[path] = SessionLog(path, number, name, host, *counts)
    return logs


def is_session_log(path: str) -> bool:
    return bool(re.fullmatch(r"(projects/[^/]+/)?sessions/(undated|[\d-]{10})-\d+\.md", path))


def log_text(db: Database, log: SessionLog) -> str:
    title = " ".join(f"{log.name} ({log.host})".removesuffix(" ()").split())
    parts = [f"# Session {title}", GENERATED]
    for summary in latest_summaries(db, sys.maxsize, log.session):
        parts += [f"## {stamp(summary.at)}", summary.text.strip()]
    return inert("\n\n".join(parts) + "\n")


def summaries_text(db: Database) -> str:
    summaries = latest_summaries(db, SUMMARIES_SHOWN)
    lines = (json.dumps(plain(summary), ensure_ascii=False) for summary in summaries)
    # JSON allows these in a string, but they drive a terminal, or end a line for some readers.
    breaks = {code: f"\\u{code:04x}" for code in (*range(0x7F, 0xA0), 0x2028, 0x2029)}
    return "".join(line.translate(breaks) + "\n" for line in lines)
