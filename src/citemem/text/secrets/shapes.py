"""What a value looks like: generated, chosen as a password, or standing in for a secret."""

import re
from itertools import pairwise

from citemem.text.words import Span

REDACTED = "[redacted]"

Found = tuple[str, Span]
"""A secret's kind and place."""

# The letters that commonly follow each letter. These 270 of the 676 pairs make up 96% of those in
# the words of our own docs and code.
_FOLLOWERS = dict(
    entry.split(":")
    for entry in """
    a:bcdfgiklmnprstuvwy b:aeilorsuy c:acehiklorstu d:adeilorsuy e:abcdefgilmnoprstuvwxy
    f:aefilortu g:aeghilnorsu h:aeiortuy i:abcdefgklmnoprstvxz j:aeou k:aeis l:adeilostuy
    m:abeimopsu n:acdefgiknostuvy o:abcdefgiklmnoprstuvwy p:aehiloprstu q:u
    r:abcdegiklmnorstuvy s:acehiklmopstuwy t:acehilorstuy u:abcdegilmnprst v:aeio w:aehinors
    x:pt y:eips z:e
    """.split()  # noqa: SIM905
)


def for_cues(text: str) -> str:
    """Lower case as a pattern reads it. `lower` alone leaves a mark after a Turkish dotted I."""
    return text.replace("İ", "i").lower()


def oddness(value: str) -> float:
    """The share of neighbouring characters that would not be neighbours in a word or a number.

    It is about 0.1 for names in code, 0.5 for hexadecimal, and 0.7 for base 64.
    """
    pairs = [pair for part in re.findall(r"[A-Za-z0-9]+", value) for pair in pairwise(part)]
    return sum(_is_odd(*pair) for pair in pairs) / max(len(pairs), 1)


def _is_odd(first: str, second: str) -> bool:
    if first.isdigit() or second.isdigit():
        return first.isdigit() != second.isdigit()
    if first.islower() and second.isupper():
        return True
    return second.lower() not in _FOLLOWERS.get(first.lower(), "")


def is_random(value: str, shortest: int = 12) -> bool:
    """Whether it, or a long part of it, was drawn by chance and not made of words."""
    if len(value) < shortest or " " in value:
        return False
    if re.fullmatch(r"(?=.*[a-fA-F])(?=.*\d)(?:0x)?[\da-fA-F-]{16,}", value):
        return True
    parts = [value, *re.findall(r"[A-Za-z0-9]{16,}", value)]
    return any(oddness(part) >= 0.38 for part in parts)


def is_mixed(value: str) -> bool:
    """Whether it has digits or symbols, other than as a measure or the name of a product."""
    if re.fullmatch(
        r"(?i)\d{1,3}\+?(?:-[a-z]+)*|\d{1,3}(?:-\d{1,3}|[a-z]{1,5})|1password"
        r"|(?:argon|sha|md|pbkdf|aes|base|utf|[hre]s|oauth)-?\d+\w{0,2}",
        value.rstrip("!"),
    ):
        return False
    return len(value) >= 4 and bool(re.search(r"[\d!@#$%^&*+=?~]", value.strip("*!:")))


def is_strong(value: str) -> bool:
    """Whether it mixes as many kinds of character as a site demands of a password."""
    kinds = sum(bool(re.search(kind, value)) for kind in ("[A-Z]", r"\d", r"[!@#$%^&*?]"))
    has_letters = bool(re.search("[a-z]", value))
    return len(value) >= 8 and " " not in value and has_letters and kinds >= 2 and is_mixed(value)


def is_stand_in(value: str) -> bool:
    """A variable, a template's blank, a path or a masked value, where a secret would go."""
    if variable := re.fullmatch(r"\$([A-Za-z_]\w*|\d)", value):
        name = variable[1]
        return name.isupper() or "_" in name or len(name) < 3 or names_a_secret(name)
    return bool(
        re.match(
            r"[<{\[(█]|[$#]\{|\$\(|%\w+%|%[s(]|(?:~|\.{1,2})/|/[a-z]+/|[A-Z]:\\|\w+://|[*.•…xX_-]+$"
            r"|(?i:(?:my|the|\w{2,4}[_-])?[_-]?"
            r"(?:your|example|placeholder|change[_-]?me|insert|replace))"
            r"(?!.*\d)|[A-Z]+(?:_[A-Z]+)+$|.*(?:\.\.\.|…|\*{3}|(?i:x{5}))"
            r"|[\w/-]+\.(?:pem|key|json|txt|env|ya?ml)$",
            value,
        )
    )


def is_code(value: str) -> bool:
    """A call, a lookup or an attribute."""
    return bool(
        re.match(
            r"[$&*!]?[A-Za-z_][\w.?:]*(?:[(\[<]|->)|[A-Za-z_]+(?:\??\.[A-Za-z_]\w*)+!?$", value
        )
    ) and not is_random(re.split(r"[(\[<]", value)[0].replace(".", ""), 8)


def names_a_secret(value: str) -> bool:
    return bool(re.search(r"(?i)pass|pw|secret|token|key|hash|cred", value))
