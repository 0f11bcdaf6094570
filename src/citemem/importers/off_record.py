"""Leaving out of an imported conversation what was off the record."""

from collections.abc import Iterable, Iterator

from citemem.importers.conversation import Conversation, Message
from citemem.records.imports import ImportReport
from citemem.store.workspace import Workspace
from citemem.transcript.off_record import (
    Standing,
    save_standing,
    standing,
    step,
    withdraw_last_exchange,
)
from citemem.transcript.private_words import are_readable
from citemem.transcript.sessions import find_session
from citemem.transcript.turn_rows import TURNS
from citemem.transcript.turns import Incoming, turn_hash

States = dict[tuple[str | None, str], Standing]
"""Where this import left each session, by host and name. A file may interleave several."""

_Cleaned = tuple[Message, Incoming]
_LONGEST_EXCHANGE = 50


class OnTheRecord:
    """Filters one conversation's messages, and then notes where its session stands."""

    def __init__(
        self, ws: Workspace, conversation: Conversation, states: States, report: ImportReport
    ) -> None:
        self._ws = ws
        self._key = (conversation.host, conversation.session or "")
        self._states = states if conversation.session else {}
        self._report = report
        self._name = conversation.session or ""
        self._now = Standing()
        self._met_private_words = False

    def only(self, messages: Iterable[_Cleaned]) -> Iterator[_Cleaned]:
        """Each exchange is held until the next begins, which may put it off the record."""
        exchange: list[_Cleaned] = []
        for index, (message, turn) in enumerate(messages):
            if index == 0:
                self._now = self._opening(turn)
            if turn.privacy == "previous" and self._now.state == "on":
                self._withdraw(exchange)
                exchange = []
            if turn.role == "user" or len(exchange) >= _LONGEST_EXCHANGE:
                yield from exchange
                exchange = []
            if kept := self._admit(turn):
                exchange.append((message, kept))
            else:
                self._report.turns_private += 1
        yield from exchange

    def _admit(self, turn: Incoming) -> Incoming | None:
        state, is_kept = step(self._now.state, turn.role, turn.text, turn.privacy)
        private = turn.private_words(is_kept=is_kept)
        self._now = self._now._replace(state=state).noting(private, self._name)
        self._met_private_words |= state != "on"
        if not is_kept:
            return None
        if (text := self._now.screened(turn.role, turn.text, self._name)) == turn.text:
            return turn
        return turn._replace(text=text, digest=turn_hash(self._ws, turn)) if text else None

    def _withdraw(self, exchange: list[_Cleaned]) -> None:
        """Take back the exchange, in case an earlier import of the file stored it."""
        self._report.turns_private += len(exchange)
        if exchange:
            self._now = self._now.noting(exchange[0][1].private_words(is_kept=False), self._name)
        if exchange and not self._report.dry_run:
            with self._ws.writing():
                digest = turn_hash(self._ws, exchange[0][1])
                withdraw_last_exchange(self._ws, *self._key, only_hash=digest)

    def _opening(self, first: Incoming) -> Standing:
        """The stored state if the file opens with a reply. Others start on the record.

        Hashes that can no longer be read are passed over if the file has the whole conversation.
        """
        if self._key in self._states:
            return self._states[self._key]
        ws, stored = self._ws, standing(self._ws, *self._key)
        if stored.words and not are_readable(stored.words, self._name):
            session = find_session(ws.db, self._name, self._key[0]) or 0
            opening = [row["hash"] for row in TURNS.page(ws.db, ["hash"], 0, 1, session=session)]
            if first.privacy or opening == [turn_hash(ws, first)]:
                stored = stored._replace(words=())
        return Standing("on" if first.role == "user" else stored.state, words=stored.words)

    def finish(self, *, has_grown: bool) -> None:
        """Save the session's state if the file grew. Otherwise a hook may know it better."""
        ws, (host, session) = self._ws, self._key
        self._states[self._key] = self._now
        if not session or self._report.dry_run:
            return
        stored = standing(ws, host, session)
        is_news = has_grown or stored == Standing()
        if is_news and (self._met_private_words or stored.state != self._now.state):
            with ws.writing():
                now = stored._replace(state=self._now.state)
                save_standing(ws, host, session, now.noting("", session, self._now.words))
