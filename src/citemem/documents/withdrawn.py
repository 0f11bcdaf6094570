"""Taking back what was stored before the user put it off the record."""

import json
from contextlib import suppress

from citemem.errors import BusyError
from citemem.ledger.evidence import ops_citing
from citemem.ledger.facts import find_facts
from citemem.ledger.ops import empty_texts, find_ops
from citemem.ledger.replay import FactRow
from citemem.store.workspace import Workspace
from citemem.transcript.off_record import WITHDRAWN, standing
from citemem.transcript.sessions import SESSIONS
from citemem.transcript.turn_rows import TURNS


def take_back_withdrawn(ws: Workspace) -> None:
    """Hide the turns and undo what was learned from them, in one change that can be undone."""
    _erase_early_writes(ws)
    if not ws.db.mark(WITHDRAWN) or ws.frozen:
        return
    from citemem.ledger.draft import drafting

    with ws.lock(), drafting(ws, "user", "off the record") as draft:
        for session, first, last in json.loads(ws.db.mark(WITHDRAWN) or "[]"):
            citing = ops_citing(ws.db, [session], first, last)
            draft.switch_off(find_ops(ws.db, id=citing, live=1))
            draft.hide_turns(first, last, session=session)
        ws.db.set_mark(WITHDRAWN, None)


def _erase_early_writes(ws: Workspace) -> None:
    """Some hosts record a turn only after the agent has answered it, and has used its tool."""
    waiting = find_facts(ws.db, status="pending", reason="awaiting_turn")
    private = [fact for fact in waiting if _awaits_private_turn(ws, fact)]
    if not private or ws.frozen:
        return
    from citemem.ledger import cache
    from citemem.ledger.draft import drafting

    with ws.lock(), drafting(ws, "user", "off the record") as draft:
        for fact in private:
            draft.act("erase", fact)
        empty_texts(ws.db, fact=[fact.id for fact in private])
        cache.refresh(ws.db, {fact.lineage for fact in private}, ())
    # If a reader is in the way, the words stay in the database's log until that is next reused.
    with suppress(BusyError):
        ws.db.scrub()


def _awaits_private_turn(ws: Workspace, fact: FactRow) -> bool:
    """Whether the first message of its session since the write was left out."""
    asked = find_ops(ws.db, lineage=fact.lineage)[0]
    said, session = asked.said or 0, asked.data.get("session", 0)
    return any(
        said <= (left_out := standing(ws, host, name).at)
        and not any(said < at < left_out for at in TURNS.column(ws.db, "recorded", session=session))
        for host, name in SESSIONS.rows(ws.db, ["host", "name"], id=session)
    )
