"""Conversations and projects, as they are listed."""

from datetime import datetime
from typing import NamedTuple


class Conversation(NamedTuple):
    """A session. Its `title` is the start of what the user said first, or else its name."""

    name: str
    title: str
    host: str | None
    project: str | None
    turns: int
    started: datetime | None
    last_at: datetime | None


class Project(NamedTuple):
    """`facts` counts the active ones. `current` marks the project of the working folder."""

    name: str
    facts: int
    sessions: int
    last_at: datetime | None
    current: bool


class Origin(NamedTuple):
    """Where a proposal came from. `agent` is a host's name, or else who made the change."""

    at: datetime
    conversation: Conversation | None
    project: str | None
    agent: str
