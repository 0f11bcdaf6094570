"""Editing a memory file in a browser, whose text area keeps no byte-order mark or line ends."""

from collections import Counter, defaultdict, deque

from citemem.actions.documents import read_document, rebased, save_document
from citemem.documents import paths
from citemem.documents.diffs import unified
from citemem.documents.markdown import BOM, line_end, lines_of
from citemem.errors import InputError
from citemem.records import Change
from citemem.records.documents import Document
from citemem.store.workspace import Workspace


def start_draft(ws: Workspace, path: str) -> Document:
    document = _editable(ws, path)
    return document._replace(text=document.text.removeprefix(BOM))


def save_draft(ws: Workspace, path: str, draft: str, revision: str) -> Change | None:
    """Save the draft, unless the file has changed since `revision`. None means no difference."""
    return save_document(ws, path, with_line_ends_of(_editable(ws, path).text, draft), revision)


def merge_draft(ws: Workspace, path: str, draft: str, version: str) -> tuple[Document, str]:
    """Merge what changed since `version` into a draft. Return it, and the diff of saving it."""
    present = _editable(ws, path)
    text = rebased(ws, path, with_line_ends_of(present.text, draft), version)
    return present._replace(text=text.removeprefix(BOM)), unified(path, present.text, text)


def owner_of(ws: Workspace, path: str) -> tuple[str, str | None, str | None]:
    """Return the target, project and persona of a fact that is written into this file."""
    return paths.owner_of(_editable(ws, path).path)


def _editable(ws: Workspace, path: str) -> Document:
    document = read_document(ws, path)
    if not document.editable:
        raise InputError(f"{path} is generated, so it cannot be edited. Correct its facts instead.")
    return document


def with_line_ends_of(original: str, draft: str) -> str:
    """Give each line of a draft the line end that it had, and new lines the most common one."""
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
