"""The words of a fact, each with how much it gives away."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from citemem.erase.spelling import LETTER, UNSPACED
from citemem.text.frequency import (
    EVERYDAY,
    GRAMMAR,
    is_common_anywhere,
    language_of,
    lists_rare_words,
    simplified,
    zipf,
)
from citemem.text.sentences import sentences

# On the Zipf scale of text/frequency.py.
RARE_NAME = 3.0
RARE_WORD = 2.3
"""Below "marzipan" and "sourdough", and above "sertraline"."""
_RARE_PAIR = 8.6
"""For the sum of a first and a last name."""

UNLISTED = "und"
"""The language of a script for which there is no list of words."""

_WORD = re.compile(
    rf"[\w.+-]+@\w[\w-]*(?:\.[\w-]+)+|\d+(?:[.,]\d+)+"
    rf"|(?:{LETTER}|\d)+(?:['’](?!s\b){LETTER}+)?(?:\+\+|#)?"
)
_LONG_NUMBER = re.compile(r"(?<![\d.])(?!\d{4}-\d\d-\d\d)\d(?:[ ()-]{0,2}\d){6,24}(?!\d)")
_ORDINARY_NUMBER = re.compile(r"(?i)(?:\d{1,3}|(?:19|20)\d\d|\d+00)[a-z]{0,4}|[a-z]+\d{1,3}[a-z]?")
_HAN = "\u3005\u3400-\u9fff\U00020000-\U0003134f"
_KOREAN_ENDING = re.compile(
    "(?:입니다|이에요|예요|이야|이고|이다|에서|에게|한테|[은는이가을를의에와과도야])$"
)


class Word(NamedTuple):
    """A `distinctive` word is so rare that wherever it stands, it is likely to be the fact's."""

    spelling: str
    language: str
    zipf: float
    is_name: bool = False
    distinctive: bool = False


def content_words(text: str) -> list[Word]:
    """The words that carry a text's meaning. Models add "user" to what they reword."""
    found = [*_spaced_words(text), *_unspaced_words(text), *_long_numbers(text)]
    kept = (w for w in found if w.zipf < GRAMMAR and w.spelling.lower() not in ("user", "用户"))
    return list({word.spelling: word for word in kept}.values())


def _long_numbers(text: str) -> Iterator[Word]:
    for number in _LONG_NUMBER.findall(text):
        digits = re.sub(r"\D", "", number)
        is_range = re.fullmatch(r"(?:(?:19|20)\d\d){2}", digits) and not number.isdigit()
        if not (is_range or digits.endswith("0000")):
            yield Word(digits, "en", 0, is_name=True, distinctive=True)


def _spaced_words(text: str) -> Iterator[Word]:
    found = list(_WORD.finditer(text))
    language = language_of([each[0] for each in found if each[0][0].isalpha()])
    openings = {start for start, _ in sentences(text)}
    grouped = [number.span() for number in _LONG_NUMBER.finditer(text)]
    words = []
    for each in found:
        is_title = len(each[0]) <= 4 and re.match(r"\. [A-Z]", text[each.end() :])
        word = _rated(each[0], language, opens=each.start() in openings)
        if is_title and word.is_name and each.end() + 2 not in openings:
            word = word._replace(is_name=False, distinctive=False, zipf=max(word.zipf, EVERYDAY))
        elif any(start <= each.start() and each.end() <= end for start, end in grouped):
            word = word._replace(distinctive=False)
        words.append(word)
    yield from (word for word in words if len(word.spelling) > 1 or word.spelling.isdigit())
    for (one, first), (other, last) in pairwise(zip(found, words, strict=True)):
        is_pair = all(map(_may_be_name, (first, last))) and text[one.end() : other.start()] == " "
        if is_pair and first.zipf + last.zipf < _RARE_PAIR and language != "de":
            name = text[one.start() : other.end()]
            yield Word(name, language, min(first.zipf, last.zipf), is_name=True, distinctive=True)


def _may_be_name(word: Word) -> bool:
    """Whether the word may be a name. In a script without capitals, any rare word may be."""
    is_caseless = word.spelling[0].isalpha() and word.spelling.upper() == word.spelling.lower()
    return word.is_name or (is_caseless and word.zipf < 4)


def _rated(spelling: str, language: str, *, opens: bool) -> Word:
    if "@" in spelling:
        return Word(spelling, language, 0, is_name=True, distinctive=True)
    if re.search(r"\d", spelling):
        # Versions and prices are written with separators, and take more digits to be anyone's own.
        bare = re.sub("[.,]", "", spelling)
        ordinary = _ORDINARY_NUMBER.fullmatch(bare) or len(bare) < (4 if bare == spelling else 7)
        return Word(spelling, language, 4.5 if ordinary else 0, distinctive=not ordinary)
    frequency = zipf(spelling, language)
    # A capital that opens a sentence proves nothing, unless the word is rare anyway.
    is_name = spelling != spelling.lower() and frequency < (RARE_NAME if opens else 5.5)
    if is_name:
        distinctive = frequency < RARE_NAME and len(spelling) >= 3
    else:
        is_rare = frequency < RARE_WORD and len(spelling) >= 5 and lists_rare_words(language)
        distinctive = is_rare and not is_common_anywhere(spelling)
    return Word(spelling, language, frequency, is_name, distinctive)


def _unspaced_words(text: str) -> Iterator[Word]:
    is_japanese = re.search("[\u3041-\u30fa]", text)
    for run in re.findall(f"[{UNSPACED}]+", text):
        if re.match("[\uac00-\ud7a3]", run):
            yield _korean_word(run)
        elif run < "\u3000":
            # Thai and its neighbours have no list, so any four letters may be a word.
            yield from (Word(run[at : at + 4], UNLISTED, 3.5) for at in range(max(1, len(run) - 3)))
        elif is_japanese:
            yield from _japanese_words(run)
        else:
            yield from _chinese_words(run)


def _chinese_words(run: str) -> Iterator[Word]:
    import rjieba

    for spelling, tag in rjieba.tag(simplified(run)):
        frequency, is_name = zipf(spelling, "zh"), tag.startswith("nr") and len(spelling) > 1
        is_noun = tag.startswith(("n", "x")) and len(spelling) > 2
        distinctive = frequency < RARE_NAME if is_name else is_noun and frequency < RARE_WORD
        # The segmenter joins some everyday words that wordfreq lists apart.
        frequency = frequency if distinctive else frequency or min(zipf(c, "zh") for c in spelling)
        yield Word(spelling, "zh", frequency, is_name and frequency < 4, distinctive)
        if distinctive and is_name and len(spelling) == 3:
            yield _given_name(spelling, "zh")


def _given_name(name: str, language: str) -> Word:
    frequency = zipf(name[1:], language)
    return Word(name[1:], language, frequency, is_name=True, distinctive=frequency < RARE_WORD)


def _japanese_words(run: str) -> Iterator[Word]:
    """The words of Japanese text: runs of kanji or katakana, as hiragana is mostly grammar."""
    for spelling in re.findall(f"[{_HAN}]+|[\u30a1-\u30ff]{{2,}}", run):
        frequency, is_kanji = zipf(spelling, "ja"), not "\u30a1" <= spelling[0] <= "\u30ff"
        halves = [] if frequency else _halves(spelling, "ja")
        # A full name is two uncommon words in kanji. Other compounds are no rarer than their parts.
        is_name = is_kanji and 4 <= len(spelling) <= 5 and sum(w.zipf for w in halves) < _RARE_PAIR
        is_name = is_name and not frequency
        yield from (word._replace(is_name=is_name) for word in halves)
        if is_name or not halves:
            is_rare = frequency < RARE_WORD and len(spelling) >= 3 and not is_kanji
            yield Word(spelling, "ja", frequency, is_name, is_name or is_rare)


def _halves(spelling: str, language: str) -> list[Word]:
    """The likeliest two listed words that make up a compound, if there are any."""
    splits = [
        [Word(part, language, zipf(part, language)) for part in (spelling[:at], spelling[at:])]
        for at in range(2, min(len(spelling), 12))
    ]
    listed = [split for split in splits if all(word.zipf for word in split)]
    return max(listed, key=lambda split: sum(word.zipf for word in split), default=[])


def _korean_word(run: str) -> Word:
    """Rate a Korean word without its particle.

    A name is three syllables before a particle, and does not start as a common word does.
    """
    stem = run if zipf(run, "ko") else _KOREAN_ENDING.sub("", run) or run
    frequency = zipf(stem, "ko") or zipf(stem[:2], "ko")
    is_name = len(stem) == 3 and stem != run and not zipf(stem, "ko") and frequency < 4.5
    return Word(stem, "ko", 0 if is_name else frequency or RARE_NAME, is_name, is_name)
