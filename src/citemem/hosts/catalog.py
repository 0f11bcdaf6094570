"""The hosts that citemem connects to: which file connects each, and its names for events."""

from pathlib import Path

from citemem.host_folders import host_folder

HOSTS = ("claude-code", "codex", "gemini", "opencode", "cursor", "hermes", "nanobot")

_USUAL_EVENTS = {
    "SessionStart": "start",
    "UserPromptSubmit": "prompt",
    "Stop": "reply",
    "SessionEnd": "end",
}
_PLUGIN_EVENTS = _USUAL_EVENTS | {"ToolCall": "tool"}
EVENTS = {
    "claude-code": _USUAL_EVENTS,
    "codex": _USUAL_EVENTS,
    "gemini": {
        "SessionStart": "start",
        "BeforeAgent": "prompt",
        "AfterAgent": "reply",
        "SessionEnd": "end",
    },
    "opencode": _PLUGIN_EVENTS,
    "cursor": {
        "sessionStart": "start",
        "beforeSubmitPrompt": "prompt",
        "afterAgentResponse": "reply",
        "sessionEnd": "end",
    },
    "hermes": _PLUGIN_EVENTS,
    "nanobot": _PLUGIN_EVENTS,
}
"""For each host, its events and what they mean."""


def main_file(host: str) -> Path:
    """The file that holds the host's hooks or, if it has none, whatever else connects it."""
    names = {
        "claude-code": "settings.json",
        "codex": "hooks.json",
        "gemini": "settings.json",
        "opencode": "plugins/citemem.js",
        "cursor": "hooks.json",
        "hermes": "config.yaml",
        "nanobot": "config.json",
    }
    return host_folder(host) / names[host]
