"""Computers that each have a home, a clock and a copy of the folder, and a carrier between them."""

import re
import shutil
import zlib
from collections import Counter
from datetime import UTC, datetime, timedelta
from itertools import chain, count

from residue import holders

from citemem.actions import editing, sync, turns
from citemem.actions.opening import OpenProfile
from citemem.actions.verify import verify
from citemem.documents.sync import changing
from citemem.documents.sync import sync as take_in_edits
from citemem.documents.version_line import without_version
from citemem.ledger.blocks import find_blocks
from citemem.ledger.draft import Assertion
from citemem.ledger.facts import find_facts, with_evidence
from citemem.ledger.ops import TEXTS, Citation
from citemem.transcript import turn_rows
from citemem.transcript.summaries import SUMMARIES

START = datetime(2026, 6, 1, 12, tzinfo=UTC)


class Computer:
    def __init__(self, network, name, *, skew=0, **options):
        self.network, self.name, self.skew = network, name, timedelta(days=skew)
        self.home, self.folder = network.root / name / "home", network.root / name / "shared"
        self.folder.mkdir(parents=True, exist_ok=True)
        self.inbox, self.notices, self.options = [], [], options
        self.open()

    def open(self, **options):
        options = {"clock": self.now, "notify": self.notices.append} | self.options | options
        self.ws = OpenProfile(self.home, **options)
        return self.ws

    def reopen(self, **options):
        self.ws.close()
        return self.open(**options)

    def now(self):
        return self.network.now() + self.skew

    def join(self, **options):
        return self.carried(sync.join, self.folder, name=self.name, **options)

    def sync(self):
        return self.carried(sync.sync)

    def carried(self, action, *arguments, **options):
        """Run an action, and post to the others whatever it did to the folder."""
        before = self.files()
        try:
            return action(self.ws, *arguments, **options)
        finally:
            after = self.files()
            assert all(after[path] == before[path] for path in after.keys() & before.keys())
            news = [(path, after[path]) for path in sorted(after.keys() - before.keys())]
            news += [(path, None) for path in sorted(before.keys() - after.keys())]
            for other in self.network.computers:
                other.inbox += news if other is not self else []

    def files(self):
        found = (file for file in self.folder.rglob("*") if file.is_file())
        return {file.relative_to(self.folder).as_posix(): file.read_bytes() for file in found}

    def batches(self):
        return sorted(self.folder.rglob("*.batch"), key=lambda file: file.name)

    def put(self, path, data):
        file = self.folder / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.unlink(missing_ok=True) if data is None else file.write_bytes(data)

    def fetch(self):
        while self.inbox:
            self.put(*self.inbox.pop(0))
        return self

    def remember(self, text, **options):
        return editing.remember(self.ws, text, **options)

    def say(self, text, session="chat", role="user", **options):
        return turns.record(self.ws, session, role, text, **options)

    def learn(self, turn, text=None):
        """Write what Dream would, without loading its models."""
        cited = [Citation(turn.id, 0, len(turn.text))]
        with changing(self.ws, "dream", "dream") as draft:
            said = Assertion(text or turn.text, "stated", self.ws.now(), evidence=cited)
            return draft.new_fact(said)

    def edit(self, change, path="USER.md"):
        take_in_edits(self.ws)
        file = self.ws.folder / path
        file.write_text(change(file.read_text("utf-8")), "utf-8")
        take_in_edits(self.ws)

    def shown(self, path="USER.md"):
        return without_version((self.ws.folder / path).read_text("utf-8"))[0]

    def texts(self, status="active"):
        return sorted(fact.text for fact in find_facts(self.ws.db, status=status))

    def number(self, text):
        (fact,) = [f for f in find_facts(self.ws.db, status="active") if f.text == text]
        return fact.id

    def history(self):
        return TEXTS.column(self.ws.db, "body")

    def said(self):
        return [turn.text for turn in turns.list_turns(self.ws)]

    def memory(self):
        """All that must be the same on every computer, with no number in it."""
        db = self.ws.db
        rows = find_facts(db)
        words = {row.id: re.sub(r"#\d+", "#", row.text) for row in rows}
        active = {row.lineage: row.text for row in rows if row.status == "active"}
        facts = [
            (
                *(words[row.id], row.status, row.level, row.basis, row.topic, row.doc, row.said),
                *(row.sources, row.valid_until, row.reason, words.get(row.superseded_by)),
                sorted((each.session, each.quote) for each in fact.evidence),
                sorted(words[number] for number in fact.replaces),
            )
            for row, fact in zip(rows, with_evidence(db, rows), strict=True)
        ]
        columns = ("session_name", "role", "text", "at", "hidden", "project")
        spoken = [tuple(row[name] for name in columns) for row in turn_rows.with_sessions(db)]
        lines = [
            (block.doc, block.position, block.source, active.get(block.lineage))
            for block in find_blocks(db)
        ]
        parts = facts, spoken, lines, SUMMARIES.column(db, "text")
        return [sorted(map(repr, part)) for part in parts]

    def holds(self, *words):
        """The files of its home, and of its copy of the folder, that hold any of the words."""
        found = holders(self.home, *words)
        for path, data in self.files().items():
            header, _, body = data.partition(b"\n")
            text = data.decode(errors="replace")
            if header.endswith(b"plain"):
                # A file that is cut short gives what it can.
                text = zlib.decompressobj().decompress(body).decode("unicode_escape", "replace")
            found += [path] if any(word.lower() in text.lower() for word in words) else []
        return found

    def assert_sound(self):
        assert [check for check in verify(self.ws).checks if check.outcome != "ok"] == []


class Network:
    def __init__(self, root):
        self.root, self.computers = root, []
        self._ticks, self._start = count(), START

    def now(self):
        return self._start + timedelta(milliseconds=next(self._ticks))

    def wait(self, **span):
        self._start += timedelta(**span)

    def add(self, name, *, join=True, **options):
        new = Computer(self, name, **options)
        self._connect(new)
        if join:
            new.join()
        return new

    def copy(self, original, name):
        """A home copied whole. If it had joined, it still names the original's folder."""
        original.ws.close()
        shutil.copytree(original.home, self.root / name / "home")
        original.open()
        new = Computer(self, name, **original.options)
        self._connect(new, like=original)
        if folder := new.ws.db.mark("sync.folder"):
            new.ws.db.set_mark("sync.folder", folder.replace(str(original.folder), str(new.folder)))
        return new

    def _connect(self, new, like=None):
        if like := like or next(iter(self.computers), None):
            shutil.copytree(like.folder, new.folder, dirs_exist_ok=True)
            new.inbox += like.inbox
            if not like.ws.db.mark("sync.folder") or not new.ws.db.mark("sync.folder"):
                new.fetch()
        self.computers.append(new)

    def settle(self):
        """Deliver and sync until nothing moves. Then all must have the same memory."""
        for _ in range(8):
            reports = [computer.fetch().sync() for computer in self.computers]
            waiting = [path for each in self.computers for path, _ in each.inbox]
            if not any(r.sent or r.received for r in reports) and not waiting:
                break
        else:
            raise AssertionError("the computers never fall quiet")
        assert [report.state.problems for report in reports] == [()] * len(reports)
        first, *others = (Counter(chain(*computer.memory())) for computer in self.computers)
        for other in others:
            assert other == first, "\n".join(
                ["they differ:", *(first - other), "", *(other - first)]
            )

    def close(self):
        for computer in self.computers:
            computer.ws.close()
