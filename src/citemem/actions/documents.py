"""Listing, reading and saving a profile's files, from the database: no file need be on disk."""

from pathlib import Path

from citemem.actions.refresh import cached
from citemem.documents import disk, paths, session_logs
from citemem.documents.contents import contents_of
from citemem.documents.history import history_text
from citemem.documents.markdown import BOM, is_blank, lines_of
from citemem.documents.merging import parse_against
from citemem.documents.sync import changing, sync
from citemem.documents.version_line import find_origin, version_name, without_version
from citemem.errors import ConflictError, InputError, LimitError, NotFoundError, RefusedError
from citemem.ledger.facts import last_changed_by_file
from citemem.recall import index
from citemem.records import Change
from citemem.records.documents import Document, FactLines, Listing
from citemem.store.database import Database
from citemem.store.log import CHANGES, last_edits
from citemem.store.personas import personas
from citemem.store.projects import project_names
from citemem.store.workspace import Workspace
from citemem.text.times import maybe_from_micros
from citemem.text.words import count_tokens, storable
from citemem.transcript.summaries import SUMMARIES, remove_summaries


def document_path(ws: Workspace, name: str) -> Path:
    """Return where a file such as `USER.md` is, once it is up to date."""
    file = paths.file_at(ws, name)
    sync(ws)
    return file


def list_documents(ws: Workspace, *, sessions: bool = True) -> list[Listing]:
    """Every project's and persona's files, then the generated ones, then session logs."""
    return cached(ws, f"documents.{sessions}", lambda: _list(ws, sessions))


def _list(ws: Workspace, sessions: bool) -> list[Listing]:
    db = ws.db
    updated = _last_updates(db)
    with contents_of(ws) as contents:
        shown = sorted({*contents.paths(), *_scoped_souls(ws)}, key=_order)
        found = [
            _listing(path, contents.text(path), contents.count(path), updated.get(path))
            for path in shown
        ]
    history, summaries = history_text(db), session_logs.summaries_text(db)
    changed, summarised = CHANGES.largest(db, "at"), SUMMARIES.largest(db, "at")
    found.append(_listing(paths.HISTORY, history, history.count("\n## "), changed))
    found.append(_listing(paths.SUMMARIES, summaries, summaries.count("\n"), summarised))
    for path, log in session_logs.session_logs(db).items() if sessions else ():
        found.append(_listing(path, session_logs.log_text(db, log), log.summaries, log.at))
    return found


def read_document(ws: Workspace, path: str) -> Document:
    """A file as the database has it, which is without any withheld line."""
    paths.file_at(ws, path)
    sync(ws)
    with contents_of(ws) as contents:
        pieces = contents.pieces(path) if contents.holds(path) or _is_known(ws, path) else None
        version = version_name(ws, path, contents.seq)
    if pieces is None:
        text = _generated_text(ws.db, path)
        return Document(path, text, _revision(text), editable=False)
    facts, line = [], 1
    for piece in pieces:
        length = 0 if piece.text == BOM else len(lines_of(piece.text))
        facts += [FactLines(piece.entry.fact, line, line + length - 1)] if piece.entry else []
        line += length
    text = "".join(piece.text for piece in pieces)
    return Document(path, text, _revision(text), paths.is_two_way(path), tuple(facts), version)


def rebased(ws: Workspace, path: str, draft: str, version: str) -> str:
    """A draft of an older version, with the changes made since and without what was erased."""
    from citemem.documents.stale_save import merge_save

    draft, names = without_version(draft)
    with ws.lock():
        origin = find_origin(ws, path, [version, *names])
        merged = merge_save(ws, path, draft, origin, screening=False)
    return "".join(merged.blocks)


def save_document(
    ws: Workspace, path: str, text: str, revision: str, *, actor: str = "user"
) -> Change | None:
    """Replace a two-way file whole. Gives None if the text is the same."""
    from citemem.documents.edits import record_edit
    from citemem.documents.withheld import screen

    if not read_document(ws, path).editable:
        raise InputError(f"{path} is generated, so it cannot be saved. Correct its facts instead.")
    _check_text(path, text)
    with changing(ws, actor, f"edit {path}") as draft:
        with contents_of(ws) as contents:
            pieces = contents.pieces(path)
        present = [piece.text for piece in pieces]
        if revision != _revision("".join(present)):
            raise ConflictError(
                f"{path} has changed since it was read, so nothing was saved. "
                "Read it again and repeat your edit."
            )
        if without_version(text)[1]:
            # It was copied from the file on disk, perhaps long ago.
            text = rebased(ws, path, text, "")
        saved = screen(parse_against(text, present), set(present))
        for line, reason in saved.reasons:
            raise RefusedError(f"Nothing was saved, because of line {line}. {reason}")
        record_edit(draft, path, pieces, saved.blocks)
    return draft.change


def delete_session_log(ws: Workspace, path: str) -> None:
    """Remove a session's summaries, and so its log, for good. Its turns stay."""
    with ws.lock():
        log = session_logs.session_logs(ws.db).get(path)
        if log is None:
            raise NotFoundError(f"There is no session log {path!r}. `citemem browse` lists them.")
        with ws.writing():
            remove_summaries(ws.db, SUMMARIES.column(ws.db, "id", session=log.session))
            # Raising the counter tells every home that its summaries are out of date.
            ws.db.next_id("summary")
        sync(ws)
    index.purge(ws)


def _check_text(path: str, text: str) -> None:
    if not isinstance(text, str) or text != storable(text):
        raise InputError(f"{path} takes text, without NUL or lone surrogates. Remove them.")
    if len(text.encode()) > disk.MAX_FILE_BYTES:
        raise LimitError(f"{path} would be over 5 MB, so nothing was saved. Shorten it.")
    if is_blank(without_version(text)[0]):
        raise InputError(
            f"An empty {path} is taken for an accident, so nothing was saved. "
            "Keep a heading, or run `citemem clear`."
        )


def _revision(text: str) -> str:
    return disk.digest_of(text.encode())


def _scoped_souls(ws: Workspace) -> list[str]:
    return [paths.persona_soul(name) for name in {*personas(ws.db), ws.persona} if name]


def _is_known(ws: Workspace, path: str) -> bool:
    """Whether this is the file, perhaps still empty, of a project or persona that exists."""
    projects = map(paths.project_memory, project_names(ws.db))
    return paths.is_two_way(path) and path in {*paths.in_scope(ws), *projects, *_scoped_souls(ws)}


def _generated_text(db: Database, path: str) -> str:
    if path == paths.HISTORY:
        return history_text(db)
    if path == paths.SUMMARIES:
        return session_logs.summaries_text(db)
    if log := session_logs.session_logs(db).get(path):
        return session_logs.log_text(db, log)
    raise NotFoundError(f"There is no file {path!r}. `citemem status` lists the files.")


def _order(path: str) -> tuple[bool, int, str]:
    rank = paths.STANDING.index(path) if path in paths.STANDING else len(paths.STANDING)
    return not paths.is_two_way(path), rank, path


def _listing(path: str, text: str, entries: int, at: int | None) -> Listing:
    kind = "session" if session_logs.is_session_log(path) else "generated"
    kind = "memory" if paths.is_two_way(path) else kind
    size, tokens = len(text.encode()), count_tokens(text)
    return Listing(path, kind, size, tokens, entries, maybe_from_micros(at))


def _last_updates(db: Database) -> dict[str, int]:
    """When each file's facts last changed, or it was last edited."""
    times = [*last_changed_by_file(db).items(), *last_edits(db).items()]
    return dict(sorted(times, key=lambda item: item[1]))
