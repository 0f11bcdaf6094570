"""The files that put our commands into a host's menu.

None has a slot for the typed words or a line for a shell. The prompt hook answers the command, so
the model reads a file's text only if the hook did not run.
"""

import json

from citemem.hosts.commands import COMMANDS, Offer, command_name


def command_files(host: str) -> dict[str, str]:
    """Return each file's text, under its path in the host's folder."""
    return {
        path: text
        for name, offer in COMMANDS.items()
        for path, text in _LAYOUTS[host](name, offer, unanswered(host, name)).items()
    }


def unanswered(host: str, name: str) -> str:
    return (
        f"citemem's prompt hook answers {command_name(host, name)}, and this time it did not. "
        "Tell the user so, and that `citemem status` in a terminal shows why. Do nothing else.\n"
    )


def described(offer: Offer) -> str:
    return f"{offer.arguments}: {offer.description}".removeprefix(": ")


def _markdown(body: str, fields: dict[str, str | bool]) -> str:
    lines = "".join(f"{key}: {json.dumps(value)}\n" for key, value in fields.items() if value)
    return f"---\n{lines}---\n{body}"


def _claude_code(name: str, offer: Offer, body: str) -> dict[str, str]:
    fields = {"description": offer.description, "argument-hint": offer.arguments}
    text = _markdown(body, {**fields, "disable-model-invocation": True})
    return {f"commands/citemem/{name}.md": text}


def _codex(name: str, offer: Offer, body: str) -> dict[str, str]:
    folder = f"skills/citemem-{name}"
    fields: dict[str, str | bool] = {"name": f"citemem-{name}", "description": described(offer)}
    return {
        f"{folder}/SKILL.md": _markdown(body, fields),
        f"{folder}/agents/openai.yaml": "policy:\n  allow_implicit_invocation: false\n",
    }


def _gemini(name: str, offer: Offer, body: str) -> dict[str, str]:
    text = f"description = {json.dumps(described(offer))}\nprompt = {json.dumps(body)}\n"
    return {f"commands/citemem/{name}.toml": text}


def _cursor(name: str, offer: Offer, body: str) -> dict[str, str]:
    fields = {"name": f"citemem-{name}", "description": described(offer)}
    text = _markdown(body, {**fields, "disable-model-invocation": True})
    return {f"skills/citemem-{name}/SKILL.md": text}


_LAYOUTS = {"claude-code": _claude_code, "codex": _codex, "gemini": _gemini, "cursor": _cursor}
