"""Choosing the few sentences of a dialogue that the model reads for a claim."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from citemem.text.sentences import sentences
from citemem.text.terms import term_set

_USER_CHARACTERS, _PROMPT_CHARACTERS = 600, 220
_PROMPT_TAIL = 4000
_SHORT_REPLY = 8
_PIECE = re.compile(r"\S.{0,199}(?=\s|$)|\S{200}", re.DOTALL)


class Reply(NamedTuple):
    """The sentences that a user meant in one turn, and the turn that they were answering."""

    prompt: str
    sentences: Sequence[str]


def excerpts(claim: str, replies: Sequence[Reply]) -> list[Reply]:
    """The parts of the replies that bear on the claim, in their order."""
    wanted = term_set(claim)
    pieces = [
        (number, piece)
        for number, reply in enumerate(replies)
        for sentence in reply.sentences
        for piece in _PIECE.findall(sentence)
    ]
    chosen: dict[int, list[str]] = {}
    for index in _nearest([piece for _, piece in pieces], wanted, _USER_CHARACTERS):
        number, piece = pieces[index]
        chosen.setdefault(number, []).append(piece)
    unsaid = wanted.difference(*(term_set(piece) for own in chosen.values() for piece in own))
    return [Reply(_prompt(replies[number], unsaid), own) for number, own in chosen.items()]


def passage(replies: Sequence[Reply]) -> str:
    """The replies as one text. The model was fitted on this layout."""
    return " ".join(
        (f"Assistant: “{prompt}” Me: " if prompt else "Later: " * bool(number)) + " ".join(own)
        for number, (prompt, own) in enumerate(replies)
    )


def _prompt(reply: Reply, unsaid: frozenset[str]) -> str:
    """The end of the turn before, and its sentences that hold the claim's missing words.

    It is left out unless it asks something, has such words, or got only a short reply.
    """
    tail = reply.prompt[-_PROMPT_TAIL:]
    pieces = [piece for start, end in sentences(tail) for piece in _PIECE.findall(tail[start:end])]
    is_short = len(reply.sentences[0].split()) <= _SHORT_REPLY
    if not pieces or not (is_short or "?" in pieces[-1] or unsaid & term_set(tail)):
        return ""
    room = max(_PROMPT_CHARACTERS - len(pieces[-1]), _PROMPT_CHARACTERS * bool(unsaid) // 2)
    chosen = _nearest(pieces[:-1], unsaid, room)
    return " ".join([*(pieces[index] for index in chosen), pieces[-1]])


def _nearest(pieces: list[str], wanted: frozenset[str], room: int) -> list[int]:
    """The pieces with the rarest wanted words and their neighbours, the later first, until full."""
    found = [term_set(piece) & wanted for piece in pieces]
    counts = Counter(term for shared in found for term in shared)
    own = [0.0, *(sum(1 / counts[term] for term in sorted(shared)) for shared in found), 0.0]
    ranks = [(own[i + 1] + max(own[i], own[i + 2]) / 2, i) for i in range(len(pieces))]
    chosen: list[int] = []
    for rank, index in sorted(ranks, reverse=True):
        room -= len(pieces[index])
        if room < 0 and (chosen or not rank):
            break
        chosen.append(index)
    return sorted(chosen)
