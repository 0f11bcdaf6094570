"""Embedding new entries. Vectors of two models are never stored side by side."""

from collections.abc import Callable

from citemem.errors import ModelError
from citemem.models import multilingual
from citemem.models.embedding import Embedder, embedder_for
from citemem.recall.entries import ENTRIES, PASSAGE, Entry, entries_after, passages_of
from citemem.recall.state import State, index_of, read_state, save_state
from citemem.store.workspace import Workspace

_BATCH = 256
_REPLY_OPENING = 300
_USER_REACH = 8 * PASSAGE


def embedder_of(ws: Workspace, *, reconsider: bool = False) -> Embedder | None:
    """The model that is set. The default keeps to the index's language, unless it reconsiders."""
    if ws.light:
        return None
    setting = ws.config["embedding.model"]
    if setting.strip().lower() in ("", "default") and not multilingual.is_switched_off():
        is_wanted = in_use = read_state(ws).model == multilingual.NAME
        if reconsider:
            from citemem.recall.language import is_multilingual

            is_wanted = is_multilingual(ws)
        if is_wanted:
            encoder = multilingual.fetch(ws.notify)
            if encoder or in_use:
                return encoder
    return embedder_for(setting, ws.config["embedding.base_url"])


def report_failure(ws: Workspace, error: ModelError) -> None:
    if ws.cache.get("embedding.failure") != str(error):
        ws.cache["embedding.failure"] = str(error)
        ws.notify(f"{error} Going by words alone.")


def embed_new(ws: Workspace, progress: Callable[[str, int, int], None] | None = None) -> None:
    """Embed the entries that have no vector.

    If the model is missing, the stored vectors are kept.
    """
    start = read_state(ws)
    is_behind = start.embedded < start.serial
    if not start.entries or (embedder := embedder_of(ws, reconsider=is_behind)) is None:
        return
    try:
        if start.model != embedder.name:
            start = _change_model(ws, embedder)
        if start.model == multilingual.NAME and is_behind and not start.languages:
            from citemem.recall.language import note_languages

            note_languages(ws)
        state = start
        # What is recorded meanwhile waits, so that a busy writer cannot keep us here.
        while state.embedded < start.serial and state.generation == start.generation:
            _embed_batch(ws, embedder, state)
            state = read_state(ws)
            if progress:
                progress("vectors", state.embedded - start.embedded, state.serial - start.embedded)
    except ModelError as error:
        report_failure(ws, error)


def _change_model(ws: Workspace, embedder: Embedder) -> State:
    from citemem.recall.meaning import calibrate

    floor, dimensions = calibrate(embedder)
    with ws.db.transaction():
        state = read_state(ws)
        if state.model != embedder.name:
            state = state.renewed()._replace(
                model=embedder.name, floor=floor, dimensions=dimensions, embedded=0, languages=""
            )
            index_of(ws).clear(terms=False)
            save_state(ws, state)
    return state


def _embed_batch(ws: Workspace, embedder: Embedder, state: State) -> None:
    from citemem.recall.meaning import encode

    with ws.db.snapshot():
        epoch = ws.epoch
        entries = entries_after(ws.db, state.embedded, _BATCH)
        texts = {
            entry: text
            for entry, (passage, speaker) in zip(entries, passages_of(ws.db, entries), strict=True)
            if (text := _worth_embedding(entry, passage, speaker)) and embedder.reads(text)
        }
    reached = entries[-1].serial if entries else state.serial
    encoded = encode(embedder, list(texts.values()), state.dimensions) if texts else None
    with ws.db.transaction():
        now = read_state(ws)
        if (now.generation, now.embedded, ws.epoch) != (state.generation, state.embedded, epoch):
            return
        if encoded:
            current = ENTRIES.distinct(ws.db, "serial", serial=[entry.serial for entry in texts])
            kept = {row: entry.key for row, entry in enumerate(texts) if entry.serial in current}
            sentences, words = encoded
            index_of(ws).add_vectors(
                list(kept.values()), sentences[list(kept)], [words[row] for row in kept]
            )
        save_state(ws, now._replace(embedded=reached))


def _worth_embedding(entry: Entry, passage: str, speaker: str | None) -> str:
    """The text to embed, if any.

    Replies and tool output are long and rarely matter, so words find them.
    """
    if entry.kind in ("tool", "system") or entry.start >= _USER_REACH or not entry.size:
        return ""
    if entry.kind == "assistant":
        passage = "" if entry.start else passage[:_REPLY_OPENING]
    return f"{speaker}: {passage}" if speaker and passage else passage
