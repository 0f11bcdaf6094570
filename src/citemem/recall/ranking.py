"""Scoring candidates. The same sum serves with a model and without: missing signals are zero.

In conversation, what a question asks about is often spread over a few turns: one names the
subject, the next says "it was wonderful". So each term of the query counts for an entry if it, or
a word like it, stands in the entry, less if in a neighbour, and less again if in the session.
"""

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
_FIRST_FACT, _FACT_SUBSTANCE = first_key("fact"), 2.5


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
    signals = _signals(pool, query, now)
    scores = [sum(map(mul, own, weights)) for own in signals]
    compared = map(pool.cosines.__contains__, pool.entries)
    scored = map(Scored._make, zip(scores, pool.entries.values(), signals, compared, strict=True))
    # Entries compare by key, so that of equals the latest comes first.
    return sorted(scored, reverse=True)


class _Matches:
    """The query's terms, added up by weight for each entry and group of the pool."""

    def __init__(self, pool: Pool) -> None:
        self.words = dict.fromkeys(pool.entries, 0.0)
        self.own = self.words.copy()
        self.nearby = self.words.copy()
        self.session = session = dict.fromkeys([key >> PLACE_BITS for key in pool.entries], 0.0)
        self.repeated = session.copy()
        for term in pool.terms.values():
            strengths = {
                key: like for key, like in term.near.items() if key >> PLACE_BITS in session
            }
            counts: dict[int, int] = {}
            for key in term.keys:
                if (group := key >> PLACE_BITS) in session:
                    strengths[key] = 1.0
                    counts[group] = counts.get(group, 0) + 1
            for group, count in counts.items():
                self.repeated[group] += term.weight * count / (count + 1.5)
            self._add(term, strengths)

    def _add(self, term: Term, strengths: dict[int, float]) -> None:
        weight, words, own, nearby = term.weight, self.words, self.own, self.nearby
        for key in term.keys & words.keys():
            words[key] += weight
        reach = _REACH if weight > 0.05 else ()
        in_group: dict[int, float] = {}
        best: dict[int, float] = {}
        for key, strength in strengths.items():
            if in_group.get(group := key >> PLACE_BITS, 0.0) < strength:
                in_group[group] = strength
            if key in own:
                own[key] += weight * strength
                if best.get(key, 0.0) < strength:
                    best[key] = strength
            if strength > 0.3:
                for step, share in reach:
                    if (other := key + step) in own and best.get(other, 0.0) < strength * share:
                        best[other] = strength * share
        for key, strength in best.items():
            nearby[key] += weight * strength
        for group, strength in in_group.items():
            self.session[group] += weight * strength


def _topics(cosines: dict[int, float]) -> dict[int, float]:
    closest: dict[int, list[float]] = {}
    for key in sorted(cosines, key=cosines.__getitem__, reverse=True):
        closest.setdefault(key >> PLACE_BITS, []).append(cosines[key])
    return {
        group: (own[0] + (own[1] if own[1:] else 0.7 * own[0])) / 2
        for group, own in closest.items()
    }


def _signals(pool: Pool, query: Query, now: int) -> list[Signals]:
    """Those of each of the pool's entries, in its order."""
    matches, topics, entries = _Matches(pool), _topics(pool.cosines), pool.entries
    speakers = {name: _named(name, query) for name in {each.speaker for each in entries.values()}}
    moments: dict[tuple[int | None, str], tuple[float, float]] = {}
    # An entry that was not embedded gets the cosine that its words would usually bring.
    usual = 0.4 if pool.cosines else 0.0
    found = []
    for entry, words, own, nearby in zip(
        entries.values(),
        matches.words.values(),
        matches.own.values(),
        matches.nearby.values(),
        strict=True,
    ):
        key, _, _, start, stop, at, kind, speaker, size, specifics, flags, novel = entry
        group, before = key >> PLACE_BITS, entries.get(key - 1)
        if (moment := moments.get((at, kind))) is None:
            fresh = 0.0 if at is None else freshness(kind, now - at)
            moment = moments[at, kind] = _dated(at, query), fresh
        # A long passage holds more of any query's terms by chance.
        substance = _news(size, specifics, novel, flags) - (stop - start) / PASSAGE
        signals = (
            words,
            own,
            nearby,
            matches.session[group],
            matches.repeated[group],
            matches.own[key - 1] if before and _answers(entry, before) else 0.0,
            pool.cosines.get(key, usual * own),
            topics.get(group, usual * own),
            speakers[speaker],
            moment[0],
            1.0 if query.asks_when and flags & TELLS_TIME else 0.0,
            substance if key < _FIRST_FACT else _FACT_SUBSTANCE,
            _KINDS.get(kind, 0.0),
            moment[1],
        )
        found.append(Signals._make(signals))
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


@lru_cache(maxsize=10_000)
def _news(size: int, specifics: int, novel: int, flags: int) -> float:
    """How much an entry looks like news: long, personal, with names, numbers and new words."""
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
