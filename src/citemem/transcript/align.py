"""Adding an imported conversation to the turns already there, without doubling any."""

from collections import Counter
from collections.abc import Iterable

from citemem.store.workspace import Workspace
from citemem.text.labels import check_label
from citemem.transcript import turn_rows
from citemem.transcript.sessions import Session, find_session, open_session
from citemem.transcript.turns import Incoming, append, turn_hash


class Aligner:
    """Takes one session's messages in order, a batch at a time.

    A message is known if the session has its ref, or has as many turns of its role and text as
    have now come by. Erased turns keep their hashes, so they count too.
    """

    def __init__(self, ws: Workspace, session: Session) -> None:
        self._ws = ws
        self._session = session
        self._read_to = 0
        self._refs: dict[str, str] = {}
        self._unmatched: Counter[str] = Counter()

    def add(self, messages: Iterable[Incoming], *, dry_run: bool = False) -> int:
        """Store what is new among messages that `clean` has passed, and count it."""
        hashed = [(message, turn_hash(self._ws, message)) for message in messages]
        if dry_run:
            return len(self._new(hashed))
        with self._ws.writing():
            new = self._new(hashed)
            if new:
                session_id, automated = open_session(self._ws.db, self._session)
                session = self._session._replace(automated=automated)
                self._read_to = append(self._ws, session_id, session, new) + len(new) - 1
        return len(new)

    def _new(self, hashed: list[tuple[Incoming, str]]) -> list[tuple[Incoming, str]]:
        self._catch_up()
        new = []
        for message, digest in hashed:
            key = message.role + digest
            if message.ref is not None and message.ref in self._refs:
                self._match(self._refs[message.ref])
                self._refs[message.ref] = ""
                continue
            if message.ref is not None:
                self._refs[message.ref] = ""
            if not self._match(key):
                new.append((message, digest))
        return new

    def _match(self, key: str) -> bool:
        if self._unmatched[key] <= 0:
            return False
        self._unmatched[key] -= 1
        return True

    def _catch_up(self) -> None:
        """Read what the session has gained, perhaps from a hook or another import just now."""
        db, name = self._ws.db, check_label("session", self._session.name)
        session = find_session(db, name, self._session.host) or 0
        rows = turn_rows.in_order(db, ["role", "hash", "ref"], self._read_to, session=session)
        for turn_id, role, digest, ref in rows:
            self._read_to = turn_id
            self._unmatched[role + digest] += 1
            if ref is not None:
                self._refs[ref] = role + digest
