"""Claude.ai's export. Attachments are not the user's words, and are left out."""

from collections.abc import Iterator

from citemem.errors import InputError
from citemem.importers.conversation import (
    Conversation,
    Message,
    branch,
    first_time,
    name_of,
    reporting,
    role_of,
    text_of,
)
from citemem.importers.source import Record, Source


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
        yield Conversation("claude-ai", session, messages)


def _shown(record: Record) -> list[Record]:
    """The branch that was last shown, if the export links its messages; else all of them."""
    if not recognises(record):
        raise InputError("it has no list of `chat_messages`")
    items = [item if isinstance(item, dict) else {} for item in record["chat_messages"]]
    by_id = {name_of(item.get("uuid")) or "": item for item in items}
    parents = {ref: name_of(item.get("parent_message_uuid")) for ref, item in by_id.items()}
    is_tree = len(by_id) == len(items) and all(parents.values())
    if not is_tree or not any(parent in by_id for parent in parents.values()):
        return items
    leaf = name_of(record.get("current_leaf_message_uuid"))
    return [by_id[ref] for ref in branch(parents, leaf if leaf in by_id else list(by_id)[-1])]


def _message(item: Record, line: int, conversation: Record) -> Message:
    role = role_of(item.get("sender"))
    # Where both are given, `text` also holds the model's thinking.
    text = text_of(item.get("content")) or text_of(item.get("text"))
    at = first_time(item, "created_at") or first_time(conversation, "created_at")
    return Message(role, text, line, at, name_of(item.get("uuid")))
