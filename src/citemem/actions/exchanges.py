"""Recording an exchange and learning from it, in one call."""

from functools import partial

from citemem.actions.opening import OpenProfile
from citemem.errors import BudgetError, BusyError, ModelError
from citemem.ledger.evidence import facts_citing
from citemem.ledger.facts import find_facts, with_evidence
from citemem.records import Fact, Messages, Metadata
from citemem.store.metadata import add_set, check_metadata
from citemem.text.labels import check_label
from citemem.transcript import spool, turn_rows, turns
from citemem.transcript.doctor_token import freeze_on_token
from citemem.transcript.messages import read_messages
from citemem.transcript.turn_rows import TURNS

_UNFINISHED = {"failed": ModelError, "capped": BudgetError, "busy": BusyError}


def add(
    ws: OpenProfile,
    messages: Messages,
    *,
    session: str,
    metadata: Metadata | None = None,
    learn: bool = True,
) -> list[Fact]:
    """Store the messages, all or none, and return the active and pending facts that cite them."""
    ws.refuse_if_off()
    ids = _record(ws, check_label("session", session), read_messages(messages), metadata)
    if not learn or not ids:
        return []
    from citemem.actions.dream import dream

    run = dream(ws)
    if run.status in _UNFINISHED and TURNS.exists(ws.db, id=ids, dream="waiting", hidden=0):
        ws.refuse_if_frozen()
        raise _UNFINISHED[run.status](
            f"{run.error or 'Another Dream is still running.'} The messages are stored, and the "
            "next Dream learns from them, so do not add them again."
        )
    # They are found by their evidence, because another caller's run may have learned them.
    with ws.db.snapshot():
        rows = find_facts(ws.db, id=facts_citing(ws.db, ids), status=["active", "pending"])
        return with_evidence(ws.db, rows)


def _record(
    ws: OpenProfile, session: str, messages: list[turns.Incoming], metadata: Metadata | None
) -> list[int]:
    labels = check_metadata(metadata, partial(turns.obeying_rules, ws.config))
    for message in messages:
        # Inside the transaction, the error that tells of the freeze would roll it back.
        if turns.clean(message._replace(text="")).role == "user":
            freeze_on_token(ws, message.text)
    spool.drain(ws)
    with ws.writing():
        before = TURNS.largest(ws.db, "id") or 0
        stored = [
            turns.record(
                ws, session, one.role, one.text, speaker=one.speaker, at=one.at, ref=one.ref
            )
            for one in messages
        ]
        if labels and (new := [turn.id for turn in stored if turn.id > before]):
            turn_rows.set_metadata(ws.db, new, add_set(ws.db, labels))
    return [turn.id for turn in stored if turn.id]
