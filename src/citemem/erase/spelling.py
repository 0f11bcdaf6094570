"""Reading a text in one spelling, whatever its case, accents, escapes or script."""

import base64
import html
import json
import re
import unicodedata
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cached_property

from citemem.text.frequency import simplified
from citemem.text.words import Span

UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1100-\u11ff\u1780-\u17ff\u3005\u3041-\u30fa\u30fc-\u30ff"
UNSPACED += "\u3400-\u9fff\uac00-\ud7a3\U00020000-\U0003134f"
"""Scripts that put no spaces between words, or join endings to them."""
LETTER = rf"(?:[^\W\d_{UNSPACED}]|[\u0300-\u036f\u0900-\u0963\u0970-\u0dff])"
"""A letter of any other script. Accents and Indic vowel signs belong to their word."""

_BYTE = r"(?:%25|%|\\x|=)"
_ESCAPE = re.compile(
    rf"(?i:{_BYTE}[c-f][\da-f](?:{_BYTE}[89ab][\da-f]){{1,3}}|%(?:25)?[0-7][\da-f]"
    r"|\\ud[89ab][\da-f]{2}\\ud[\da-f]{3}|\\u[\da-f]{4})|\\[nrt]|&#?\w{2,10};"
)
_PACKED = re.compile(r"xn--[a-z\d-]+|[A-Za-z\d+/_-]{8,}={0,2}")
_SILENT = re.compile("[\u0300-\u036f\u0591-\u05c7\u0640\u064b-\u0652\u00ad\u200b-\u200f\u2060]")
_PLAIN_LETTERS = str.maketrans("øłđħı’‘‐‑–—", "oldhi''----")


class _Table(dict[int, str]):
    """A table for `str.translate` that works each character out once."""

    def __init__(self, convert: Callable[[str], str]) -> None:
        self._convert = convert

    def __missing__(self, code: int) -> str:
        self[code] = converted = self._convert(chr(code))
        return converted


def _fold_character(character: str) -> str:
    if character.isdecimal():
        return str(unicodedata.decimal(character))
    parts = unicodedata.normalize("NFKD", unicodedata.normalize("NFKD", character).casefold())
    plain = _SILENT.sub("", parts).translate(_PLAIN_LETTERS)
    return simplified(plain) if plain >= "\u3400" else plain


def _romanise_character(character: str) -> str:
    from anyascii import anyascii

    if character.isascii() or not unicodedata.category(character).startswith(("L", "M")):
        return _fold_character(character)
    sound = re.sub(r"\W", "", anyascii(character).lower())
    return f" {sound} " if is_unspaced(character) else sound


_FOLDED, _ROMANISED = _Table(_fold_character), _Table(_romanise_character)


def is_unspaced(text: str) -> bool:
    return re.match(f"[{UNSPACED}]", text) is not None


def fold(text: str) -> str:
    return text.lower() if text.isascii() else text.translate(_FOLDED)


def romanise(text: str) -> str:
    """In lower-case Latin letters, with spaces around each syllable of an unspaced script."""
    return text.lower() if text.isascii() else text.translate(_ROMANISED)


def _unescape(found: re.Match[str]) -> str:
    escape = found[0]
    try:
        if escape[0] == "&":
            return html.unescape(escape)
        if escape[0] == "\\" and escape[1] not in "xX":
            return str(json.loads(f'"{escape.lower()}"'))
        return bytes.fromhex(re.sub(f"(?i){_BYTE}(?=..)", "", escape)).decode()
    except ValueError:
        return escape


class Reading:
    """A text in one spelling. What is found in it is given as a span of the original."""

    def __init__(self, original: str, spell: Callable[[str], str], *, unescaped: bool) -> None:
        self._original, self._spell, self._unescaped = original, spell, unescaped
        self.text = spell(_ESCAPE.sub(_unescape, original) if unescaped else original)

    def find(self, pattern: re.Pattern[str]) -> Iterator[tuple[re.Match[str], Span]]:
        for found in pattern.finditer(self.text):
            start, end = found.span()
            if not self._unescaped and self._original.isascii():
                yield found, (start, end)
                continue
            # Half of a Hangul syllable, say, is no match.
            cuts = self._origins[end] == self._origins[end - 1] and self.text[end] != " "
            if not cuts:
                after = next(
                    at for at in self._origins[end : end + 32] if at > self._origins[end - 1]
                )
                yield found, (self._origins[start], after)

    @cached_property
    def _origins(self) -> list[int]:
        """For each character, and for the end, its place in the original."""
        escapes = _ESCAPE.finditer(self._original) if self._unescaped else ()
        escape_at = {escape.start(): escape for escape in escapes}
        origins: list[int] = []
        at = 0
        while at < len(self._original):
            escape = escape_at.get(at)
            origins += [at] * len(self._spell(_unescape(escape) if escape else self._original[at]))
            at = escape.end() if escape else at + 1
        return [*origins, at]


def readings(text: str, spell: Callable[[str], str] = fold) -> list[Reading]:
    """The text as it is, and with escapes undone, since a backslash may not begin an escape."""
    both = (False, True) if _ESCAPE.search(text) else (False,)
    return [Reading(text, spell, unescaped=unescaped) for unescaped in both]


def packed_texts(text: str) -> Iterator[tuple[str, Span]]:
    """The texts that stand in this one as Punycode, hexadecimal or Base64."""
    for found in _PACKED.finditer(text):
        code = found[0]
        if code[1:].isalpha() and code[1:].islower():
            continue
        with suppress(ValueError):
            if code.startswith("xn--"):
                yield code[4:].encode().decode("punycode"), found.span()
            elif re.fullmatch(r"(?i)(?:[\da-f]{2})+", code):
                yield bytes.fromhex(code).decode(), found.span()
            else:
                yield base64.urlsafe_b64decode(code + "==").decode(), found.span()
