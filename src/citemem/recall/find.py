"""Turning a query into ranked entries, for both search and context."""

from collections.abc import Callable, Iterator, Sequence
from datetime import datetime

from citemem.errors import ModelError
from citemem.ledger.facts import ids_out_of_scope, searchable_facts
from citemem.quick_typing import TYPE_CHECKING, NamedTuple
from citemem.recall.candidates import Pool, gather
from citemem.recall.query import Query
from citemem.recall.ranking import Scored, rank
from citemem.recall.state import State, index_of, read_state
from citemem.store.database import Row
from citemem.store.search import PLACE_BITS, Scope, first_key, source_of
from citemem.store.workspace import Workspace
from citemem.text.times import to_micros
from citemem.transcript.summaries import visible_summaries
from citemem.transcript.turn_rows import visible_rows

if TYPE_CHECKING:
    from citemem.recall.meaning import Meaning

_POOL, _LIGHT_POOL = 50, 36

_ROWS = {"turn": visible_rows, "summary": visible_summaries, "fact": searchable_facts}


class Found(NamedTuple):
    """An item's best entry, with its row as it stands now."""

    source: str
    scored: Scored
    row: Row


def understand(ws: Workspace, query: Query) -> "tuple[State, Meaning | None]":
    """The query's meaning, if the model that made the stored vectors is at hand."""
    state = read_state(ws)
    if ws.light or not state.model or not any(map(str.isalnum, query.text)):
        return state, None
    from citemem.recall.vectors import embedder_of, report_failure

    embedder = embedder_of(ws)
    if embedder is None or embedder.name != state.model or not embedder.reads(query.text):
        return state, None
    from citemem.recall.meaning import read

    try:
        return state, read(embedder, [query.text], state.dimensions)[0]
    except ModelError as error:
        report_failure(ws, error)
        return state, None


def _related(ranked: list[Scored], *_: object) -> list[Scored]:
    return [
        each
        for each in ranked
        if (got := each.signals).nearby > 0.1 or got.words or got.cosine > 0.18 or got.date > 0.5
    ]


def find(
    ws: Workspace,
    query: Query,
    understood: "tuple[State, Meaning | None]",
    within: Scope,
    *,
    now: datetime,
    limit: int,
    sessions: bool = False,
    choose: Callable[[list[Scored], Pool, Query], list[Scored]] = _related,
) -> Iterator[list[Found]]:
    """Pages of items (or sessions), best first. Call it inside a snapshot."""
    state, meaning = read_state(ws), understood[1]
    if not state.format:
        return
    if state.model != understood[0].model:
        meaning = None
    if state.languages:
        from citemem.recall.foreign_query import in_its_languages

        query = in_its_languages(ws, query, state)
    size = _LIGHT_POOL if ws.light else max(_POOL, limit * (8 if sessions else 3))
    seen: set[tuple[str, int]] = set()
    # A second, wider round is needed only if the first was crowded out by what cannot be shown.
    for pool_size in (size, size * 8)[: 1 if ws.light else 2]:
        pool = gather(ws, state, query, meaning, within, pool_size)
        scored = rank(pool, query, to_micros(now), sessions=sessions)
        ranked = choose(scored, pool, query)
        if ranked and sessions and meaning and not query.keywords:
            from citemem.recall.feedback import with_feedback

            # A session may belong to the answer though none of its entries matches alone.
            ranked = with_feedback(index_of(ws), scored, state.floor)
        for start in range(0, len(ranked), limit + 2):
            yield _unseen(ws, ranked[start : start + limit + 2], seen, sessions=sessions)
        # Even the facts' share of the pool was not filled, so a wider one would hold no more.
        if len(ranked) < size // 2:
            return


def _unseen(
    ws: Workspace, page: Sequence[Scored], seen: set[tuple[str, int]], *, sessions: bool
) -> list[Found]:
    def identity(scored: Scored) -> tuple[str, int]:
        entry = scored.entry
        return source_of(entry.key), entry.key >> PLACE_BITS if sessions else entry.item

    page = [scored for scored in page if identity(scored) not in seen]
    rows: dict[tuple[str, int], Row] = {}
    for source in {source_of(scored.entry.key) for scored in page}:
        ids = [scored.entry.item for scored in page if source_of(scored.entry.key) == source]
        rows |= {(source, row["id"]): row for row in item_rows(ws, source, ids)}
    found = []
    for scored in page:
        source = source_of(scored.entry.key)
        if (row := rows.get((source, scored.entry.item))) and identity(scored) not in seen:
            seen.add(identity(scored))
            found.append(Found(source, scored, row))
    return found


def item_rows(ws: Workspace, source: str, ids: list[int]) -> list[Row]:
    return _ROWS[source](ws.db, ids)


def groups(source: str, ids: Sequence[int]) -> frozenset[int]:
    """Sessions, summaries or facts, as a scope bars them."""
    base = first_key(source) >> PLACE_BITS
    return frozenset(base + number for number in ids)


def foreign_facts(ws: Workspace) -> frozenset[int]:
    """Those of other projects and personas."""
    return groups("fact", ids_out_of_scope(ws))
