"""Write Claude Code's plug-in, in plugin/, from what `citemem connect claude-code` installs."""

import json
from pathlib import Path

from citemem.hosts.connect.command_files import command_files
from citemem.hosts.connect.json_text import JsonText
from citemem.hosts.connect.settings import set_hooks

PLUGIN = Path(__file__).parents[1] / "plugin"


def plugin_files():
    hooks = JsonText("")
    set_hooks(hooks, "claude-code", "citemem hook claude-code --plugin")
    server = {"command": "citemem", "args": ["mcp", "--host", "claude-code", "--plugin"]}
    commands = command_files("claude-code").items()
    return {
        "hooks/hooks.json": hooks.text,
        ".mcp.json": json.dumps({"mcpServers": {"citemem": server}}, indent=2) + "\n",
        **{f"commands/{Path(path).name}": text for path, text in commands},
    }


if __name__ == "__main__":
    for name, text in plugin_files().items():
        (PLUGIN / name).parent.mkdir(parents=True, exist_ok=True)
        (PLUGIN / name).write_text(text)
