"""Reading a query: its terms, and whom and when it asks about. No query has any syntax."""

import re
from datetime import datetime

from citemem.errors import InputError
from citemem.quick_typing import NamedTuple
from citemem.recall.entries import SPEAKERS
from citemem.recall.lexicon import Word
from citemem.store.workspace import Workspace
from citemem.text.dates.periods import Period, find_periods
from citemem.text.terms import STOP_WORDS, index_terms, terms
from citemem.text.words import storable

MOST_CHARACTERS = 2000
_MOST_TERMS, _MOST_LIGHT_TERMS = 32, 12
_ASKS_WHEN = ("when ", "how long ", "what year", "which year", "what month", "which month")

_FRAMING = frozenset(
    terms("""mention say tell remember remind recall discuss talk chat conversation previous
    earlier earliest latest recently currently ago many much long total kind type thing
    day week month year time""")
)
"""Words of the asking, which the answer is unlikely to hold."""


class Foreign(NamedTuple):
    """What `foreign_query.py` finds in a profile that is not English."""

    asks: bool
    opens: float
    """How strong a match must be for anything to be recalled."""
    words: dict[str, Word]
    """In a hook: what the lexicon has for each term."""
    nearest: list[int]
    """In a hook: entries that are near in meaning, though they may share no word."""


class Query(NamedTuple):
    text: str
    terms: dict[str, float]
    """Each term, and how much it counts before its rarity is known."""
    speakers: list[str]
    """The terms that name someone who has spoken, in the query's order."""
    periods: list[Period]
    asks_when: bool
    keywords: bool
    """Bare keywords ask for the text that holds them; a question, for its answer."""
    foreign: Foreign | None = None


def read_query(ws: Workspace, text: str, now: datetime) -> Query:
    if not isinstance(text, str):
        raise InputError(f"The query is a {type(text).__name__}. Pass a string.")
    if len(text) > MOST_CHARACTERS:
        # What a long prompt asks stands before or after what it pastes.
        text = f"{text[: MOST_CHARACTERS // 2]}\n{text[-MOST_CHARACTERS // 2 :]}"
    text = storable(text).strip()
    lower = text.lower()
    words = re.findall(r"[a-z]+", lower)
    keywords = len(text.split()) <= 4 and STOP_WORDS.isdisjoint(re.split(r"[\s']+", lower))
    found = _most_telling(index_terms(text), most_terms(ws))
    periods, undated = find_periods(text, now)
    known = SPEAKERS.column(ws.db, "term", term=found)
    # Who spoke and when are matched against each turn's own speaker and time, not its words.
    aside = set(known) | (set(terms(lower)) - set(terms(undated)) if periods else set())
    return Query(
        text,
        {term: 1.0 if keywords else _weight(term, aside) for term in found},
        [term for term in found if term in known],
        periods,
        " ".join(words[:3]).startswith(_ASKS_WHEN),
        keywords,
    )


def most_terms(ws: Workspace) -> int:
    return _MOST_LIGHT_TERMS if ws.light else _MOST_TERMS


def _weight(term: str, aside: set[str]) -> float:
    return 0.1 if term in aside else 0.3 if term in _FRAMING else 1.0


def _most_telling(found: list[str], most: int) -> list[str]:
    """If there are too many terms, keep the longest, which tend to be the rarest."""
    distinct = list(dict.fromkeys(found))
    kept = set(sorted(distinct, key=len, reverse=True)[:most])
    return [term for term in distinct if term in kept]
