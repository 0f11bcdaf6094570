"""Leaving out of an imported conversation what was off the record."""

from collections import deque
from collections.abc import Iterable, Iterator

from citemem.importers.conversation import Conversation, Message
from citemem.records.imports import ImportReport
from citemem.store.workspace import Workspace
from citemem.text.times import to_micros
from citemem.transcript.off_record import (
    HASHES_KEPT,
    Standing,
    save_standing,
    standing,
    step,
    withdraw_last_exchange,
)
from citemem.transcript.private_words import PROMPTS_BEFORE, PrivateWords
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
        self._now = Standing()
        self._words = PrivateWords(ws.config, self._key[1])
        self._prompts: deque[str] = deque(maxlen=PROMPTS_BEFORE)
        self._met_private_words = False

    def only(self, messages: Iterable[_Cleaned]) -> Iterator[_Cleaned]:
        """Each exchange is held until the next begins, which may put it off the record."""
        exchange: list[_Cleaned] = []
        for index, (message, turn) in enumerate(messages):
            if index == 0:
                self._now = self._opening(turn)
                self._words.hashes.update(self._now.hashes)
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
        self._now = self._now._replace(state=state)
        self._met_private_words |= state != "on"
        if private := turn.private_words(is_kept=is_kept):
            self._note(private, turn)
        if not is_kept:
            return None
        if turn.role == "user":
            self._prompts.append(turn.text)
            self._words.release(turn.text)
        if (text := self._words.without_echoes(turn.role, turn.text)) == turn.text:
            return turn
        return turn._replace(text=text, digest=turn_hash(self._ws, turn))

    def _note(self, private: str, turn: Incoming) -> None:
        self._words.add(private)
        self._words.release(*self._prompts)
        said = min(to_micros(turn.at or self._ws.clock()), self._ws.now())
        self._now = self._now._replace(until=max(self._now.until, said + HASHES_KEPT))

    def _withdraw(self, exchange: list[_Cleaned]) -> None:
        """Take back the exchange, in case an earlier import of the file stored it."""
        self._report.turns_private += len(exchange)
        self._prompts.clear()
        if exchange:
            self._note(exchange[0][1].private_words(is_kept=False), exchange[0][1])
        if exchange and not self._report.dry_run:
            with self._ws.writing():
                digest = turn_hash(self._ws, exchange[0][1])
                withdraw_last_exchange(self._ws, *self._key, only_hash=digest)

    def _opening(self, first: Incoming) -> Standing:
        """The stored state if the file opens with a reply. Others start on the record."""
        if self._key in self._states:
            return self._states[self._key]
        stored = standing(self._ws, *self._key)
        return stored._replace(state="on") if first.role == "user" else stored

    def finish(self, *, has_grown: bool) -> None:
        """Save the session's state if the file grew. Otherwise a hook may know it better."""
        ws, (host, session) = self._ws, self._key
        now = self._states[self._key] = self._now._replace(hashes=sorted(self._words.hashes))
        if not session or self._report.dry_run:
            return
        stored = standing(ws, host, session)
        is_news = has_grown or stored == Standing()
        if is_news and (self._met_private_words or stored.state != now.state):
            with ws.writing():
                # A hook may have noted words of its own while the file was being read.
                stored = standing(ws, host, session)
                hashes = sorted({*stored.hashes, *now.hashes})
                merged = stored._replace(until=max(stored.until, now.until), hashes=hashes)
                save_standing(ws, host, session, merged._replace(state=now.state))
