"""What a person writes: stored verbatim, unless it is a secret or a planted instruction."""

from datetime import datetime
from typing import Any

from citemem.errors import InputError, LimitError, RefusedError
from citemem.gate.conflicts.ending import gist
from citemem.gate.extract.traits import describe
from citemem.gate.planted import planted_instruction
from citemem.ledger.draft import Assertion, Draft
from citemem.ledger.facts import find_facts
from citemem.records import LEVELS, MAX_FACT_CHARS, TARGETS, Metadata
from citemem.store.metadata import add_set, check_metadata
from citemem.store.workspace import Workspace
from citemem.text.headings import qualifier
from citemem.text.secrets import find_secret
from citemem.text.times import to_micros
from citemem.text.words import storable
from citemem.transcript.doctor_token import without_tokens

_TOPICS = {"user": "About", "memory": "Notes", "soul": "Voice"}


def danger(text: str) -> tuple[str, str] | None:
    """Why nobody may store this text: a stable code and a message."""
    if kind := find_secret(text) or (without_tokens(text) != text and "doctor token"):
        return "secret", f"It holds a secret ({kind}), and memory goes into prompts."
    if reason := planted_instruction(text):
        return "planted", f"It reads as a planted instruction ({reason})."
    return None


def objection(text: str) -> str | None:
    found = danger(text)
    return found[1] if found else None


def one_of(what: str, value: object, choices: tuple[str, ...]) -> str:
    chosen = value.strip().lower() if isinstance(value, str) else value
    if chosen not in choices:
        raise InputError(f"{value!r} is not a {what}. Use one of {', '.join(choices)}.")
    return str(chosen)


def checked_text(text: object, most: int = MAX_FACT_CHARS) -> str:
    if not isinstance(text, str) or not text.strip():
        raise InputError("The fact has no text. Give the words to remember.")
    if len(text.strip()) > most:
        raise LimitError(
            f"The fact has {len(text):,} characters, and the limit is {most:,}. "
            "Shorten it, or split it into several."
        )
    return storable(text.strip().replace("\r\n", "\n").replace("\r", "\n"))


def traits_of(
    ws: Workspace,
    text: str,
    target: str | None,
    project: str | None,
    persona: str | None,
    about_work: bool | None = None,
    is_open: bool = False,
) -> dict[str, Any]:
    """Where a text belongs, as fields of an Assertion."""
    traits = describe(text, in_project=project is not None, about_work=about_work, is_open=is_open)
    target = target or traits.target
    return {
        "target": target,
        "kind": traits.kind,
        "topic": traits.topic if target == traits.target else _TOPICS[target],
        "project": project if target == "memory" and not traits.everywhere else None,
        "persona": persona if target == "soul" else None,
        "slot_value": gist(ws, text),
    }


def written_assertion(
    ws: Workspace, text: str, *, said: int, target: str | None = None, level: str | None = None
) -> Assertion:
    text = checked_text(text)
    if problem := objection(text):
        raise RefusedError(f"Nothing was stored. {problem} Leave that part out.")
    target = None if target is None else one_of("target", target, TARGETS)
    level = None if level is None else one_of("level", level, LEVELS)
    traits = traits_of(ws, text, target, ws.project, ws.persona)
    return Assertion(text, "written", said, level=level, **traits)


def remember(
    draft: Draft,
    text: str,
    *,
    target: str | None = None,
    level: str | None = None,
    until: datetime | None = None,
    metadata: Metadata | None = None,
) -> int:
    """Write a fact, and give its number. An exact duplicate is one more assertion of the first."""
    ws = draft.ws
    assertion = written_assertion(ws, text, said=ws.now(), target=target, level=level)
    if until is not None:
        assertion = assertion._replace(valid_until=to_micros(until))
    if labels := check_metadata(metadata):
        assertion = assertion._replace(metadata=[add_set(ws.db, labels)])
    place = (assertion.target, assertion.project, assertion.persona)
    same = find_facts(ws.db, hash=ws.digest(assertion.text))
    twins = [row for row in same if (row.target, row.project, row.persona) == place]
    twins = [row for row in twins if not qualifier(row.topic, row.text)]
    for row in twins:
        if row.status == "active":
            # Saying it again at the default level must not lower one that was set before.
            level = None if assertion.level == "normal" else assertion.level
            said = draft.now_in(row.lineage)
            draft.assert_again(row, assertion._replace(level=level, said=said))
            return row.id
    for row in twins:
        standing = find_facts(ws.db, lineage=row.lineage, status="active")
        if row.status in ("forgotten", "undone") and not standing:
            # In the old lineage, so that undoing its end later does not make it stand twice.
            said = draft.now_in(row.lineage)
            return draft.new_fact(assertion._replace(said=said), lineage=row.lineage)
    return draft.new_fact(assertion)
