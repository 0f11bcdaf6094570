"""Scoring candidates. The same sum serves with a model and without: missing signals are zero.

In conversation, what a question asks about is often spread over a few turns: one names the
subject, the next says "it was wonderful". So each term of the query counts for an entry if it, or
a word like it, stands in the entry, less if in a neighbour, and less again if in the session.
"""

from collections import Counter
from functools import lru_cache
from math import log1p
from operator import mul

from citemem.quick_typing import NamedTuple
from citemem.recall.candidates import Pool, Term
from citemem.recall.entries import (
    ASKS,
    CONTINUES,
    ENDS_ASKING,
    FIRST_PERSON,
    PASSAGE,
    TELLS_TIME,
    Entry,
)
from citemem.recall.query import Query
from citemem.recall.standing import DAY, HALF_LIFE_DAYS
from citemem.store.search import PLACE_BITS, first_key

_REACH = ((1, 0.7), (2, 0.7), (3, 0.6), (-1, 0.5), (-2, 0.5), (4, 0.5), (-3, 0.4), (5, 0.4))
"""How much a match counts for the entry so many places after it."""

_KINDS = {"assistant": -1.0, "tool": -2.0, "system": -2.0}
_KINDS |= {"faint": 0.5, "normal": 1.2, "vivid": 1.7, "seared": 2.2}
_FIRST_FACT = first_key("fact")


class Signals(NamedTuple):
    """What is known of an entry; and, as `TURNS` and the like, how much each thing counts."""

    words: float
    """The share of the query's terms that the entry holds."""
    own: float
    """The same, with like words counted in part."""
    nearby: float
    """The same, with neighbours counted in part."""
    session: float
    """The same for the whole session."""
    repeated: float
    """How often the session comes back to the terms."""
    answers: float
    """The match of the question that the entry replies to."""
    cosine: float
    topic: float
    """The cosine of the session's two closest entries."""
    speaker: float
    date: float
    tells_when: float
    substance: float
    """How much it tells, whatever is asked."""
    kind: float
    fresh: float


_TERM_SIGNALS = 6

# fmt: off
#                  words own  near sess rep  ans  cos  top  who  date when subs kind fresh
TURNS =    Signals(0,    0,   5.5, 2,   0.5, 2,   3,   3,   2,   4.5, 2,   1,   1,   0.2)
SESSIONS = Signals(0,    4,   1,   2,   3,   0,   2,   6,   1,   1,   0,   0,   2.5, 0.2)
KEYWORDS = Signals(8,    3,   2,   1,   0,   0,   4,   0,   0.5, 2,   0,   0,   0.5, 0.4)
# fmt: on


class Scored(NamedTuple):
    score: float
    entry: Entry
    signals: Signals
    compared: bool
    """Whether its meaning was compared with the query's."""


def rank(pool: Pool, query: Query, now: int, *, sessions: bool = False) -> list[Scored]:
    """The pool's entries, best first."""
    chosen = KEYWORDS if query.keywords else SESSIONS if sessions else TURNS
    # Half of a long query is better evidence than half of a short one.
    length = min(max(sum(query.terms.values()), 2), 8) ** 0.5 / 2
    weights = [weight * length for weight in chosen[:_TERM_SIGNALS]] + [*chosen[_TERM_SIGNALS:]]
    scored = [
        Scored(sum(map(mul, signals, weights)), entry, signals, entry.key in pool.cosines)
        for entry, signals in _signals(pool, query, now)
    ]
    # Entries compare by key, so that of equals the latest comes first.
    return sorted(scored, reverse=True)


class _Matches:
    """The query's terms, added up by weight for each entry and group of the pool."""

    def __init__(self, pool: Pool) -> None:
        self.words = dict.fromkeys(pool.entries, 0.0)
        self.own = self.words.copy()
        self.nearby = self.words.copy()
        self.session = dict.fromkeys([key >> PLACE_BITS for key in pool.entries], 0.0)
        self.repeated = self.session.copy()
        for term in pool.terms.values():
            exact = [key for key in term.keys if key >> PLACE_BITS in self.session]
            near = {
                key: like for key, like in term.near.items() if key >> PLACE_BITS in self.session
            }
            strengths = near | dict.fromkeys(exact, 1.0)
            self._add_entries(term, strengths)
            self._add_sessions(term.weight, strengths, exact)

    def _add_entries(self, term: Term, strengths: dict[int, float]) -> None:
        weight, words, own, nearby = term.weight, self.words, self.own, self.nearby
        for key in term.keys & words.keys():
            words[key] += weight
        for key in strengths.keys() & own.keys():
            own[key] += weight * strengths[key]
        best = dict.fromkeys(nearby, 0.0) | strengths
        strong = [(key, strength) for key, strength in strengths.items() if strength > 0.3]
        for step, share in _REACH if weight > 0.05 else ():
            for key, strength in strong:
                if best.get(key + step, 1) < strength * share:
                    best[key + step] = strength * share
        for key in nearby:
            nearby[key] += weight * best[key]

    def _add_sessions(self, weight: float, strengths: dict[int, float], exact: list[int]) -> None:
        weakest_first = sorted(strengths, key=strengths.__getitem__)
        for group, key in {key >> PLACE_BITS: key for key in weakest_first}.items():
            self.session[group] += weight * strengths[key]
        for group, count in Counter([key >> PLACE_BITS for key in exact]).items():
            self.repeated[group] += weight * count / (count + 1.5)


def _topics(cosines: dict[int, float]) -> dict[int, float]:
    closest: dict[int, list[float]] = {}
    for key in sorted(cosines, key=cosines.__getitem__, reverse=True):
        closest.setdefault(key >> PLACE_BITS, []).append(cosines[key])
    return {
        group: (own[0] + (own[1] if own[1:] else 0.7 * own[0])) / 2
        for group, own in closest.items()
    }


def _signals(pool: Pool, query: Query, now: int) -> list[tuple[Entry, Signals]]:
    matches, topics, entries = _Matches(pool), _topics(pool.cosines), pool.entries
    speakers = {name: _named(name, query) for name in {each.speaker for each in entries.values()}}
    moments = {
        (at, kind): (_dated(at, query), 0.0 if at is None else freshness(kind, now - at))
        for at, kind in {(each.at, each.kind) for each in entries.values()}
    }
    # An entry that was not embedded gets the cosine that its words would usually bring.
    usual = 0.4 if pool.cosines else 0.0
    found = []
    for key, entry in entries.items():
        group, before, own = key >> PLACE_BITS, entries.get(key - 1), matches.own[key]
        date, fresh = moments[entry.at, entry.kind]
        signals = Signals(
            matches.words[key],
            own,
            matches.nearby[key],
            matches.session[group],
            matches.repeated[group],
            matches.own[key - 1] if before and _answers(entry, before) else 0.0,
            pool.cosines.get(key, usual * own),
            topics.get(group, usual * own),
            speakers[entry.speaker],
            date,
            1.0 if query.asks_when and entry.flags & TELLS_TIME else 0.0,
            _substance(entry),
            _KINDS.get(entry.kind, 0.0),
            fresh,
        )
        found.append((entry, signals))
    return found


def _answers(entry: Entry, before: Entry) -> bool:
    if not before.flags & ASKS or entry.flags & CONTINUES:
        return False
    return entry.kind != before.kind or entry.speaker != before.speaker


def _dated(at: int | None, query: Query) -> float:
    if not query.periods:
        return 0.0
    return max(period.sureness() * period.fit(at) for period in query.periods)


def _named(speaker: str, query: Query) -> float:
    """How far a question is about this speaker. Of several named, the first counts most."""
    own = speaker.split()
    places = [place for place, term in enumerate(query.speakers) if term in own]
    return 0.0 if not places else 1.0 if places[0] == 0 else 0.4


def _substance(entry: Entry) -> float:
    """How much an entry looks like news: long, personal, with names, numbers and new words."""
    if entry.key >= _FIRST_FACT:
        return 2.5
    # A long passage holds more of any query's terms by chance.
    length = (entry.stop - entry.start) / PASSAGE
    return _news(entry.size, entry.specifics, entry.novel, entry.flags) - length


@lru_cache(maxsize=10_000)
def _news(size: int, specifics: int, novel: int, flags: int) -> float:
    return (
        0.4 * log1p(min(size, 30))
        + log1p(min(specifics, 3))
        + 0.4 * log1p(min(novel, 8))
        + (0.4 if flags & FIRST_PERSON else 0)
        - (0.6 if flags & ENDS_ASKING else 0)
    )


def freshness(level: str, age: int) -> float:
    """The weight of something of this age, falling from 1 towards 0.

    With no level, it counts as normal.
    """
    return float(0.5 ** (max(age, 0) / DAY / HALF_LIFE_DAYS.get(level, HALF_LIFE_DAYS["normal"])))
