"""The parts of a reply that rest on a statement which has since been taken back.

What people say beside a question is usually meant to shape the answer. So the reply goes with the
statement, unless the form of the question or the reply's meaning shows that it stands apart.
"""

import re
from collections.abc import Sequence
from operator import mul

from citemem.recall.ended import FRAME
from citemem.recall.lexicon import blend, look_up
from citemem.recall.state import read_state
from citemem.store.workspace import Workspace
from citemem.text.sentences import sentences
from citemem.text.terms import term_set
from citemem.text.words import BLANK, Span
from citemem.text.work_talk import is_work_talk

_ROOT = 5
"""Terms that begin with so many like letters count as one, as "allergic" and "allergy" do."""
# Cosines of blended word vectors, which lie around 0 for unrelated texts.
_UNRELATED, _RELATED, _CLOSELY_RELATED = 0.04, 0.17, 0.3
_NEARER, _FAR_NEARER = 0.15, 0.3

_NEW_SUBJECT = r"(?im)^\W*(?:also|anyway|by the way|btw|unrelated|separately|on another|another q)"
_ASKS_ADVICE = (
    r"(?i)\b(?:should|recommend\w*|suggest\w*|ideas?|tips?|advi[cs]e|plan|pick|choose|best|good"
    r"|worth|suits?|safe|(?:can|could) (?:i|we)|(?:give|help|for) me)\b"
)
_ASKS_A_FACT = (
    r"(?im)^\W*(?:why|who|how|when did|what (?:is|was|does|\w+ed)|which \w+ (?:does|is))\b"
)
_ABOUT_THE_USER = r"(?i)\byour?\b(?! (?:need|can|could|should|have to|may)\b)"


def resting_on(ws: Workspace, reply: str, prompt: str, cited: Sequence[Span]) -> list[Span]:
    """The reply's sentences that rest on the `cited` or erased sentences of its prompt."""
    gone: list[str] = []
    kept: list[str] = []
    for start, end in sentences(with_erased_stops(prompt)):
        is_gone = BLANK in prompt[start:end] or any(start < b and a < end for a, b in cited)
        (gone if is_gone else kept).append(prompt[start:end])
    statement, rest, every = "\n".join(gone), "\n".join(kept), sentences(reply)
    if len(term_set(rest)) < 2:
        return every  # There was nothing else to reply to.
    likeness, roots, asks_advice = _Likeness(ws), _roots(statement), re.search(_ASKS_ADVICE, rest)

    def lead(text: str) -> float:
        return likeness(rest, text) - likeness(statement, text)

    def answers(text: str) -> bool:
        return lead(text) >= _NEARER or bool(not asks_advice and _roots(rest) & _roots(text))

    def speaks_to_it(sentence: str) -> bool:
        if BLANK in sentence or roots & _roots(sentence):
            return True
        if likeness(statement, sentence) >= _RELATED and lead(sentence) < _FAR_NEARER:
            return True
        return bool(re.search(_ABOUT_THE_USER, sentence)) and not is_work_talk(sentence)

    left = {span: text for span in every if not speaks_to_it(text := reply[slice(*span)])}
    if not _stands_apart(statement, rest, reply):
        is_unrelated = likeness.knows(statement, reply) and likeness(statement, reply) < _UNRELATED
        if asks_advice and (BLANK in statement or len(left) < len(every)):
            return every
        if not (is_unrelated or answers(reply)):
            return every
    # Erased words cannot be compared, so each of several sentences must show what it is about.
    if BLANK in statement and sum(len(term_set(text)) > 1 for text in left.values()) > 1:
        left = {span: text for span, text in left.items() if is_work_talk(text) or answers(text)}
    return [span for span in every if span not in left]


def with_erased_stops(text: str) -> str:
    """The text with the full stops that were blanked with their sentences put back."""
    return re.sub(f"(?<={BLANK}{{9}}){BLANK}(?= [A-Z])", ".", text)


def recalling(ws: Workspace, reply: str, statements: Sequence[str]) -> list[Span]:
    """The sentences of a later reply in the conversation that are close in meaning to these."""
    likeness = _Likeness(ws)
    return [
        (start, end)
        for start, end in sentences(reply)
        if any(likeness(each, reply[start:end]) >= _CLOSELY_RELATED for each in statements)
    ]


def _stands_apart(statement: str, rest: str, reply: str) -> bool:
    """Whether the rest of the turn asks for something that would be the same for anyone."""
    if re.search(_NEW_SUBJECT, rest) or (is_work_talk(rest) and not is_work_talk(statement)):
        return True
    is_plain = re.search(_ASKS_A_FACT, rest) or is_work_talk(f"{rest}\n{reply}")
    return bool(is_plain and not re.search(_ASKS_ADVICE, rest))


def _roots(text: str) -> frozenset[str]:
    return frozenset(term[:_ROOT] for term in term_set(text) - FRAME)


class _Likeness:
    """How alike two texts are in meaning, by the hooks' table of words. Without it, always 0."""

    def __init__(self, ws: Workspace) -> None:
        self._state = read_state(ws)
        self._vectors: dict[str, list[float]] = {}

    def __call__(self, one: str, other: str) -> float:
        return float(sum(map(mul, self._vector(one), self._vector(other))))

    def knows(self, *texts: str) -> bool:
        return all(map(self._vector, texts))

    def _vector(self, text: str) -> list[float]:
        if text not in self._vectors:
            words = look_up(self._state, term_set(text[:1000]) - FRAME) or {}
            self._vectors[text] = blend(words, dict.fromkeys(words, 1.0))
        return self._vectors[text]
