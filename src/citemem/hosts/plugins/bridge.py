"""Sending one event to citemem, which runs in an environment of its own."""

import json
import logging
import os
import subprocess
from functools import cache
from pathlib import Path
from typing import Any


@cache
def settings() -> dict[str, Any]:
    """What `citemem connect` wrote down: the command, its environment and the tools."""
    found: dict[str, Any] = json.loads(Path(__file__).with_name("bridge.json").read_bytes())
    return found


def send(event: str, **fields: Any) -> str:
    """Give the text for the model, if any. A fault costs the memory, never the turn."""
    is_tool = event == "ToolCall"
    try:
        done = subprocess.run(
            settings()["command"],
            input=json.dumps({"hook_event_name": event, **fields}).encode(),
            env=os.environ | settings()["env"],
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            timeout=120 if is_tool else 7,
            check=True,
        )
        answer = json.loads(done.stdout or "{}").get("hookSpecificOutput", {})
    except (OSError, ValueError, subprocess.SubprocessError) as error:
        logging.getLogger(__name__).warning("citemem did not answer: %s", error)
        answer = {}
    silence = "Failed: citemem did not answer. `citemem status` shows why." if is_tool else ""
    return str(answer.get("additionalContext") or silence)
