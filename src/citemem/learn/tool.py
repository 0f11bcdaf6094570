"""An agent's writes to memory. They pass the same gate as Dream's."""

import re
import sys

from citemem.documents.sync import changing, sync
from citemem.errors import InputError, NotFoundError
from citemem.gate.conflicts.ending import RETRACTION, request_text
from citemem.gate.conflicts.entries import ended_parts, filled_in
from citemem.gate.conflicts.known import Known
from citemem.gate.conflicts.nearness import nearest
from citemem.gate.conflicts.neighbours import Neighbours
from citemem.gate.conflicts.relations import Relation, ending, forgetting
from citemem.gate.decide import Gate
from citemem.gate.findings import as_finding, speaks_for_the_user
from citemem.gate.proposal import Proposal, Verdict
from citemem.gate.unquoted import reported
from citemem.gate.verify import Claim, Verifier, refused
from citemem.gate.written import checked_text, one_of
from citemem.ledger.draft import Assertion
from citemem.ledger.facts import (
    FACTS,
    current_number,
    fact_row,
    find_facts,
    replaced_ids,
    select_facts,
)
from citemem.ledger.ops import find_ops
from citemem.ledger.replay import FactRow
from citemem.records import TARGETS
from citemem.records.work import FINDING
from citemem.store.workspace import Workspace
from citemem.text.private import is_off_the_record, without_private
from citemem.text.words import normalise
from citemem.transcript.off_record import has_had_private_words
from citemem.transcript.sessions import Session, latest_session, open_session, session_ids
from citemem.transcript.turn_rows import ids_before, prompts_recorded_since

_RECENT_TURNS = 20
_PRIVATE = (
    "The user has spoken off the record, and their stored words do not support this. "
    "Do not save it."
)
_DOCUMENT = re.compile(r"^\s{0,3}(?:#{1,6} |```|\|.*\|)|\n\s*\n|(?:\n.*){3}|.{600}", re.MULTILINE)


def agent_write(
    ws: Workspace,
    action: str,
    *,
    text: str | None = None,
    old: str | None = None,
    target: str | None = None,
    session: str | None = None,
    host: str | None = None,
    records_turns: bool = False,
) -> Verdict:
    """Add, replace or remove. With no `session` named, the host's latest one is taken."""
    ws.refuse_if_frozen()
    action = one_of("action", action, ("add", "replace", "remove"))
    target = None if target is None else one_of("target", target, TARGETS)
    sync(ws)
    named = None if action == "add" else _unique(ws, old)
    session_id = _session(ws, session, host) if records_turns or session else None
    piece = old if named and old and not _is_number(ws, normalise(old)) else None
    if named and piece and action == "replace":
        text = filled_in(checked_text(text), piece, named.text)
    while True:
        epoch = ws.epoch
        turns = _recent_turns(ws, session_id) if records_turns else []
        if named and action == "remove":
            claim = _removal(ws, named, piece, turns)
        else:
            claim = _addition(
                ws, checked_text(text), target or (named and named.target), named, turns
            )
            if _may_be_private(ws, claim, text or "", session):
                claim = refused("", "private", _PRIVATE)
        assertion = claim.assertion._replace(session=session_id)
        if records_turns and assertion.basis == "reported" and assertion.kind != FINDING:
            assertion = assertion._replace(basis="inferred", pending="awaiting_turn")
        known = Known(ws.db)
        known.catch_up()
        # The judge's answers are cached, so its models load and run before the lock is taken.
        Neighbours(ws, known, claim, by_agent=True)
        with changing(ws, "agent", f"memory tool: {action}") as draft:
            if ws.epoch == epoch:
                return Gate(draft, known).admit(claim._replace(assertion=assertion), piece)


def _may_be_private(ws: Workspace, claim: Claim, text: str, session: str | None) -> bool:
    """Whether the text may repeat private words, which are not stored to compare with."""
    if is_off_the_record(text) or without_private(text) != text:
        return True
    is_unverified = not claim.refusal and claim.assertion.basis != "stated"
    return is_unverified and has_had_private_words(ws, session)


def _addition(
    ws: Workspace, text: str, target: str | None, named: FactRow | None, turns: list[int]
) -> Claim:
    claim = reported(
        ws,
        text,
        target=target,
        project=named.project if named else ws.project,
        said=ws.now(),
        turns=turns,
        replaces=(named.id,) if named else (),
    )
    if not claim.refusal and claim.assertion.target == "user" and _DOCUMENT.search(text):
        message = "USER.md holds short facts about the user, not collected documents."
        return refused(text, "document", message)
    claim = claim._replace(project=ws.project)
    is_for_notebook = target == "memory" and ws.project and (not named or named.project)
    is_own = claim.assertion.basis == "reported" or claim.assertion.pending == "doubtful"
    if is_for_notebook and is_own and not speaks_for_the_user(text):
        return as_finding(ws, text, claim.named)
    return claim


def _removal(ws: Workspace, fact: FactRow, piece: str | None, turns: list[int]) -> Claim:
    """The user's own request, if they made one; otherwise the agent's word for it."""
    verifier = Verifier(ws)
    for source in filter(None, map(verifier.source, turns)):
        for statement in source.statements:
            if statement.action != "assert" and _ends(statement.text, statement.action, fact):
                return verifier.from_statement(source, statement, (fact.id,))
    is_partial = piece and fact.kind != "skill"
    parts = ended_parts(f"Forget {piece}", fact.text, piece) if is_partial else []
    text = request_text("forget", fact, parts or [(0, len(fact.text))])
    request = Assertion(text, "reported", ws.now(), fact.target)
    return Claim(request, "forget", named=(fact.id,), project=ws.project, persona=ws.persona)


def _ends(words: str, action: str, fact: FactRow) -> bool:
    old = nearest(words, fact.text).old
    found = forgetting(words, old) if action == "forget" else ending(words, old, is_news=True)
    return found is Relation.ENDS


def _unique(ws: Workspace, old: str | None) -> FactRow:
    if not isinstance(old, str) or not normalise(old):
        raise InputError("Say which fact is meant, by its number or a piece of its text.")
    wanted, facts = normalise(old), select_facts(ws)
    if _is_number(ws, wanted):
        number = current_number(ws.db, int(wanted.removeprefix("#")))
        found = [fact for fact in facts if fact.id == number]
    else:
        found = [fact for fact in facts if wanted in normalise(fact.text)]
        found = [fact for fact in found if wanted == normalise(fact.text)] or found
    if not found:
        raise NotFoundError(f"No fact matches {old!r}, so nothing was changed. Search for it.")
    if len(found) > 1:
        some = "; ".join(f"#{fact.id} {fact.text}" for fact in found[:5])
        raise InputError(f"{len(found)} facts match, so nothing was changed. Name one: {some}")
    return found[0]


def _is_number(ws: Workspace, wanted: str) -> bool:
    """Whether this is a fact's number.

    An ended fact's number must not match digits in another's text.
    """
    if not re.fullmatch(r"#?[0-9]{1,18}", wanted):
        return False
    return wanted.startswith("#") or FACTS.exists(ws.db, id=current_number(ws.db, int(wanted)))


def _session(ws: Workspace, name: str | None, host: str | None) -> int | None:
    if name and not host and (recorded := session_ids(ws.db, name)):
        return recorded[-1]
    if name:
        with ws.writing():
            return open_session(ws.db, Session(name, host, ws.project, ws.persona))[0]
    return latest_session(ws.db, host, ws.project)


def _recent_turns(ws: Workspace, session_id: int | None) -> list[int]:
    return ids_before(ws.db, sys.maxsize, _RECENT_TURNS, session=session_id or 0, role="user")


def regate(ws: Workspace) -> None:
    """Try again what an agent proposed before the turn that it rests on had been recorded."""
    for fact in find_facts(ws.db, status="pending", reason="awaiting_turn"):
        epoch = ws.epoch
        asked = find_ops(ws.db, lineage=fact.lineage)[0]
        turns = prompts_recorded_since(ws.db, asked.data.get("session", 0), asked.said or 0, most=2)
        if not turns or fact.kind == RETRACTION:
            continue
        proposal = Proposal(fact.text, target=fact.target, replaces=replaced_ids(fact))
        if claim := Verifier(ws).find_support(proposal, turns):
            with changing(ws, "agent", "memory tool: verified") as draft:
                if ws.epoch == epoch and fact_row(ws.db, fact.id) == fact:
                    Gate(draft).admit(claim)
                    if fact_row(ws.db, fact.id).reason == "awaiting_turn":
                        draft.act("archive", fact)
