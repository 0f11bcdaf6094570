"""From the caller's turns to the sentences that may count as evidence."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from citemem.errors import InputError, LimitError
from citemem.gate.extract.sentences import own_words
from citemem.gate.extract.sincere import sincere_spans
from citemem.gate.support.passage import Reply
from citemem.text.terms import term_set

LONGEST_CLAIM = 10_000
LONGEST_DIALOGUE = 4_000_000
_SHAPE = 'Give a list of turns like {"role": "user", "text": "…"}.'
_MOST_TURNS = 6
_EARLIER_TURNS, _EARLIER_CHARACTERS = 8, 2000


@dataclass(frozen=True)
class Turn:
    role: str
    text: str
    speaker: str


class Dialogue:
    """Turns that are read only when a claim needs them, and then once."""

    def __init__(self, turns: list[Turn]) -> None:
        self._turns = turns
        self._terms = [term_set(turn.text) for turn in turns]
        self._replies: dict[int, Reply] = {}
        self.terms: frozenset[str] = frozenset().union(*self._terms)
        self.names = " ".join(dict.fromkeys(turn.speaker for turn in turns))

    def replies_near(self, claim: str) -> dict[str, list[Reply]]:
        """By speaker, the user's turns that have most of the claim's words, and the last one."""
        wanted = term_set(claim)
        own = [index for index, turn in enumerate(self._turns) if turn.role == "user"]
        ranked = sorted(own, key=lambda index: len(wanted & self._terms_around(index)))
        found: dict[str, list[Reply]] = {}
        for index in sorted({*ranked[-_MOST_TURNS:], *own[-1:]}):
            if index not in self._replies:
                self._replies[index] = self._read(index)
            if self._replies[index].sentences:
                found.setdefault(self._turns[index].speaker, []).append(self._replies[index])
        return found

    def _terms_around(self, index: int) -> frozenset[str]:
        is_prompted = self._prompt(index)
        return self._terms[index] | self._terms[index - 1] if is_prompted else self._terms[index]

    def _prompt(self, index: int) -> str:
        """The turn before, if it is the assistant's or another person's."""
        turn, before = self._turns[index], self._turns[index - 1]
        is_another = before.role == "user" and before.speaker != turn.speaker
        return before.text if index and (before.role == "assistant" or is_another) else ""

    def _read(self, index: int) -> Reply:
        turn = self._turns[index]
        earlier = [
            one.text[:_EARLIER_CHARACTERS]
            for one in self._turns[:index]
            if one.role == "user" and one.speaker == turn.speaker
        ]
        spans = sincere_spans(own_words(turn.text), earlier=earlier[-_EARLIER_TURNS:])
        return Reply(self._prompt(index), [turn.text[start:end] for start, end in spans])


def checked_claim(claim: object) -> str:
    """The claim, or an error that says what is wrong with it."""
    if not isinstance(claim, str) or not claim.strip():
        raise InputError("The claim is empty or is not text. Give the sentence to check.")
    if len(claim) > LONGEST_CLAIM:
        raise LimitError(f"The claim is over {LONGEST_CLAIM:,} characters. Check it in parts.")
    return claim.strip()


def checked_turns(turns: object) -> list[Turn]:
    """The turns, or an error that says which one is malformed."""
    if isinstance(turns, str | bytes) or not isinstance(turns, Sequence):
        raise InputError(f"The turns are not a list. {_SHAPE}")
    found = [_checked_turn(number, turn) for number, turn in enumerate(turns, 1)]
    if sum(len(turn.text) for turn in found) > LONGEST_DIALOGUE:
        raise LimitError(
            f"The turns are over {LONGEST_DIALOGUE:,} characters. Give only those the claim cites."
        )
    return found


def _checked_turn(number: int, turn: object) -> Turn:
    if not isinstance(turn, Mapping):
        raise InputError(f"Turn {number} is not a mapping. {_SHAPE}")
    role, text, speaker = turn.get("role"), turn.get("text"), turn.get("speaker")
    if not isinstance(role, str) or not isinstance(text, str):
        raise InputError(f'Turn {number} lacks a "role" or a "text" that is a string. {_SHAPE}')
    if not isinstance(speaker, str | None):
        raise InputError(f'The "speaker" of turn {number} is not a string. Give a name or none.')
    return Turn(role.strip().lower(), text, (speaker or "").strip())
