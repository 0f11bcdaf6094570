"""Reading dates: in a fact (`relative`), a query (`periods`) or a file's field (`stamps`)."""

WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
MONTHS = (
    *("january", "february", "march", "april", "may", "june"),
    *("july", "august", "september", "october", "november", "december"),
)
_NUMBERS = "one two three four five six seven eight nine ten eleven twelve".split()  # noqa: SIM905
COUNT = rf"\d{{1,3}}|an?|{'|'.join(_NUMBERS)}"
"""A pattern for what `count` reads."""


def count(word: str) -> int:
    word = word.lower()
    return int(word) if word.isdigit() else _NUMBERS.index(word) + 1 if word in _NUMBERS else 1


def month_number(name: str) -> int | None:
    """From 1 to 12, for a month's name or its first three letters."""
    short = name[:3].lower()
    return next((number for number, full in enumerate(MONTHS, 1) if full[:3] == short), None)
