"""A host's own file of a conversation, written a record at a time in the shapes that it uses."""

import json
from datetime import UTC, datetime


class Transcript:
    def __init__(self, host, folder):
        self._host = host
        self.path = folder / f"{host}.jsonl"
        self.path.touch()
        self.where = {"host": host, "transcript_path": str(self.path)}

    def prompt(self, text):
        self._say("user", text)

    def reply(self, text):
        self._say("assistant", text)

    def step(self, words, command):
        self._say("assistant", words)
        if self._host == "claude-code":
            call = {"type": "tool_use", "name": "Bash", "input": {"command": command}}
            self._write(type="assistant", message={"content": [call]})
            self._write(type="user", message={"content": [{"type": "tool_result"}]})
        elif self._host == "codex":
            call = {"type": "function_call", "arguments": json.dumps({"cmd": command})}
            self._write(type="response_item", payload=call)
        else:
            self._write(type="gemini", content=words, toolCalls=[{"args": {"command": command}}])

    def _say(self, role, text):
        message = {"type": "message", "role": role, "content": [{"type": "text", "text": text}]}
        if self._host == "claude-code":
            self._write(type=role, message=message)
        elif self._host == "codex":
            self._write(type="response_item", payload=message)
        else:
            self._write(type="user" if role == "user" else "gemini", content=text)

    def _write(self, **record):
        with self.path.open("a") as file:
            print(json.dumps({"timestamp": datetime.now(UTC).isoformat(), **record}), file=file)
