"""How one claim relates to the facts and tombstones near it."""

from dataclasses import replace
from typing import cast

from citemem.gate.known import Known
from citemem.gate.quotes import overlaps
from citemem.gate.statements.meaning import outdated_by
from citemem.gate.statements.relate import may_outdate, relate, similar
from citemem.gate.statements.types import Action, Relation, Statement
from citemem.gate.verify import Claim
from citemem.ledger.facts import fact_rows
from citemem.ledger.replay import NOTE_KINDS, FactRow, Tombstone
from citemem.ledger.tombstones import BLOCKING, withheld_spans
from citemem.store.workspace import Workspace

_CONTENDED = ("active", "superseded", "resolved", "forgotten", "erased")
_WITHOUT_A_SHARED_WORD = 300
_ENDS, _STANDS = 2.5, -3.7
"""The log-odds at which the learned judge ends a fact, and saves one from a guess."""
_NOT_FACTS = (*NOTE_KINDS, "skill", "retraction")
_UNVERIFIED = ("reported", "inferred")


def said_before(one: int | None, other: int | None) -> bool:
    """What is undated counts as oldest."""
    return other is not None and (one is None or one < other)


def as_statement(text: str, action: str = "assert", correction: bool = False) -> Statement:
    return Statement(0, len(text), text, action=cast(Action, action), correction=correction)


def says_the_same(one: str, other: str) -> bool:
    """Whether neither adds anything to the other."""
    return all(
        relate(as_statement(new), old) is Relation.SAME for new, old in ((one, other), (other, one))
    )


class Neighbours:
    def __init__(self, ws: Workspace, known: Known, claim: Claim, by_agent: bool = False) -> None:
        self._ws = ws
        self._by_agent = by_agent
        self._claim = claim
        self._new = new = claim.assertion
        self._hash = ws.digest(new.text)
        self._statement = as_statement(new.text, claim.action, claim.correction)
        if claim.statement:
            self._statement = replace(claim.statement, text=new.text, action=self._statement.action)
        near = known.facts.near(new.text, self._hash, new.slot)
        if claim.correction or self._statement.dependent or self._statement.news:
            # "Use spaces now" shares no word with what it corrects.
            near += known.facts.latest(_WITHOUT_A_SHARED_WORD)
        if claim.named:
            ids = [number for number in claim.named if 0 < number < 2**62]
            near += fact_rows(ws.db, "id IN (:ids)", ids=ids)
        self._related = {
            fact: self._relation(fact)
            for fact in near
            if self._sees(fact) and self._same_person(fact)
        }
        self._weigh_news()
        self._settle_guesses()
        stones = known.stones.near(new.text, self._hash, new.slot)
        self._stones = [stone for stone in stones if self._sees(stone)]

    def _weigh_news(self) -> None:
        """Where the rules only guess, or find nothing, the learned judge has its say."""
        settled = self.rivals() if self._claim.action == "assert" else self.meant()
        if not self._statement.news or settled or self.twin("active"):
            return
        facts = {
            fact.text: fact
            for fact in self._related
            if fact.status == "active" and fact.kind not in _NOT_FACTS and self._may_replace(fact)
        }
        odds = outdated_by(self._statement.news, facts)
        for text in odds:
            if odds[text] <= _STANDS and self._related[facts[text]] is Relation.MAY_REPLACE:
                self._related[facts[text]] = Relation.UNRELATED
        likely = [
            facts[text]
            for text in odds
            if odds[text] >= _ENDS and may_outdate(self._statement, text)
        ]
        if likely and not self._with(Relation.MAY_REPLACE, "active"):
            self._related[likely[-1]] = Relation.MAY_REPLACE

    def _settle_guesses(self) -> None:
        """A change that names no old value replaces a fact only if just one fits."""
        fitting = [] if self.rivals() else self._with(Relation.MAY_REPLACE, "active")
        for fact in fitting:
            self._related[fact] = Relation.REPLACES if len(fitting) == 1 else Relation.MAY_CONFLICT

    def _sees(self, row: FactRow | Tombstone) -> bool:
        claim = self._claim
        return row.project in (None, claim.project) and row.persona in (None, claim.persona)

    def _same_person(self, fact: FactRow) -> bool:
        return None in (fact.speaker, self._new.speaker) or fact.speaker == self._new.speaker

    def _relation(self, fact: FactRow) -> Relation:
        new = self._new
        if fact.hash == self._hash and self._claim.action == "assert":
            return Relation.SAME
        if fact.kind in ("skill", "retraction") or new.kind == "skill":
            return Relation.UNRELATED
        if not fact.text:
            rival = new.slot and fact.slot == new.slot and fact.slot_value != new.slot_value
            return Relation.REPLACES if rival else Relation.UNRELATED
        relation = relate(self._statement, fact.text)
        if relation is Relation.SAME:
            # The user's words must not lend their weight to a guess that says more than they do.
            proven = fact.basis not in _UNVERIFIED and fact.status == "active"
            return relation if proven or says_the_same(new.text, fact.text) else Relation.UNRELATED
        if self._claim.action == "assert" and not self._may_replace(fact):
            return Relation.UNRELATED
        if fact.id in self._claim.named and relation is not Relation.REPLACES:
            related = relation is not Relation.UNRELATED
            # An agent may rewrite what was only reported. A number in a model's reply is a guess.
            yields = fact.basis in _UNVERIFIED and (related or self._by_agent)
            said_so = self._claim.correction and related
            return Relation.REPLACES if said_so or yields else Relation.MAY_CONFLICT
        return relation

    def _may_replace(self, fact: FactRow) -> bool:
        """A project's or persona's own way overrides the general one, and does not end it."""
        new = self._new
        return new.project in (None, fact.project) and new.persona in (None, fact.persona)

    def _with(self, relation: Relation, *statuses: str) -> list[FactRow]:
        return [
            fact
            for fact, found in self._related.items()
            if found is relation and fact.status in statuses
        ]

    def twin(self, *statuses: str, lineage: int | None = None) -> FactRow | None:
        """A fact that already says this."""
        if self._claim.action == "assert":
            twins = self._with(Relation.SAME, *statuses)
        else:
            twins = [f for f in self._related if f.hash == self._hash and f.status in statuses]
        twins.sort(key=lambda fact: fact.hash != self._hash)
        return next((fact for fact in twins if lineage in (None, fact.lineage)), None)

    def rivals(self) -> list[FactRow]:
        return self._with(Relation.REPLACES, "active")

    def doubts(self) -> list[FactRow]:
        return self._with(Relation.MAY_CONFLICT, "active")

    def said_since(self) -> FactRow | None:
        """A fact whose lineage has already had a later word on this."""
        overtaken = {
            fact.lineage
            for fact in self._related
            if fact.status in _CONTENDED and said_before(self._new.said, fact.said)
        }
        for fact in self._with(Relation.REPLACES, *_CONTENDED):
            if fact.lineage in overtaken:
                return fact
        for fact in self._with(Relation.SAME, "superseded", "resolved"):
            ended = [stone.at for stone in self._stones if stone.fact == fact.id]
            if any(said_before(self._new.said, at) for at in ended):
                return fact
        return None

    def vacant(self) -> FactRow | None:
        """An ended fact whose place this takes, in a lineage with nothing active."""
        taken = {fact.lineage for fact in self._related if fact.status == "active"}
        ended = self._with(Relation.SAME, *_CONTENDED) + self._with(Relation.REPLACES, *_CONTENDED)
        return next((fact for fact in ended if fact.lineage not in taken), None)

    def meant(self) -> list[FactRow]:
        """The facts, standing or not, that a retraction or a request to forget is about."""
        named = self._with(Relation.MAY_CONFLICT, "active")
        return self._with(Relation.REPLACES, *_CONTENDED, "pending") or named

    def unconfirmed(self, facts: list[FactRow]) -> str | None:
        doubted = any(self._related[fact] is not Relation.REPLACES for fact in facts)
        return "conflict" if doubted else None

    def same_role(self) -> list[FactRow]:
        """What a note or skill takes over from: there is one focus, one mood, one of each skill."""
        new = self._new
        if new.kind not in (*NOTE_KINDS, "skill") or new.kind == "noise":
            return []
        facts = fact_rows(
            self._ws.db, "status IN ('active', 'pending') AND kind = :kind", kind=new.kind
        )
        if new.kind == "skill":
            return [f for f in facts if f.topic == new.topic or similar(f.text, new.text)]
        return [f for f in facts if (f.project, f.persona) == (new.project, new.persona)]

    def tombstone(self) -> str | None:
        """`same` if this is what a tombstone stops, `similar` if it may be."""
        new = self._new
        for citation in new.evidence:
            for span, reason in withheld_spans(self._ws.db, [citation.turn]).get(citation.turn, ()):
                if reason in BLOCKING and overlaps(span, (citation.start, citation.stop)):
                    return "same"
        found = None
        for stone in self._stones:
            older = not said_before(stone.at, new.said) and new.said != stone.at
            older = older or (new.said == stone.at and stone.reason in BLOCKING)
            same = stone.hash == self._hash or (
                new.slot is not None
                and (stone.slot, stone.slot_value) == (new.slot, new.slot_value)
            )
            if same and older and stone.reason in BLOCKING:
                return "same"
            # Only the user can bring something back by saying it again.
            succeeds = new.said == stone.at and new.slot and stone.slot == new.slot and not same
            applies = (older and not succeeds) or new.basis != "stated"
            if applies and (same or (stone.text and similar(new.text, stone.text))):
                found = "similar"
        return found
