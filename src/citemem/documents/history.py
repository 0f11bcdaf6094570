"""What each change did to facts, in a few words: for `citemem log` and HISTORY.md."""

from citemem.documents.layout import GENERATED
from citemem.documents.markdown import inert
from citemem.ledger.changes import list_changes
from citemem.ledger.succession import displaced_by
from citemem.records import Change, Effect
from citemem.store.database import Database
from citemem.text.times import stamp

_CHANGES_SHOWN = 100
_EFFECTS_SHOWN = 10
_LINE_CHARS = 160

_VERBS = {
    "assert": "added",
    "reword": "reworded",
    "move": "moved",
    "level": "set the level of",
    "retire": "retired",
    "resolve": "resolved",
    "forget": "forgot",
    "approve": "approved",
    "discard": "discarded",
    "archive": "archived",
    "erase": "erased",
}


def effects_of(db: Database, change: Change, limit: int) -> list[Effect]:
    rows = db.all(
        "SELECT o.kind, o.fact, o.data, o.target, COALESCE(t.body, f.text, '') AS text, "
        "(SELECT MIN(e.id) FROM ops e WHERE e.profile = o.profile AND e.lineage = o.lineage "
        "AND e.fact = o.fact) = o.id AS opens FROM ops o "
        "LEFT JOIN texts t ON t.profile = o.profile AND t.id = o.text "
        "LEFT JOIN facts f ON f.profile = o.profile AND f.id = o.fact "
        "WHERE o.profile = :p AND o.seq = :seq AND o.fact IS NOT NULL ORDER BY o.seq, o.id "
        "LIMIT :limit",
        seq=change.seq,
        limit=limit,
    )
    effects = []
    for row in rows:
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
        ask = "SELECT kind, target FROM ops WHERE profile = :p AND id = :id"
        kind, target = db.one(ask, id=target)
        if kind != "off":
            break
        undoes = not undoes
    if kind == "assert":
        return "took back" if undoes else "restored"
    if undoes:
        return "restored" if kind in ("forget", "retire", "resolve") else f"undid the {kind} of"
    return _VERBS.get(kind, kind)


def one_line(text: str) -> str:
    line = " ".join(text[: 4 * _LINE_CHARS].split())
    if len(line) <= _LINE_CHARS:
        return line
    return line[:_LINE_CHARS].rsplit(" ", 1)[0] + " …"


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
