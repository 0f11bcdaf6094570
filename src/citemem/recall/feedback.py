"""A second look at sessions: those that resemble the best are likely part of the same story."""

from math import exp

from citemem.recall.ranking import Scored
from citemem.store.search import PLACE_BITS, SearchIndex

_LEADERS = 3
_WEIGHT = 4.5


def with_feedback(index: SearchIndex, ranked: list[Scored], floor: float) -> list[Scored]:
    """Raise each entry by its likeness to the best entries of the leading sessions."""
    best_of: dict[int, Scored] = {}
    for scored in ranked:
        if scored.compared:
            best_of.setdefault(scored.entry.key >> PLACE_BITS, scored)
    leaders = list(best_of.values())[:_LEADERS]
    if len(leaders) < 2:
        return ranked
    vectors = index.sentences([leader.entry.key for leader in leaders])
    shares = {leader.entry.key: exp(leader.score - leaders[0].score) for leader in leaders}
    first, *rest = (vectors[key] * share / sum(shares.values()) for key, share in shares.items())
    compared = index.compare(sum(rest, first), [scored.entry.key for scored in ranked])
    likeness = {key: (cosine - floor) / (1 - floor) for key, cosine, _ in compared}
    # An entry with no vector is taken to be as like the leaders as it is like the query.
    raised = (
        each._replace(
            score=each.score + _WEIGHT * likeness.get(each.entry.key, each.signals.cosine)
        )
        for each in ranked
    )
    return sorted(raised, reverse=True)
