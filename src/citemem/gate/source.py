"""A user's turn as the gate reads it."""

from functools import cached_property
from typing import Any

from citemem.gate.quotes import overlaps, own_sentences
from citemem.gate.statements.cues import cues
from citemem.gate.statements.find import find_statements
from citemem.gate.statements.types import Statement
from citemem.records import Turn
from citemem.store.database import Database
from citemem.text.words import Span
from citemem.transcript.turns import turn_before, turns_before

# Text from a browser or a phone has other spaces. Each is one code point, so spans hold.
_SPACES = dict.fromkeys([0xA0, *range(0x2000, 0x200B), 0x202F], " ")
_ORDERS = frozenset({"instruction", "task", "standing", "for_good", "stop", "you"})


class Source:
    """A user's turn, read once however many proposals cite it."""

    def __init__(self, db: Database, turn: Turn, said: int | None, scripted: bool) -> None:
        self._db = db
        self.turn = turn
        previous = turn_before(db, turn.id)
        self.previous = previous if previous and previous.role == "assistant" else None
        self.said = said
        self._scripted = scripted

    @cached_property
    def sentences(self) -> list[Span]:
        return own_sentences(self.turn.text)

    @cached_property
    def statements(self) -> list[Statement]:
        earlier = [turn.text[:2000] for turn in turns_before(self._db, self.turn.id, 8, ["user"])]
        asked = self.previous.text if self.previous else None
        text = self.turn.text.translate(_SPACES)
        return find_statements(text, previous=asked, earlier=earlier)

    def statements_at(self, span: Span) -> list[Statement]:
        """Those that touch a span, less the ones that only may be news."""
        return [s for s in self.statements if not s.vague and overlaps((s.start, s.end), span)]

    def is_scripted_rule(self, span: Span) -> bool:
        """Whether a program sent these words, and they do more than describe their speaker."""
        if not self._scripted:
            return False
        found = cues(self.turn.text[span[0] : span[1]])
        return "self" not in found or bool(found & _ORDERS)

    def exchange(self, text: str | None = None) -> list[dict[str, Any]]:
        """As `check_support` takes it, perhaps with only a part of the user's turn."""
        asked = [{"role": "assistant", "text": self.previous.text}] if self.previous else []
        words = self.turn.text if text is None else text
        return [*asked, {"role": "user", "text": words, "speaker": self.turn.speaker}]
