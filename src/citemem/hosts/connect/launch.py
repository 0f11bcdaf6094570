"""How a host is to start citemem. Its PATH and its environment may not be the user's."""

import os
import shlex
import sys
import sysconfig
from pathlib import Path
from typing import Any, NamedTuple

from citemem import system
from citemem.config import find_home


class Launch(NamedTuple):
    program: list[str]
    options: list[str]
    env: dict[str, str]

    def hook(self, host: str) -> list[str]:
        return [*self.program, "hook", host, *self.options]

    def hook_line(self, host: str) -> str:
        """For the shell in which the host runs its hooks."""
        if sys.platform == "win32":
            return self.windows_hook_line(host)
        settings = [f"{name}={shlex.quote(value)}" for name, value in self.env.items()]
        return " ".join([*settings, shlex.join(self.hook(host))])

    def windows_hook_line(self, host: str) -> str:
        """The shells of Windows share no way to set a variable, so the home is an option."""
        program = [word.replace("\\", "/") for word in self.program]
        home = self.env.get("CITEMEM_HOME", "").replace("\\", "/")
        words = [*program, "hook", host, *self.options, *(["--home", home] if home else [])]
        # Claude Code uses Git Bash where there is one. The others use PowerShell.
        has_bash = os.environ.get("CLAUDE_CODE_GIT_BASH_PATH") or system.find_program("git")
        uses_bash = host == "claude-code" and has_bash
        return system.windows_command_line(words, powershell=not uses_bash)

    def server(self, host: str, *more: str) -> dict[str, Any]:
        """An entry among a host's MCP servers."""
        arguments = [*self.program[1:], "mcp", "--host", host, *self.options, *more]
        return {"command": self.program[0], "args": arguments, "env": self.env}


def this_launch(profile: str | None, persona: str | None) -> Launch:
    """This very installation and home."""
    script = Path(sysconfig.get_path("scripts"), "citemem" + sysconfig.get_config_var("EXE"))
    # -P keeps the host's working directory, which is somebody's repository, off the import path.
    program = [str(script)] if script.exists() else [sys.executable, "-P", "-m", "citemem"]
    options = ["--profile", profile] if profile else []
    options += ["--persona", persona] if persona else []
    env = {"CITEMEM_HOME": str(find_home())} if os.environ.get("CITEMEM_HOME") else {}
    return Launch(program, options, env)
