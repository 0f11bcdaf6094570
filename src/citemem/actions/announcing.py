"""One line that tells the person what Dream and agents have changed, and how to take it back."""

from collections.abc import Iterator

from citemem.ledger.facts import find_facts
from citemem.ledger.ops import OPS, Op, find_ops
from citemem.ledger.replay import FactRow
from citemem.quick_typing import NamedTuple
from citemem.records.work import is_finding
from citemem.store.database import MARKS
from citemem.store.log import last_seq, latest_change_ids
from citemem.store.workspace import Workspace
from citemem.text.words import printable

_RECENTLY = 30 * 86_400_000_000
_MOST_CHANGES = 50
_MOST_NAMED = 3
_WIDTH = 70


class Announcement(NamedTuple):
    """Once the `line` is shown, `note_told` keeps it from being shown again."""

    line: str
    seq: int


def announcement(ws: Workspace, command_prefix: str) -> Announcement | None:
    """Return None if nothing at all has changed. A project's news waits until it is open."""
    seq, names = last_seq(ws.db), _marks(ws)
    stored = dict(map(tuple, MARKS.rows(ws.db, ["name", "value"], name=list(names.values()))))
    told = {project: int(stored.get(name, 0)) for project, name in names.items()}
    if min(told.values()) == seq or ws.frozen:
        return None
    change_ids = latest_change_ids(
        ws.db,
        after=min(told.values()),
        since=ws.now() - _RECENTLY,
        most=_MOST_CHANGES,
        actors=["dream", "agent"],
    )
    ops = find_ops(ws.db, seq=list(change_ids), live=1) if change_ids else []
    news = list(_news(ws, ops, told))
    return Announcement(_line(ws, news, change_ids, command_prefix) if news else "", seq)


def note_told(ws: Workspace, told: Announcement) -> None:
    for name in _marks(ws).values():
        ws.db.set_mark(name, told.seq)


def _marks(ws: Workspace) -> dict[str | None, str]:
    return {project: f"told.{project or ''}" for project in (None, ws.project)}


def _news(
    ws: Workspace, ops: list[Op], told: dict[str | None, int]
) -> Iterator[tuple[Op, FactRow]]:
    """The operations that brought a fact into force or ended one, and that still stand."""
    facts = {row.id: row for row in find_facts(ws.db, id=[op.fact for op in ops if op.fact])}
    for op in ops:
        fact = facts.get(op.fact or 0)
        if not fact or fact.project not in told or op.seq <= told[fact.project]:
            continue
        if fact.status != "active":
            is_news = op.kind in ("retire", "forget") and "by" not in op.data
        elif op.kind == "assert":
            is_news = "pending" not in op.data and not _was_in_force(ws, op, fact)
        else:
            is_news = op.kind == "approve"
        if is_news:
            yield op, facts.pop(fact.id)


def _was_in_force(ws: Workspace, op: Op, fact: FactRow) -> bool:
    """Whether the assertion only repeats what stood already."""
    if fact.sources == 1:
        return False
    earlier = find_ops(ws.db, lineage=fact.lineage, live=1)
    decisive = [
        other
        for other in earlier
        if other.id < op.id
        and other.kind in ("assert", "approve", "retire", "resolve", "forget")
        and "pending" not in other.data
    ]
    return any(
        last.fact == fact.id and last.kind in ("assert", "approve") for last in decisive[-1:]
    )


def _line(
    ws: Workspace, news: list[tuple[Op, FactRow]], change_ids: dict[int, str], prefix: str
) -> str:
    parts, new, undoing = [], [], []
    for op, fact in news[-_MOST_NAMED:]:
        replaced = find_facts(ws.db, superseded_by=fact.id)
        own = {row.lineage for row in (fact, *replaced)}
        if fact.status != "active":
            parts.append(f"dropped #{fact.id}")
        else:
            verb = "the agent noted" if is_finding(fact.kind, fact.basis) else "learned"
            numbers = ", ".join(f"#{old.id}" for old in replaced)
            ending = f" in place of {numbers}" if replaced else ""
            parts.append(f'{verb} #{fact.id} "{_short(fact.text)}"{ending}')
        # Forgetting a replacement would not bring back what it replaced.
        if fact.status == "active" and not replaced:
            new.append(str(fact.id))
        elif OPS.distinct(ws.db, "lineage", seq=op.seq) <= own or len(own) > 1:
            undoing.append(f"`{prefix}undo {change_ids[op.seq]}`")
        else:
            undoing.append(f"`citemem undo {change_ids[op.seq]} --fact {fact.id}`")
    if len(news) > _MOST_NAMED:
        parts.append(f"and {len(news) - _MOST_NAMED:,} more (`citemem log`)")
    ways = [f"`{prefix}forget {' '.join(new)}`"] * bool(new) + undoing
    line = "; ".join(parts)
    return f"{line[0].upper()}{line[1:]}. To take back: {', '.join(ways)}."


def _short(text: str) -> str:
    line = printable(" ".join(text.split())).removesuffix(".")
    return line if len(line) <= _WIDTH else line[:_WIDTH].rstrip() + "…"
