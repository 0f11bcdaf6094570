"""What each change did to facts, in a few words: for `citemem log` and HISTORY.md."""

from citemem.documents.layout import GENERATED
from citemem.documents.markdown import inert
from citemem.ledger.changes import list_changes
from citemem.ledger.ops import OPS, fact_ops_of
from citemem.ledger.succession import displaced_by
from citemem.records import Change, Effect
from citemem.store.database import Database
from citemem.text.times import stamp
from citemem.text.words import one_line

_CHANGES_SHOWN = 100
_EFFECTS_SHOWN = 10

_VERBS = {
    "assert": "added",
    "reword": "reworded",
    "move": "moved",
    "level": "set the level of",
    "expire": "set the end date of",
    "retire": "retired",
    "resolve": "resolved",
    "forget": "forgot",
    "approve": "approved",
    "discard": "discarded",
    "archive": "archived",
    "erase": "erased",
}


def effects_of(db: Database, change: Change, limit: int) -> list[Effect]:
    effects = []
    for row in fact_ops_of(db, change.seq, limit):
        action = _VERBS.get(row["kind"], row["kind"])
        if row["kind"] == "off":
            action = _reversal(db, row["target"])
        elif row["kind"] == "assert":
            action = _assertion(row["data"], bool(row["opens"]))
        effects.append(Effect(action, row["fact"], row["text"]))
    for fact in displaced_by(db, change.seq) if 0 < len(effects) < limit else ():
        action = "restored" if fact.status == "active" else "superseded"
        effects.append(Effect(action, fact.id, fact.text))
    return effects[:limit]


def _assertion(data: str, opens: bool) -> str:
    if '"pending":' in data:
        return "proposed"
    if '"rewords":' in data:
        return "reworded"
    return "added" if opens else "heard again"


def _reversal(db: Database, target: int) -> str:
    """What an `off` does, found by following the chain of undo and redo to its start."""
    undoes = True
    while True:
        kind, target = OPS.rows(db, ["kind", "target"], id=target)[0]
        if kind != "off":
            break
        undoes = not undoes
    if kind == "assert":
        return "took back" if undoes else "restored"
    if undoes:
        what = "end date" if kind == "expire" else kind
        return "restored" if kind in ("forget", "retire", "resolve") else f"undid the {what} of"
    return _VERBS.get(kind, kind)


def brief_effects(db: Database, change: Change) -> tuple[list[Effect], bool]:
    """The first few effects, and whether there are more."""
    effects = effects_of(db, change, _EFFECTS_SHOWN + 1)
    return effects[:_EFFECTS_SHOWN], len(effects) > _EFFECTS_SHOWN


def history_text(db: Database) -> str:
    lines = ["# History", "", GENERATED, ""]
    lines.append(f"The latest {_CHANGES_SHOWN} changes, newest first. `citemem log` has them all.")
    for change in reversed(list_changes(db, limit=_CHANGES_SHOWN, latest=True)):
        lines += ["", f"## {stamp(change.at)} · {change.id} · {change.actor} · {change.cause}"]
        effects, more = brief_effects(db, change)
        lines += [""] if effects else []
        lines += [f"- {e.action} #{e.fact} {one_line(e.text)}".rstrip() for e in effects]
        lines += [f"- and more: `citemem show {change.id}`"] if more else []
    return inert("\n".join(lines) + "\n")
