"""Leaving out of an imported conversation what was off the record."""

from collections.abc import Iterable, Iterator

from citemem.importers.conversation import Conversation, Message
from citemem.records.imports import ImportReport
from citemem.store.workspace import Workspace
from citemem.transcript.off_record import (
    Standing,
    State,
    save_standing,
    standing,
    step,
    withdraw_last_exchange,
)
from citemem.transcript.turns import Incoming, turn_hash

States = dict[tuple[str | None, str], State]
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
        self._state: State = "on"
        self._met_private_words = False

    def only(self, messages: Iterable[_Cleaned]) -> Iterator[_Cleaned]:
        """Each exchange is held until the next begins, which may put it off the record."""
        exchange: list[_Cleaned] = []
        for index, (message, turn) in enumerate(messages):
            if index == 0:
                self._state = self._opening_state(turn)
            if turn.privacy == "previous" and self._state == "on":
                self._withdraw(exchange)
                exchange = []
            if turn.role == "user" or len(exchange) >= _LONGEST_EXCHANGE:
                yield from exchange
                exchange = []
            self._state, is_kept = step(self._state, turn.role, turn.text, turn.privacy)
            self._met_private_words |= self._state != "on"
            if is_kept:
                exchange.append((message, turn))
            else:
                self._report.turns_private += 1
        yield from exchange

    def _withdraw(self, exchange: list[_Cleaned]) -> None:
        """Take back the exchange, in case an earlier import of the file stored it."""
        self._report.turns_private += len(exchange)
        if exchange and not self._report.dry_run:
            with self._ws.writing():
                digest = turn_hash(self._ws, exchange[0][1])
                withdraw_last_exchange(self._ws, *self._key, only_hash=digest)

    def _opening_state(self, first: Incoming) -> State:
        """The stored state if the file opens with a reply. Others start on the record."""
        if self._key in self._states:
            return self._states[self._key]
        return "on" if first.role == "user" else standing(self._ws, *self._key).state

    def finish(self, *, has_grown: bool) -> None:
        """Save the session's state if the file grew. Otherwise a hook may know it better."""
        ws, (host, session) = self._ws, self._key
        self._states[self._key] = self._state
        if not session or self._report.dry_run:
            return
        stored = standing(ws, host, session)
        is_news = has_grown or stored == Standing()
        if is_news and (self._met_private_words or stored.state != self._state):
            with ws.writing():
                save_standing(ws, host, session, stored._replace(state=self._state))
