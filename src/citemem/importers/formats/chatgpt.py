"""ChatGPT's export. Of a conversation's tree, only the branch that was last shown is read."""

import re
from collections.abc import Iterator

from citemem.errors import InputError
from citemem.importers.conversation import (
    Conversation,
    Message,
    branch,
    first_time,
    label,
    name_of,
    part,
    refuse_if_unread,
    report_if_cut,
    report_if_partly_read,
    reporting,
    role_of,
    text_of,
)
from citemem.importers.source import Record, Source

_HIDDEN = ("is_visually_hidden_from_conversation", "is_user_system_message")
# Citations, images and widgets are written between private characters. One that stands for a name
# or a link keeps the words that the reader saw.
_NAMED = re.compile(
    '\ue200(?:\\w*entity\ue202\\["[^"]*", ?"([^"\ue201]*)"|(?:url|link)\ue202([^\ue201\ue202]*))'
    "[^\ue200\ue201]*\ue201"
)
_MARKS = re.compile(
    " ?\ue200[^\ue200\ue201]*\ue201| ?\ue200\\S*|[\ue200-\ue2ff](?:turn\\d+\\w+)?"
    "| ?【[\\d:]+†[^【】]*】"
)


def recognises(record: Record) -> bool:
    return isinstance(record.get("mapping"), dict) and not record.keys().isdisjoint(
        ("current_node", "conversation_id", "create_time", "title")
    )


def read(source: Source) -> Iterator[Conversation]:
    for line, record in source.records():
        session = name_of(record.get("conversation_id")) or name_of(record.get("id"))
        about = f"conversation {session or 'without an id'}"
        messages: list[Message] = []
        with reporting(source, line, about):
            for ref, node in _shown_nodes(record):
                with reporting(source, line, f"{about}, message {ref}"):
                    earlier = messages[-1] if messages else None
                    messages.extend(_message(part(node, "message"), ref, line, record, earlier))
        yield Conversation("chatgpt", session, messages)


def _shown_nodes(record: Record) -> Iterator[tuple[str, Record]]:
    if not isinstance(record.get("mapping"), dict):
        raise InputError("it has no `mapping` of messages")
    nodes = {ref: part(record["mapping"], ref) for ref in record["mapping"]}
    parents = {ref: name_of(node.get("parent")) for ref, node in nodes.items()}
    leaf = name_of(record.get("current_node"))
    if leaf not in nodes:
        inner = set(parents.values())
        leaves = [ref for ref in reversed(nodes) if ref not in inner] or list(nodes)
        leaf = max(leaves, key=lambda ref: _created(nodes[ref]), default=None)
    shown = branch(parents, leaf)
    yield from ((ref, nodes[ref]) for ref in shown)
    report_if_cut(parents, shown)


def _created(node: Record) -> float:
    created = part(node, "message").get("create_time")
    return created if isinstance(created, int | float) else 0


def _message(
    message: Record, ref: str, line: int, conversation: Record, earlier: Message | None
) -> Iterator[Message]:
    if not message:
        return
    role, content = role_of(part(message, "author").get("role")), part(message, "content")
    if (
        role not in ("user", "assistant")
        or message.get("recipient") not in (None, "all")
        or any(part(message, "metadata").get(flag) for flag in _HIDDEN)
    ):
        return
    if label(content.get("content_type")) not in ("", "text", "multimodal_text"):
        # Code, thinking and the other kinds of content have no parts.
        if text_of(content.get("parts")):
            raise InputError("a message's `content_type` must be text or multimodal_text")
        return
    blocks = _blocks(content)
    refuse_if_unread(blocks)
    text = _NAMED.sub(lambda mark: mark[1] or mark[2] or "", text_of(blocks))
    if text := _MARKS.sub("", text):
        ending = part(part(message, "metadata"), "finish_details").get("type")
        cut_off = role == "assistant" and ending == "interrupted"
        at = first_time(message, "create_time") or (earlier.at if earlier else None)
        at = at or first_time(conversation, "create_time")
        yield Message(role, text, line, at, ref, cut_off=cut_off)
    report_if_partly_read(blocks)


def _blocks(content: Record) -> list[object]:
    """A message's parts, as the blocks of other formats."""
    if "parts" not in content and content.keys() - {"content_type"}:
        raise InputError("a message's content has no `parts`")
    parts = content.get("parts")
    return [_block(each) for each in (parts if isinstance(parts, list) else [parts])]


def _block(piece: object) -> object:
    """A spoken part has its transcription as `text`. Pictures and sound have no words."""
    if not isinstance(piece, dict) or "type" in piece:
        return piece
    kind = label(piece.get("content_type"))
    is_text = "text" in piece or kind in ("", "text", "audio_transcription")
    is_silent = kind and piece.get("text", "") is None
    return piece | {"type": "text"} if is_text and not is_silent else piece
