"""From the caller's turns to the sentences that may count as evidence."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

from citemem.errors import InputError, LimitError
from citemem.text.ownwords import own_spans
from citemem.text.sentences import sentences

LONGEST_CLAIM = 10_000
LONGEST_DIALOGUE = 4_000_000
_SHAPE = 'Give a list of turns like {"role": "user", "text": "…"}.'
_PRETENCE = re.compile(
    r"(?i)(?:^|[,:;] |\b(?:let['’]?s|please|now|and) |^just )"
    r"(?:pretend|imagine|suppose|role-?play)\b"
    r"|\b(?:hypothetical(?:ly)?|in this (?:story|game|scenario|role-?play)|let['’]?s (?:say|assume)"
    r"|let['’]?s play|in character|thought experiment|for the sake of argument)\b"
)
_EARNEST = re.compile(
    r"(?i)\b(?:in real life|in reality|irl|out of character|seriously though|for real|back to)\b"
)
_TAKEN_BACK = re.compile(
    r"(?i)\b(?:(?:just|only|i['’]?m|i am|i was) (?:kidding|joking)|jk|scratch that|ignore that"
    r"|that(?:['’]s| is| was) (?:a lie|a joke|not true|wrong)|i lied|said no one ever)\b"
    r"|^(?:kidding|joking|not really|as if|yeah,? right|i wish)\W*$|(?:\s/s|\.\.\. ?not)\W*$"
)


@dataclass(frozen=True)
class Turn:
    role: str
    text: str
    speaker: str


@dataclass(frozen=True)
class Sentence:
    """One of the user's own sentences."""

    text: str
    meant: bool = True
    """False inside a game of pretend, and for what was taken back."""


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


def split(text: str) -> list[str]:
    """A text's sentences."""
    return [text[start:end] for start, end in sentences(text)]


@lru_cache(maxsize=8)
def own_sentences(text: str) -> tuple[Sentence, ...]:
    """The sentences of a user's turn that are theirs. Cached: one turn backs many claims."""
    own = [sentence for start, end in own_spans(text) for sentence in split(text[start:end])]
    found = list(_with_pretence(own))
    for index, sentence in enumerate(own):
        if taken_back := _TAKEN_BACK.search(sentence):
            opens = len(sentence[: taken_back.start()].split()) < 3
            if (target := index - opens) >= 0:
                found[target] = replace(found[target], meant=False)
    return tuple(found)


def _with_pretence(texts: list[str]) -> Iterator[Sentence]:
    """What follows "let's pretend" is not meant, until the user says that it is."""
    pretending = False
    for text in texts:
        pretending = pretending and not _EARNEST.search(text)
        opening = _PRETENCE.search(text)
        yield Sentence(text, meant=not pretending and not (opening and opening.start() < 20))
        pretending = pretending or bool(opening)
