"""Deciding whether a message is about anything in memory, and which matches are worth showing."""

from collections.abc import Sequence
from math import log

from citemem.recall.entries import PASSAGE
from citemem.recall.query import Query
from citemem.recall.ranking import Scored

_LEADERS = 5
_OPENS = 0.47
"""How strong one of the leading matches must be for anything to be recalled."""
_FOLLOWS = 0.18
"""How strong the others must then be. An answer is often spread over several weak matches."""
_BEHIND = 4.5
"""How far a score may be below the best."""


def worth_showing(ranked: Sequence[Scored], query: Query, entries: int) -> list[Scored]:
    """The matches that may go into a prompt. `entries` is how many the index holds."""
    # A question is more often meant for memory than an order is.
    needed = _OPENS - (0.12 if query.text.endswith(("?", "？")) else 0)
    # The more there is, the better the best match by chance.
    needed += 0.02 * log(min(max(entries, 150), 5000) / 500)
    if not any(_strength(each) - _by_chance(each) >= needed for each in ranked[:_LEADERS]):
        return []
    least = ranked[0].score - _BEHIND
    return [each for each in ranked if each.score >= least and _strength(each) >= _FOLLOWS]


def _strength(scored: Scored) -> float:
    """How well an entry matches. Unlike its score, this compares between queries."""
    signals = scored.signals
    cosine = signals.cosine if scored.compared else 0.55 * max(signals.own, signals.answers)
    return cosine + 0.45 * signals.nearby + 0.25 * signals.speaker


def _by_chance(scored: Scored) -> float:
    """A long passage holds half of a short query by chance."""
    return 0.3 * (scored.entry.stop - scored.entry.start) / PASSAGE
