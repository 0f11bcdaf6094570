"""Recording the middle of an exchange: the agent's words, and the commands behind its findings."""

import sys
from collections.abc import Sequence

from citemem.ledger.facts import FACTS, find_facts
from citemem.records.work import FINDING
from citemem.store.workspace import Workspace
from citemem.text.times import to_micros
from citemem.text.words import BLANK
from citemem.transcript import turn_rows
from citemem.transcript.erased import last_erasure
from citemem.transcript.sessions import Session, find_session
from citemem.transcript.steps import Step, read_steps
from citemem.transcript.turn_rows import STEP, TURNS
from citemem.transcript.turns import Incoming, clean, store, turn_hash

_LONGEST_COMMAND = 500
_LONGEST_WORDS = 100_000


def record_steps(
    ws: Workspace, host: str, session: str, transcript: str, sent: Sequence[tuple[str, str]] = ()
) -> list[str]:
    """Store what the session's last exchange lacks, and return all its words so far.

    A plug-in has `sent` each step's role and text. Other hosts name their `transcript`.
    """
    session_id = find_session(ws.db, session, host) or 0
    last = turn_rows.ids_before(ws.db, sys.maxsize, 1, session=session_id, role=["user", "system"])
    since, prompt = next(iter(TURNS.rows(ws.db, ["at", "text"], id=last, hidden=0)), (None, ""))
    # The agent's words may repeat what was erased from the prompt.
    if not since or not prompt or BLANK in prompt:
        return []
    now = ws.clock().astimezone()
    steps = [Step(role, text, now) for role, text in sent] or read_steps(host, transcript, since)
    if not steps:
        return []
    wanted = _behind_findings(ws, steps, since)
    with ws.writing():
        known = {
            row["hash"] for row in turn_rows.in_order(ws.db, ["hash"], last[0], session=session_id)
        }
        # An erasure could not reach the steps that were then only in the host's file.
        erased = last_erasure(ws.db)
        for role, text, at in steps:
            if to_micros(at) <= erased or (role == "tool" and text not in wanted):
                continue
            text = clean(Incoming(role, text[:_LONGEST_WORDS])).text
            if role == "tool" and len(text) > _LONGEST_COMMAND:
                text = text[:_LONGEST_COMMAND] + " …"
            if text and (digest := turn_hash(ws, Incoming(role, text))) not in known:
                known.add(digest)
                message = Incoming(role, text, at, ref=f"{STEP}{last[0]}-{digest}")
                store(ws, Session(session, host, ws.project, ws.persona), message)
    return list(dict.fromkeys(step.text for step in steps if step.role == "assistant"))


def _behind_findings(ws: Workspace, steps: list[Step], since: int) -> set[str | None]:
    """Other commands are not stored: they are many, and nothing in memory rests on them."""
    here = {"status": ["active", "pending"], "kind": FINDING, "project": ws.project}
    if (FACTS.largest(ws.db, "said", **here) or 0) < since:
        return set()
    from citemem.recall.finding_sources import closest

    commands = [step.text for step in steps if step.role == "tool"]
    new = [fact for fact in find_facts(ws.db, **here) if (fact.said or 0) >= since]
    return {closest(fact.text, commands) for fact in new}
