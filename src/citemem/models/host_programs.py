"""How to put one question to each coding agent, with its tools, hooks and history off."""

import json
import shutil
from abc import ABC, abstractmethod
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from citemem.config import read_toml
from citemem.host_folders import host_folder


class Call(NamedTuple):
    arguments: list[str]
    env: dict[str, str]


class Output(NamedTuple):
    """The counts of tokens are as the program gave them, so may be anything."""

    text: str
    input_tokens: object
    output_tokens: object


class Program(ABC):
    command: str
    marks: str
    """The characters by which a prompt could make the program attach a file or a skill."""

    @abstractmethod
    def call(self, folder: Path, instructions: Path) -> Call:
        """Return how to run it in this empty folder. It reads the prompt on standard input."""

    @abstractmethod
    def read(self, printed: str) -> Output:
        """Raises ValueError, LookupError or TypeError if what it printed holds no answer."""

    def remove_history(self, folder: Path) -> None:  # noqa: B027
        """Delete what it has kept of a call in this folder, if no flag stops it keeping that."""


class ClaudeCode(Program):
    command = "claude"
    marks = ""

    def call(self, folder: Path, instructions: Path) -> Call:
        arguments = ["-p", "--safe-mode", "--tools", "", "--strict-mcp-config"]
        arguments += ["--no-session-persistence", "--output-format", "json"]
        arguments += ["--system-prompt-file", str(instructions)]
        return Call(arguments, {"CLAUDE_CODE_DISABLE_ATTACHMENTS": "1"})

    def read(self, printed: str) -> Output:
        result = json.loads(printed)
        # With the setting `verbose`, every message is printed, and the result comes last.
        result = result[-1] if isinstance(result, list) else result
        if result["is_error"]:
            raise ValueError("an error")
        usage = result["usage"]
        kinds = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")
        read = sum(usage.get(kind) or 0 for kind in kinds)
        return Output(result["result"], read, usage.get("output_tokens"))


class Codex(Program):
    """Its user's settings are kept, because they say how to sign in and which server to ask."""

    command = "codex"
    marks = "$"
    _FEATURES_OFF = (
        *("hooks", "apps", "plugins", "memories", "multi_agent", "goals", "tool_suggest"),
        *("shell_tool", "unified_exec", "shell_snapshot", "code_mode_host", "sleep_tool"),
        *("view_image", "image_generation", "browser_use", "computer_use"),
        "unbounded_connection_retries",
    )

    def call(self, folder: Path, instructions: Path) -> Call:
        servers = read_toml(host_folder("codex") / "config.toml").get("mcp_servers", {})
        servers_off = ",".join(f"{json.dumps(name)}={{enabled=false}}" for name in servers)
        # A feature is set like this, and not by --disable, which fails on a name that has gone.
        settings = [f"features.{feature}=false" for feature in self._FEATURES_OFF]
        settings += [f"mcp_servers={{{servers_off}}}", "notify=[]", "agents.enabled=false"]
        settings += ["web_search=disabled", "approval_policy=never", "history.persistence=none"]
        settings += ["skills.include_instructions=false", "project_doc_max_bytes=0"]
        settings += [f"model_instructions_file={json.dumps(str(instructions), ensure_ascii=False)}"]
        arguments = ["exec", "--ephemeral", "--ignore-rules", "--skip-git-repo-check", "--json"]
        arguments += ["--sandbox", "read-only", *(f"--config={each}" for each in settings)]
        return Call(arguments, {})

    def read(self, printed: str) -> Output:
        events = [json.loads(line) for line in printed.split("\n") if line.strip()]
        items = [event["item"] for event in events if event["type"] == "item.completed"]
        messages = [item["text"] for item in items if item["type"] == "agent_message"]
        usage = [event["usage"] for event in events if event["type"] == "turn.completed"][-1]
        return Output(messages[-1], usage.get("input_tokens"), usage.get("output_tokens"))


class Gemini(Program):
    """The folder's own settings switch things off, so an administrator's settings still hold."""

    command = "gemini"
    marks = "@"

    def call(self, folder: Path, instructions: Path) -> Call:
        settings: dict[str, Any] = {
            "hooksConfig": {"enabled": False},
            "tools": {"core": [], "sandbox": False},
            "skills": {"enabled": False},
            "ide": {"enabled": False},
            "telemetry": {"logPrompts": False},
            "context": {"includeDirectoryTree": False},
            "experimental": {"enableAgents": False, "autoMemory": False},
        }
        (folder / ".gemini").mkdir()
        (folder / ".gemini/settings.json").write_text(json.dumps(settings))
        policy = folder / "no-tools.toml"
        policy.write_text('[[rule]]\ntoolName = "*"\ndecision = "deny"\npriority = 999\n')
        arguments = ["--output-format", "json", "--extensions", "none", "--policy", policy.name]
        env = {
            "GEMINI_CLI_TRUST_WORKSPACE": "true",
            "GEMINI_CLI_NO_RELAUNCH": "1",
            "GEMINI_SYSTEM_MD": str(instructions),
            # After a failure, it writes the whole request to a report in the temporary folder.
            **dict.fromkeys(("TMPDIR", "TEMP"), str(folder)),
        }
        return Call([*arguments, "--allowed-mcp-server-names", "none"], env)

    def read(self, printed: str) -> Output:
        result = json.loads(printed)
        counts = [model["tokens"] for model in result["stats"]["models"].values()]
        read = sum(tokens.get("prompt", 0) for tokens in counts)
        written = sum(tokens.get("candidates", 0) + tokens.get("thoughts", 0) for tokens in counts)
        return Output(result["response"], read, written)

    def remove_history(self, folder: Path) -> None:
        for mark in host_folder("gemini").glob("tmp/*/.project_root"):
            with suppress(OSError, ValueError):
                if folder.samefile(mark.read_text("utf-8").strip()):
                    shutil.rmtree(mark.parent)


PROGRAMS: dict[str, Program] = {"claude-code": ClaudeCode(), "codex": Codex(), "gemini": Gemini()}
