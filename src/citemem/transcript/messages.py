"""Reading chat messages as model clients write them."""

from collections.abc import Mapping, Sequence
from typing import Any

from citemem.errors import InputError
from citemem.transcript.turns import Incoming

_SHAPE = 'Give a list such as [{"role": "user", "content": "Hello"}].'


def read_messages(messages: object) -> list[Incoming]:
    """One message or several. Those with no text, such as a bare tool call, are left out."""
    if isinstance(messages, str):
        messages = {"role": "user", "content": messages}
    if isinstance(messages, Mapping):
        messages = [messages]
    if not isinstance(messages, Sequence):
        raise InputError(f"The messages are a {type(messages).__name__}. {_SHAPE}")
    read = (_read(number, message) for number, message in enumerate(messages, 1))
    return [message for message in read if message.text]


def _read(number: int, message: Any) -> Incoming:
    if not isinstance(message, Mapping) or "role" not in message:
        raise InputError(f"Message {number} is not a dict with a role. {_SHAPE}")
    if "content" not in message and "tool_calls" not in message:
        raise InputError(f"Message {number} has no content. {_SHAPE}")
    text = _text_of(message.get("content"))
    if text is None:
        raise InputError(f"The content of message {number} is not text or its parts. {_SHAPE}")
    role = "system" if message["role"] == "developer" else message["role"]
    return Incoming(role, text, message.get("at"), message.get("ref"), message.get("name"))


def _text_of(content: object) -> str | None:
    if content is None or isinstance(content, str):
        return content or ""
    if not isinstance(content, Sequence) or not all(isinstance(p, Mapping) for p in content):
        return None
    return "\n\n".join(part["text"] for part in content if isinstance(part.get("text"), str))
