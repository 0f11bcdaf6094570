"""Gathering a bounded pool of entries worth scoring, with what is known of how each matches."""

import math
from collections.abc import Sequence

from citemem.quick_typing import TYPE_CHECKING, NamedTuple
from citemem.recall.entries import Entry, keys_between, load_entries
from citemem.recall.lexicon import Word, blend, look_up
from citemem.recall.query import Query
from citemem.recall.state import State, index_of
from citemem.store.search import KEY_LIMIT, PLACE_BITS, KeptRows, Scope, SearchIndex, first_key
from citemem.store.workspace import Workspace

if TYPE_CHECKING:
    from citemem.recall.meaning import Meaning

_POSTINGS, _LIGHT_POSTINGS = 5000, 500
"""The most entries read for a term: the latest. A term in more than these says little."""
_MOST_WIDENED, _RELATED_POSTINGS = 5, 40
_BLEND_SCALE = 1.25
"""A blend of lone words is less like any passage than the model's own reading of the query is."""


class Term(NamedTuple):
    weight: float
    """Its share of the query, by rarity. The shares add up to 1."""
    keys: set[int]
    near: dict[int, float]
    """Entries with a word of like meaning, and how like."""
    spread: float
    """The share of entries that hold it, as if a small memory were padded with others."""


class Pool(NamedTuple):
    entries: dict[int, Entry]
    terms: dict[str, Term]
    cosines: dict[int, float]
    """0 for unrelated texts, whatever the model."""


def gather(
    ws: Workspace, state: State, query: Query, meaning: "Meaning | None", scope: Scope, size: int
) -> Pool:
    """About `size` entries by words, as many by meaning, and the neighbours of the best.

    In a hook, the lexicon stands in for the model.
    """
    index = index_of(ws)
    found = _look_up(ws, state, query, scope)
    words: dict[str, Word] | None = None
    if query.foreign:
        words = query.foreign.words
    elif ws.light:
        words = look_up(state, query.terms)
    if words:
        _add_related(index, found, words)
    by_words = _word_scores(list(found.values()))
    keys = set(query.foreign.nearest if query.foreign else ())
    for within, count in [*_by_source(state, scope, size), *_in_periods(ws, query, scope, size)]:
        rankings = [sorted(within.keep(by_words), key=by_words.__getitem__, reverse=True)[:count]]
        if meaning:
            rankings.append(index.nearest(meaning.sentence, count, within, state.generation))
        elif within.among is not scope.among:
            rankings.append(sorted(within.keep(within.among or ()))[-count:])
        for ranking in rankings:
            keys.update(ranking)
            keys.update(key + step for key in ranking[: count // 3] for step in (-1, 1, 2))
    entries = _entries(ws, state, scope.keep(keys))
    cosines: dict[int, float] = {}
    if meaning:
        from citemem.recall.meaning import near_words

        compared = index.compare(meaning.sentence, list(entries))
        near = near_words(meaning, {key: signs for key, _, signs in compared}, state.floor)
        found = {name: term._replace(near=near.get(name, {})) for name, term in found.items()}
        cosines = {key: (cosine - state.floor) / (1 - state.floor) for key, cosine, _ in compared}
    elif words:
        weights = {name: term.weight for name, term in found.items()}
        # Words that the lexicon lacks are not in the blend, so it speaks only for the others.
        share = _BLEND_SCALE * sum(weights[name] for name in words) ** 0.5
        blended = index.cosines(blend(words, weights), list(entries))
        cosines = {key: share * cosine for key, cosine in blended.items()}
    return Pool(entries, found, cosines)


def _entries(ws: Workspace, state: State, keys: list[int]) -> dict[int, Entry]:
    kept: KeptRows | None = ws.cache.get("entries")
    if kept is None or kept.generation != state.generation:
        kept = ws.cache["entries"] = KeptRows(state.generation)
    return kept.get(keys, lambda missing: load_entries(ws.db, missing))


def _look_up(ws: Workspace, state: State, query: Query, scope: Scope) -> dict[str, Term]:
    most = _LIGHT_POSTINGS if ws.light else _POSTINGS
    if scope.among is not None and not ws.light:
        most = KEY_LIMIT  # A filter may ask for just the old entries that the limit leaves out.
    postings = index_of(ws).postings(list(query.terms), most)
    holders = {term: len(keys) * (3 if len(keys) == most else 1) for term, keys in postings.items()}
    weights = {term: query.terms[term] * _rarity(holders[term], state.entries) for term in postings}
    total = sum(weights.values())
    return {
        term: Term(weights[term] / total, set(keys), {}, holders[term] / (state.entries + 1000))
        for term, keys in postings.items()
    }


def _add_related(index: SearchIndex, found: dict[str, Term], words: dict[str, Word]) -> None:
    """Fill in `near` for the weightiest terms."""
    chosen = sorted(words, key=lambda name: -found[name].weight)[:_MOST_WIDENED]
    others = {other for name in chosen for other in words[name].related}
    postings = index.postings(sorted(others), _RELATED_POSTINGS)
    for name in chosen:
        for other, likeness in sorted(words[name].related.items(), key=lambda pair: pair[1]):
            found[name].near.update(dict.fromkeys(postings[other], likeness))


def _rarity(holders: int, entries: int) -> float:
    """Inverse document frequency, as if a small memory were padded with unrelated entries."""
    return math.log(1 + (entries + 100) / (max(holders, 1) + 0.5))


def _word_scores(terms: Sequence[Term]) -> dict[int, float]:
    """A first, cheap score: the terms that an entry holds, and less those of its session."""
    own: dict[int, float] = {}
    groups: dict[int, float] = {}
    heaviest = max((term.weight for term in terms), default=0)
    for weight, keys, near, _ in terms:
        if weight < heaviest / 10:
            continue
        for key in keys:
            own[key] = own.get(key, 0) + weight
        for key in near.keys() - keys:
            own[key] = own.get(key, 0) + weight * near[key]
        for group in {key >> PLACE_BITS for key in keys}:
            groups[group] = groups.get(group, 0) + weight / 2
    # Of equal entries, facts come first, and then the latest.
    return {key: own[key] + groups.get(key >> PLACE_BITS, 0) for key in sorted(own, reverse=True)}


def _by_source(state: State, scope: Scope, size: int) -> list[tuple[Scope, int]]:
    """Facts have places of their own, so that they push none of their turns out of the pool."""
    facts = first_key("fact")
    if not state.change or not scope.low < facts < scope.high:
        return [(scope, size)]
    return [(scope._replace(high=facts), size), (scope._replace(low=facts), size // 2)]


def _in_periods(ws: Workspace, query: Query, scope: Scope, size: int) -> list[tuple[Scope, int]]:
    """The part of the scope that lies in the periods named, if any does."""
    keys: set[int] = set()
    for period in query.periods[:8]:
        most = _LIGHT_POSTINGS if ws.light else _POSTINGS
        keys.update(keys_between(ws.db, period.start, period.end + period.slack, most))
    return [(scope._replace(among=frozenset(scope.keep(keys))), size // 2)] if keys else []
