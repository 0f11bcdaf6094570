"""A release's fixtures: `python tests/releases/snapshot.py VERSION` writes them, once.

`postgres.sql.gz` is made by hand. The release restores `backup.jsonl` to PostgreSQL and searches
it. Then comes `pg_dump -n citemem --no-owner --no-acl --inserts`, less its settings and comments.
"""

import gzip
import json
import os
import sys
import tempfile
from datetime import UTC, datetime
from pathlib import Path

from citemem import Memory
from citemem.actions.backup import export
from citemem.documents.version_line import without_version
from citemem.store.workspace import Workspace

FILES = ("USER.md", "SOUL.md", "MEMORY.md")
PERSONA = "tutor"


def observe(memory):
    """What a profile shows through the public names, as plain data."""
    facts = [
        [f.id, f.text, f.target, f.basis, f.level, f.status, [e.quote for e in f.evidence]]
        for f in memory.facts(None)
    ]
    return {
        "facts": facts,
        "turns": [[t.session, t.role, t.text, t.at.isoformat(), t.ref] for t in memory.turns()],
        "log": [[change.id, change.at.isoformat(), change.actor] for change in memory.log()],
        "files": {
            name: without_version(memory.path(name).read_bytes().decode())[0] for name in FILES
        },
    }


def _live(memory):
    march = datetime(2026, 3, 2, 9, tzinfo=UTC)
    said = "I live in Berlin. I love chess. I'm allergic to kumquats. I work at Acme."
    memory.record("march", "user", said, at=march, ref="1")
    memory.record("march", "assistant", "Noted.", at=march, ref="2")
    memory.dream()
    memory.record("june", "user", "I live in İzmir now.", at=march.replace(month=6))
    memory.dream()
    memory.forget(2)
    memory.erase(3)
    memory.correct(4, "I work at Northwind.")
    memory.remember("我是素食主义者。", level="seared")
    memory.remember("Be patient.", target="soul")
    memory.remember("A slip.")
    memory.undo(memory.log()[-1].id)
    with memory.path("MEMORY.md").open("a", newline="") as file:
        file.write("\r\n| Host | Port |\r\n|---|---|\r\n| staging | 8443 |\r\n")
    memory.compact("march")
    memory.record("july", "user", "I work at Initech.")
    memory.dream()
    memory.record("july", "user", "I love rowing.")


def write(folder):
    folder.mkdir()
    os.environ["CITEMEM_EMBEDDING_MODEL"] = "none"
    with tempfile.TemporaryDirectory() as home:
        with Memory(home, persona=PERSONA) as memory:
            _live(memory)
            memory.search("Berlin")
            expected = json.dumps(observe(memory), ensure_ascii=False, indent=1)
        (folder / "expected.json").write_text(expected + "\n", encoding="utf-8")
        with Workspace(home) as ws:
            export(ws, folder / "backup.jsonl")
        store = Path(home, "profiles/default/memory.db").read_bytes()
        (folder / "memory.db.gz").write_bytes(gzip.compress(store, mtime=0))


if __name__ == "__main__":
    write(Path(__file__).with_name(sys.argv[1]))
