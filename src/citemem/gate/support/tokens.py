"""Cutting a sentence into plain words: contractions, idioms and numbers get one spelling."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache

from citemem.gate.support.lexicon import lexicon, stem

_TOKEN = re.compile(
    r"(?P<clock>\b\d{1,2}(?:[:.]\d\d)? ?[ap]\.?m\b|\b\d{1,2}:\d\d\b)"
    r"|(?P<minus>(?<![^\s(])[-−])?(?P<number>\d++(?:[.,]\d++)*+)(?P<scale>k\b|(?:st|nd|rd|th)\b)?"
    r"|(?P<word>[^\W\d_][^\W_]*+(?:'[^\W\d_]++)?(?:\+\+|#)?)"
    r"|(?P<mark>[,;:()?&\0—–$€£%]|(?<=\s)[-+]++(?=\s)|(?<=\w)-++(?=\s)|--|\.\.\.)",
    re.IGNORECASE,
)
_CLOCK = re.compile(r"(\d+)(?:[:.](\d+))? ?([ap])?", re.IGNORECASE)
_THOUSANDS = re.compile(r",(?=\d{3}\b)")
_ENDINGS = {"m": "am", "re": "are", "ve": "have", "ll": "will", "d": "would"}
_TAKES_IS = frozenset(["it", "that", "he", "she", "there", "here", "what", "who", "where", "how"])
_SYMBOLS = {"$": "dollar", "€": "euro", "£": "pound", "%": "percent"}


@dataclass(frozen=True, slots=True)
class Token:
    """A word or a mark, with its place in the sentence."""

    form: str
    stem: str
    start: int
    end: int
    capital: bool = False
    past: bool = False

    def among(self, *classes: str) -> bool:
        """Whether the word is in any of the named classes of `grammar.toml`."""
        return not _classes(self.form, self.stem).isdisjoint(classes)

    @property
    def is_mark(self) -> bool:
        return not self.form[:1].isalnum()

    @property
    def is_number(self) -> bool:
        return self.form[:1].isdigit()

    @property
    def is_content(self) -> bool:
        return not self.is_mark and self.form not in lexicon().function_words


NOTHING = Token("", "", 0, 0)


def stem_among(word_stem: str, *classes: str) -> bool:
    """Whether a stem is in any of the named classes of `grammar.toml`."""
    return not _classes("", word_stem).isdisjoint(classes)


def at(tokens: list[Token], index: int) -> Token:
    """The token at an index, or an empty one past either end."""
    return tokens[index] if 0 <= index < len(tokens) else NOTHING


def tokenise(sentence: str) -> list[Token]:
    """The words and the marks that matter to grammar."""
    tokens = [
        _token(form, found, capital=found[0][0].isupper() and not position)
        for found in _TOKEN.finditer(sentence.replace("’", "'"))
        for position, form in enumerate(_forms(found))
    ]
    return list(_in_context(list(_without_idioms(tokens))))


def _token(form: str, found: re.Match[str], *, capital: bool) -> Token:
    past = form in lexicon().past_forms or (form.endswith("ed") and stem(form) != form)
    return Token(form, stem(form), found.start(), found.end(), capital and form != "i", past)


def _forms(found: re.Match[str]) -> list[str]:
    if found["clock"]:
        return [_clock(found["clock"])]
    if found["number"]:
        thousands = "000" if found["scale"] in ("k", "K") else ""
        # The sign goes last, as a number is known by its first character.
        sign = "-" if found["minus"] else ""
        return [(_THOUSANDS.sub("", found["number"]).lstrip("0") or "0") + thousands + sign]
    form = _unaccented(found[0].casefold())
    if form in lexicon().spelled_out:
        return lexicon().spelled_out[form].split()
    if form.endswith("n't"):
        return [form[:-3], "not"]
    word, _, ending = form.partition("'")
    if ending == "s":
        return [word, "is" if word in _TAKES_IS else "'s"]
    return [word, _ENDINGS[ending]] if ending in _ENDINGS else [_SYMBOLS.get(form, form)]


def _unaccented(form: str) -> str:
    if form.isascii():
        return form
    return "".join(c for c in unicodedata.normalize("NFKD", form) if not "\u0300" <= c <= "\u036f")


def _clock(text: str) -> str:
    """A time of day on the 24-hour clock."""
    parts = _CLOCK.match(text)
    assert parts
    hour, minutes = int(parts[1]), parts[2] or "00"
    if parts[3]:
        hour = hour % 12 + (12 if parts[3] in "pP" else 0)
    return f"{hour}:{minutes}"


def _without_idioms(tokens: list[Token]) -> Iterator[Token]:
    index = 0
    while index < len(tokens):
        first = tokens[index]
        for idiom, plain in lexicon().idioms.get(first.stem, ()):
            found = tokens[index : index + len(idiom)]
            if len(found) == len(idiom) and all(map(_fits, found, idiom)):
                for form in plain.split():
                    yield Token(form, stem(form), first.start, found[-1].end, past=first.past)
                index += len(idiom)
                break
        else:
            yield first
            index += 1


def _fits(token: Token, word: str) -> bool:
    """An idiom's word in its base form stands for every inflection; any other only for itself."""
    inflected = word.endswith(("ed", "ing", "s")) or word in lexicon().past_forms
    return token.form == word or (not inflected and token.stem == stem(word))


def _in_context(tokens: list[Token]) -> Iterator[Token]:
    """Settle the words whose meaning hangs on their neighbours."""
    skip = False
    for index, token in enumerate(tokens):
        if skip:
            skip = False
            continue
        before, after = at(tokens, index - 1), at(tokens, index + 1)
        form, skip = _settled(before, token, after, at(tokens, index + 2))
        if form == token.form:
            yield token
        else:
            yield replace(token, form=form, stem=stem(form), capital=False, past=False)


def _settled(before: Token, token: Token, after: Token, beyond: Token) -> tuple[str, bool]:
    """The token's plain form, and whether that takes in the next token too."""
    numbers = lexicon().numbers
    if token.form == "used" and after.form == "to" and not before.among("be"):
        return "formerly", True
    if token.form == "going" and after.form == "to" and beyond.among("verb", "be", "have"):
        return "will", True
    if token.form == "go" and after.form == "to" and before.among("own"):
        return "favorite", True
    if token.form == "ex" and after.is_content and after.start == token.end + 1:
        return ("ex" if after.among("verb") else "former"), False
    if token.form == "'s" and (after.among("determiner", "preposition", "negator", "adverb")):
        return ("'s" if after.form in ("back", "only", "most") else "is"), False
    if token.form == "'s" and after.form in ("been", "got", "called", "named"):
        return "is", False
    if token.form == "may" and (before.among("preposition") or before.is_number or after.is_number):
        return "maymonth", False
    if token.form == "one" and (not after.is_content or before.among("determiner")):
        return "one", False
    if token.form in numbers:
        value, units = int(numbers[token.form]), int(numbers.get(after.form, 0))
        if 20 <= value <= 90 and 0 < units < 10:
            return str(value + units), True
        return (str(value * units), True) if units >= 100 else (str(value), False)
    return token.form, False


@lru_cache(maxsize=20_000)
def _classes(form: str, word_stem: str) -> frozenset[str]:
    by_form = [name for name, forms in lexicon().forms.items() if form in forms]
    by_stem = [name for name, stems in lexicon().stems.items() if word_stem in stems]
    return frozenset(by_form + by_stem)
