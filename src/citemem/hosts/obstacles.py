"""Why a host that is connected will still not run our hooks, as far as its settings tell."""

import hashlib
import json
import os
import re
import shlex
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from citemem.config import read_config_text, read_toml
from citemem.errors import InputError
from citemem.host_folders import host_folder, main_file
from citemem.hosts.catalog import EVENTS
from citemem.hosts.connect.json_text import JsonText
from citemem.hosts.connect.settings import our_hooks

_CLAUDE_MANAGED = {
    "darwin": "/Library/Application Support/ClaudeCode",
    "win32": "C:/Program Files/ClaudeCode",
}


def obstacle(host: str, folder: Path) -> str | None:
    """Return the first thing that stops the host's hooks in this folder, with its remedy."""
    if host not in _CHECKS:
        return None
    try:
        return next(_CHECKS[host](folder), None) or _missing_program(host)
    except InputError as error:
        return str(error)
    except (ValueError, AttributeError, TypeError):
        return f"its settings are not as it expects them. `citemem connect {host}` may say where."


def _settings(file: Path) -> JsonText:
    try:
        return JsonText(read_config_text(file), comments=True)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{file} is not valid JSON: {error}. Correct it.") from None


def _hooks(host: str) -> Iterator[tuple[str, list[Any], dict[str, Any]]]:
    """Yield each of our hooks with its event and its path in the settings."""
    settings = _settings(main_file(host))
    for event in EVENTS[host]:
        for path in our_hooks(settings, event, host):
            yield event, path, settings.get(path)


def _missing_program(host: str) -> str | None:
    for _, _, hook in _hooks(host):
        with suppress(ValueError):
            line = hook["command"].partition(f" hook {host}")[0]
            # PowerShell's line starts with `&`, and doubles a quote that stands inside quotes.
            line = line.replace("''", r"'\''") if line[:1] == "&" else line
            words = shlex.split(line)
            if gone := [word for word in words if os.path.isabs(word) and not os.path.exists(word)]:
                return f"{gone[0]} is gone. Run `citemem connect {host}` again."
    return None


def _deciding(files: list[Path], *path: str) -> tuple[Any, Path | None]:
    """Return a setting's value from the first file that has it, and that file."""
    values = ((_settings(file).get(path), file) for file in files)
    return next(((value, file) for value, file in values if value is not None), (None, None))


def _claude_code(folder: Path) -> Iterator[str]:
    managed = Path(_CLAUDE_MANAGED.get(sys.platform, "/etc/claude-code"), "managed-settings.json")
    if _settings(managed).get(["allowManagedHooksOnly"]):
        yield f"{managed} allows only managed hooks. Ask its administrator."
    local = [folder / ".claude" / name for name in ("settings.local.json", "settings.json")]
    is_off, file = _deciding([managed, *local, main_file("claude-code")], "disableAllHooks")
    if is_off:
        yield f"disableAllHooks is set in {file}. Remove it."


def _codex(folder: Path) -> Iterator[str]:
    file = host_folder("codex") / "config.toml"
    config = read_toml(file)
    if config.get("features", {}).get("hooks") is False:
        yield f"features.hooks is false in {file}. Remove it."
    states = config.get("hooks", {}).get("state", {})
    groups = _settings(main_file("codex"))
    for event, path, hook in _hooks("codex"):
        name = re.sub(r"(?<=.)(?=[A-Z])", "_", event).lower()
        key = f"{main_file('codex').name}:{name}:{path[2]}:{path[4]}"
        places = (host_folder("codex"), host_folder("codex").resolve())
        state: dict[str, Any] = next(filter(None, (states.get(str(p / key)) for p in places)), {})
        if state.get("enabled") is False:
            yield f"its {event} hook is switched off. Start Codex, and type /hooks."
        if state.get("trusted_hash") != _codex_hash(name, groups.get(path[:3]), hook):
            yield "its hooks are not trusted as they now stand. Start Codex, and type /hooks."


def _codex_hash(event: str, group: dict[str, Any], hook: dict[str, Any]) -> str:
    """The fingerprint by which Codex knows a hook that its user has trusted."""
    identity = group | {"event_name": event, "hooks": [{"async": False, "timeout": 600} | hook]}
    text = json.dumps(identity, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
    return f"sha256:{hashlib.sha256(text.encode()).hexdigest()}"


def _gemini(folder: Path) -> Iterator[str]:
    if not _gemini_trusts(folder):
        yield "it does not trust this folder. Start it here, and type /permissions."
    files = [folder / ".gemini/settings.json", main_file("gemini")]
    is_on, file = _deciding(files, "hooksConfig", "enabled")
    if is_on is False:
        yield f"hooksConfig.enabled is false in {file}. Remove it."
    ours = {hook.get("name") or hook["command"] for _, _, hook in _hooks("gemini")}
    for file in files:
        if ours.intersection(_settings(file).get(["hooksConfig", "disabled"]) or []):
            yield f"hooksConfig.disabled names our hook in {file}. Remove it."


def _gemini_trusts(folder: Path) -> bool:
    if (said := os.environ.get("GEMINI_CLI_TRUST_WORKSPACE")) in ("true", "false"):
        return said == "true"
    if _settings(main_file("gemini")).get(["security", "folderTrust", "enabled"]) is False:
        return True
    usual = host_folder("gemini") / "trustedFolders.json"
    rules = _settings(Path(os.environ.get("GEMINI_CLI_TRUSTED_FOLDERS_PATH") or usual)).data
    # The longest rule that covers the folder decides.
    for path in sorted(rules, key=len, reverse=True):
        covered = Path(path).parent if rules[path] == "TRUST_PARENT" else Path(path)
        if folder.resolve().is_relative_to(covered.resolve()):
            return bool(rules[path] != "DO_NOT_TRUST")
    return False


def _cursor(folder: Path) -> Iterator[str]:
    if not any(_hooks("cursor")):
        yield "it has the tools, but no hooks. Run `citemem connect cursor` again."


_CHECKS = {"claude-code": _claude_code, "codex": _codex, "gemini": _gemini, "cursor": _cursor}
