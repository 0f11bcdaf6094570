"""Sending one event to citemem, which runs in an environment of its own."""

import json
import logging
import os
import subprocess
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any


@cache
def settings() -> dict[str, Any]:
    """What `citemem connect` wrote down: the command, its environment and the tools."""
    found: dict[str, Any] = json.loads(Path(__file__).with_name("bridge.json").read_bytes())
    return found


def send(event: str, tell: Callable[[str], object] | None = None, /, **fields: Any) -> str:
    """Give the text for the model, if any. A fault costs the memory, never the turn.

    `tell` shows a line to the person, in a host that can.
    """
    is_tool = event == "ToolCall"
    try:
        done = subprocess.run(
            settings()["command"],
            input=json.dumps({"hook_event_name": event, "notices": bool(tell), **fields}).encode(),
            env=os.environ | settings()["env"],
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            timeout=120 if is_tool else 7,
            check=True,
        )
        answer = json.loads(done.stdout or "{}")
    except (OSError, ValueError, subprocess.SubprocessError) as error:
        logging.getLogger(__name__).warning("citemem did not answer: %s", error)
        answer = {}
    if tell and answer.get("systemMessage"):
        tell(answer["systemMessage"])
    silence = "Failed: citemem did not answer. `citemem status` shows why." if is_tool else ""
    return str(answer.get("hookSpecificOutput", {}).get("additionalContext") or silence)


def steps_in(messages: list[Any]) -> list[dict[str, str]]:
    """What the agent said and ran since the last prompt, from messages in OpenAI's chat format."""
    steps: list[dict[str, str]] = []
    for message in messages:
        if message.get("role") == "user":
            steps = []
        elif calls := message.get("tool_calls"):
            words = message.get("content")
            steps += [{"said": words}] if words and isinstance(words, str) else []
            for call in calls:
                with suppress(LookupError, TypeError, ValueError):
                    steps.append({"ran": str(json.loads(call["function"]["arguments"])["command"])})
    return steps
