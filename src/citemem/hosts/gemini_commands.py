"""Gemini CLI's custom commands, which reach a hook already expanded.

The expansion holds a template that anyone may have written, with files and programs' output in it.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from citemem.config import read_toml
from citemem.errors import InputError
from citemem.host_folders import host_folder

_ARGUMENTS = "{{args}}"
_SLOT = r"(\{\{args\}\}|[!@]\{(?:[^{}]|\{\{args\}\}|\{[^{}]*\})*+\})"
# A person could type the whole of a shorter template, such as "Explain {{args}}", by chance.
_LEAST_WORDS = 3


def as_typed(prompt: str, cwd: Path) -> str:
    """Return `/name arguments` if the prompt is a command's expansion, and else the prompt."""
    for name, template in _commands(cwd):
        parts = re.split(_SLOT, template.replace("\r\n", "\n"))
        fixed, slots = [part.strip() for part in parts[::2]], parts[1::2]
        injects = any(slot != _ARGUMENTS for slot in slots)
        if len(" ".join(fixed).split()) < (1 if injects else _LEAST_WORDS):
            continue
        if (fillings := _fillings(prompt.strip().replace("\r\n", "\n"), fixed)) is None:
            continue
        if slots:
            # Injected text can imitate the template, so the arguments cannot be told from it.
            return f"/{name} {'' if injects else fillings[0]}".strip()
        # Without a slot, Gemini appends the command as it was typed if it has arguments.
        if not fillings[-1] or fillings[-1].startswith("/"):
            return fillings[-1] or f"/{name}"
    return prompt


def _commands(cwd: Path) -> Iterator[tuple[str, str]]:
    """Yield the name and template of the project's, the user's and the extensions' commands."""
    own = host_folder("gemini")
    for folder in (cwd / ".gemini/commands", own / "commands", *own.glob("extensions/*/commands")):
        for file in sorted(filter(Path.is_file, folder.rglob("*.toml"))):
            # Gemini does not offer a command that it cannot read either.
            with suppress(InputError):
                if isinstance(template := read_toml(file).get("prompt"), str):
                    yield ":".join(file.relative_to(folder).with_suffix("").parts), template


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
