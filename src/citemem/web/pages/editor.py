"""Editing a file's whole source. Whatever stops a save, the draft stays."""

from fastapi import Response

from citemem.actions import drafts
from citemem.errors import CitememError, ConflictError
from citemem.records.documents import Document
from citemem.web.faults import status_of
from citemem.web.pages.markup import diff_lines
from citemem.web.pages.page_request import PageRequest, ThisRequest, page_router

router = page_router()


@router.get("/editor")
def editor(request: ThisRequest, file: str = "USER.md") -> Response:
    return _editor(request, drafts.start_draft(request.ws, file))


@router.post("/editor")
def save(request: ThisRequest) -> Response:
    file = request["file"]
    draft = Document(file, request["text"], request["revision"], True, version=request["version"])
    try:
        change = drafts.save_draft(request.ws, file, draft.text, draft.revision)
    except CitememError as error:
        has_changed = drafts.start_draft(request.ws, file).revision != draft.revision
        if isinstance(error, ConflictError) and has_changed:
            merged, diff = drafts.merge_draft(request.ws, file, draft.text, draft.version)
            return _editor(request, merged, error, diff)
        return _editor(request, draft, error)
    message = f"Saved {file}." if change else "Nothing had changed."
    return request.redirect(message, change, to=request.url("memory", file=file))


def _editor(
    request: PageRequest,
    draft: Document,
    error: CitememError | None = None,
    conflict: str | None = None,
) -> Response:
    return request.render(
        "editor",
        status_of(error) if error else 200,
        file=draft.path,
        text=draft.text,
        revision=draft.revision,
        version=draft.version,
        problem=error and str(error),
        conflict=None if conflict is None else diff_lines(conflict),
    )
