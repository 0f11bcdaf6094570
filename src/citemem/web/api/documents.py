"""The Markdown files, served from the database, with ETags."""

from typing import Annotated, Any

from fastapi import Header, Path, Response

from citemem.actions import documents
from citemem.errors import ConflictError
from citemem.records.documents import Document as StoredDocument
from citemem.text.plain import plain
from citemem.web.api.access import PERSON_ONLY, Cursor, Limit, Open, Readable, profile_router
from citemem.web.api.shapes import Document, Listing, Page, Text
from citemem.web.faults import NoETagError, StaleError

router = profile_router("documents")

FilePath = Annotated[str, Path(examples=["USER.md"])]
Tags = Annotated[str | None, Header()]


@router.get("/documents", response_model=Page[Listing])
def list_documents(ws: Readable, cursor: Cursor = None, limit: Limit = 100) -> Any:
    found, start = documents.list_documents(ws), int(cursor or 0)
    stop = start + limit
    return {"items": plain(found[start:stop]), "next": str(stop) if len(found) > stop else None}


@router.get(
    "/documents/{path:path}",
    response_model=Document,
    responses={304: {"description": "It has not changed."}},
)
def read_document(
    ws: Readable, path: FilePath, response: Response, if_none_match: Tags = None
) -> Any:
    """A file's text. Its `ETag` header is what a save needs."""
    document = documents.read_document(ws, path)
    if _matches(if_none_match, document.revision):
        return Response(status_code=304, headers={"ETag": _etag(document.revision)})
    return _tagged(document, response)


@router.put("/documents/{path:path}", dependencies=PERSON_ONLY)
def save_document(
    ws: Open, path: FilePath, body: Text, response: Response, if_match: Tags = None
) -> Document:
    """Replace a file whole. `If-Match` must hold the ETag of the version that was edited."""
    document = documents.read_document(ws, path)
    if not if_match:
        raise NoETagError("Nothing was saved. Send the document's ETag in the header If-Match.")
    revision = document.revision if _matches(if_match, document.revision) else ""
    try:
        documents.save_document(ws, path, body.text, revision)
    except ConflictError as error:
        if documents.read_document(ws, path).revision == revision:
            raise
        raise StaleError(str(error)) from None
    return _tagged(documents.read_document(ws, path), response)


def _etag(revision: str) -> str:
    return f'"{revision}"'


def _matches(header: str | None, revision: str) -> bool:
    """Accept weak tags too, because a proxy that compresses marks ours as weak."""
    tags = [tag.strip().removeprefix("W/").strip('"') for tag in (header or "").split(",")]
    return revision in tags or "*" in tags


def _tagged(document: StoredDocument, response: Response) -> Document:
    response.headers["ETag"] = _etag(document.revision)
    return Document(path=document.path, text=document.text, editable=document.editable)
