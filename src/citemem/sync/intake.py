"""What taking in one file's records shares: finding rows by uid, and merging versions."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from citemem.config import check_name
from citemem.erase import travelling
from citemem.erase.spans import merged
from citemem.erase.targets import Request, Spans, Targets, summaries_touched, version
from citemem.ledger.facts import find_facts
from citemem.records.sync import Carried
from citemem.store import synced
from citemem.store.metadata import add_set, read_sets, remove_entries
from citemem.store.synced import HELD, SYNCED, UNSENT, Link
from citemem.store.workspace import Workspace
from citemem.sync.carried import Record
from citemem.sync.encoding import Encoder
from citemem.sync.holding import extra_before, is_set_aside
from citemem.sync.notes import project_here
from citemem.sync.versions import merge_values
from citemem.transcript.live import forget_sessions
from citemem.transcript.sessions import SESSIONS, Session, erase_names, hashed_name, open_session


class Waiting(Exception):
    """A record refers to one that has not arrived. It is raised before anything is written."""


class Intake:
    """It lives for one transaction. `late` are the erasures that the file's writer did not know."""

    def __init__(self, ws: Workspace, file: int, late: list[dict[str, Any]], tally: Carried):
        self.ws, self.db = ws, ws.db
        self.file, self.late, self.tally = file, late, tally
        self.encoder = Encoder(ws.db)
        self.new: list[str] = []
        """The uids of the rows that it has added."""
        self.is_stale = False
        """Whether the file holds words that this computer has lost."""
        self.lost_words = False
        self.blanked: Spans = defaultdict(list)
        self.emptied_facts: set[int] = set()
        self.projects: dict[str | None, str | None] = {}
        self._sessions: dict[tuple[Any, ...], int] = {}

    def link(self, uid: str) -> Link | None:
        return next(iter(synced.find_links(self.db, uid=uid)), None)

    def require(self, uids: Iterable[str | None]) -> None:
        wanted = list(set(filter(None, uids)))
        if wanted and SYNCED.count(self.db, uid=wanted) < len(wanted):
            raise Waiting

    def number(self, uid: str | None) -> int | None:
        """None if the record has not arrived, or came with no row."""
        return SYNCED.value(self.db, "id", uid=uid or "") or None

    def new_link(self, kind: str, entry: Record, number: int = 0, **more: Any) -> Link:
        uid, edits = str(entry["uid"]), int(entry["edits"])
        return Link(uid, kind, number, received=1, edits=edits, file=self.file, **more)

    def scoped(self, row: dict[str, Any]) -> dict[str, Any]:
        """With this computer's name for its project. Both that and a persona's name a folder."""
        if row.get("persona"):
            check_name("persona", row["persona"])
        if not (name := row.get("project")):
            return dict(row)
        if name not in self.projects:
            self.projects[name] = project_here(self.db, name)
        return row | {"project": self.projects[name]}

    def session(self, sent: list[Any] | None) -> int | None:
        if sent is not None and tuple(sent) not in self._sessions:
            session = Session(**self.scoped(Session(*sent)._asdict()))
            if is_erased(session.name):
                names = SESSIONS.distinct(self.db, "name") - {session.name}
                self._erase_names([name for name in names if hashed_name(name) == session.name])
            self._sessions[tuple(sent)] = open_session(self.db, session)[0]
        return None if sent is None else self._sessions[tuple(sent)]

    def merge(
        self, link: Link, entry: Record, ours: dict[str, Any], theirs: dict[str, Any]
    ) -> dict[str, Any]:
        """Settle which version is the latest, and give the values that must change here."""
        sent = int(entry["edits"])
        is_newer = None if sent == link.edits else sent > link.edits
        both = {name: merge_values(ours[name], theirs[name], is_newer) for name in ours}
        self.note_version(link, entry, is_behind=both != theirs)
        changes = {name: value for name, value in both.items() if value != ours[name]}
        self.lost_words |= any(ours[name] is not None for name in changes)
        return changes

    def note_version(self, link: Link, entry: Record, *, is_behind: bool) -> None:
        sent = int(entry["edits"])
        edits = max(link.edits, sent + is_behind)
        file = self.file if edits == sent else UNSENT if edits > link.edits else link.file
        values: dict[str, Any] = {"edits": edits, "file": file}
        if link.file == HELD:
            # A computer without the exclusion has sent it, or this one did before it had any.
            extra = extra_before(link) if is_set_aside(link) else entry.get("ties", {})
            values |= {"file": max(file, UNSENT), "extra": extra}
        self.is_stale |= edits > sent
        synced.change_links(self.db, values, uid=link.uid)

    def lose_session_name(self, number: int | None) -> None:
        self._erase_names(SESSIONS.column(self.db, "name", id=number or 0))

    def _erase_names(self, names: list[str]) -> None:
        if names:
            erase_names(self.db, names)
            forget_sessions(self.db, names)
            self.encoder = Encoder(self.db)
            self.lost_words = True

    def replace_sets(self, numbers: list[int], sets: list[dict[str, Any]]) -> list[int]:
        """Take entries out of these sets of metadata. One that has other entries is made anew."""
        old, found = read_sets(self.db, numbers), []
        for number, entries in zip(numbers or [0] * len(sets), sets, strict=True):
            own = old.get(number, {})
            if number and all(key in own and own[key] == entries[key] for key in entries):
                remove_entries(self.db, [(number, key) for key in own.keys() - entries.keys()])
                found.append(number)
            else:
                found.append(add_set(self.db, entries))
        return found

    def finish_blanking(self) -> None:
        """Words that left a row must leave the traces, the index and the files too."""
        if self.lost_words:
            found = Targets(Request(), version(self.db))
            found.facts = find_facts(self.db, id=list(self.emptied_facts))
            found.turns = {turn: merged(spans) for turn, spans in self.blanked.items()}
            found.summaries = summaries_touched(self.db, found)
            travelling.commit(self.ws, found)


def is_erased(session_name: str) -> bool:
    return hashed_name(session_name) == session_name


def name_left(session: list[Any] | None) -> str:
    """For merging versions: empty once a session or its name has been erased."""
    return "" if session is None or is_erased(session[0]) else "named"
