"""What two computers did to one fact without knowing of each other.

Replay already gives every computer the same winner. This adds ordinary operations, which travel,
so that the loser is not lost.
"""

from citemem.ledger.draft import Assertion, Draft
from citemem.ledger.evidence import EVIDENCE
from citemem.ledger.facts import FACTS, find_facts
from citemem.ledger.ops import Citation, Op, find_ops
from citemem.ledger.replay import FactRow
from citemem.store import synced
from citemem.sync.order import history_of, rank
from citemem.text.words import BLANK, normalise

REASON = "diverged"

_CLAIMS = ("assert", "approve")
_ENDINGS = ("retire", "resolve", "forget", "erase")
_TRAITS = ("target", "kind", "topic", "project", "persona", "speaker", "level")


def offer_losers(draft: Draft, lineage: int) -> list[int]:
    """Put in review each correction that a later one beat unseen, and give the new numbers."""
    db = draft.ws.db
    ops = find_ops(db, lineage=lineage)
    said = [op for op in ops if op.live and op.kind == "assert" and "pending" not in op.data]
    if len({_words(op) for op in said}) < 2:
        return []
    facts = {fact.id: fact for fact in find_facts(db, lineage=lineage)}
    winner = next((fact for fact in facts.values() if fact.status == "active"), None)
    if winner is None:
        return []
    by_op = {link.id: link for link in synced.links_of_ops(db, lineage=lineage)}
    by_uid = {link.uid: link for link in by_op.values()}

    def before(op: Op) -> list[Op]:
        seen = history_of(by_op[op.id], by_uid)
        return [each for each in said if each is not op and by_op[each.id].uid in seen]

    claim = [op for op in ops if op.live and op.fact == winner.id and op.kind in _CLAIMS][-1]
    settled = {op.id for op in (claim, *before(claim))}
    ended = {op.fact for op in ops if op.live and op.kind in _ENDINGS}
    unseen = [op for op in said if op.id not in settled and op.fact not in ended]
    earlier = {op.id: before(op) for op in unseen}
    overtaken = {old.id for op in unseen for old in earlier[op.id] if _words(old) != _words(op)}
    known = {
        normalise(winner.text),
        *(_words(op) for op in ops if op.data.get("pending") == REASON),
    }
    offered = []
    for op in unseen:
        base = earlier[op.id][-1] if earlier[op.id] else op
        corrects = _words(base) != _words(op) and (op.said or 0) >= (base.said or 0)
        is_open = op.id not in overtaken and all(old.id != claim.id for old in earlier[op.id])
        if corrects and is_open and _words(op).strip(BLANK) and _words(op) not in known:
            known.add(_words(op))
            offered.append(draft.new_fact(_offer(draft, op, winner), lineage=lineage))
    return offered


def _words(op: Op) -> str:
    return normalise(op.text or "")


def _offer(draft: Draft, loser: Op, winner: FactRow) -> Assertion:
    cited = EVIDENCE.rows(draft.ws.db, Citation._fields, op=loser.id)
    kept = ("valid_from", "valid_until", "slot_value", "metadata")
    return Assertion(
        loser.text or "",
        loser.data["basis"],
        loser.said,
        evidence=[Citation(*span) for span in cited],
        pending=REASON,
        replaces=[winner.id],
        **{name: getattr(winner, name) for name in _TRAITS},
        **{name: loser.data[name] for name in kept if name in loser.data},
    )


def break_circles(draft: Draft, lineages: list[int]) -> None:
    """If each of two facts was retired for the other, take back the later of those operations."""
    db = draft.ws.db
    for start in FACTS.column(db, "id", lineage=lineages, status="superseded"):
        chain = [start]
        while (after := FACTS.value(db, "superseded_by", id=chain[-1])) and after not in chain:
            chain.append(after)
        if after == start:
            ops = find_ops(db, lineage=FACTS.column(db, "lineage", id=chain), kind="retire", live=1)
            circle = {op.id: op for op in ops if op.fact in chain and op.data.get("by") in chain}
            if links := synced.links_of_ops(db, id=list(circle)):
                draft.switch_off([circle[max(links, key=rank).id]])
