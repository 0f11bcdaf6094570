"""How one claim relates to the facts and tombstones near it."""

from citemem.gate.conflicts.ending import RETRACTION
from citemem.gate.conflicts.entries import takes_more
from citemem.gate.conflicts.known import Known
from citemem.gate.conflicts.nearness import (
    Nearest,
    are_worded_alike,
    nearest,
    overlap,
    particulars,
    statement_spans,
    words,
)
from citemem.gate.conflicts.relations import (
    Relation,
    as_request,
    ending,
    forgetting,
    has_one_value,
    holds_without_heading,
    is_named,
    may_both_hold,
    may_displace,
    obeying,
    retells,
    says,
    says_the_same,
)
from citemem.gate.conflicts.rewording import without_old_value
from citemem.gate.conflicts.subjects import subject_marks
from citemem.gate.quotes import overlaps
from citemem.gate.verify import Claim
from citemem.ledger.draft import Assertion
from citemem.ledger.evidence import EVIDENCE, evidence_of
from citemem.ledger.facts import find_facts
from citemem.ledger.ops import OPS
from citemem.ledger.replay import NOTE_KINDS, FactRow, Tombstone
from citemem.ledger.tombstones import BLOCKING, withheld_spans
from citemem.records.work import FINDING
from citemem.store.workspace import Workspace
from citemem.text.headings import SEPARATOR, qualified, qualifier
from citemem.transcript.turn_rows import ids_before

_CONTENDED = ("active", "superseded", "resolved", "forgotten")
_UNVERIFIED = ("reported", "inferred")
_FRAME = words("use always never like prefer switch move new")
_MOST_ACTIVE, _MOST_OTHERS = 3, 2
_NEAR_FOR_NEWS, _NEAR, _NEAR_FOR_A_REPORT, _NEAR_FOR_A_TWIN = 0.25, 0.4, 0.45, 0.6
"""How near a fact must be for the judge to read it."""


def said_before(one: int | None, other: int | None) -> bool:
    """Whether the first time is the earlier. No time at all counts as the earliest."""
    return other is not None and (one is None or one < other)


def _paired(new: str, old: str) -> Nearest:
    """The nearest statements, counted as nearer if the new words name the fact's old value."""
    pair = nearest(new, old)
    names_it = overlap(new, old) and without_old_value(pair.new, pair.old) != pair.new
    return pair._replace(nearness=pair.nearness + 0.5) if names_it else pair


def _is_unsaid(entry: FactRow | Assertion, other: FactRow | Assertion) -> bool:
    """Whether an entry has headings that matter, of which the other says nothing."""
    heading = qualifier(entry.topic, entry.text)
    if not heading or heading == qualifier(other.topic, other.text):
        return False
    return not words(heading.rpartition(SEPARATOR)[2]) & words(qualified(other.topic, other.text))


class Neighbours:
    """`by_agent` lets a claim rewrite the reports that it names. `beside` is a change whose own
    facts are no neighbours, as the entries of one import are meant to stand together."""

    def __init__(
        self,
        ws: Workspace,
        known: Known,
        claim: Claim,
        by_agent: bool = False,
        beside: int | None = None,
    ) -> None:
        self._ws = ws
        self._known = known
        self._by_agent = by_agent
        self._claim = claim
        self._new = new = claim.assertion
        self._hash = ws.digest(new.text)
        self.is_amendment = claim.action == "assert" and bool(
            claim.statement and claim.statement.dependent
        )
        self._sentence = claim.statement.news if claim.statement else ""
        self._is_news = bool(
            claim.correction or claim.action != "assert" or self.is_amendment or self._sentence
        )
        self.news = as_request(new.text) if claim.action == "forget" else new.text
        near = known.facts.near(new.text, self._hash)
        if new.basis == "stated":
            near += known.facts.latest()
        else:
            # An import may bring thousands of reports, so words alone choose their neighbours.
            alike = {
                fact.lineage
                for fact in near
                if fact.hash == self._hash or are_worded_alike(new.text, fact.text)
            }
            near = [fact for fact in near if fact.lineage in alike]
        if claim.named:
            ids = [number for number in claim.named if 0 < number < 2**62]
            near += find_facts(ws.db, id=ids)
        self._seen = [f for f in dict.fromkeys(near) if self._sees(f) and self._same_person(f)]
        if claim.action == "assert":
            self._seen = [fact for fact in self._seen if not self._only_reads_alike(fact)]
        self._related: dict[FactRow, Relation | None] = {
            fact: Relation.SAME for fact in self._seen if fact.hash == self._hash
        }
        if claim.action != "assert" or not (claim.note or self.twin("active")) or claim.correction:
            facts = [fact for fact in self._seen if fact.changed != beside]
            likely = self._likely(facts)
            self._related |= {fact: self._relation(fact, pair) for fact, pair in likely}
            self._doubt_all_but_the_nearest()
            self._doubt_what_it_may_displace(likely)
        stones = known.stones.near(new.text, self._hash, new.slot_value, most=5)
        self._stones = [stone for stone in stones if self._sees(stone)]

    def _likely(self, facts: list[FactRow]) -> list[tuple[FactRow, Nearest]]:
        """The few facts that are worth the judge's time, nearest first."""
        claim, text = self._claim, self._new.text
        # The sentence that a statement was cut from may be what names the old value.
        told = {text} if claim.action == "forget" else {text, self._sentence or text}
        pairs = {
            fact: max(_paired(one, fact.text) for one in told)
            for fact in facts
            if fact.text
            and fact.kind not in ("skill", RETRACTION)
            and (fact.hash != self._hash or claim.action != "assert")
        }
        ranked = sorted(pairs, key=lambda fact: (pairs[fact].nearness, fact.id), reverse=True)
        least = _NEAR_FOR_NEWS if self._is_news else _NEAR
        least = least if self._new.basis == "stated" else _NEAR_FOR_A_REPORT
        close = [fact for fact in ranked if pairs[fact].nearness >= least]
        chosen = set(claim.named)
        if self.is_amendment:
            # "I meant Trieste" is about what was just said, unless it names something else.
            close = [fact for fact in close if words(text) & words(fact.text)]
            chosen.update(self._just_said())
        elif claim.action != "assert" and not claim.statement:
            close = []
        elif claim.action == "forget":
            chosen.update(fact.id for fact in ranked if is_named(text, pairs[fact].old))
        chosen.update([fact.id for fact in close if fact.status == "active"][:_MOST_ACTIVE])
        others = [f for f in close if f.status != "active" and pairs[f].nearness >= _NEAR]
        chosen.update(fact.id for fact in others[:_MOST_OTHERS])
        return [(fact, pairs[fact]) for fact in ranked if fact.id in chosen]

    def _doubt_all_but_the_nearest(self) -> None:
        """News that ends the nearest fact ends another only if that is about the same thing."""
        ended = self.contradicted() if self._claim.action != "forget" else []
        for fact in ended[1:]:
            value = (words(ended[0].text) - words(self.news)) | particulars(self.news)
            own = words(fact.text) - _FRAME
            if fact.id not in self._claim.named and (self.is_amendment or not own & value):
                self._related[fact] = Relation.MAY_END if own & words(self.news) else None

    def _doubt_what_it_may_displace(self, likely: list[tuple[FactRow, Nearest]]) -> None:
        """Something gave way to "I use Obsidian now". If no fact is proved to, review asks."""
        new = self._new
        if self._claim.action != "assert" or new.basis != "stated" or new.pending:
            return
        for fact, pair in [] if self.contradicted() else likely:
            is_open = fact.status == "active" and not self._related[fact]
            fits = is_open and self._may_replace(fact) and may_displace(pair.new, pair.old)
            if fits and not self._said_together(fact):
                self._related[fact] = Relation.MAY_END

    def _just_said(self) -> list[int]:
        """The facts of this turn and of the user's turn before it."""
        db, turn = self._ws.db, max((cited.turn for cited in self._new.evidence), default=0)
        citing = EVIDENCE.column(db, "op", turn=ids_before(db, turn + 1, 2, role="user"))
        return OPS.column(db, "fact", id=citing, kind="assert")

    def _sees(self, row: FactRow | Tombstone) -> bool:
        claim = self._claim
        return row.project in (None, claim.project) and row.persona in (None, claim.persona)

    def _same_person(self, fact: FactRow) -> bool:
        return None in (fact.speaker, self._new.speaker) or fact.speaker == self._new.speaker

    def _only_reads_alike(self, fact: FactRow) -> bool:
        """The same words under another heading, such as a relative's name, are another fact."""
        new = self._new
        if fact.hash != self._hash or self._claim.note or fact.kind == "skill":
            return False
        headings = {qualifier(fact.topic, fact.text), qualifier(new.topic, new.text)}
        return len(headings) > 1 and (all(headings) or not self._headings_agree(fact))

    def _relation(self, fact: FactRow, pair: Nearest) -> Relation | None:
        claim, new = self._claim, self._new
        if claim.action != "forget":
            pair = pair._replace(
                new=qualified(new.topic, pair.new), old=qualified(fact.topic, pair.old)
            )
        named = fact.id in claim.named
        if claim.action == "forget" and not claim.statement:
            relation = None
        elif claim.action == "forget":
            relation = forgetting(new.text, pair.old)
        elif not (named and self._by_agent) and self._is_told_by(fact, pair):
            # The user's words must not lend their weight to a guess that says more than they do.
            proven = fact.basis not in _UNVERIFIED and fact.status == "active"
            is_same = (proven or says(new.text, fact.text)) and self._headings_agree(fact)
            return Relation.SAME if is_same else None
        elif claim.action == "assert" and not self._may_replace(fact):
            return None
        elif claim.action == "assert" and not named and said_before(new.said, fact.said):
            # The later fact may or may not have been news, so each must tell against the other.
            later = ending(pair.old, pair.new, is_news=True)
            is_mutual = later and ending(pair.new, pair.old, is_news=True)
            return later if is_mutual and not may_both_hold(pair.old, pair.new) else None
        elif self.is_amendment and pair.nearness < _NEAR_FOR_A_TWIN:
            relation = obeying(new.text, pair.old)
        else:
            in_passing = claim.action == "retract" and claim.statement and claim.statement.dependent
            relation = ending(pair.new, pair.old, self._is_news, bool(in_passing))
        if not relation and self.is_amendment and without_old_value(new.text, pair.old) != new.text:
            # "It's walnuts, not sesame" names the fact's value, so it is never dropped unasked.
            relation = Relation.MAY_END
        is_note = fact.basis != "stated" and not named and claim.action != "forget"
        if relation is Relation.ENDS and is_note and takes_more(self.news, fact.text):
            return Relation.MAY_END
        if relation is Relation.ENDS and not named and self._may_be_someone_elses(fact):
            return Relation.MAY_END
        if named and relation is not Relation.ENDS:
            # An agent may rewrite what was only reported. A number in a model's reply is a guess.
            yields = fact.basis in _UNVERIFIED and self._by_agent
            return Relation.ENDS if yields or (relation and claim.correction) else Relation.MAY_END
        return None if relation and not named and self._said_together(fact) else relation

    def _may_be_someone_elses(self, fact: FactRow) -> bool:
        """A heading that the new words do not mention may name another person."""
        is_personal = "user" in (fact.target, self._new.target)
        return is_personal and self._claim.action != "forget" and _is_unsaid(fact, self._new)

    def _headings_agree(self, fact: FactRow) -> bool:
        """Whether each of the two mentions the other's headings, or holds without its own."""
        return all(
            not _is_unsaid(one, other) or holds_without_heading(one.topic, one.text, one.target)
            for one, other in ((fact, self._new), (self._new, fact))
        )

    def _is_told_by(self, fact: FactRow, pair: Nearest) -> bool:
        text = self._new.text
        is_near = pair.nearness >= _NEAR_FOR_A_TWIN or words(text) <= words(fact.text)
        known = qualified(fact.topic, fact.text) if statement_spans(text)[1:] else pair.old
        return is_near and not self.is_amendment and says(known, qualified(self._new.topic, text))

    def _said_together(self, fact: FactRow) -> bool:
        """Words never end the sentence that they came from, nor their turn unless to amend it."""
        amends = self.is_amendment or self._claim.action == "forget"
        return not amends and any(
            old.turn == new.turn
            and (not self._claim.correction or overlaps((old.start, old.end), new[1:]))
            for old in evidence_of(self._ws.db, [fact]).get(fact.id, ())
            for new in self._new.evidence
        )

    def _may_replace(self, fact: FactRow) -> bool:
        """A project's or persona's own way overrides the general one, and does not end it.

        An agent's finding may not even override the user's word, so it meets that everywhere.
        """
        new = self._new
        if new.kind == FINDING and fact.basis not in _UNVERIFIED:
            return True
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
            twins = [f for f in self._seen if f.hash == self._hash and f.status in statuses]
        twins.sort(key=lambda fact: fact.hash != self._hash)
        return next((fact for fact in twins if lineage in (None, fact.lineage)), None)

    def contradicted(self) -> list[FactRow]:
        """The active facts that the claim ends, nearest first."""
        return self._with(Relation.ENDS, "active")

    def doubts(self) -> list[FactRow]:
        """The active facts that the claim may end, without proof."""
        return self._with(Relation.MAY_END, "active")

    def said_since(self) -> FactRow | None:
        """A fact that the claim would replace or bring back, had nothing been said since."""
        overtaken = {
            fact.lineage
            for fact in self._seen
            if fact.status in _CONTENDED and said_before(self._new.said, fact.said)
        }
        for fact in self._with(Relation.ENDS, *_CONTENDED):
            if fact.lineage in overtaken:
                return fact
        for fact in self._with(Relation.SAME, "superseded", "resolved"):
            ended = [stone.at for stone in self._stones if stone.fact == fact.id]
            if any(said_before(self._new.said, at) for at in ended):
                return fact
        return None

    def vacant(self) -> FactRow | None:
        """An ended fact whose place this takes, in a lineage with nothing active."""
        taken = {fact.lineage for fact in self._seen if fact.status == "active"}
        ended = self._with(Relation.SAME, *_CONTENDED) + self._with(Relation.ENDS, *_CONTENDED)
        return next((fact for fact in ended if fact.lineage not in taken), None)

    def meant(self) -> list[FactRow]:
        """The facts, standing or not, that a retraction or a request to forget is about."""
        named = self._with(Relation.MAY_END, "active")
        return self._with(Relation.ENDS, *_CONTENDED, "pending") or named

    def unconfirmed(self, facts: list[FactRow]) -> str | None:
        doubted = any(self._related[fact] is not Relation.ENDS for fact in facts)
        return "conflict" if doubted else None

    def same_role(self) -> list[FactRow]:
        """The facts that a note or skill replaces: the focus, the mood, or the same skill."""
        new = self._new
        if new.kind not in (*NOTE_KINDS, "skill") or new.kind == "noise":
            return []
        facts = find_facts(self._ws.db, status=["active", "pending"], kind=new.kind)
        if new.kind == "skill":
            facts = [f for f in facts if f.project == new.project]
            return [f for f in facts if f.topic == new.topic or overlap(f.text, new.text) >= 0.5]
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
            # Only the user can bring something back by saying it again.
            if not older and new.basis == "stated":
                continue
            same = stone.hash == self._hash or (
                says_the_same(new.text, stone.text)
                if stone.text
                else bool(new.slot_value) and stone.slot_value == new.slot_value
            )
            if same and older and stone.reason in BLOCKING:
                return "same"
            if same or (stone.text and retells(new.text, stone.text)):
                found = "similar"
        return "similar" if self._is_outranked_by_erased() else found

    def _is_outranked_by_erased(self) -> bool:
        """Whether a fact that was said later, and then erased, seems to have had this subject."""
        return any(
            fact.status == "erased"
            and mark in (fact.slot or "").split()
            and said_before(self._new.said, fact.said)
            and self._same_person(fact)
            and fact.project in (None, self._new.project)
            and fact.persona in (None, self._new.persona)
            and has_one_value(statement.lead)
            for mark, statement in subject_marks(self._new.text).items()
            for fact in self._known.facts.near("", mark)
        )
