"""Keeping the index up to date: words first, then vectors, a batch at a time.

A batch is read, prepared with no lock held, and stored only if neither an erasure nor another
indexer came between. So any process may index, and may be killed at any point.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress

from citemem.errors import BusyError, ModelError, StoreError
from citemem.ledger.facts import facts_changed_after
from citemem.ledger.replay import FactRow
from citemem.quick_typing import NamedTuple
from citemem.recall.entries import (
    FIRST_PLACE,
    Entry,
    add_entries,
    describe,
    entries_after,
    entries_erasure_may_touch,
    last_key,
    passages,
    passages_of,
    recount_speakers,
    remove_entries,
)
from citemem.recall.lexicon import look_up
from citemem.recall.state import FORMAT, State, index_of, read_state, save_state
from citemem.store.database import Row
from citemem.store.search import first_key, source_of
from citemem.store.table import Table
from citemem.store.workspace import Workspace
from citemem.text.headings import with_heading
from citemem.text.words import BLANK
from citemem.transcript import turn_rows
from citemem.transcript.summaries import SUMMARIES
from citemem.transcript.turn_rows import TURNS

Progress = Callable[[str, int, int], None]
"""Told the step (`words` or `vectors`), how much of it is done, and its total."""

SEARCHED_STATUSES = ("active", "superseded", "resolved", "forgotten")

_BATCH, _LIGHT_BATCH = 1000, 40
_CHARACTERS_PER_ITEM = 1000
_ENOUGH_TO_TELL_LANGUAGES = 20
_Described = tuple[Entry, list[str]]


class _Batch(NamedTuple):
    after: State
    added: list[_Described]
    removed: list[int]


def catch_up(ws: Workspace, progress: Progress | None = None) -> None:
    """Index what is new. Inside a hook that is one small batch of words, and no vectors."""
    if ws.light:
        with suppress(BusyError), ws.db.without_flushing():
            if read_state(ws).format == FORMAT:
                _index_batch(ws, _LIGHT_BATCH)
        return
    start = read_state(ws)
    if start.format != FORMAT:
        start = _reset(ws)
    total = int(ws.db.mark("last.turn") or 0) - start.turn if progress else 0
    while _index_batch(ws, _BATCH):
        if progress:
            progress("words", min(read_state(ws).turn - start.turn, total), total)
    from citemem.recall.vectors import embed_new

    embed_new(ws, progress)


def prepare_for_hooks(ws: Workspace, progress: Progress | None = None) -> None:
    """Catch up, and make the lexicon if this machine has none for the model and languages."""
    from citemem.models import multilingual

    catch_up(ws, progress)
    state = read_state(ws)
    if state.model == multilingual.NAME and not ws.light:
        if state.entries < _ENOUGH_TO_TELL_LANGUAGES:
            return
        from citemem.recall.language import note_languages

        note_languages(ws)
        state = read_state(ws)
    if state.model and not ws.light and look_up(state, ()) is None:
        from citemem.models.embedding_onnx import OnnxEmbedder
        from citemem.recall.lexicon_making import make_lexicon
        from citemem.recall.vectors import embedder_of

        embedder = embedder_of(ws)
        if isinstance(embedder, OnnxEmbedder) and embedder.name == state.model:
            try:
                make_lexicon(embedder, state)
            except (ModelError, StoreError) as error:
                ws.notify(f"{error} Until then, hooks recall by words alone.")


def is_embedded(ws: Workspace) -> bool:
    """Whether the chosen model has embedded every entry."""
    from citemem.recall.vectors import embedder_of

    state, embedder = read_state(ws), embedder_of(ws)
    return embedder is not None and (embedder.name, state.serial) == (state.model, state.embedded)


def rebuild(ws: Workspace, progress: Progress | None = None) -> None:
    """Throw the index away and make it again."""
    _reset(ws)
    catch_up(ws, progress)


def purge(ws: Workspace) -> None:
    """After an erasure or a clearing: drop all that came from text which is no longer there.

    What is left of that text is indexed by its words at once, and embedded at the next catch-up.
    """
    with ws.db.transaction():
        state = read_state(ws)
        if state.format != FORMAT:
            _reset(ws)
            return
        stale = _stale(ws, entries_erasure_may_touch(ws.db))
        rest = [
            describe(entry, text, speaker)
            for entry, (text, speaker) in zip(stale, passages_of(ws.db, stale), strict=True)
            if text
        ]
        _store(ws, _Batch(state.renewed(), rest, [entry.key for entry in stale]))
        recount_speakers(ws.db)
        index_of(ws).scrub()


def check(ws: Workspace) -> list[str]:
    """Where the index disagrees with the text. Being behind is no fault."""
    with ws.db.snapshot():
        state = read_state(ws)
        if state.format != FORMAT:
            return []
        entries = entries_after(ws.db)
        with_terms, with_vectors = index_of(ws).counts()
        # A fact that has changed since it was indexed, or an emptied summary, is only waiting.
        changed = set(_fact_keys(facts_changed_after(ws.db, state.change)))
        settled = [entry for entry in entries if entry.key not in changed]
        wrong = sum(
            len(_stale(ws, settled[start : start + _BATCH], gone_too=False))
            for start in range(0, len(settled), _BATCH)
        )
        expected = turn_rows.count_with_text(ws.db, state.turn)
    missing = expected - len({entry.item for entry in entries if source_of(entry.key) == "turn"})
    faults = {
        "entries do not match their text": wrong,
        "turns are missing": missing,
        "rows belong to no entry": max(with_terms, with_vectors) - len(entries),
    }
    return [f"search index: {count} {what}" for what, count in faults.items() if count > 0]


def _stale(ws: Workspace, entries: Sequence[Entry], *, gone_too: bool = True) -> list[Entry]:
    """The entries that their text, as it now stands, would not give."""
    stored = index_of(ws).stored_terms([entry.key for entry in entries])
    stale = []
    for entry, (text, speaker) in zip(entries, passages_of(ws.db, entries), strict=True):
        fresh, found = describe(entry, text, speaker)
        differs = fresh != entry or set(found) != stored.get(entry.key)
        # Blanking a stop word changes no term, but the vector was still made from it.
        if (differs and text) or (gone_too and (not text or BLANK in text)):
            stale.append(entry)
    return stale


def _reset(ws: Workspace) -> State:
    state = State().renewed()
    with ws.db.transaction():
        remove_entries(ws.db)
        recount_speakers(ws.db)
        index_of(ws).clear(terms=True)
        save_state(ws, state)
    return state


def _index_batch(ws: Workspace, size: int) -> bool:
    """Index some of what is new. False if there was nothing."""
    with ws.db.snapshot():
        state = read_state(ws)
        facts = facts_changed_after(ws.db, state.change, size)
        turns = _next_rows(ws, TURNS, ["role", "speaker"], state.turn, size)
        summaries = _next_rows(ws, SUMMARIES, [], state.summary, size)
        if not (facts or turns or summaries):
            return False
        epoch = ws.epoch
        places = {session: _next_key(ws, session) for session in {row["session"] for row in turns}}
    # A profile may be deleted and begun again, so even its first generation must be its own.
    after = (state if state.generation else state.renewed())._replace(
        change=max((fact.changed for fact in facts), default=state.change),
        turn=turns[-1]["id"] if turns else state.turn,
        summary=summaries[-1]["id"] if summaries else state.summary,
    )
    added = [*_turn_entries(turns, places), *_summary_entries(summaries), *_fact_entries(facts)]
    added = _with_novelty(ws, added)
    with ws.db.transaction():
        if (read_state(ws), ws.epoch) == (state, epoch):
            _store(ws, _Batch(after, added, _fact_keys(facts)))
    return True


def _next_rows(ws: Workspace, table: Table, columns: list[str], after: int, size: int) -> list[Row]:
    """The next turns or summaries, fewer if they are long."""
    room, count = size * _CHARACTERS_PER_ITEM, 0
    for _, length in table.page(ws.db, ["LENGTH(text)"], after, size):
        count += 1
        if (room := room - length) <= 0:
            break
    return table.page(ws.db, ["at", "text", "session", *columns], after, count) if count else []


def _next_key(ws: Workspace, session: int) -> int:
    last = last_key(ws.db, "turn", session)
    return first_key("turn", session) + FIRST_PLACE if last is None else last + 1


def _fact_keys(facts: Sequence[FactRow]) -> list[int]:
    return [first_key("fact", fact.id) + FIRST_PLACE for fact in facts]


def _fact_entries(facts: Sequence[FactRow]) -> Iterator[_Described]:
    for key, fact in zip(_fact_keys(facts), facts, strict=True):
        if fact.status in SEARCHED_STATUSES and fact.text:
            entry = Entry(key, 0, fact.id, 0, len(fact.text), fact.said, fact.level)
            yield describe(entry, with_heading(fact.topic, fact.text), fact.speaker)


def _summary_entries(summaries: Sequence[Row]) -> Iterator[_Described]:
    for row in summaries:
        yield from _cut(row, first_key("summary", row["id"]) + FIRST_PLACE, "summary", None)


def _turn_entries(turns: Sequence[Row], next_keys: dict[int, int]) -> Iterator[_Described]:
    for row in turns:
        pieces = _cut(row, next_keys[row["session"]], row["role"], row["speaker"])
        next_keys[row["session"]] += len(pieces)
        yield from pieces


def _cut(row: Row, first: int, kind: str, speaker: str | None) -> list[_Described]:
    text = row["text"]
    return [
        describe(
            Entry(key, 0, row["id"], start, stop, row["at"], kind),
            text[start:stop],
            speaker,
        )
        for key, (start, stop) in enumerate(passages(text), first)
    ]


def _with_novelty(ws: Workspace, added: Sequence[_Described]) -> list[_Described]:
    """Count each user's entry's new terms. A first mention usually says the most about a thing."""
    asked = {term for entry, found in added if entry.kind == "user" for term in found}
    unseen = asked - index_of(ws).known(sorted(asked))
    counted = []
    for entry, found in added:
        novel = len(unseen.intersection(found)) if entry.kind == "user" else 0
        unseen.difference_update(found)
        counted.append((entry._replace(novel=novel), found))
    return counted


def _store(ws: Workspace, batch: _Batch) -> None:
    state, index, gone = batch.after, index_of(ws), 0
    if batch.removed:
        gone = remove_entries(ws.db, key=batch.removed)
        index.remove(batch.removed)
    numbered = enumerate(batch.added, state.serial + 1)
    add_entries(ws.db, [entry._replace(serial=serial) for serial, (entry, _) in numbered])
    index.add_terms([(entry.key, found) for entry, found in batch.added])
    count = len(batch.added)
    save_state(
        ws, state._replace(serial=state.serial + count, entries=state.entries + count - gone)
    )
