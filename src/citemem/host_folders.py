"""Where each agent keeps its settings."""

import os
from pathlib import Path


def host_folder(host: str) -> Path:
    """The folder of the user's own settings, which hold in every project."""
    if host == "gemini":
        return _from_variable("GEMINI_CLI_HOME", Path.home()) / ".gemini"
    if host == "opencode":
        return _from_variable("XDG_CONFIG_HOME", Path.home() / ".config") / "opencode"
    variables = {"claude-code": "CLAUDE_CONFIG_DIR", "codex": "CODEX_HOME", "hermes": "HERMES_HOME"}
    usual = Path.home() / f".{host.removesuffix('-code')}"
    if host == "hermes" and os.name == "nt":
        usual = _from_variable("LOCALAPPDATA", Path.home() / "AppData/Local") / "hermes"
    return _from_variable(variables[host], usual) if host in variables else usual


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


def _from_variable(variable: str, usual: Path) -> Path:
    return Path(os.environ.get(variable) or usual).expanduser()
