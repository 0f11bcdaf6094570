"""Finding a fact's words in a text: its distinctive ones, its sentences and its ordinary ones."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile
from typing import Any, Self

import Stemmer

from citemem.erase.spans import blank, merged
from citemem.erase.spelling import LETTER, fold, is_unspaced, packed_texts, readings, romanise
from citemem.erase.words import RARE_NAME, RARE_WORD, Word
from citemem.text.frequency import zipf
from citemem.text.words import Span

GOES_ON = r"[+#]|[.,:]\d"
"""What makes a word another one: C++ is not C, nor 3.11 3."""
_BETWEEN = r"[\s,.;:'\"“”*_`~+-]"
_LONG_WORD = 7
"""From this length a rare word counts inside a longer one too, as in a web address."""
_STARTS_SENTENCE = re.compile(r"(?:[\r\n][\W\d_]*|[.!?。][\s*_]*)\Z")
_ENDS_SENTENCE = re.compile(r"[*_ ]*(?:[\r\n]|\Z|[.!?。](?![a-z\d]))")
_STARTS_CLAUSE = re.compile(r"(?:[,;、]|(?<=[a-z]):)[\s*_]*\Z")
_ENDS_CLAUSE = re.compile(r"[*_ ]*[,;、](?!\d)")
_DECLINES_NAMES = ("cs", "pl", "ru", "sh", "sk", "sl", "uk")
"""Stemmers mistake the case endings of names in these languages."""
_UMLAUTS = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "Ä": "Ae", "Ö": "Oe", "Ü": "Ue"})


@dataclass(frozen=True)
class Matcher:
    """What an erasure looks for. `literals` are texts that the user asked for by name."""

    distinctive: Sequence[Word] = ()
    literals: Sequence[str] = ()
    phrases: Sequence[str] = ()

    @classmethod
    def joining(cls, matchers: Sequence["Matcher"]) -> Self:
        return cls(
            [word for each in matchers for word in each.distinctive],
            [text for each in matchers for text in each.literals],
            [text for each in matchers for text in each.phrases],
        )

    @classmethod
    def from_json(cls, saved: dict[str, Any]) -> Self:
        """Read a saved matcher. One that release 0.1.0 saved has no distinctive words."""
        words = [Word(*word) for word in saved.get("distinctive", ())]
        return cls(words, saved["literals"], saved["phrases"])

    @property
    def spellings(self) -> list[str]:
        return [*(word.spelling for word in self.distinctive), *self.literals, *self.phrases]

    def giveaways(self, text: str) -> list[Span]:
        """The literals and the distinctive words, which go whatever stands around them."""
        if not (self.distinctive or self.literals):
            return []
        packed = [span for inner, span in packed_texts(text) if any(self._giveaways(inner))]
        return merged([*self._giveaways(text), *packed])

    def quotations(self, text: str) -> list[Span]:
        """The phrases, even as part of a sentence that says something else."""
        return merged(span for each in readings(text) for _, span in each.find(self._phrases))

    def statements(self, text: str) -> list[Span]:
        """The phrases that are a whole sentence or clause, and so say what the fact says."""
        return merged(
            span
            for reading in readings(text)
            for found, span in reading.find(self._phrases)
            if _stands_alone(found, introduced=bool(self.giveaways(text[slice(*span)])))
        )

    def copies(self, text: str) -> list[Span]:
        return merged([*self.giveaways(text), *self.statements(text)])

    def blanked(self, text: str) -> str:
        return blank(text, self.copies(text))

    def _giveaways(self, text: str) -> Iterator[Span]:
        for reading in readings(text):
            yield from (span for _, span in reading.find(self._anywhere))
        for word, span in self._inflected.find(text):
            found = text[slice(*span)]
            # A cat called Marzipan is not the sweet, and "Harding" is no form of "hard".
            is_homonym = word.is_name and word.zipf >= RARE_WORD and _is_plain_word(text, span)
            is_form = fold(found) == fold(word.spelling) or zipf(found, word.language) < RARE_NAME
            if is_form and not is_homonym:
                yield span
        for pattern, script in self._romanised:
            if script == "LATIN" and text.isascii():
                continue
            for reading in readings(text, romanise):
                # In its own script, a name that only sounds the same is someone else's.
                yield from (
                    span
                    for _, span in reading.find(pattern)
                    if _script(readings(text[slice(*span)])[-1].text) != script
                )

    @cached_property
    def _anywhere(self) -> re.Pattern[str]:
        unmistakable = [w.spelling for w in self.distinctive if w.zipf < RARE_WORD]
        choices = [
            _digits(text)
            if text.isdecimal()
            else _loosely(form, inside=_may_be_inside(form, least))
            for texts, least in ((self.literals, 5), (unmistakable, _LONG_WORD))
            for text in texts
            for form in _forms(text)
        ]
        return _any_of(choices)

    @cached_property
    def _inflected(self) -> "WordFinder":
        return WordFinder(word for word in self.distinctive if not word.spelling.isdecimal())

    @cached_property
    def _romanised(self) -> list[tuple[re.Pattern[str], str]]:
        patterns = []
        for text in [*(word.spelling for word in self.distinctive), *self.literals]:
            parts = romanise(text).split()
            sound = "".join(parts)
            if len(sound) >= 6 and sound.isalpha() and zipf(sound, "en") < 4:
                # The family name comes first in East Asia, and often last in Latin letters.
                orders = {sound, "".join(parts[1:] + parts[:1])}
                choices = "|".join(map(_sounding_like, orders))
                pattern = re.compile(rf"(?<![a-z])(?:{choices})(?![a-z])")
                patterns.append((pattern, _script(fold(text))))
        return patterns

    @cached_property
    def _phrases(self) -> re.Pattern[str]:
        return _any_of(_loosely(fold(text), inside=False) for text in self.phrases)


class WordFinder:
    """Finds words in any of their inflections."""

    def __init__(self, words: Iterable[Word]) -> None:
        self._by_start: dict[str, list[tuple[Word, set[str]]]] = {}
        for word in words:
            folded = fold(word.spelling)
            stems = _stems(word.spelling, folded, word)
            columns = zip(folded, *stems, strict=False)
            start = "".join(c[0] for c in takewhile(lambda c: len(set(c)) == 1, columns))
            self._by_start.setdefault(start or folded, []).append((word, stems))
        self._patterns = {start: re.compile(_starting_with(start)) for start in self._by_start}

    def find(self, text: str) -> Iterator[tuple[Word, Span]]:
        for reading in readings(text) if self._by_start else ():
            for start in (start for start in self._by_start if start in reading.text):
                for found, span in reading.find(self._patterns[start]):
                    for word, stems in self._by_start[start]:
                        if stems & _stems(text[slice(*span)], found[0], word):
                            yield word, span


def _stems(written: str, folded: str, like: Word) -> set[str]:
    """The stems of a word both folded and as written, since folding hides accented endings."""
    stems = {_stem(folded, like.language)}
    if not written.isascii():
        stems.add(fold(_stem(written.lower(), like.language)))
    if like.is_name and like.language in _DECLINES_NAMES:
        stems.add(_without_ending(folded))
    return stems


def _without_ending(folded: str) -> str:
    return re.sub(r"(?<=\w{4})(?:[aeiouyаеиоуыяюії]+[mм]?)$", "", folded)


def _stem(folded: str, language: str) -> str:
    if is_unspaced(folded):
        return folded
    try:
        # A stemmer may not be shared between threads, and one without a cache is cheap to make.
        return str(Stemmer.Stemmer(language, 0).stemWord(folded))
    except KeyError:
        return _without_ending(folded)


def _starting_with(start: str) -> str:
    if is_unspaced(start):
        return re.escape(start)
    if start[-1].isdigit():
        return rf"(?<!{LETTER}|\d){re.escape(start)}(?!\d|{GOES_ON})"
    return rf"(?<!{LETTER}){re.escape(start)}{LETTER}*+(?![+#]{{1}}(?!\w))"


def _is_plain_word(text: str, span: Span) -> bool:
    """Whether it is in lower case, and in a sentence rather than an address."""
    around = text[max(0, span[0] - 1) : span[0]] + text[span[1] : span[1] + 1]
    return text[slice(*span)].islower() and not re.search(r"[/@_=%]", around)


def _stands_alone(found: re.Match[str], *, introduced: bool) -> bool:
    """Whether the match is a whole sentence or clause.

    A colon may bring in an example, so what follows it counts only if `introduced` allows.
    """
    before = ("\n" if found.start() < 40 else "") + found.string[: found.start()][-40:]
    is_clause = len(found[0].split()) > 2 or (is_unspaced(found[0]) and len(found[0]) > 3)
    opening = _STARTS_CLAUSE.search(before) if is_clause else None
    starts = _STARTS_SENTENCE.search(before) or (opening and (introduced or opening[0][0] != ":"))
    ends = _ENDS_SENTENCE.match(found.string, found.end()) or (
        is_clause and _ENDS_CLAUSE.match(found.string, found.end())
    )
    return bool(starts and ends)


def _forms(text: str) -> set[str]:
    """Folded as it is, with German's spelled-out umlauts, and as UTF-8 misread for a code page."""
    composed = unicodedata.normalize("NFC", text)
    data = composed.encode(errors="replace")
    misread = [data.decode(page, "replace") for page in ("cp1252", "latin-1")]
    return {fold(form) for form in (composed, composed.translate(_UMLAUTS), *misread)}


def _may_be_inside(folded: str, least: int) -> bool:
    return len(folded) >= least or is_unspaced(folded)


def _loosely(folded: str, *, inside: bool) -> str:
    """A pattern for the text with any spacing, punctuation or emphasis between its words."""
    pieces = re.split(f"({_BETWEEN}+)", folded.strip())
    pattern = "".join(
        f"{_BETWEEN}{{1,{len(piece) + 8}}}+"
        if at % 2 and pieces[at - 1] and pieces[at + 1]
        else re.escape(piece)
        for at, piece in enumerate(pieces)
    )
    before = "" if inside or is_unspaced(folded) else rf"(?<!{LETTER}|\d)"
    after = "" if inside or is_unspaced(folded[-1:]) else rf"(?!{LETTER}|\d|{GOES_ON})"
    return before + pattern + after


def _digits(number: str) -> str:
    """A long number may be grouped in any way, and a phone's may have any country's prefix."""
    digits = [f"[{digit}{'〇一二三四五六七八九'[int(digit)]}]" for digit in fold(number)]
    gap = "[ ()./-]{0,2}" if len(digits) >= 7 else ""
    if len(digits) >= 10:
        return rf"(?<!\d)(?:\d{gap}){{0,{len(digits) - 6}}}{gap.join(digits[-9:])}(?!\d)"
    # A short number must stand alone, because it can occur by chance inside a hash.
    edge = r"\d" if gap else r"[\da-z]"
    return rf"(?<!{edge})(?<!\d[.,]){gap.join(digits)}(?!{edge}|[.,]\d)"


def _sounding_like(sound: str) -> str:
    """A pattern for any romanisation of a sound.

    Systems of romanisation differ in i, j and y, in doubled letters and in word breaks.
    """
    letters = re.sub(r"(.)\1+", r"\1", re.sub("[jy]", "i", sound))
    choices = ["[ijy]" if letter == "i" else re.escape(letter) for letter in letters]
    return "[ '-]{0,3}".join(f"{each}(?:[ '-]{{0,2}}{each}){{0,2}}" for each in choices)


def _script(text: str) -> str:
    return unicodedata.name(next(filter(str.isalpha, text), "a"), "?").split()[0]


def _any_of(choices: Iterable[str]) -> re.Pattern[str]:
    return re.compile("|".join(sorted(set(choices), key=len, reverse=True)) or "(?!)")
