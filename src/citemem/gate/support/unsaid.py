"""Names and numbers of a claim that were never said. A model overlooks these too easily."""

import re

from citemem.text.terms import term_set, terms

_NAME = re.compile(r"(?<=[\w,] )[^\W\d_]{3,}")
_DIGITS = re.compile(r"\d{1,3}(?:,\d{3})+(?!\d)|\d{1,30}")
_AFTERNOON = re.compile(r"(?i)\b(\d\d?)(?:[:.](\d\d))? ?pm\b")
_UNITS = (
    *("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"),
    *("eleven", "twelve", "thirteen", "fourteen", "fifteen", "sixteen", "seventeen", "eighteen"),
    "nineteen",
)
_TENS = ("twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety")
_SPELLED = {word: value for value, word in enumerate(_UNITS)}
_SPELLED |= {word: 10 * value for value, word in enumerate(_TENS, 2)}
_SPELLED |= {"first": 1, "second": 2, "third": 3, "fifth": 5, "eighth": 8, "ninth": 9}
_SPELLED |= {"twelfth": 12, "dozen": 12, "hundred": 100, "thousand": 1000}
_SPELLED |= {"noon": 12, "midnight": 12, "half": 30, "quarter": 15}
_ENOUGH_LETTERS = 3


def unsaid_name(claim: str, heard: str) -> str | None:
    """The first capitalised word that was not heard, even in another form or cut short."""
    said = term_set(heard)
    joined = " ".join(said)
    starts = tuple(term for term in said if len(term) >= _ENOUGH_LETTERS)
    for word in _NAME.findall(claim):
        for term in terms(word) if word.istitle() else ():
            if term[: _ENOUGH_LETTERS + 1] not in joined and not term.startswith(starts):
                return str(word)
    return None


def unsaid_number(claim: str, heard: str) -> str | None:
    """The first number in digits that was not heard. "16:00" may be "4pm", and "5,000" "5k"."""
    said = {_value(digits) for digits in _DIGITS.findall(heard)}
    before = 0
    for word in re.findall(r"[a-z]+", heard.lower()):
        value = _SPELLED.get(word) or _SPELLED.get(word.removesuffix("th"), 0)
        said |= {value, before + value}
        before = value
    hours = {(value + 12) % 24 for value in said if 0 < value < 24}
    forms = {_leading(value) for value in (0, *said, *hours)}
    return next((n for n in _DIGITS.findall(claim) if _leading(_value(n)) not in forms), None)


def times_as_heard(claim: str, heard: str) -> str:
    """The claim with "16:00" spelled "4pm" if that was said. The model takes them to differ."""
    for time in _AFTERNOON.finditer(heard):
        claim = re.sub(rf"\b{int(time[1]) % 12 + 12}:{time[2] or '00'}\b", time[0], claim)
    return claim


def _value(digits: str) -> int:
    return int(digits.replace(",", ""))


def _leading(value: int) -> str:
    return str(value).rstrip("0")
