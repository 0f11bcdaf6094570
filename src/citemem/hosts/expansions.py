"""The custom commands of Gemini CLI and OpenCode 2, which reach a hook already expanded.

The expansion holds a template that anyone may have written, with files and programs' output in it.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from citemem.config import read_config_text, read_toml
from citemem.errors import InputError
from citemem.host_folders import host_folder
from citemem.hosts.connect.json_text import read_loosely

_ARGUMENTS = ("{{args}}", "$ARGUMENTS")
_SLOTS = {
    "gemini": r"(\{\{args\}\}|[!@]\{(?:[^{}]|\{\{args\}\}|\{[^{}]*\})*+\})",
    "opencode": r"(\$ARGUMENTS|\$\d+|!`[^`]+`)",
}
# How OpenCode's own commands begin. The slot stands for the rest, whatever that is.
_OPENCODES_OWN = {
    "init": "Create or update `AGENTS.md` for this repository.$1",
    "review": "You are a code reviewer. Your job is to review code changes$1",
}
# A person could type the whole of a shorter template, such as "Explain {{args}}", by chance.
_LEAST_WORDS = 3


def as_typed(host: str, prompt: str, cwd: Path) -> str:
    """Return `/name arguments` if the prompt is a command's expansion, and else the prompt."""
    for name, template in (_gemini_commands if host == "gemini" else _opencode_commands)(cwd):
        parts = re.split(_SLOTS[host], template.replace("\r\n", "\n"))
        fixed, slots = [part.strip() for part in parts[::2]], parts[1::2]
        injects = any(slot not in _ARGUMENTS for slot in slots)
        attaches = any(slot[0] in "!@" for slot in slots)
        if len(" ".join(fixed).split()) < (1 if attaches else _LEAST_WORDS):
            continue
        if (fillings := _fillings(prompt.strip().replace("\r\n", "\n"), fixed)) is None:
            continue
        if slots:
            # Injected text can imitate the template, so the arguments cannot be told from it.
            return f"/{name} {'' if injects else fillings[0]}".strip()
        if host == "opencode":
            return f"/{name} {fillings[-1]}".strip()
        # Without a slot, Gemini appends the command as it was typed if it has arguments.
        if not fillings[-1] or fillings[-1].startswith("/"):
            return fillings[-1] or f"/{name}"
    return prompt


def _gemini_commands(cwd: Path) -> Iterator[tuple[str, str]]:
    """Yield the name and template of the project's, the user's and the extensions' commands."""
    own = host_folder("gemini")
    for folder in (cwd / ".gemini/commands", own / "commands", *own.glob("extensions/*/commands")):
        for file in sorted(filter(Path.is_file, folder.rglob("*.toml"))):
            # Gemini does not offer a command that it cannot read either.
            with suppress(InputError):
                if isinstance(template := read_toml(file).get("prompt"), str):
                    yield ":".join(file.relative_to(folder).with_suffix("").parts), template


def _opencode_commands(cwd: Path) -> Iterator[tuple[str, str]]:
    """Yield the name and template of the commands in the user's and the project's settings."""
    yield from _OPENCODES_OWN.items()
    above = [cwd, *cwd.parents]
    folders = [host_folder("opencode"), *(folder / ".opencode" for folder in above)]
    for commands in (folder / name for folder in folders for name in ("command", "commands")):
        for file in sorted(commands.rglob("*.md")):
            with suppress(InputError):
                template = re.sub(r"(?s)\A---\s.*?\n---", "", read_config_text(file))
                yield file.relative_to(commands).with_suffix("").as_posix(), template
    for file in (f / name for f in folders + above for name in ("opencode.json", "opencode.jsonc")):
        with suppress(InputError, ValueError, AttributeError, KeyError, TypeError):
            if text := read_config_text(file):
                settings = read_loosely(text)
                listed = settings.get("command", {}) | settings.get("commands", {})
                yield from ((name, str(entry["template"])) for name, entry in listed.items())


def _fillings(prompt: str, fixed: list[str]) -> list[str] | None:
    """Return what follows each fixed part, or None if the prompt does not hold them in order."""
    if not prompt.startswith(fixed[0]):
        return None
    fillings, rest = [], prompt.removeprefix(fixed[0])
    for part in filter(None, fixed[1:]):
        filling, found, rest = rest.partition(part)
        if not found:
            return None
        fillings.append(filling.strip())
    return [*fillings, rest.strip()]
