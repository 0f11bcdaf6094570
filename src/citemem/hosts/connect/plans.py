"""What connecting each host takes. No launch means disconnecting it."""

import json
import os
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

from citemem import system
from citemem.actions.host_files import Edit, edit_text, own_file
from citemem.config import SETTINGS, read_config_text, variable_for
from citemem.errors import ConflictError
from citemem.host_folders import host_folder, main_file
from citemem.hosts import plugins
from citemem.hosts.commands import COMMANDS
from citemem.hosts.connect.command_files import command_files, described
from citemem.hosts.connect.json_text import JsonText
from citemem.hosts.connect.launch import Launch
from citemem.hosts.connect.settings import NAME, edit_json, set_hooks, set_server, set_toml_server
from citemem.hosts.tool_schemas import TOOLS

_NANOBOT_PACKAGE = "citemem_nanobot"
_GATEWAY_NOTE = (
    "Everyone who writes through a chat gateway gets a profile of their own. If you do, find "
    "yourself in `citemem sender`, and run `citemem sender claim SENDER`."
)
# Codex hides its environment from a server, the off switches included, unless told what to pass.
_PASSED_BY_CODEX = ["CITEMEM_HOME", "CITEMEM_KEY", "CITEMEM_TEMPORARY"]
_PASSED_BY_CODEX += map(variable_for, SETTINGS)
# These say where the local models are, and whether they may be downloaded.
_PASSED_BY_CODEX += ["CITEMEM_OFFLINE", "CITEMEM_ENTAILMENT_MODEL", "CITEMEM_MULTILINGUAL_MODEL"]
_PASSED_BY_CODEX += ["HF_HOME", "HF_HUB_CACHE", "XDG_CACHE_HOME"]


class Plan(NamedTuple):
    """`note` is what the user has still to know or do."""

    edits: list[Edit]
    note: str = ""


def plan_for(host: str, launch: Launch | None) -> Plan:
    """Only what would change: no edits means that all is as asked."""
    plan = _PLANS[host](launch)
    changes = [edit for edit in plan.edits if edit.after != edit.before]
    return Plan(changes, plan.note if launch else "")


def _hooks(host: str, launch: Launch | None) -> Callable[[JsonText], None]:
    return partial(set_hooks, host=host, command=launch.hook_line(host) if launch else None)


def _server(host: str, launch: Launch | None, *more: str) -> Callable[[JsonText], None]:
    entry = launch.server(host, *more) if launch else None
    return partial(set_server, under=["mcpServers"], entry=entry)


def _commands(host: str, launch: Launch | None) -> list[Edit]:
    return _own_files(host_folder(host), command_files(host), launch)


def _claude_code(launch: Launch | None) -> Plan:
    beside = host_folder("claude-code") if os.environ.get("CLAUDE_CONFIG_DIR") else Path.home()
    hooks = edit_json(main_file("claude-code"), _hooks("claude-code", launch))
    server = edit_json(beside / ".claude.json", _server("claude-code", launch))
    return Plan([hooks, server, *_commands("claude-code", launch)])


def _codex(launch: Launch | None) -> Plan:
    entry = launch.server("codex") | {"env_vars": _PASSED_BY_CODEX} if launch else None
    edits = [
        edit_json(main_file("codex"), _hooks("codex", launch)),
        edit_text(host_folder("codex") / "config.toml", partial(set_toml_server, entry=entry)),
        *_commands("codex", launch),
    ]
    return Plan(edits, "Codex runs hooks only once you trust them: start it, and type /hooks.")


def _gemini(launch: Launch | None) -> Plan:
    changes = _hooks("gemini", launch), _server("gemini", launch)
    settings = edit_json(main_file("gemini"), *changes, comments=True)
    note = (
        "Gemini CLI runs hooks, tools and commands only in folders that you have told it to trust."
    )
    return Plan([settings, *_commands("gemini", launch)], note)


def _opencode(launch: Launch | None) -> Plan:
    """One file does it all: the plug-in adds the tools and the commands as OpenCode starts."""
    if launch is None:
        return Plan([own_file(main_file("opencode"), None)])
    server = launch.server("opencode")
    settings = {
        "hook": launch.hook("opencode"),
        "mcp": [server["command"], *server["args"]],
        "env": launch.env,
        "tools": TOOLS,
        "commands": {f"{NAME}:{name}": described(offer) for name, offer in COMMANDS.items()},
    }
    code = Path(plugins.__file__).with_name("opencode.js").read_text("utf-8")
    code = code.replace("SETTINGS = {}", f"SETTINGS = {json.dumps(settings, indent=2)}", 1)
    return Plan([own_file(main_file("opencode"), code)])


def _cursor(launch: Launch | None) -> Plan:
    server = _server("cursor", launch, "--project", "${workspaceFolder}")

    def set_version(document: JsonText) -> None:
        if launch and document.get(["version"]) is None:
            document.put(["version"], 1)

    edits = [
        edit_json(main_file("cursor"), set_version, _hooks("cursor", launch), comments=True),
        edit_json(host_folder("cursor") / "mcp.json", server),
        *_commands("cursor", launch),
    ]
    return Plan(edits, "This follows Cursor's documentation, and has not been tested in Cursor.")


def _hermes(launch: Launch | None) -> Plan:
    manifest = f"name: {NAME}\nkind: exclusive\ndescription: Memory that cites its sources.\n"
    files = _plugin_files("hermes", launch) | {"plugin.yaml": manifest}
    edits = _own_files(host_folder("hermes") / "plugins" / NAME, files, launch)
    choice = edit_text(main_file("hermes"), partial(_choose_provider, chosen=bool(launch)))
    return Plan([*edits, choice], _GATEWAY_NOTE)


def _choose_provider(text: str, *, chosen: bool) -> str:
    from citemem.hosts.connect import yaml_text

    present = yaml_text.get(text, "memory", "provider")
    if not chosen:
        return yaml_text.delete(text, "memory", "provider") if present == NAME else text
    if present and present != NAME:
        raise ConflictError(
            f"Hermes takes one memory provider, and has {present!r}. Nothing was changed. "
            "Run `hermes memory off`, then connect again."
        )
    return yaml_text.put(text, "memory", "provider", NAME)


def _nanobot(launch: Launch | None) -> Plan:
    """The plug-in offers every tool. An MCP server stands in only where it cannot be installed."""
    packages = _nanobot_packages()
    entry = None
    if launch and not packages:
        refuse_mcp_for_nanobots_channels()
        entry = launch.server("nanobot") | {"enabledTools": ["search", "context", "why"]}

    def set_entry(document: JsonText) -> None:
        # nanobot reads either spelling, but only one of them.
        spelling = "mcp_servers" if document.get(["tools", "mcp_servers"]) else "mcpServers"
        set_server(document, ["tools", spelling], entry)

    server = edit_json(main_file("nanobot"), set_entry)
    if packages:
        return Plan([*_nanobot_plugin(packages, launch), server], _GATEWAY_NOTE)
    return Plan(
        [server],
        "`nanobot` is not on PATH, so it gets the tools that read memory, but no recording and "
        "no automatic recall. Activate its environment and connect again.",
    )


def refuse_mcp_for_nanobots_channels() -> None:
    """An MCP server is not told who is asking, so anyone would read the owner's memory."""
    try:
        channels = json.loads(read_config_text(main_file("nanobot")))["channels"]
        is_gateway = any(isinstance(c, dict) and c.get("enabled") for c in channels.values())
    except (ValueError, LookupError, TypeError, AttributeError):
        return
    if is_gateway:
        raise ConflictError(
            "nanobot has a chat channel enabled, and only citemem's plug-in can tell its senders "
            "apart. Put `nanobot` on PATH, and run `citemem connect nanobot`."
        )


def _nanobot_packages() -> Path | None:
    """The site-packages that holds nanobot, be it in a venv, pipx, uv or the user's own."""
    program = system.find_program("nanobot")
    prefix = Path(os.path.realpath(program)).parent.parent if program else None
    packages = "Lib/site-packages" if os.name == "nt" else "lib/python*/*-packages"
    found = sorted(prefix.glob(f"{packages}/nanobot_ai-*.dist-info")) if prefix else []
    return found[-1].parent if found else None


def _nanobot_plugin(packages: Path, launch: Launch | None) -> list[Edit]:
    """nanobot finds tools only by entry point, so the plug-in is laid out as pip would."""
    about = f"{_NANOBOT_PACKAGE}-1.dist-info"
    code = _plugin_files("nanobot", launch)
    tools = "".join(
        f"{NAME}_{tool['name']} = {_NANOBOT_PACKAGE}:{tool['name'].title()}\n" for tool in TOOLS
    )
    files = {f"{_NANOBOT_PACKAGE}/{name}": text for name, text in code.items()} | {
        f"{about}/METADATA": "Metadata-Version: 2.1\nName: citemem-nanobot\nVersion: 1\n",
        f"{about}/entry_points.txt": f"[nanobot.tools]\n{tools}",
    }
    files[f"{about}/RECORD"] = "".join(f"{name},,\n" for name in [*files, f"{about}/RECORD"])
    return _own_files(packages, files, launch)


def _plugin_files(host: str, launch: Launch | None) -> dict[str, str]:
    source = Path(plugins.__file__).parent
    settings = {"command": launch.hook(host), "env": launch.env, "tools": TOOLS} if launch else {}
    return {
        "__init__.py": (source / f"{host}.py").read_text("utf-8"),
        "bridge.py": (source / "bridge.py").read_text("utf-8"),
        "bridge.json": json.dumps(settings, indent=2) + "\n",
    }


def _own_files(folder: Path, files: dict[str, str], launch: Launch | None) -> list[Edit]:
    return [own_file(folder / name, text if launch else None) for name, text in files.items()]


_PLANS = {
    "claude-code": _claude_code,
    "codex": _codex,
    "gemini": _gemini,
    "opencode": _opencode,
    "cursor": _cursor,
    "hermes": _hermes,
    "nanobot": _nanobot,
}
