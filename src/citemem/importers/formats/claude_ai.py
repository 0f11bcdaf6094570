"""Claude.ai's export. Attachments are not the user's words, and are left out."""

import re
from collections.abc import Iterator
from pathlib import Path

from citemem.errors import InputError
from citemem.importers.conversation import (
    Conversation,
    Message,
    branch,
    first_time,
    name_of,
    refuse_if_unread,
    report_if_cut,
    report_if_partly_read,
    reporting,
    role_of,
    text_of,
)
from citemem.importers.source import Record, Source

_LONGEST_MANIFEST = 1_000_000
_PART = re.compile(r"\w[\w .()-]{0,200}\.zip")


def recognises(record: Record) -> bool:
    return isinstance(record.get("chat_messages"), list)


def read(source: Source) -> Iterator[Conversation]:
    for line, record in source.records():
        session = name_of(record.get("uuid"))
        about = f"conversation {session or 'without an id'}"
        messages = []
        with reporting(source, line, about):
            for number, item in enumerate(_shown(record), 1):
                with reporting(source, line, f"{about}, message {number}"):
                    messages.append(_message(item, line, record))
                    # Otherwise its words were taken whole from `text`.
                    if text_of(item.get("content")):
                        report_if_partly_read(item["content"])
        yield Conversation("claude-ai", session, messages)


def _shown(record: Record) -> Iterator[Record]:
    """The branch that was last shown, if the export links its messages; else all of them."""
    if not recognises(record):
        raise InputError("it has no list of `chat_messages`")
    items = [item if isinstance(item, dict) else {} for item in record["chat_messages"]]
    by_id = {name_of(item.get("uuid")) or "": item for item in items}
    parents = {ref: name_of(item.get("parent_message_uuid")) for ref, item in by_id.items()}
    is_tree = len(by_id) == len(items) and all(parents.values())
    if not is_tree or not any(parent in by_id for parent in parents.values()):
        yield from items
        return
    leaf = name_of(record.get("current_leaf_message_uuid"))
    shown = branch(parents, leaf if leaf in by_id else list(by_id)[-1])
    yield from (by_id[ref] for ref in shown)
    report_if_cut(parents, shown)


def _message(item: Record, line: int, conversation: Record) -> Message:
    role = role_of(item.get("sender"))
    # Where both are given, `text` also holds the model's thinking.
    text = text_of(item.get("content")) or text_of(item.get("text"))
    if not text:
        refuse_if_unread(item.get("content"))
    at = first_time(item, "created_at") or first_time(conversation, "created_at")
    cut_off = role == "assistant" and item.get("stop_reason") == "user_canceled"
    return Message(role, text, line, at, name_of(item.get("uuid")), cut_off=cut_off)


def manifest_of(source: Source) -> dict[str, object]:
    """If the file is an export's manifest, the zips that it lists, each with its category.

    Their addresses are for the user to fetch, and each works only once.
    """
    if source.place.suffix.lower() != ".json" or source.size > _LONGEST_MANIFEST:
        return {}
    listed = next((record for _, record in source.quietly().records()), {}).get("data_files")
    return {
        item["filename"]: item.get("category")
        for item in (listed if isinstance(listed, list) else ())
        if isinstance(item, dict) and _PART.fullmatch(str(item.get("filename")))
    }


def parts_beside(manifest: Source) -> list[Path]:
    """The zips of a manifest that lie beside it."""
    paths = [manifest.path.with_name(name) for name in manifest_of(manifest) if manifest.path]
    return [path for path in paths if path.is_file()]
