"""Deciding whether a message is about anything in memory, and which matches are worth showing."""

import re
from collections.abc import Sequence
from math import log1p

from citemem.recall.candidates import Pool
from citemem.recall.entries import PASSAGE
from citemem.recall.query import Query
from citemem.recall.ranking import Scored
from citemem.store.search import source_of

_LEADERS = 5
_MOST_FACTS = 24
"""More than are shown, since some of them have ended."""
_OPENS = 0.48
"""How strong one of the leading matches must be for anything to be recalled."""
_FOLLOWS = 0.2
"""How strong the others must then be. An answer is often spread over several weak matches."""
_BEHIND_AN_ANSWER, _BEHIND = 4.5, 2.5
"""How far a score may be below the best, for a question and for any other message."""
_ASKING = ("what", "when", "where", "who", "which", "why", "how")


def worth_showing(ranked: Sequence[Scored], pool: Pool, query: Query) -> list[Scored]:
    """The matches that may go into a prompt."""
    words = re.findall(r"[a-z]+", query.text.lower())
    is_question = query.text.endswith(("?", "？")) or any(word in _ASKING for word in words[:1])
    is_short_order = not (is_question or query.keywords) and len(query.terms) <= 3
    needed = _OPENS + (0.35 if is_short_order else 0.15) * _routine(pool)
    if is_question:
        # A question is more often meant for memory than an order is, above all one about oneself.
        needed -= 0.13 if {"i", "me", "my", "we", "our"}.isdisjoint(words) else 0.19
    if query.foreign:
        is_question, needed = query.foreign.asks, query.foreign.opens + 0.15 * _routine(pool)
    # Passages are also judged alone, so that facts learned from them take none of them away.
    passages = [each for each in ranked if source_of(each.entry.key) != "fact"]
    facts = [each for each in ranked if source_of(each.entry.key) == "fact"][:_MOST_FACTS]
    leading = [
        leaders[0].score
        for leaders in (ranked[:_LEADERS], passages[:_LEADERS])
        if any(_strength(each) - _by_chance(each) >= needed for each in leaders)
    ]
    if not leading:
        return []
    least = min(leading) - (_BEHIND_AN_ANSWER if is_question else _BEHIND)
    close = (each for each in (*passages, *facts) if each.score >= least)
    return sorted((each for each in close if _strength(each) >= _FOLLOWS), reverse=True)


def _routine(pool: Pool) -> float:
    """How everyday the query's words are here. "Commit and push" matches much, and needs none."""
    return sum(term.weight * log1p(330 * term.spread) for term in pool.terms.values())


def _strength(scored: Scored) -> float:
    """How well an entry matches. Unlike its score, this compares between queries."""
    signals = scored.signals
    cosine = signals.cosine if scored.compared else 0.55 * max(signals.own, signals.answers)
    return cosine + 0.45 * signals.nearby + 0.25 * signals.speaker


def _by_chance(scored: Scored) -> float:
    """A long passage holds half of a short query by chance."""
    return 0.3 * (scored.entry.stop - scored.entry.start) / PASSAGE
