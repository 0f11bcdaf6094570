"""Editing a file's whole source. Whatever stops a save, the draft stays."""

from collections import Counter, defaultdict, deque

from fastapi import Response

from citemem.documents import library
from citemem.documents.diffs import unified
from citemem.documents.markdown import BOM, line_end, lines_of
from citemem.errors import CitememError, ConflictError, InputError
from citemem.web.faults import status_of
from citemem.web.pages.markup import diff_lines
from citemem.web.pages.visit import Visit, Visiting, page_router

router = page_router()


@router.get("/editor")
def editor(visit: Visiting, file: str = "USER.md") -> Response:
    document = _editable(visit, file)
    return _editor(
        visit, file, document.text.removeprefix(BOM), document.revision, document.version
    )


@router.post("/editor")
def save(visit: Visiting) -> Response:
    file, draft, revision = visit["file"], visit["text"], visit["revision"]
    version = visit["version"]
    text = with_line_ends_of(_editable(visit, file).text, draft)
    try:
        change = library.save_document(visit.ws, file, text, revision)
    except CitememError as error:
        present = _editable(visit, file)
        if isinstance(error, ConflictError) and present.revision != revision:
            text = library.rebased(visit.ws, file, text, version)
            conflict = unified(file, present.text, text)
            merged = text.removeprefix(BOM)
            return _editor(visit, file, merged, present.revision, present.version, error, conflict)
        return _editor(visit, file, draft, revision, version, error)
    message = f"Saved {file}." if change else "Nothing had changed."
    return visit.done(message, change, to=visit.url("memory", file=file))


def with_line_ends_of(original: str, draft: str) -> str:
    """A browser rewrites every line end. Lines get their own back, and new ones the usual."""
    ends: dict[str, deque[str]] = defaultdict(deque)
    counts: Counter[str] = Counter()
    for line in lines_of(original.removeprefix(BOM)):
        if end := line_end(line):
            ends[line.removesuffix(end)].append(end)
            counts[end] += 1
    usual = max(counts, key=counts.__getitem__, default="\n")
    restored = [BOM] if original.startswith(BOM) else []
    for line in lines_of(draft.removeprefix(BOM)):
        words = line.rstrip("\r\n")
        restored += [words, line_end(line) and (ends[words].popleft() if ends[words] else usual)]
    return "".join(restored)


def _editable(visit: Visit, file: str) -> library.Document:
    document = library.read_document(visit.ws, file)
    if not document.editable:
        raise InputError(f"{file} is generated, so it cannot be edited. Correct its facts instead.")
    return document


def _editor(
    visit: Visit,
    file: str,
    text: str,
    revision: str,
    version: str,
    error: CitememError | None = None,
    conflict: str | None = None,
) -> Response:
    return visit.page(
        "editor",
        status_of(error) if error else 200,
        file=file,
        text=text,
        revision=revision,
        version=version,
        problem=error and str(error),
        conflict=None if conflict is None else diff_lines(conflict),
    )
