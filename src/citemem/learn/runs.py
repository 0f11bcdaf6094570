"""The `runs`, `batches` and `verdicts` tables: what Dream read, proposed and decided."""

import json
import sys
from collections.abc import Sequence

from citemem import records
from citemem.errors import ConflictError, NotFoundError
from citemem.gate.proposal import Verdict
from citemem.quick_typing import TYPE_CHECKING, NamedTuple
from citemem.store.database import Database, Row
from citemem.store.table import Table
from citemem.store.workspace import Workspace
from citemem.text.secrets import redact
from citemem.text.times import from_micros, maybe_from_micros
from citemem.text.words import storable
from citemem.transcript.turns import turns_by_id

if TYPE_CHECKING:
    from citemem.learn.proposer import Proposed

RUNS = Table("runs", text=["error"], codes=["status", "proposer"])
BATCHES = Table("batches", text=["reply", "error"], codes=["outcome", "turns"])
VERDICTS = Table("verdicts", text=["text", "message"], codes=["outcome", "reason"])

_SELECT_BATCHES = (
    "SELECT b.*, c.id AS change_id FROM batches b "
    "LEFT JOIN changes c ON c.profile = b.profile AND c.seq = b.seq "
    "WHERE b.profile = :p AND b.run = :run ORDER BY b.id"
)


class Batch(NamedTuple):
    outcome: str
    turns: "list[records.Turn]"
    reply: str
    verdicts: list[Verdict]
    input_tokens: int
    output_tokens: int
    error: str | None
    change: str | None


def start_run(ws: Workspace, proposer: str) -> int:
    """Start a run, with the lease held. Any run that is still marked as running was interrupted."""
    with ws.writing():
        RUNS.update(ws.db, {"status": "interrupted"}, status="running")
        run_id = ws.db.next_id("run")
        row = {"id": run_id, "status": "running", "proposer": proposer, "started": ws.now()}
        ws.db.insert("runs", row)
    return run_id


def is_running(db: Database, run_id: int) -> bool:
    return bool(_row(db, run_id)["status"] == "running")


def finish_run(ws: Workspace, run_id: int, status: str, error: str | None = None) -> bool:
    """End a run, unless it has ended already."""
    ending = {"status": status, "error": error, "finished": ws.now()}
    return RUNS.update(ws.db, ending, id=run_id, status="running") > 0


def last_run(db: Database) -> Row:
    """The `status` of the latest run and when it `started`, or None."""
    return db.one("SELECT status, started FROM runs WHERE profile = :p ORDER BY id DESC LIMIT 1")


def mark_archived(db: Database, run_id: int, archived: bool) -> None:
    RUNS.update(db, {"archived": int(archived)}, id=run_id)


def empty_errors(db: Database) -> None:
    RUNS.update(db, {"error": None})


def empty_reply(db: Database, batch: Row) -> None:
    BATCHES.update(db, {"reply": ""}, run=batch["run"], id=batch["id"])


def set_error(db: Database, batch: Row, error: str) -> None:
    BATCHES.update(db, {"error": error}, run=batch["run"], id=batch["id"])


def empty_verdict(db: Database, verdict: Row) -> None:
    key = {name: verdict[name] for name in ("run", "batch", "id")}
    VERDICTS.update(db, {"text": "", "message": ""}, **key)


def add_batch(
    db: Database,
    run_id: int,
    outcome: str,
    turn_ids: list[int],
    proposed: "Proposed",
    *,
    verdicts: Sequence[Verdict] = (),
    seq: int | None = None,
    error: str | None = None,
) -> None:
    batch_id = db.next_id("batch")
    row = {
        "run": run_id,
        "id": batch_id,
        "outcome": outcome,
        "turns": json.dumps(turn_ids),
        "seq": seq,
        "input_tokens": proposed.input_tokens,
        "output_tokens": proposed.output_tokens,
        "error": error,
        "reply": redact(storable(proposed.reply)),
    }
    db.insert("batches", row)
    keys = {"run": run_id, "batch": batch_id}
    db.insert("verdicts", *(keys | {"id": n} | item._asdict() for n, item in enumerate(verdicts)))


def get_run(db: Database, run_id: int) -> "records.DreamRun":
    return _run_from(db, _row(db, run_id))


def list_runs(
    db: Database, *, archived: bool = False, before: int = sys.maxsize, limit: int = 20
) -> "list[records.DreamRun]":
    """The latest runs, newest first. Archived ones are included on request."""
    rows = db.all(
        "SELECT * FROM runs WHERE profile = :p AND archived <= :archived AND id < :before "
        "ORDER BY id DESC LIMIT :limit",
        archived=int(archived),
        before=before,
        limit=limit,
    )
    return [_run_from(db, row) for row in rows]


def trace(db: Database, run_id: int) -> list[Batch]:
    _row(db, run_id)
    verdicts = _verdicts(db, run_id)
    batches = []
    for row in db.all(_SELECT_BATCHES, run=run_id):
        turns = turns_by_id(db, json.loads(row["turns"]))
        batches.append(
            Batch(
                row["outcome"],
                [turns[turn_id] for turn_id in sorted(turns)],
                row["reply"],
                verdicts.get(row["id"], []),
                row["input_tokens"],
                row["output_tokens"],
                row["error"],
                row["change_id"],
            )
        )
    return batches


def cancel_run(ws: Workspace, run_id: int) -> "records.DreamRun":
    """Stop a run. The batch in flight is not committed, and its turns go on waiting."""
    status = _row(ws.db, run_id)["status"]
    if not finish_run(ws, run_id, "cancelled"):
        raise ConflictError(
            f"Run {run_id} is not running ({status}). `citemem undo` takes back its changes."
        )
    return get_run(ws.db, run_id)


def _row(db: Database, run_id: int) -> Row:
    ask = "SELECT * FROM runs WHERE profile = :p AND id = :id"
    if row := 0 < run_id <= sys.maxsize and db.one(ask, id=run_id):
        return row
    raise NotFoundError(f"There is no run {run_id}. `citemem dream list` shows them.")


def _verdicts(db: Database, run_id: int) -> dict[int, list[Verdict]]:
    found: dict[int, list[Verdict]] = {}
    for batch, *fields in db.all(
        f"SELECT batch, {', '.join(Verdict._fields)} FROM verdicts "
        "WHERE profile = :p AND run = :run ORDER BY batch, id",
        run=run_id,
    ):
        found.setdefault(batch, []).append(Verdict._make(fields))
    return found


def _run_from(db: Database, row: Row) -> "records.DreamRun":
    batches = db.all(_SELECT_BATCHES, run=row["id"])
    verdicts = [item for items in _verdicts(db, row["id"]).values() for item in items]

    def turns(outcome: str) -> list[int]:
        return [n for b in batches if b["outcome"] == outcome for n in json.loads(b["turns"])]

    def facts(outcome: str) -> tuple[int, ...]:
        return tuple(dict.fromkeys(v.fact for v in verdicts if v.outcome == outcome and v.fact))

    return records.DreamRun(
        id=row["id"],
        status=row["status"],
        started=from_micros(row["started"]),
        finished=maybe_from_micros(row["finished"]),
        proposer=row["proposer"],
        turns=len(turns("read")),
        learned=facts("saved"),
        pending=facts("pending"),
        refused=sum(item.outcome == "refused" for item in verdicts),
        set_aside=tuple(turns("aside")),
        changes=tuple(batch["change_id"] for batch in batches if batch["change_id"]),
        error=row["error"],
        archived=bool(row["archived"]),
    )
