"""Our entries in the hosts' settings: hooks and MCP servers. None for `entry` takes them out."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

from citemem.actions.host_files import Edit, edit_text
from citemem.hosts.catalog import EVENTS
from citemem.hosts.connect.json_text import JsonText, Key

NAME = "citemem"

# Codex allows no more than 3 seconds at a session's end.
_SECONDS = {"start": 10, "prompt": 10, "reply": 10, "end": 3}


def edit_json(path: Path, *changes: Callable[[JsonText], None], comments: bool = False) -> Edit:
    def change_text(text: str) -> str:
        document = JsonText(text, comments=comments)
        start = document.text
        for change in changes:
            change(document)
        return text if document.text == start else document.text

    return edit_text(path, change_text)


def set_hooks(document: JsonText, host: str, command: str | None) -> None:
    """One hook for each event. One that is there keeps its place, and its owner's timeout."""
    for event, meaning in EVENTS[host].items():
        ours = our_hooks(document, event, host)
        for path in reversed(ours[1:] if command else ours):
            alone = host != "cursor" and len(document.get(path[:-1])) == 1
            document.delete(path[:-2] if alone else path)
        if command and ours:
            document.put([*ours[0], "command"], command)
        elif command:
            timeout = _SECONDS[meaning] * (1000 if host == "gemini" else 1)
            hook = {"type": "command", "command": command, "timeout": timeout}
            group = hook if host == "cursor" else {"hooks": [hook]}
            document.put(["hooks", event, len(document.get(["hooks", event]) or [])], group)


def our_hooks(document: JsonText, event: str, host: str) -> list[list[Key]]:
    """Return the paths of our hooks for an event. Every host but Cursor keeps them in groups."""
    document.get(["hooks", event, 0])  # Refuses what is not a list.
    found: list[list[Key]] = []
    for index, group in enumerate(document.get(["hooks", event]) or []):
        hooks = group.get("hooks") if isinstance(group, dict) else None
        hooks = [group] if host == "cursor" else hooks
        for place, hook in enumerate(hooks if isinstance(hooks, list) else []):
            command = str(hook.get("command")) if isinstance(hook, dict) else ""
            if re.search(rf"""(?:^|[\s/'"]){NAME}(?:\.exe)?['"]? hook {host}(?!\S)""", command):
                within: list[Key] = [] if host == "cursor" else ["hooks", place]
                found.append(["hooks", event, index, *within])
    return found


def set_server(document: JsonText, under: list[Key], entry: dict[str, Any] | None) -> None:
    if entry is None:
        document.delete([*under, NAME])
        return
    document.get([*under, NAME, "env", "CITEMEM_HOME"])  # Refuses what is not an object.
    document.put([*under, NAME], _merged(document.get([*under, NAME]) or {}, entry))


def set_toml_server(text: str, entry: dict[str, Any] | None) -> str:
    import tomlkit

    document = tomlkit.parse(text)
    servers = document.unwrap().get("mcp_servers", {})
    present = servers.get(NAME, {}) if isinstance(servers, dict) else None
    if not isinstance(present, dict) or not isinstance(present.get("env", {}), dict):
        raise ValueError("`mcp_servers` does not hold tables")
    wanted = _merged(present, entry) if entry else {}
    if wanted == present:
        return text
    tables: Any = document.setdefault("mcp_servers", tomlkit.table(is_super_table=True))
    if wanted:
        tables[NAME] = wanted
    else:
        del tables[NAME]
    edited = tomlkit.dumps(document)
    if tomlkit.parse(edited).unwrap().get("mcp_servers", {}).get(NAME, {}) != wanted:
        raise ValueError("a server cannot be added in this layout")
    if "\r\n" in text:
        edited = re.sub(r"\r?\n", "\r\n", edited)
    # The blank line that stood before our table goes with it.
    return edited if wanted else re.sub(r"(\r?\n)\s*\Z", r"\1", edited)


def _merged(present: dict[str, Any], entry: dict[str, Any]) -> dict[str, Any]:
    """Whatever the user has added to our entry stays."""
    theirs = (present.get("env") or {}).items()
    env = {name: value for name, value in theirs if name != "CITEMEM_HOME"} | entry["env"]
    merged = present | entry | {"env": env}
    return {key: value for key, value in merged.items() if key != "env" or value}
