"""The hosts that citemem connects to, and their names for events."""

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
