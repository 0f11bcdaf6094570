"""Comparing and measuring text."""

import re
import unicodedata

_LINE_CHARS = 160

Span = tuple[int, int]
"""Start and end, in code points."""

BLANK = "█"
"""What erasure writes over each character, so that spans keep their places."""

_TYPOGRAPHY = str.maketrans("‘’‚‛“”„‟–—‐‑", "''''\"\"\"\"----", "\u200b\u200c\u200d\u2060\ufeff")
_CONTROLS = "[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]"


def normalise(text: str) -> str:
    """One spelling for texts that differ only in case, spacing, quote style or a final stop."""
    plain = text if text.isascii() else unicodedata.normalize("NFKC", text).translate(_TYPOGRAPHY)
    return " ".join(plain.casefold().split()).rstrip(".!。 ")


def count_tokens(text: str) -> int:
    """Estimate a prompt's tokens without a tokenizer, erring on the high side.

    Four characters of ASCII make a token; other scripts cost far more, by their UTF-8 length.
    """
    extra_bytes = len(text.encode("utf-8", "replace")) - len(text)
    return (len(text) + 3) // 4 + (extra_bytes + 1) // 2


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def storable(text: str) -> str:
    """Replace NUL and lone surrogates, which databases refuse, keeping the length."""
    text = text.replace("\x00", "\ufffd")
    try:
        text.encode()
    except UnicodeEncodeError:
        return re.sub("[\ud800-\udfff]", "\ufffd", text)
    return text


def printable(text: str) -> str:
    """Spell out control codes, so that stored text cannot drive a terminal."""
    if text.replace("\n", "").isprintable():
        return text
    return re.sub(_CONTROLS, lambda code: ascii(code[0])[1:-1], text.replace("\r\n", "\n"))


def one_line(text: str) -> str:
    """Return the text on one line, cut at a word if it is long."""
    line = " ".join(text[: 4 * _LINE_CHARS].split())
    if len(line) <= _LINE_CHARS:
        return line
    return line[:_LINE_CHARS].rsplit(" ", 1)[0] + " …"


def latin_share(text: str) -> float:
    """The share of its letters that are Latin. A text with none leans neither way."""
    letters = [character for character in text if character.isalpha()]
    return sum(letter < "\u0250" for letter in letters) / len(letters) if letters else 0.5
