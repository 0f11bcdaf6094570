"""A memory file as lines that can be shown one by one, each fact with its number."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from citemem.actions.documents import list_documents, read_document
from citemem.documents import paths
from citemem.documents.contents import contents_of
from citemem.documents.layout import GENERATED
from citemem.documents.markdown import is_blank, lines_of, parse
from citemem.ledger.facts import fact_row
from citemem.records.documents import Listing
from citemem.store.workspace import Workspace


class Outline(NamedTuple):
    """A line is a fact's number, or other Markdown. `place` is None if no file is on disk.

    `main_files` are those to offer beside this one. `is_new` means that all files are empty.
    """

    path: str
    lines: Sequence[int | str]
    listing: Listing | None
    place: Path | None
    editable: bool
    main_files: list[Listing]
    is_new: bool


def outline(ws: Workspace, path: str = "", fact: int = 0) -> Outline:
    """Outline the file at `path`, or else the one that shows `fact`, or else USER.md."""
    files = {file.path: file for file in list_documents(ws, sessions=False)}
    if not path:
        holder = fact_row(ws.db, fact).doc if fact else ""
        path = holder if holder in files else paths.STANDING[0]
    in_scope = paths.in_scope(ws)
    main = [f for f in files.values() if f.path in in_scope or (f.kind == "memory" and f.entries)]
    main += [f for f in files.values() if f.path == paths.DREAMS and f.entries]
    return Outline(
        path=path,
        lines=_lines(ws, path),
        listing=files.get(path),
        place=paths.file_at(ws, path) if ws.files else None,
        editable=paths.is_two_way(path),
        main_files=sorted(main, key=lambda file: file.path not in (*in_scope, path)),
        is_new=not any(file.entries for file in files.values() if file.path != paths.HISTORY),
    )


def _lines(ws: Workspace, path: str) -> Sequence[int | str]:
    with contents_of(ws) as contents:
        if contents.holds(path):
            return [line if isinstance(line, str) else line.fact for line in contents.outline(path)]
    text = read_document(ws, path).text.replace(GENERATED, "")
    blocks = parse(text) if path.endswith(".md") else [f"    {row}" for row in lines_of(text)]
    return [block for block in blocks if not is_blank(block)]
