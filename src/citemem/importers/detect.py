"""Telling a file's format from its content."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import islice

from citemem.importers.conversation import Conversation
from citemem.importers.formats import (
    chatgpt,
    claude_ai,
    claude_code,
    codex,
    gemini,
    hermes,
    nanobot,
    openclaw,
    plain,
)
from citemem.importers.source import Record, Source

Reader = Callable[[Source], Iterator[Conversation]]
Opened = tuple[str, Iterator[Conversation]]

_RECORDS_TRIED = 200
_JSON_FORMATS: tuple[tuple[str, Callable[[Record], bool], Reader], ...] = (
    ("ChatGPT", chatgpt.recognises, chatgpt.read),
    ("Claude.ai", claude_ai.recognises, claude_ai.read),
    ("Claude Code", claude_code.recognises, claude_code.read),
    ("Codex", codex.recognises, codex.read),
    ("Gemini CLI", gemini.recognises, gemini.read),
    ("Gemini CLI", gemini.recognises_checkpoint, gemini.read_checkpoint),
    ("Hermes", hermes.recognises, hermes.read),
    ("OpenClaw", openclaw.recognises, openclaw.read),
    ("nanobot", nanobot.recognises, nanobot.read),
    ("JSON Lines", plain.recognises, plain.read),
    ("JSON Lines", plain.recognises_chat, plain.read_chats),
)


@contextmanager
def conversations_in(source: Source) -> Iterator[Opened | None]:
    """The format's name and the file's conversations, or None if no reader knows it."""
    if not source.is_database():
        yield _from_json(source)
        return
    with source.database() as database:
        columns = {row["name"] for row in database.execute("PRAGMA table_info(messages)")}
        if columns >= nanobot.COLUMNS:
            yield "nanobot", nanobot.read_database(source, database)
        elif columns >= hermes.COLUMNS:
            yield "Hermes", hermes.read_database(source, database)
        else:
            yield None


def _from_json(source: Source) -> Opened | None:
    if hermes.LOG_NAME.fullmatch(source.place.name):
        return "Hermes", hermes.read(source)
    for _, value in islice(source.quietly().values(), _RECORDS_TRIED):
        for name, recognises, read in _JSON_FORMATS:
            if isinstance(value, dict) and recognises(value):
                return name, read(source)
    return None
