"""Taking back a stored exchange that the user then put off the record."""

import json

from citemem.ledger.draft import drafting
from citemem.ledger.ops import load_ops
from citemem.store.workspace import Workspace
from citemem.transcript.off_record import WITHDRAWN


def take_back_withdrawn(ws: Workspace) -> None:
    """Hide the turns and undo what was learned from them, in one change that can be undone."""
    if not ws.db.mark(WITHDRAWN) or ws.frozen:
        return
    with ws.lock(), drafting(ws, "user", "off the record") as draft:
        for session, first, last in json.loads(ws.db.mark(WITHDRAWN) or "[]"):
            citing = ws.db.column(
                "SELECT e.op FROM evidence e JOIN turns t ON t.profile = e.profile "
                "AND t.id = e.turn WHERE e.profile = :p AND t.session = :session "
                "AND t.id BETWEEN :first AND :last",
                session=session,
                first=first,
                last=last,
            )
            draft.switch_off(load_ops(ws.db, "o.id IN (:ids) AND o.live = 1", ids=citing))
            draft.hide_turns(first, last, session=session)
        ws.db.set_mark(WITHDRAWN, None)
