"""What every reader yields, and the steps that readers share."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import chain, groupby, pairwise
from operator import itemgetter

from citemem.errors import InputError
from citemem.importers.source import Record, Source
from citemem.text.dates.stamps import read_time
from citemem.text.machine import strip_machine

_ROLES = {
    **dict.fromkeys(("user", "human"), "user"),
    **dict.fromkeys(("assistant", "ai", "bot", "model", "agent"), "assistant"),
    **dict.fromkeys(("system", "developer"), "system"),
    **dict.fromkeys(("tool", "function"), "tool"),
}
_GATHERED_BYTES = 64_000_000
_TEXT_BLOCKS = ("", "text", "input_text", "output_text")
_THINKING = re.compile("think|thought|reason|summary")


@dataclass(frozen=True, slots=True)
class Message:
    role: str
    text: str
    line: int | None
    at: datetime | None = None
    ref: str | None = None
    speaker: str | None = None
    cwd: str | None = None
    scripted: bool = False
    cut_off: bool = False
    """A reply that the user stopped before its end."""


@dataclass(frozen=True)
class Conversation:
    host: str | None
    session: str | None
    """None if the file does not name it."""
    messages: Iterable[Message]
    """To be read once, and before the next conversation is asked for."""
    automated: bool = False
    sender: str | None = None
    """Who wrote, if it came through a chat gateway."""


def text_of(content: object) -> str:
    """The words in a string or a list of blocks, without images, tool calls or thinking."""
    if content is None or isinstance(content, str):
        return content or ""
    if not isinstance(content, list | dict):
        raise InputError("the message's content is neither text nor a list of blocks")
    blocks = content if isinstance(content, list) else [content]
    return "\n\n".join(text for text in map(_block_text, blocks) if text.strip())


def _block_text(block: object) -> str:
    if isinstance(block, dict) and label(block.get("type")) in _TEXT_BLOCKS:
        block = None if block.get("thought") else block.get("text")
    return block if isinstance(block, str) else ""


def refuse_if_unread(content: object) -> None:
    """Raise if a message's only words are in a block that cannot be read."""
    if _has_unread(content) and not text_of(content):
        raise InputError("the type of the message's text must be `text`, with a string as `text`")


def report_if_partly_read(content: object) -> None:
    """Call it under `reporting`, after the message has been given, so that its other words stay."""
    if _has_unread(content):
        raise InputError(
            "a block of the message was left out: its type must be `text`, with a string as `text`"
        )


def _has_unread(content: object) -> bool:
    for block in content if isinstance(content, list) else [content]:
        if not isinstance(block, str | dict | None):
            return True
        if isinstance(block, dict) and (kind := label(block.get("type"))):
            has_words = isinstance(block.get("text"), str)
            if has_words != (kind in _TEXT_BLOCKS) and not _THINKING.search(kind):
                return True
    return False


def spoken(role: str, content: object) -> str:
    """The words of an agent's message, less what the agent put into the user's mouth."""
    refuse_if_unread(content)
    if role != "user":
        return text_of(content)
    blocks = content if isinstance(content, list) else [content]
    return text_of([strip_machine(text_of(block)) for block in blocks])


def part(record: Record, key: str) -> Record:
    """The object under a key, or an empty one."""
    value = record.get(key)
    return value if isinstance(value, dict) else {}


def name_of(value: object) -> str | None:
    """An id or a name, which a file may give as a number."""
    if isinstance(value, bool) or not isinstance(value, str | int | float):
        return None
    return str(value).strip() or None


def label(value: object) -> str:
    """A role or a type, in lower case and without spaces around it. Empty if there is none."""
    return "" if value is None else str(value).strip().lower()


def role_of(value: object, others: Collection[str] = ()) -> str:
    """`others` are a format's own roles for what nobody said, which count as `system`."""
    if label(value) in others:
        return "system"
    if role := _ROLES.get(label(value)):
        return role
    raise InputError("the role must be user, assistant, system or tool")


def first_time(record: Record, *keys: str, local: bool = False) -> datetime | None:
    return read_time(next((record[key] for key in keys if record.get(key)), None), local=local)


class reporting:
    """Report an `InputError` against its record, and go on to the next."""

    def __init__(self, source: Source, line: int | None, about: str = "") -> None:
        self._source, self._line, self._about = source, line, about

    def __enter__(self) -> None:
        return None

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> bool:
        if isinstance(error, InputError):
            self._source.report(
                self._line, f"{self._about}: {error}" if self._about else str(error)
            )
        return isinstance(error, InputError)


def marking_cut_off(messages: Iterable[Message | None]) -> Iterator[Message]:
    """None stands for an interruption, which cuts off the reply just before it."""
    for message, following in pairwise(chain(messages, [_END])):
        if message and following is None and message.role == "assistant":
            yield replace(message, cut_off=True)
        elif message:
            yield message


_END = Message("", "", None)

Row = tuple[str | None, Message]
"""A message with the name of its session."""


def by_session(
    source: Source, host: str | None, rows: Callable[[Source], Iterator[Row]]
) -> Iterator[Conversation]:
    """Group rows into conversations, in bounded memory even if their lines are interleaved."""
    sizes: Counter[str | None] = Counter()
    runs = 0
    for session, run in groupby(rows(source.quietly()), key=itemgetter(0)):
        runs += 1
        sizes[session] += sum(len(message.text) + 300 for _, message in run)
    if runs == len(sizes):
        for session, run in groupby(rows(source), key=itemgetter(0)):
            yield Conversation(host, session, (message for _, message in run))
        return
    for group in _groups(sizes):
        yield from _gathered(host, group, rows(source))
        source = source.quietly()


def _groups(sizes: Counter[str | None]) -> Iterator[list[str | None]]:
    group: list[str | None] = []
    total = 0
    for session, size in sizes.items():
        if group and total + size > _GATHERED_BYTES:
            yield group
            group, total = [], 0
        group.append(session)
        total += size
    yield group


def _gathered(
    host: str | None, group: list[str | None], rows: Iterator[Row]
) -> Iterator[Conversation]:
    if len(group) == 1:
        yield Conversation(host, group[0], (message for name, message in rows if name == group[0]))
        return
    found: dict[str | None, list[Message]] = {session: [] for session in group}
    for session, message in rows:
        if session in found:
            found[session].append(message)
    for session in group:
        yield Conversation(host, session, found.pop(session))


def branch(parents: dict[str, str | None], leaf: str | None) -> list[str]:
    """The ids from a tree's root down to a leaf."""
    path: dict[str, None] = {}
    while leaf is not None and leaf in parents:
        if leaf in path:
            raise InputError("its messages form a loop")
        path[leaf] = None
        leaf = parents[leaf]
    return list(reversed(path))


def report_if_cut(parents: dict[str, str | None], shown: list[str]) -> None:
    """Raise if a branch stops short of its tree's root. Call it after the branch has been given."""
    origins = [parent for parent in parents.values() if parent not in parents]
    if shown and parents[shown[0]] != (None if None in origins else origins[0]):
        raise InputError(
            f"the parent of message {shown[0]} is missing, so the messages before it were left out"
        )
