"""Choosing the words that give a fact away, so that echoes go and unrelated talk stays."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import NamedTuple

from citemem.erase.matching import Sieve, blank, is_word, words_of
from citemem.text.terms import located_terms, terms
from citemem.text.words import BLANK, Span, normalise

_STRAYS = 24
"""In how many short turns of other sessions a name may stand alone, and still count as the fact's
own. A wording's other rare words share this allowance."""
_SHORT_TURN = 200
_LONG_TURN_COUNTS = {True: 2, False: 8}
"""A long turn with one word of the fact is mostly about something else; less so for a name."""
_NAMING = re.compile(r"(?:My|Our|The) [^,.;]{1,60}? (?:is|are) (?:called |named )?(?=[A-Z0-9])")
"""In "My therapist is Dr. Roe" the name is the secret: other talk of therapists is no echo."""
_NUMBER = re.compile(r"(?<![\d.])(?!\d{4}-\d\d-\d\d)\d(?:[ ()-]{0,2}\d){6,24}(?!\d)")


class _Word(NamedTuple):
    term: str
    spelling: str
    is_name: bool
    allowance: int
    frame: str
    """The wording up to the word after this one, if the fact's value comes later."""
    value: str


@cache
def everyday() -> frozenset[str]:
    return _listed("everyday.txt")


@cache
def _function_words() -> frozenset[str]:
    return _listed("function_words.txt") - everyday()


def _listed(name: str) -> frozenset[str]:
    text = Path(__file__).with_name(name).read_text(encoding="utf-8")
    return frozenset(terms(re.sub(r"(?m)^#.*", "", text)))


def _is_rare(term: str, spelling: str, opens: bool) -> bool:
    """With a capital inside a sentence, another language's small word is a name, as in Kim Su."""
    small = term in _function_words() and (opens or spelling == spelling.lower())
    return is_word(term) and term not in everyday() and not small


def rare_words(text: str) -> set[str]:
    return {term for term, _ in _rare_terms(text)}


def _rare_terms(text: str) -> list[tuple[str, Span]]:
    found = located_terms(text)
    return [(term, (a, b)) for term, (a, b) in found if _is_rare(term, text[a:b], opens=a == 0)]


def build_sieve(
    wordings: Sequence[str],
    quotes: Sequence[str],
    *,
    active: Sequence[str],
    ended: Iterable[str],
    talk: Iterable[str],
    matching: str | None = None,
) -> tuple[Sieve, dict[str, int]]:
    """A sieve for some wordings, given the facts that stay and the turns that did not say them.

    Also gives the rare words that are too much a part of other talk to go, each with its turns.
    """
    said = [words_of(text) for text in wordings]
    every = set[str]().union(*said)
    words = [word for text in wordings for word in _rare_in(text)]
    kept = [own for text in active if (own := words_of(text)) & every]
    spared = set[str]().union(*kept) | _spared_by(ended, said, words)
    phrases = [text for text in wordings if _is_telling(text)]
    phrases += [text for text in quotes if _is_telling(text) and words_of(text) & every]
    sieve = Sieve(
        phrases=sorted({_bare(text) for text in phrases}),
        wordings=[sorted(own) for own in said if own],
        rare=sorted({word.term for word in words}),
        kept=[sorted(own) for own in kept],
    )
    candidates = [word for word in words if word.term not in spared and _can_stand_alone(word)]
    strays, frames = _strays(sieve, candidates, talk)
    values = [word for word in candidates if word.term not in frames]
    marks = [word for word in values if _weight(word, strays[word.term]) <= word.allowance]
    spellings = {word.spelling for word in marks}
    literals = {text for text in spellings if len(text) >= 7 or not text.isascii()}
    literals = {text for text in literals if len(text) >= 5}
    asked = [matching.strip()] if matching else []
    # A short word is also a piece of many longer ones.
    short = [text for text in asked if len(text) < 5 and text.isascii()]
    sieve = replace(
        sieve,
        phrases=[*sieve.phrases, *short],
        literals=sorted(literals.union(asked).difference(short)),
        numbers=sorted(_numbers(wordings) - _numbers(active)),
        marks=sorted({word.term for word in marks}),
        local_marks=sorted({word.term for word in values if len(strays[word.term]) <= _STRAYS}),
        needles=sorted({*sieve.phrases, *spellings, *asked}),
    )
    left = {w.spelling: len(strays[w.term]) for w in candidates if w.term not in sieve.marks}
    return sieve, left


def _rare_in(text: str) -> list[_Word]:
    rare = _rare_terms(text)
    named = _NAMING.match(text)
    words = []
    for term, (start, end) in rare:
        spelling = text[start:end]
        whole = re.sub(r"['’]s$", "", spelling)
        # The parts of an identifier share its span, and are only as telling as they are long.
        spelling = whole if terms(whole)[:1] == [term] or end - start <= 2 else term
        is_name = not spelling.islower() or not spelling.isalpha()
        value = rare[-1][0]
        after = re.match(r"\W*\w*", text[end:])
        frame = normalise(text[:end] + after[0]) if after and term != value and not is_name else ""
        allowance = _STRAYS if is_name else max(_STRAYS // len(rare), _LONG_TURN_COUNTS[False])
        labels = named and rare[-1][1][0] >= named.end() >= end and not is_name
        if labels or (len(spelling) < 4 and not is_name):
            allowance = 0
        words.append(_Word(term, spelling, is_name, allowance, frame, value))
    return words


def _numbers(texts: Iterable[str]) -> set[str]:
    """The digits of each long number, such as a phone's, which an echo may group otherwise."""
    return {re.sub(r"\D", "", number) for text in texts for number in _NUMBER.findall(text)}


def _can_stand_alone(word: _Word) -> bool:
    if re.fullmatch(r"(?:\d{1,3}|(?:19|20)\d\d)[a-z]{0,2}", word.spelling):
        return False  # A count, a day, an hour or a year.
    return len(word.spelling) >= 3


def _spared_by(ended: Iterable[str], said: list[set[str]], words: list[_Word]) -> set[str]:
    """A fact that has ended keeps the words it shares, unless they are names or it is an echo."""
    telling = [rare for own in said if (rare := own - everyday())]
    spared: set[str] = set()
    for own in map(words_of, ended):
        if not any(rare <= own for rare in telling):
            spared |= own
    return spared - {word.term for word in words if word.is_name}


def _strays(
    sieve: Sieve, words: list[_Word], talk: Iterable[str]
) -> tuple[dict[str, list[int]], set[str]]:
    """How long each turn is in which a word is no echo, and which words frame another value."""
    strays: dict[str, list[int]] = {word.term: [] for word in words}
    frames: set[str] = set()
    for text in talk if words else ():
        present = set(terms(text))
        if not present.isdisjoint(strays):
            for term in strays.keys() & terms(blank(text, sieve.spans(text))):
                strays[term].append(len(text))
            other = [w for w in words if w.frame and w.term in present and w.value not in present]
            frames.update(word.term for word in other if word.frame in normalise(text))
    return strays, frames


def _weight(word: _Word, lengths: list[int]) -> int:
    most = _LONG_TURN_COUNTS[word.is_name]
    return sum(min(1 + length // _SHORT_TURN, most) for length in lengths)


def _is_telling(text: str) -> bool:
    """ "Yes" may be all the evidence there is, and is no secret wherever else it stands."""
    return bool(rare_words(text)) or (len(text.split()) > 2 and bool(words_of(text)))


def _bare(text: str) -> str:
    """Without the punctuation around it, which an echo need not repeat."""
    return text.strip(" \t\r\n.,;:!?。！？'‘’\"“”*_`" + BLANK)
