"""Replay: from operations to state, with no gate, clock, model or database.

Lineages and blocks do not depend on one another, so a change replays only those that it touches.
"""

from collections.abc import Sequence

from citemem.ledger.ops import Op, grouped, switched_off
from citemem.quick_typing import Any, NamedTuple
from citemem.records import BASES

NOTE_KINDS = ("focus", "noise", "mood")

_ENDINGS = {"retire": "superseded", "resolve": "resolved", "forget": "forgotten"}
_REJECTIONS = {"discard": "discarded", "archive": "archived", "forget": "forgotten"}
_TRAITS = ("target", "kind", "topic", "project", "persona", "speaker")
_UNDATED = -(2**63)


class FactRow(NamedTuple):
    """A row of `facts`."""

    id: int
    lineage: int
    status: str
    doc: str
    target: str
    kind: str
    topic: str
    project: str | None
    persona: str | None
    speaker: str | None
    level: str
    basis: str
    said: int | None
    sources: int
    valid_from: int | None
    valid_until: int | None
    superseded_by: int | None
    reason: str | None
    replaces: str
    slot: str | None
    slot_value: str | None
    since_op: int
    changed: int
    hash: str
    text: str


class Tombstone(NamedTuple):
    """A wording that no longer holds, since `at`. `op` is where it was asserted."""

    lineage: int
    op: int
    fact: int
    reason: str
    at: int | None
    project: str | None
    persona: str | None
    slot: str | None
    slot_value: str | None
    hash: str
    text: str


class BlockRow(NamedTuple):
    """A row of `blocks`. One that stands for a lineage shows that lineage's active fact."""

    id: int
    doc: str
    position: str
    lineage: int | None
    source: str | None


def doc_for(traits: dict[str, Any], basis: str) -> str:
    """The file that shows a fact, relative to the profile's folder."""
    if traits["kind"] == "skill":
        folder = f"projects/{traits['project']}/" if traits["project"] else ""
        return f"{folder}skills/{traits['topic']}/SKILL.md"
    if basis == "inferred" or traits["kind"] in NOTE_KINDS:
        return "DREAMS.md"
    if traits["target"] == "soul":
        return f"personas/{traits['persona']}/SOUL.md" if traits["persona"] else "SOUL.md"
    if traits["target"] == "memory":
        return f"projects/{traits['project']}/MEMORY.md" if traits["project"] else "MEMORY.md"
    return "USER.md"


def _rank(op: Op) -> tuple[int, int]:
    return (_UNDATED if op.said is None else op.said, op.id)


class _Member:
    """One fact's operations, sorted by what they mean for it."""

    def __init__(self, ops: list[Op], off: dict[int, Op]) -> None:
        self.every_assertion = [op for op in ops if op.kind == "assert"]
        # Two computers may each find that a fact was overtaken. Undoing one undoes both.
        undone = {op.said for op in ops if op.id in off and "overtaken" in op.data}
        self.live = [
            op
            for op in ops
            if op.id not in off and not ("overtaken" in op.data and op.said in undone)
        ]
        self.assertions = [op for op in self.live if op.kind == "assert"]
        approvals = [op for op in self.live if op.kind == "approve"]
        approved_to = approvals[-1].id if approvals else 0
        self.admitted = [
            op for op in self.assertions if "pending" not in op.data or op.id < approved_to
        ]
        # Approving is saying it now, so it is the approval that contends in the lineage.
        self.claim = max(self.admitted + approvals, key=_rank) if self.admitted else None
        considered = self.admitted or self.assertions or self.every_assertion
        rewordings = [op for op in considered if op.data.get("rewords")]
        self.first = rewordings[-1] if rewordings else considered[0]
        self.since = self.first.id if rewordings else 0
        self.current = [op for op in considered if op.id >= self.first.id]

    def ending(self, winner: "_Member | None") -> tuple[str, Op | None]:
        """The status, and the operation that brought it about."""
        for op in self.live:
            if op.kind == "erase":
                return "erased", op
        if not self.assertions:
            return "undone", None
        if self.claim is None:
            asked = self.assertions[-1].id
            ends = [op for op in self.live if op.kind in _REJECTIONS and op.id > asked]
            return (_REJECTIONS[ends[-1].kind], ends[-1]) if ends else ("pending", None)
        ends = [op for op in self.live if op.kind in _ENDINGS and _rank(op) > _rank(self.claim)]
        if ends:
            last = max(ends, key=lambda op: (op.kind == "forget", _rank(op)))
            return _ENDINGS[last.kind], last
        if winner is self:
            return "active", None
        return "superseded", winner.claim if winner else None

    def row(self, status: str, ending: Op | None, changed: int) -> FactRow:
        wording, level = self.first, "normal"
        admitted = {op.id for op in self.admitted}
        traits = {name: self.first.data.get(name) for name in _TRAITS}
        for op in self.live:
            if op.kind == "level" or op.id in admitted or op is self.first:
                level = op.data.get("level", level)
            if op.kind == "reword" and op.id > self.first.id:
                wording = op
            elif op.kind == "move" and op.id > self.first.id:
                traits |= {name: op.data[name] for name in _TRAITS if name in op.data}
        basis = max((op.data["basis"] for op in self.current), key=BASES.index)
        latest = max(self.current, key=_rank)
        dates = latest.data | wording.data if wording.kind == "reword" else latest.data
        for op in self.live:
            if op.kind == "expire" and (op.id > latest.id or "valid_until" not in latest.data):
                dates = dates | op.data
        waiting = self.current[-1].data if self.claim is None else {}
        assert self.first.fact is not None and self.first.lineage is not None
        return FactRow(
            id=self.first.fact,
            lineage=self.first.lineage,
            status=status,
            doc=doc_for(traits, basis),
            target=str(traits["target"]),
            kind=str(traits["kind"]),
            topic=str(traits["topic"]),
            project=traits["project"],
            persona=traits["persona"],
            speaker=traits["speaker"],
            level=level,
            basis=basis,
            said=latest.said,
            sources=len(self.current),
            valid_from=dates.get("valid_from"),
            valid_until=dates.get("valid_until"),
            superseded_by=_successor(ending) if status == "superseded" else None,
            reason=waiting.get("pending"),
            replaces=",".join(map(str, waiting.get("replaces", ()))),
            slot=self.first.data.get("slot"),
            slot_value=self.first.data.get("slot_value"),
            since_op=self.since,
            changed=changed,
            hash=wording.hash or "",
            text=wording.text or "",
        )

    def tombstones(self, row: FactRow, ending: Op | None, off: dict[int, Op]) -> list[Tombstone]:
        stones = []
        for op in self.every_assertion:
            reason, cause = row.status, ending
            if row.status != "erased" and op.id in off:
                reason, cause = "undone", off[op.id]
            elif row.status != "erased" and op.id < self.since:
                reason, cause = "reworded", self.first
            if reason in ("active", "pending", "archived"):
                continue
            stones.append(
                Tombstone(
                    row.lineage,
                    op.id,
                    row.id,
                    reason,
                    cause.said if cause else None,
                    row.project,
                    row.persona,
                    op.data.get("slot"),
                    op.data.get("slot_value"),
                    op.hash or "",
                    op.text or "",
                )
            )
        return stones


def _successor(ending: Op | None) -> int | None:
    if ending is None:
        return None
    return ending.data.get("by") if ending.kind == "retire" else ending.fact


def replay_lineage(ops: Sequence[Op]) -> tuple[list[FactRow], list[Tombstone]]:
    """The facts and tombstones that one lineage's operations give. At most one fact is active.

    The live assertion said last wins. A winner that has ended keeps its place, so that forgetting
    it brings back nothing.
    """
    off = switched_off(ops)
    members = [_Member(own, off) for own in grouped(ops, "fact").values()]
    contenders = [(_rank(member.claim), member) for member in members if member.claim]
    winner = max(contenders, key=lambda pair: pair[0])[1] if contenders else None
    # An operation from another computer can be the latest to arrive, and not the last in order.
    changed = max(op.seq for op in ops) if ops else 0
    facts, stones = [], []
    for member in members:
        status, ending = member.ending(winner)
        row = member.row(status, ending, changed)
        facts.append(row)
        stones += member.tombstones(row, ending, off)
    return facts, stones


def replay_block(ops: Sequence[Op]) -> BlockRow | None:
    """The last live `place` stands, unless a `remove` follows it."""
    off = switched_off(ops)
    live = [op for op in ops if op.kind != "off" and op.id not in off]
    if not live or live[-1].kind != "place":
        return None
    op = live[-1]
    assert op.block is not None
    return BlockRow(op.block, op.data["doc"], op.data["position"], op.data.get("lineage"), op.text)


def replay(ops: Sequence[Op]) -> tuple[list[FactRow], list[Tombstone], list[BlockRow]]:
    """Replay any whole lineages and blocks, or the whole ledger."""
    facts, stones = [], []
    for own in grouped(ops, "lineage").values():
        own_facts, own_stones = replay_lineage(own)
        facts += own_facts
        stones += own_stones
    blocks = [row for own in grouped(ops, "block").values() if (row := replay_block(own))]
    return facts, stones, blocks
