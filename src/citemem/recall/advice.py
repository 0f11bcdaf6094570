"""The parts of a reply that rest on a statement which has since been taken back.

Where meanings can be compared, only the sentences that speak to the statement go. Elsewhere, the
whole reply goes unless the form of the question shows that it stands apart.
"""

import re
from collections.abc import Sequence
from math import hypot
from operator import mul

from citemem.recall.ended import FRAME
from citemem.recall.lexicon import Word, blend, look_up
from citemem.recall.state import read_state
from citemem.store.workspace import Workspace
from citemem.text.rules import broken_rule
from citemem.text.sentences import sentences
from citemem.text.terms import term_set
from citemem.text.words import BLANK, Span
from citemem.text.work_talk import is_work_talk

_ROOT = 5
"""Terms that begin with so many like letters count as one, as "allergic" and "allergy" do."""
# Cosines of word vectors, which lie around 0 for unrelated texts.
_SLIGHTLY_RELATED, _RELATED, _CLOSELY_RELATED = 0.07, 0.2, 0.3
_MARGIN = 0.1

_NEW_SUBJECT = r"(?im)^\W*(?:also|anyway|by the way|btw|unrelated|separately|on another|another q)"
_ASKS_ADVICE = (
    r"(?i)\b(?:should|recommend\w*|suggest\w*|ideas?|tips?|advi[cs]e|plan|pick|choose|best|good"
    r"|worth|suits?|safe|(?:can|could) (?:i|we)|(?:give|help|for) me)\b"
)
_ASKS_A_FACT = (
    r"(?im)^\W*(?:why|who|how|when did|what (?:is|was|does|\w+ed)|which \w+ (?:does|is))\b"
)
# Most uses of "you" address anyone: "you can", "if you're unsure", "rinse your kettle".
_ABOUT_THE_USER = (
    r"(?i)\b(?:(?:since|as|because|given|considering) your?"
    r"|(?<!if )you(?:['’]re| are| said| mentioned| told))\b"
)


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
    if read_state(ws).languages:
        return every  # The forms below, by which a sentence is cleared, are English.
    meaning, roots, is_erased = _Meaning(ws), _roots(statement), BLANK in statement
    asks_advice, is_apart = re.search(_ASKS_ADVICE, rest), _stands_apart(statement, rest, reply)
    least = _RELATED if is_apart else _SLIGHTLY_RELATED

    def speaks_to_it(sentence: str) -> bool:
        if BLANK in sentence or roots & _roots(sentence):
            return True
        is_personal = re.search(_ABOUT_THE_USER, sentence) and not is_work_talk(sentence)
        return bool(is_personal) or meaning.leans_to(statement, rest, sentence, least)

    def answers(text: str) -> bool:
        shares_a_word = _roots(rest) & _roots(text)
        return bool(shares_a_word) or meaning.likeness(rest, text) >= _SLIGHTLY_RELATED

    # Health and money shape advice in ways that words do not show, as warfarin rules out aspirin.
    may_be_hidden = asks_advice and broken_rule(statement, ["health", "money"], ())
    is_unknown = is_erased or may_be_hidden or not meaning.words(statement)
    if is_unknown and not is_apart and (asks_advice or not answers(reply)):
        return every
    left = {span: text for span in every if not speaks_to_it(text := reply[slice(*span)])}
    # Erased words cannot be compared, so each of several sentences must show what it is about.
    if is_erased and sum(len(term_set(text)) > 1 for text in left.values()) > 1:
        left = {span: text for span, text in left.items() if is_work_talk(text) or answers(text)}
    return [span for span in every if span not in left]


def with_erased_stops(text: str) -> str:
    """The text with the full stops that were blanked with their sentences put back."""
    return re.sub(f"(?<={BLANK}{{9}}){BLANK}(?= [A-Z])", ".", text)


def recalling(ws: Workspace, reply: str, statements: Sequence[str]) -> list[Span]:
    """The sentences of a later reply in the conversation that are close in meaning to these."""
    likeness = _Meaning(ws).likeness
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


class _Meaning:
    """Compares texts by the hooks' table of words. Without it, nothing is like anything."""

    def __init__(self, ws: Workspace) -> None:
        self._state = read_state(ws)
        self._words: dict[str, dict[str, Word]] = {}

    def words(self, text: str) -> dict[str, Word]:
        if text not in self._words:
            self._words[text] = look_up(self._state, term_set(text[:1000]) - FRAME) or {}
        return self._words[text]

    def likeness(self, *texts: str) -> float:
        one, other = (blend(words, dict.fromkeys(words, 1.0)) for words in map(self.words, texts))
        return float(sum(map(mul, one, other)))

    def leans_to(self, statement: str, rest: str, sentence: str, least: float) -> bool:
        """Whether the sentence, or a word of it, is near the statement and no nearer the rest."""
        to_statement, to_rest = self.likeness(statement, sentence), self.likeness(rest, sentence)
        if to_statement >= max(least, to_rest - _MARGIN):
            return True
        least = max(least + _MARGIN, _RELATED)
        return any(
            self._nearest(word, statement) >= max(least, self._nearest(word, rest))
            for word in self.words(sentence).values()
        )

    def _nearest(self, word: Word, text: str) -> float:
        others = (other.vector for other in self.words(text).values())
        along = (sum(map(mul, word.vector, other)) / hypot(*other) for other in others)
        return float(max(along, default=0)) / hypot(*word.vector)
