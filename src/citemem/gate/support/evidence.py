"""Gathering what one speaker said that bears on a claim."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from citemem.gate.support.answers import answered
from citemem.gate.support.conflicts import says
from citemem.gate.support.dialogue import Sentence, Turn, own_sentences
from citemem.gate.support.lexicon import lexicon
from citemem.gate.support.reading import Reading
from citemem.gate.support.stance import Mood
from citemem.gate.support.tokens import Token, tokenise

_MOST_SENTENCES = 24
_LONGEST_SENTENCE = 2000
_CONTEXT = 600


@dataclass
class Evidence:
    """A speaker's sentences, read, and the words of the turns that they were replying to."""

    reading: Reading = field(default_factory=Reading)
    texts: list[str] = field(default_factory=list)
    answers: set[int] = field(default_factory=set)
    """The sentences made from a question and its answer."""

    context: list[Token] = field(default_factory=list)
    between_people: bool = False
    unheard: set[str] = field(default_factory=set)
    """Stems from the turn after the speaker's last: they cannot have been replying to it."""

    def add(self, text: str, tokens: list[Token], source: Sentence) -> None:
        if tokens:
            self.reading.add(tokens, len(self.texts), Mood.FACT if source.meant else Mood.UNREAL)
            self.texts.append(text)


def gather(claim: str, turns: Sequence[Turn], speaker: str) -> Evidence:
    """Read the speaker's own sentences; in a long dialogue, those nearest the claim's words."""
    own = [
        (index, position, sentence)
        for index, turn in enumerate(turns)
        if turn.role == "user" and turn.speaker == speaker
        for position, sentence in enumerate(own_sentences(turn.text))
    ]
    cues = _cues(claim)
    evidence = Evidence()
    for number in _nearest([sentence for _, _, sentence in own], cues):
        index, position, sentence = own[number]
        if not position and index and _is_prompt(turns[index - 1], speaker):
            _add_reply(evidence, claim, turns[index - 1], sentence)
        text = _around_cue(sentence.text, cues)
        evidence.add(text, tokenise(text), sentence)
    if turns[-1].role != "user" or turns[-1].speaker != speaker:
        evidence.unheard = {token.stem for token in tokenise(turns[-1].text[:_CONTEXT])}
    evidence.between_people = bool(speaker) and any(t.speaker not in ("", speaker) for t in turns)
    return evidence


def _is_prompt(turn: Turn, speaker: str) -> bool:
    return turn.role == "assistant" or (turn.role == "user" and turn.speaker != speaker)


def _add_reply(evidence: Evidence, claim: str, prompt: Turn, reply: Sentence) -> None:
    evidence.context += tokenise(prompt.text[-_CONTEXT:])
    claimed = {token.stem.removesuffix(":00") for token in tokenise(claim)}
    for answer in answered(prompt.text, reply.text[:_CONTEXT]):
        given = {stem.removesuffix(":00") for stem in answer.given}
        # A question's words count only in a claim that also uses the answer.
        if not given or any(says(stem, other) for stem in given for other in claimed):
            evidence.answers.add(len(evidence.texts))
            evidence.add(" ".join(token.form for token in answer.tokens), answer.tokens, reply)


def _cues(claim: str) -> re.Pattern[str]:
    """A quick search for the claim's words and their synonyms."""
    stems = {token.stem for token in tokenise(claim) if token.is_content}
    stems = stems.union(*(lexicon().said_by.get(stem, ()) for stem in stems))
    starts = sorted({re.escape(stem[:5].removesuffix("e")) for stem in stems}) or ["$"]
    return re.compile(rf"\b(?:{'|'.join(starts)})", re.IGNORECASE)


def _nearest(sentences: list[Sentence], cues: re.Pattern[str]) -> list[int]:
    """The sentences with most of the claim's words, the later first, and their neighbours."""
    count = len(sentences)
    if count <= _MOST_SENTENCES:
        return list(range(count))
    hits = [len({cue.lower() for cue in cues.findall(sentence.text)}) for sentence in sentences]
    best = sorted(range(count), key=lambda i: (hits[i], i))[-_MOST_SENTENCES // 3 :]
    chosen = {i + step for i in best for step in (-1, 0, 1)} | {count - 1}
    return sorted(i for i in chosen if 0 <= i < count)


def _around_cue(text: str, cues: re.Pattern[str]) -> str:
    """An endless sentence is read only around the place with most of the claim's words."""
    if len(text) <= _LONGEST_SENTENCE:
        return text
    step = _LONGEST_SENTENCE // 4
    start = max(
        range(0, len(text), step), key=lambda at: len(set(cues.findall(text, at, at + 2 * step)))
    )
    return text[max(0, start - step) : start + 3 * step]
