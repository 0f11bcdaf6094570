"""Scoring candidates. The same sum serves with a model and without: missing signals are zero.

In conversation, what a question asks about is often spread over a few turns: one names the
subject, the next says "it was wonderful". So each term of the query counts for an entry if it, or
a word like it, stands in the entry, less if in a neighbour, and less again if in the session.
"""

from math import log1p
from operator import mul
from typing import NamedTuple

from citemem.recall.candidates import Pool, Term
from citemem.recall.entries import ASKS, CONTINUES, ENDS_ASKING, PASSAGE, TELLS_TIME, Entry
from citemem.recall.fading import freshness
from citemem.recall.query import Query
from citemem.store.search import PLACE_BITS, first_key

_REACH = ((1, 0.7), (2, 0.65), (-1, 0.55), (-2, 0.5), (3, 0.5), (-3, 0.35))
"""How much a match counts for the entry so many places after it."""

_KINDS = {"assistant": -1.0, "tool": -2.0, "system": -2.0}
_KINDS |= {"faint": 0.5, "normal": 1.2, "vivid": 1.7, "seared": 2.2}
_FIRST_FACT = first_key("fact")


class Signals(NamedTuple):
    """What is known of an entry; and, as `TURNS` and `SESSIONS`, how much each thing counts."""

    words: float
    """The share of the query's terms that the entry holds."""
    nearby: float
    """The same, with like words and neighbours counted in part."""
    session: float
    """The same for the whole session."""
    repeated: float
    """How often the session comes back to the terms."""
    answers: float
    """The match of the question that the entry replies to."""
    cosine: float
    speaker: float
    date: float
    tells_when: float
    substance: float
    """Length, names and numbers; less for ending on a question."""
    kind: float
    fresh: float


TURNS = Signals(0, 6, 4, 2, 2.5, 3, 2, 4.5, 2, 1, 1, 0.4)
SESSIONS = Signals(0, 6, 4, 4, 0, 5, 1, 3, 0, 0.3, 1, 0.2)
KEYWORDS = Signals(6, 3, 1, 0, 0, 4, 0.5, 2, 0, 0, 0.5, 0.4)


class Scored(NamedTuple):
    score: float
    entry: Entry
    signals: Signals
    compared: bool
    """Whether its meaning was compared with the query's."""


def rank(pool: Pool, query: Query, now: int, *, sessions: bool = False) -> list[Scored]:
    """The pool's entries, best first."""
    weights = KEYWORDS if query.keywords else SESSIONS if sessions else TURNS
    scored = [
        Scored(sum(map(mul, signals, weights)), entry, signals, entry.key in pool.cosines)
        for entry, signals in _signals(pool, query, now)
    ]
    scored.sort(key=lambda each: (each.score, each.entry.key), reverse=True)
    return scored


class _Matches:
    """The query's terms, added up by weight for each entry and group of the pool."""

    def __init__(self, pool: Pool) -> None:
        self._around = {key - step for key in pool.entries for step, _ in _REACH}
        self._around.update(pool.entries)
        self.words = dict.fromkeys(self._around, 0.0)
        self.own = self.words.copy()
        self.nearby = dict.fromkeys(pool.entries, 0.0)
        self.session = dict.fromkeys((key >> PLACE_BITS for key in pool.entries), 0.0)
        self.repeated = self.session.copy()
        for term in pool.terms:
            exact = term.keys & self._around
            for key in exact:
                self.words[key] += term.weight
            self._add_nearby(term.weight, term.near | dict.fromkeys(exact, 1.0))
            self._add_sessions(term)

    def _add_nearby(self, weight: float, strengths: dict[int, float]) -> None:
        own, nearby, best = self.own, self.nearby, strengths.copy()
        for key, strength in strengths.items():
            own[key] += weight * strength
            if strength > 0.2:
                for step, share in _REACH:
                    if best.get(key + step, 0) < strength * share:
                        best[key + step] = strength * share
        for key in best.keys() & nearby.keys():
            nearby[key] += weight * best[key]

    def _add_sessions(self, term: Term) -> None:
        best: dict[int, float] = {}
        for key, strength in term.near.items():
            if best.get(key >> PLACE_BITS, 0) < strength:
                best[key >> PLACE_BITS] = strength
        counts: dict[int, int] = {}
        for key in term.keys:
            if (group := key >> PLACE_BITS) in self.session:
                counts[group] = counts.get(group, 0) + 1
        for group, count in counts.items():
            best[group] = 1.0
            self.repeated[group] += term.weight * count / (count + 1.5)
        for group, strength in best.items():
            self.session[group] += term.weight * strength


def _signals(pool: Pool, query: Query, now: int) -> list[tuple[Entry, Signals]]:
    matches = _Matches(pool)
    speakers = {name: _named(name, query) for name in {e.speaker for e in pool.entries.values()}}
    times = {entry.at for entry in pool.entries.values()}
    dates = {
        at: max((p.sureness() * p.fit(at) for p in query.periods), default=0.0) for at in times
    }
    found = []
    for key, entry in pool.entries.items():
        before = pool.entries.get(key - 1)
        replies = before and before.flags & ASKS and _is_reply(entry, before)
        signals = Signals(
            matches.words[key],
            matches.nearby[key],
            matches.session[key >> PLACE_BITS],
            matches.repeated[key >> PLACE_BITS],
            matches.own[key - 1] if replies else 0.0,
            pool.cosines.get(key, 0.4 * matches.own[key] if pool.cosines else 0.0),
            speakers[entry.speaker],
            dates[entry.at],
            1.0 if query.asks_when and entry.flags & TELLS_TIME else 0.0,
            _substance(entry),
            _KINDS.get(entry.kind, 0.0),
            0.0 if entry.at is None else freshness(entry.kind, now - entry.at),
        )
        found.append((entry, signals))
    return found


def _is_reply(entry: Entry, before: Entry) -> bool:
    same_voice = (entry.kind, entry.speaker) == (before.kind, before.speaker)
    return not same_voice and not entry.flags & CONTINUES


def _named(speaker: str, query: Query) -> float:
    """Of several people in a question, it is mostly the first who said it."""
    own = speaker.split()
    places = [place for place, term in enumerate(query.speakers) if term in own]
    return 0.0 if not places else 1.0 if places[0] == 0 else 0.4


def _substance(entry: Entry) -> float:
    if entry.key >= _FIRST_FACT:
        return 2.0
    length = 0.5 * log1p(min(entry.size, 30)) + 0.8 * log1p(min(entry.specifics, 3))
    # A long passage holds more of any query's terms by chance.
    return length - 0.6 * bool(entry.flags & ENDS_ASKING) - (entry.stop - entry.start) / PASSAGE
