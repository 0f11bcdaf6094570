"""Carrying out an agent's tool calls. MCP, the plug-ins and chat all come through here."""

import json
from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Any, NamedTuple

from citemem.actions import agent, recall, work
from citemem.actions.agent import FROZEN, Caller
from citemem.actions.briefing import waiting_reviews
from citemem.actions.facts import get_fact
from citemem.errors import CitememError, FrozenError, InputError, MemoryOffError, RefusedError
from citemem.hosts.tool_schemas import TOOLS
from citemem.records.search import Hit
from citemem.text.headings import with_heading
from citemem.text.injected import inert, wrap
from citemem.text.times import stamp
from citemem.text.words import count_tokens, storable

_MOST_SOURCES = 10


class Reply(NamedTuple):
    """`failed` means that the call was wrong or could not be made. A refusal is an answer."""

    text: str
    failed: bool = False


def call_tool(opening: AbstractContextManager[Caller], name: str, arguments: object) -> Reply:
    """Return the reply for the model, even after an error. `arguments` is an object or JSON."""
    try:
        checked = _checked(name, arguments)
        with opening as caller:
            agent.refuse_if_frozen(caller.ws)
            return Reply(_HANDLERS[name](caller, **checked))
    except MemoryOffError as error:
        return Reply(str(error))
    except FrozenError:
        return Reply(FROZEN)
    except RefusedError as error:
        return Reply(f"Refused: {error}")
    except CitememError as error:
        return Reply(f"Failed: {error}", failed=True)


def _checked(name: str, arguments: object) -> dict[str, Any]:
    schema = next((tool["parameters"] for tool in TOOLS if tool["name"] == name), None)
    if schema is None:
        raise InputError(f"There is no tool {name!r}. Use one of {', '.join(_HANDLERS)}.")
    try:
        given = json.loads(arguments or "{}") if isinstance(arguments, str) else arguments or {}
    except (ValueError, RecursionError):
        given = None
    if not isinstance(given, dict):
        raise InputError("The arguments are not a JSON object. Send one.")
    given = {key: value for key, value in given.items() if value not in (None, "")}
    known = schema["properties"]
    if unknown := [key for key in given if key not in known]:
        raise InputError(f"{name} takes no {unknown[0]!r:.60}. It takes {', '.join(known)}.")
    if missing := [key for key in schema["required"] if key not in given]:
        raise InputError(f"`{missing[0]}` is missing. {known[missing[0]]['description']}")
    return {key: _value(key, known[key], value) for key, value in given.items()}


def _value(key: str, schema: dict[str, Any], value: object) -> str | int:
    """Check and convert one argument. Models send 12, "12" and "#12" for the same number."""
    text = str(value) if type(value) in (str, int) else None
    if schema["type"] == "integer":
        digits, least, most = (text or "").strip("# "), schema["minimum"], schema["maximum"]
        if not (digits.isdecimal() and len(digits) < 12 and least <= int(digits) <= most):
            raise InputError(f"`{key}` must be a whole number from {least} to {most}.")
        return int(digits)
    if choices := schema.get("enum"):
        # A target is often given by its file's name.
        choice = (text or "").strip().lower().removesuffix(".md")
        if choice not in choices:
            raise InputError(f"`{key}` must be one of {', '.join(choices)}.")
        return choice
    if text is None:
        raise InputError(f"`{key}` must be text.")
    return storable(text)


def _memory(caller: Caller, action: str, **fields: str) -> str:
    """Write to memory, and return a reply whose first word is the outcome."""
    if action != "remove" and "text" not in fields:
        raise InputError(f"`text` is missing. To {action} a fact, give it in one sentence.")
    if action == "remove" and "old" not in fields:
        fields["old"] = fields.pop("text", "")
    verdict = agent.write(caller, action, **fields)
    if verdict.outcome == "saved":
        marked = " It is marked unverified." if verdict.reason == "reported" else ""
        if verdict.fact and work.get_finding(caller.ws, verdict.fact):
            marked = " It is marked as your finding, for this project."
        return f"{verdict.message}{marked} It reads: {inert(verdict.text)}"
    if verdict.outcome == "known":
        return f"Already known, as #{verdict.fact}. Nothing was added."
    if verdict.outcome == "pending":
        return f"Pending: {verdict.message} Only the user can approve it, with `citemem review`."
    outcome = "Not in force" if verdict.outcome == "outdated" else verdict.outcome.capitalize()
    return f"{outcome}: {verdict.message}"


def _search(caller: Caller, query: str, source: str | None = None, limit: int = 10) -> str:

    hits = recall.search(caller.ws, query, source=source, limit=limit, for_prompt=True)
    notes = work.finding_marks(caller.ws, [hit.id for hit in hits if hit.source == "fact"])
    lines = [_hit_line(hit, notes) for hit in hits]
    found = wrap("\n".join(lines)) if hits else "Nothing in memory matches."
    if more := recall.count_elsewhere(caller.ws, query, source=source, limit=limit):
        found += f"\nOther projects have {more} more, which `citemem search --all-projects` shows "
        found += "to the user."
    return found


def _hit_line(hit: Hit, notes: dict[int, str]) -> str:
    if hit.source == "fact":
        note = f" ({inert(notes[hit.id])})" if hit.id in notes else ""
        return f"- Fact #{hit.id}{note}: {inert(hit.text)}"
    who = "a summary" if hit.source == "summary" else f"{hit.speaker or f'the {hit.role}'} said"
    where = f", session {hit.session}" if hit.session else ""
    return "- " + inert(f"{stamp(hit.at)}{where}, {who}: {hit.excerpt}")


def _context(caller: Caller, query: str | None = None, max_tokens: int = 2000) -> str:
    # A host whose hooks deliver has had the note already.
    note = "" if caller.records_turns else work.note_for_prompt(caller.ws, None)
    note = wrap(note) if 0 < count_tokens(note) < max_tokens // 2 else ""
    room = max_tokens - count_tokens(note)
    facts = recall.context(caller.ws, query, session=caller.session, max_tokens=room)
    block = f"{facts}\n{note}".strip()
    return f"{block or 'Nothing is remembered yet.'}\n{waiting_reviews(caller.ws)}".strip()


def _why(caller: Caller, fact: int) -> str:
    ws = caller.ws
    found = get_fact(ws, fact)
    if found.project not in (None, ws.project) or found.persona not in (None, ws.persona):
        return f"#{fact} belongs to another project or persona, so is not shown here."
    if found.status != "active":
        successor = f" #{found.superseded_by} took its place." if found.superseded_by else ""
        return f"#{fact} is {found.status}, so is not to be used.{successor}"
    if finding := work.get_finding(ws, fact):
        return wrap("\n".join(map(inert, [f"#{fact} {found.text}", *finding.told()])))
    lines = [
        f"#{fact} {with_heading(found.topic, found.text)}",
        f"{_BASES.get(found.basis, found.basis)}, {stamp(found.said)}.",
    ]
    for source in found.evidence[-_MOST_SOURCES:]:
        where = " ".join(filter(None, [source.host, "session", source.session]))
        who = source.speaker or "the user"
        lines.append(f"- {stamp(source.at)}, {where}, {who} said: {source.quote}")
    if len(found.evidence) > _MOST_SOURCES:
        lines.append(f"{len(found.evidence) - _MOST_SOURCES} earlier sources are left out.")
    return wrap("\n".join(map(inert, lines)))


_BASES = {
    "written": "Written by the user",
    "stated": "Stated by the user",
    "reported": "Reported by an agent or an import, and unverified",
    "inferred": "A guess that the user approved",
}
_HANDLERS: dict[str, Callable[..., str]] = {
    "memory": _memory,
    "search": _search,
    "context": _context,
    "why": _why,
}
