"""Weighing against each other the facts that two computers learned before they had synced.

The gate never saw both. So the later one now meets the earlier, as it would have on one computer.
Either of the two computers may do this, and what it writes travels like any other change.
"""

from collections.abc import Iterator
from typing import NamedTuple

from citemem.documents.sync import changing
from citemem.gate.conflicts.ending import RETRACTION, TRAITS, ask_to_end, keep_the_rest
from citemem.gate.conflicts.entries import ended_parts
from citemem.gate.conflicts.known import Known
from citemem.gate.conflicts.neighbours import Neighbours, said_before
from citemem.gate.decide import protection
from citemem.gate.extract.find import find_statements
from citemem.gate.verify import Claim, Verifier
from citemem.ledger.draft import Assertion, Draft
from citemem.ledger.evidence import EVIDENCE
from citemem.ledger.facts import FACTS, find_facts
from citemem.ledger.ops import OPS, Citation, find_ops
from citemem.ledger.replay import NOTE_KINDS, FactRow
from citemem.store import synced
from citemem.store.database import Database
from citemem.store.log import last_seq
from citemem.store.synced import Link
from citemem.store.workspace import Workspace

_WEIGHED = "dream.apart"
"""The mark that holds the last change whose facts have been weighed."""
_UNWEIGHED_KINDS = (*NOTE_KINDS, "skill", RETRACTION)


class _Learned(NamedTuple):
    """An active fact, with the change and the link of the assertion that brought it here."""

    fact: FactRow
    seq: int
    link: Link | None

    @property
    def is_received(self) -> bool:
        return bool(self.link and self.link.received)


class _Clash(NamedTuple):
    claim: Claim
    later: FactRow
    earlier: FactRow
    is_proven: bool


def has_arrivals(db: Database) -> bool:
    """Whether other computers have asserted anything since the last weighing."""
    return synced.has_received_after(db, int(db.mark(_WEIGHED) or 0), kind="assert")


def weigh_arrivals(ws: Workspace) -> None:
    """End what a later fact has overtaken, or ask in review. The judge reads outside the change."""
    db, epoch = ws.db, ws.epoch
    with db.snapshot():
        seq, learned = last_seq(db), _learned(db)
    clashes = list(_clashes(ws, learned, int(db.mark(_WEIGHED) or 0)))
    with changing(ws, "dream", "facts from two computers") as draft:
        if ws.epoch != epoch:
            return  # Something was erased meanwhile, so the next Dream weighs them afresh.
        told = [_settle(draft, clash) for clash in clashes if _is_open(db, clash)]
        db.set_mark(_WEIGHED, seq)
    for notice in told:
        ws.notify(notice)


def _learned(db: Database) -> list[_Learned]:
    """Earliest said first. A fact that both sides learned is left out, as each has weighed it."""
    links = {link.id: link for link in synced.links_of_ops(db, kind="assert")}
    openings: dict[int, list[tuple[int, Link | None]]] = {}
    for number, fact, seq in sorted(map(tuple, OPS.rows(db, ["id", "fact", "seq"], kind="assert"))):
        link = links.get(number)
        if fact not in openings or (link and not link.extra.get("on")):
            openings.setdefault(fact, []).append((seq, link))
    found = []
    for fact in find_facts(db, status="active"):
        sides = [_Learned(fact, seq, link) for seq, link in openings[fact.id]]
        is_weighed = fact.kind not in _UNWEIGHED_KINDS and fact.basis != "inferred"
        if is_weighed and len({side.is_received for side in sides}) == 1:
            found.append(min(sides, key=lambda side: side.seq))
    return sorted(found, key=lambda each: (each.fact.said is not None, each.fact.said or 0))


def _are_apart(one: _Learned, other: _Learned) -> bool:
    """Whether one is this computer's, and each was written before its computer had the other."""
    own, received = (other, one) if one.is_received else (one, other)
    if own.is_received or not received.is_received or own.seq > received.seq:
        return False
    return own.link is None or (own.link.stamp or 0) > _seen_by(received)


def _seen_by(received: _Learned) -> int:
    return int(received.link.extra.get("seen", 0)) if received.link else 0


def _clashes(ws: Workspace, learned: list[_Learned], since: int) -> Iterator[_Clash]:
    arrivals = [each for each in learned if each.is_received and each.seq > since]
    # Of the arrivals that had seen as much, the latest is apart from all that any of them is.
    latest = {_seen_by(each): each for each in sorted(arrivals, key=lambda each: each.seq)}.values()
    own = [each for each in learned if not each.is_received]
    own = [each for each in own if any(_are_apart(each, other) for other in latest)]
    unmet = {each.fact.id: each for each in (*arrivals, *own)}
    earlier = {side: Known(ws.db) for side in (True, False)}
    sides: set[bool] = set()
    verifier = Verifier(ws)
    for later in (each for each in learned if each.fact.id in unmet):
        other_side = not later.is_received
        if other_side in sides and later.fact.said is not None:
            claim = _claim_of(ws, verifier, later.fact)
            suspects = {
                clash.earlier.id
                for clash in _weighed(ws, earlier[other_side], claim, later.fact)
                if _are_apart(later, unmet[clash.earlier.id])
            }
            if suspects:
                # Alone, "I drive a Fiat now" may end a bicycle. Beside the old car it does not.
                found = _weighed(ws, _standing_before(ws.db, later.fact), claim, later.fact)
                yield from (clash for clash in found if clash.earlier.id in suspects)
        earlier[later.is_received].facts.replace((), [later.fact])
        sides.add(later.is_received)


def _weighed(ws: Workspace, known: Known, claim: Claim, later: FactRow) -> Iterator[_Clash]:
    near = Neighbours(ws, known, claim)
    ended, was_said = near.contradicted(), later.basis == "stated"
    is_proven = was_said and not protection(ws, claim, ended)
    for fact in (*ended, *(near.doubts() if was_said else ())):
        if said_before(fact.said, later.said):
            yield _Clash(claim, later, fact, is_proven and fact in ended)


def _standing_before(db: Database, later: FactRow) -> Known:
    """What one computer would have held when the fact was said, with what it then replaced."""
    facts = find_facts(db, status="active") + find_facts(db, superseded_by=later.id)
    known = Known(db)
    known.facts.replace(
        (), (fact._replace(status="active") for fact in facts if said_before(fact.said, later.said))
    )
    return known


def _claim_of(ws: Workspace, verifier: Verifier, fact: FactRow) -> Claim:
    """The fact as it was last said, with the sentence that may tell of a change."""
    ops = OPS.column(ws.db, "id", lineage=fact.lineage, fact=fact.id, said=fact.said, live=1)
    cited = [Citation(*span) for span in EVIDENCE.rows(ws.db, Citation._fields, op=ops)]
    source, span = next(
        ((found, span[1:]) for span in cited if (found := verifier.source(span.turn))),
        (None, (0, 0)),
    )
    statements = source.statements_at(span) if source else find_statements(fact.text)
    traits = {name: getattr(fact, name) for name in TRAITS}
    # What a person wrote is compared by its meaning, like what they said.
    basis = "reported" if fact.basis == "reported" else "stated"
    return Claim(
        Assertion(fact.text, basis, fact.said, evidence=cited, **traits),
        correction=any(each.correction or each.action != "assert" for each in statements),
        statement=next((each for each in statements if not each.dependent), None),
        project=fact.project or (source.turn.project if source else None),
        persona=fact.persona or (source.turn.persona if source else None),
    )


def _is_open(db: Database, clash: _Clash) -> bool:
    """Both must be as they were, and no computer may have ended one or asked about it already."""
    _, later, earlier, is_proven = clash
    asked = find_facts(db, kind=RETRACTION, replaces=str(earlier.id))
    ops = find_ops(db, lineage=later.lineage, fact=later.id)
    return (
        FACTS.exists(db, id=later.id, hash=later.hash, status="active")
        and find_facts(db, id=earlier.id) == [earlier]
        and not any(earlier.id in op.data.get("replaces", ()) for op in ops)
        and not OPS.exists(db, lineage=earlier.lineage, kind="retire", said=later.said)
        and not any(request.said == later.said for request in asked)
        and (is_proven or not any(request.reason == "apart" for request in asked))
    )


def _settle(draft: Draft, clash: _Clash) -> str:
    """Give the words that tell what was done."""
    claim, later, earlier, is_proven = clash
    pair = f"#{earlier.id} and #{later.id} were learned on different computers"
    acts = find_ops(draft.ws.db, lineage=earlier.lineage, kind=["approve", "off"])
    if is_proven and not any(said_before(later.said, op.said) for op in acts):
        cited = claim.assertion.evidence
        draft.act("retire", earlier, said=later.said, evidence=cited, by=later.id, overtaken=True)
        keep_the_rest(draft, earlier, later.text)
        return f"{pair}. #{later.id} was said later, and replaces #{earlier.id}."
    why = claim.assertion._replace(basis=later.basis, pending="apart")
    ask_to_end(draft, "retire", earlier, ended_parts(later.text, earlier.text), why)
    return f"{pair}, and may conflict. `citemem review` asks whether #{earlier.id} has ended."
