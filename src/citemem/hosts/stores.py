"""Where the agents on this computer keep their conversations and memory."""

import os
from pathlib import Path
from typing import NamedTuple

from citemem.host_folders import host_folder


class Store(NamedTuple):
    """`parts` are what is worth reading in the folder. Its settings and keys are not among them."""

    agent: str
    folder: Path
    parts: list[Path]


def find_stores() -> list[Store]:
    home = Path.home()
    openclaw = Path(os.environ.get("OPENCLAW_STATE_DIR") or home / ".openclaw").expanduser()
    workspace = " ".join(f"workspace*/{name}" for name in ("[UMSI]*.md", "memory"))
    places = (
        ("Claude Code", host_folder("claude-code"), "projects CLAUDE.md rules"),
        ("Codex", host_folder("codex"), "sessions archived_sessions memories AGENTS.md"),
        ("Gemini CLI", host_folder("gemini"), "tmp/*/chats tmp/*/checkpoint-*.json GEMINI.md"),
        ("Hermes", host_folder("hermes"), "state.db sessions memories SOUL.md"),
        ("nanobot", host_folder("nanobot"), f"sessions workspace*/sessions {workspace}"),
        ("OpenClaw", openclaw, f"agents/*/sessions {workspace}"),
        ("DotCraft", home / ".craft", "memory"),
        ("grok", home / ".grok", "memory"),
        ("RightNow", home / ".rightnow", "memory"),
    )
    stores = (
        Store(
            agent, folder, [path for each in patterns.split() for path in sorted(folder.glob(each))]
        )
        for agent, folder, patterns in places
        if os.path.isdir(folder)
    )
    return [store for store in stores if store.parts]
