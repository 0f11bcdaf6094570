"""Finding erased words in any text: word for word, and in echoes."""

import json
import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any

from citemem.text.sentences import sentences
from citemem.text.terms import located_terms, terms
from citemem.text.words import BLANK, Span

Hit = tuple[str, Span]

_REACH = 150
"""Words further apart than this are no one statement, even in a line of minified JSON."""
GOES_ON = r"[+#]|[.,:]\d"
"""What makes a word another one: C++ is not C, nor 3.11 3."""
_BETWEEN = r"(?-i:[\s,.;:'‘’\"“”*_`~–—-])"
_ESCAPE = re.compile(r"\\[nrt]")
# Scripts from Thai on are left out: most of them put no spaces between words.
_LETTER = r"(?-i:[0-9A-Za-z\u00c0-\u0dff])"


@dataclass(frozen=True)
class Sieve:
    """What to look for. All but the phrases, literals and numbers are index terms.

    A `mark` gives a fact away by itself. A `rare` word does so beside most of the others, or in
    the reply to the turn that said the fact. Everyday words count only where nearly all of a
    wording stands together.
    """

    phrases: Sequence[str] = ()
    literals: Sequence[str] = ()
    """Matched inside longer words too."""
    numbers: Sequence[str] = ()
    """Digits, matched however they are grouped."""
    wordings: Sequence[Sequence[str]] = ()
    rare: Sequence[str] = ()
    marks: Sequence[str] = ()
    local_marks: Sequence[str] = ()
    """Marks only in the sessions that said the fact, since other talk uses them too."""
    kept: Sequence[Sequence[str]] = ()
    """The terms of facts that stay and share words with the erased ones."""
    needles: Sequence[str] = ()
    """The spellings that a scan of bytes looks for."""

    def plain(self) -> dict[str, Any]:
        return asdict(self)

    def spans(self, text: str, *, reply: bool = False, guarded: Sequence[Span] = ()) -> list[Span]:
        """Where a text gives the words away. Guarded spans lose only phrases and marks."""
        # Tools quote text as JSON, where an escape would join the word after it.
        view = _ESCAPE.sub("  ", text) if "\\" in text else text
        found = [match.span() for match in self._pattern.finditer(text)]
        if view != text:
            found += [match.span() for match in self._pattern.finditer(view)]
        if self._may_echo(view, reply):
            for cluster, said in self._clusters(view):
                echoed = self._echoed(cluster, said, reply)
                found += [
                    span
                    for term, span in cluster
                    if term in self._marks or (term in echoed and not overlaps(span, guarded))
                ]
        return merged(found)

    def copies(self, text: str) -> list[Span]:
        """Only what is beyond doubt: phrases and marks."""
        return self.spans(text, guarded=[(0, len(text))])

    def holds_phrase(self, text: str) -> bool:
        return self._pattern.search(text) is not None

    def blanked(self, text: str, *, reply: bool = False) -> str:
        return blank(text, self.spans(text, reply=reply))

    def _may_echo(self, text: str, reply: bool) -> bool:
        if not self.wordings:
            return False
        shared = self._terms.intersection(terms(text))
        return len(shared) > (0 if reply else 1) or not self._marks.isdisjoint(shared)

    def _clusters(self, text: str) -> Iterator[tuple[list[Hit], list[Hit]]]:
        """The wordings' terms that stand near one another, and all the terms around them."""
        for start, end in sentences(text):
            said = [
                (term, (start + first, start + last))
                for term, (first, last) in located_terms(text[start:end])
                if is_word(term)
            ]
            places = [index for index, (term, _) in enumerate(said) if term in self._terms]
            first = 0
            for at, place in enumerate(places, 1):
                if at == len(places) or said[places[at]][1][0] - said[place][1][1] > _REACH:
                    around = said[max(0, places[first] - 8) : place + 9]
                    yield [said[index] for index in places[first:at]], around
                    first = at

    def _echoed(self, cluster: list[Hit], around: list[Hit], reply: bool) -> set[str]:
        present, said = {term for term, _ in cluster}, [term for term, _ in around]
        echoed: set[str] = set()
        for wording in self._wordings:
            hits = wording & present
            rare, half = hits & self._rare, 2 * len(hits) >= len(wording)
            most = len(rare - self._spared) > max(1, len(wording & self._rare) // 2)
            if hits & self._marks or most or (reply and rare):
                echoed |= hits if half else rare
            elif _restates(said, wording) or (reply and half and not wording & self._rare):
                echoed |= hits
        for kept in self._kept if echoed else ():
            own = kept - self._terms
            if own.intersection(said) and 4 * len(kept.intersection(said)) >= 3 * len(kept):
                echoed -= kept
        return echoed

    @cached_property
    def _pattern(self) -> re.Pattern[str]:
        choices = [_loosely(each) for text in self.literals for each in _spellings(text)]
        choices += [
            rf"(?<!{_LETTER}){_loosely(each)}(?!{_LETTER}|{GOES_ON})"
            if _is_spaced(each)
            else _loosely(each)
            for text in self.phrases
            for each in _spellings(text)
        ]
        choices += [rf"(?<!\d){'[ ().-]{0,2}'.join(digits)}(?!\d)" for digits in self.numbers]
        return re.compile("|".join(sorted(choices, key=len, reverse=True)) or "(?!)", re.I)

    @cached_property
    def _wordings(self) -> list[frozenset[str]]:
        return list({frozenset(wording) for wording in self.wordings})

    @cached_property
    def _kept(self) -> list[frozenset[str]]:
        return list({frozenset(fact) for fact in self.kept})

    @cached_property
    def _terms(self) -> frozenset[str]:
        return frozenset().union(*self._wordings)

    @cached_property
    def _spared(self) -> frozenset[str]:
        return frozenset().union(*self._kept)

    @cached_property
    def _rare(self) -> frozenset[str]:
        return frozenset(self.rare)

    @cached_property
    def _marks(self) -> frozenset[str]:
        return frozenset(self.marks)


def is_word(term: str) -> bool:
    """One letter or ideograph says too little, and models add "user" to what they reword."""
    return (len(term) > 1 or term.isdigit()) and term != "user"


def words_of(text: str) -> set[str]:
    return set(filter(is_word, terms(text)))


def _restates(said: list[str], wording: frozenset[str]) -> bool:
    """Whether nearly all of a wording stands together, with few other words between."""
    needed = max(2, len(wording) if len(wording) < 4 else (3 * len(wording) + 3) // 4)
    width = len(wording) + len(wording) // 3
    return any(
        len(wording.intersection(said[at : at + width])) >= needed
        for at, term in enumerate(said)
        if term in wording
    )


def _spellings(text: str) -> set[str]:
    composed = unicodedata.normalize("NFC", text)
    escaped = json.dumps(composed)[1:-1]
    return {text, composed, unicodedata.normalize("NFD", text), composed.upper(), escaped}


def _loosely(text: str) -> str:
    """A pattern for the text with any spacing, punctuation or emphasis between its words."""
    pieces = re.split(f"({_BETWEEN}+)", text.strip())
    return "".join(
        f"{_BETWEEN}{{1,{len(piece) + 8}}}+"
        if at % 2 and pieces[at - 1] and pieces[at + 1]
        else re.escape(piece)
        for at, piece in enumerate(pieces)
    )


def _is_spaced(text: str) -> bool:
    return text[0] < "\u0e00" and text[-1] < "\u0e00"


def overlaps(span: Span, others: Iterable[Span]) -> bool:
    return any(start < span[1] and span[0] < end for start, end in others)


def merged(spans: Iterable[Span]) -> list[Span]:
    joined: list[Span] = []
    for start, end in sorted(spans):
        if joined and start <= joined[-1][1]:
            joined[-1] = (joined[-1][0], max(end, joined[-1][1]))
        else:
            joined.append((start, end))
    return joined


def blank(text: str, spans: Iterable[Span]) -> str:
    """Overwrite spans, keeping the text's length and its line breaks."""
    pieces, done = [], 0
    for start, end in merged(spans):
        pieces += [text[done:start], re.sub(r"[^\r\n]", BLANK, text[start:end])]
        done = end
    return "".join(pieces) + text[done:]
