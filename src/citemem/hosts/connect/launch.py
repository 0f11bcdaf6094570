"""How a host is to start citemem. Its PATH and its environment may not be the user's."""

import os
import shlex
import sys
import sysconfig
from pathlib import Path
from typing import Any, NamedTuple

from citemem.config import find_home


class Launch(NamedTuple):
    program: list[str]
    options: list[str]
    env: dict[str, str]

    def hook(self, host: str) -> list[str]:
        return [*self.program, "hook", host, *self.options]

    def hook_line(self, host: str) -> str:
        """For a shell."""
        settings = [f"{name}={shlex.quote(value)}" for name, value in self.env.items()]
        return " ".join([*settings, shlex.join(self.hook(host))])

    def server(self, host: str, *more: str) -> dict[str, Any]:
        """An entry among a host's MCP servers."""
        arguments = [*self.program[1:], "mcp", "--host", host, *self.options, *more]
        return {"command": self.program[0], "args": arguments, "env": self.env}


def this_launch(profile: str | None, persona: str | None) -> Launch:
    """This very installation and home."""
    script = Path(sysconfig.get_path("scripts")) / "citemem"
    # -P keeps the host's working directory, which is somebody's repository, off the import path.
    program = [str(script)] if script.exists() else [sys.executable, "-P", "-m", "citemem"]
    options = ["--profile", profile] if profile else []
    options += ["--persona", persona] if persona else []
    env = {"CITEMEM_HOME": str(find_home())} if os.environ.get("CITEMEM_HOME") else {}
    return Launch(program, options, env)
