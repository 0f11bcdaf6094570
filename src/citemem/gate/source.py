"""A user's turn as the gate reads it."""

from functools import cached_property
from typing import Any

from citemem.gate.extract.find import find_statements
from citemem.gate.extract.requests import to_remember
from citemem.gate.extract.sentences import OwnWords, own_words
from citemem.gate.extract.sincere import sincere_spans
from citemem.gate.extract.statement import Statement
from citemem.gate.extract.traits import describes_speaker
from citemem.gate.quotes import overlaps
from citemem.records import Turn
from citemem.store.database import Database
from citemem.text.words import Span
from citemem.transcript.turns import turn_before, turns_before

# Text from a browser or a phone has other spaces. Each is one code point, so no span moves.
_SPACES = dict.fromkeys([0xA0, *range(0x2000, 0x200B), 0x202F], " ")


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
    def _own(self) -> OwnWords:
        return own_words(self.turn.text.translate(_SPACES))

    @property
    def sentences(self) -> tuple[Span, ...]:
        return self._own.unquoted

    @cached_property
    def sincere(self) -> list[Span]:
        return sincere_spans(self._own, self._earlier)

    @cached_property
    def statements(self) -> list[Statement]:
        return find_statements(
            self._own.text,
            previous=self.previous.text if self.previous else None,
            earlier=self._earlier,
            prompt_of_last=self._prompt_of_last,
        )

    def _prompt_of_last(self) -> str | None:
        """The assistant's turn that the user's last turn before this one answered."""
        last = turns_before(self._db, self.turn.id, 1, ["user"])
        prompt = turn_before(self._db, last[0].id) if last else None
        return prompt.text if prompt and prompt.role == "assistant" else None

    @cached_property
    def endorsed(self) -> list[Statement]:
        """The assistant's words that the user asked us to remember."""
        is_asked = self.previous and any(to_remember(self.turn.text, s) for s in self.sentences)
        return [one for one in self.statements if one.endorses] if is_asked else []

    @cached_property
    def _earlier(self) -> list[str]:
        turns = turns_before(self._db, self.turn.id, 8, ["user"])
        return [turn.text[:2000].translate(_SPACES) for turn in turns]

    def statements_at(self, span: Span) -> list[Statement]:
        """The statements that touch a span, except those that can only end a fact."""
        return [s for s in self.statements if not s.only_ends and overlaps((s.start, s.end), span)]

    def is_scripted_rule(self, span: Span) -> bool:
        """Whether a program sent these words, and they do more than describe their speaker."""
        return self._scripted and not describes_speaker(self.turn.text[span[0] : span[1]])

    def exchange(self, text: str | None = None) -> list[dict[str, Any]]:
        """The turn and the one that it answers, for `check_support`. `text` replaces its words."""
        asked = [{"role": "assistant", "text": self.previous.text}] if self.previous else []
        words = self.turn.text if text is None else text
        return [*asked, {"role": "user", "text": words, "speaker": self.turn.speaker}]
