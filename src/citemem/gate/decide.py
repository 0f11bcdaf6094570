"""The gate's second half: how a claim stands with memory, decided inside the transaction."""

from citemem.gate.conflicts.ending import RETRACTION, ask_to_end, gist, keep_the_rest
from citemem.gate.conflicts.entries import ended_parts, without
from citemem.gate.conflicts.known import Known
from citemem.gate.conflicts.later_words import LaterWords
from citemem.gate.conflicts.nearness import nearest
from citemem.gate.conflicts.neighbours import Neighbours, said_before
from citemem.gate.conflicts.rewording import amended, is_order, without_old_value
from citemem.gate.proposal import Verdict
from citemem.gate.verify import Claim, Verifier
from citemem.ledger.draft import Draft
from citemem.ledger.evidence import is_cited_by
from citemem.ledger.facts import fact_row, replaced_ids
from citemem.ledger.replay import FactRow
from citemem.records.reasons import WAITING
from citemem.store.workspace import Workspace
from citemem.text.headings import qualifier

_MANY = 3
_LATER_STANDS = "Something said later stands."


class Gate:
    def __init__(self, draft: Draft, known: Known | None = None) -> None:
        self._draft = draft
        self._ws = draft.ws
        self._known = known or Known(draft.ws.db)
        self._later = LaterWords(draft.ws)

    def admit(self, claim: Claim, piece: str | None = None) -> Verdict:
        """`piece` is the words by which an agent named the fact that the claim replaces."""
        if claim.refusal:
            return claim.refusal
        self._known.catch_up()
        self._later.note(claim)
        actor, change = self._draft.actor, self._draft.change
        beside = change.seq if change and actor == "import" else None
        near = Neighbours(self._ws, self._known, claim, actor == "agent", beside)
        if claim.action == "assert":
            return self._assert(claim, near, piece)
        return self._end(claim, near)

    def _assert(self, claim: Claim, near: Neighbours, piece: str | None) -> Verdict:
        replaced, doubts = near.contradicted(), near.doubts()
        if twin := near.twin("active"):
            return self._again(claim, near, twin, piece)
        stone = near.tombstone()
        if stone == "same":
            message = "It was forgotten, undone or erased after this was said."
            return _verdict(claim, "refused", "tombstone", message)
        if claim.note:
            return self._note(claim, near)
        if not claim.assertion.pending and (newer := near.said_since()):
            return self._outdated(claim, near, newer)
        old = next(iter(replaced or (doubts if near.is_amendment else [])), None)
        worded = self._in_place_of(claim, near, old) if old else None
        if near.is_amendment and not old:
            return _verdict(claim, "refused", "no_match", "It changes something that is not known.")
        # An amendment needs exactly one fact to change, and a report may not override the user.
        is_unclear = near.is_amendment and not (worded and len(replaced) == 1)
        is_outranked = claim.assertion.basis != "stated" and any(
            fact.basis != "reported" or fact.id in claim.named for fact in doubts
        )
        reason = (
            claim.assertion.pending
            or ("tombstone" if stone or self._later.take_back(claim) else None)
            or protection(self._ws, claim, replaced)
            or ("conflict" if is_unclear or is_outranked else None)
            or _still_waiting(claim, near)
        )
        if reason:
            ending = [old] if old and near.is_amendment else replaced or doubts
            return self._hold(worded or claim, near, reason, ending)
        verdict = self._save(worded or claim, near, replaced, piece)
        if verdict.outcome == "saved" and not near.is_amendment:
            why = claim.assertion._replace(pending="conflict")
            for fact in [fact for fact in doubts if not said_before(why.said, fact.said)]:
                ask_to_end(self._draft, "retire", fact, ended_parts(near.news, fact.text), why)
        return verdict

    def _in_place_of(self, claim: Claim, near: Neighbours, old: FactRow) -> Claim | None:
        """The claim, filed where the old fact was and worded without the value that it corrects."""
        new = claim.assertion
        if not claim.statement:
            return None
        was = nearest(new.text, old.text).old
        amends = near.is_amendment or is_order(new.text)
        text = amended(new.text, was) if amends else without_old_value(new.text, was)
        if not text or Verifier(self._ws).screen(text):
            return None
        new = new._replace(text=text, slot_value=gist(self._ws, text))
        if near.is_amendment or (old.basis != "inferred" and old.project == new.project):
            # A new statement stands alone: "Never do" must not come to head its opposite.
            topic = old.topic if amends or not qualifier(old.topic, old.text) else new.topic
            new = new._replace(target=old.target, topic=topic, persona=old.persona)
        if near.is_amendment or old.project:
            new = new._replace(target=old.target, project=old.project)
        return claim._replace(assertion=new._replace(kind=old.kind) if near.is_amendment else new)

    def _again(self, claim: Claim, near: Neighbours, twin: FactRow, piece: str | None) -> Verdict:
        new = claim.assertion
        self._add_source(claim, twin)
        replaced = [fact for fact in near.contradicted() if not said_before(new.said, fact.said)]
        if not new.pending and not protection(self._ws, claim, replaced):
            for fact in replaced:
                self._draft.act("retire", fact, said=new.said, evidence=new.evidence, by=twin.id)
            self._keep_the_rest(replaced, near, piece)
        return _verdict(claim, "known", "known", f"It is already known, as #{twin.id}.", twin.id)

    def _add_source(self, claim: Claim, twin: FactRow) -> None:
        # A guess or a report adds no weight, and must not make an old fact look newly said.
        if claim.assertion.basis == "stated" and not self._cites(twin, claim):
            self._draft.assert_again(twin, claim.assertion._replace(pending=None))

    def _cites(self, fact: FactRow, claim: Claim) -> bool:
        return all(is_cited_by(self._ws.db, span, fact.id) for span in claim.assertion.evidence)

    def _outdated(self, claim: Claim, near: Neighbours, newer: FactRow) -> Verdict:
        """Store an overtaken claim as history, in the lineage of the fact that was said later."""
        twin = near.twin("superseded", "resolved", lineage=newer.lineage)
        if twin:
            self._add_source(claim, twin)
            return _verdict(claim, "outdated", "outdated", _LATER_STANDS, twin.id)
        new, verdict = claim.assertion, None
        if rest := without(new.text, ended_parts(newer.text, new.text)):
            standing = new._replace(text=rest, slot_value=gist(self._ws, rest))
            verdict = self.admit(claim._replace(assertion=standing))
        fact_id = self._draft.new_fact(new, lineage=newer.lineage)
        return verdict or _verdict(claim, "outdated", "outdated", _LATER_STANDS, fact_id)

    def _save(
        self, claim: Claim, near: Neighbours, replaced: list[FactRow], piece: str | None
    ) -> Verdict:
        joined = replaced[0] if replaced else near.vacant()
        waiting = near.twin("pending")
        assertion = claim.assertion
        if replaced:
            assertion = assertion._replace(level=replaced[0].level)
        ended = joined and near.twin("superseded", "forgotten", "resolved", lineage=joined.lineage)
        if twin := (ended if joined else waiting):
            self._draft.assert_again(twin, assertion)
            fact_id = twin.id
        else:
            fact_id = self._draft.new_fact(assertion, lineage=joined.lineage if joined else None)
        if waiting and waiting.id != fact_id:
            self._draft.act("archive", waiting, by=fact_id)
        for fact in replaced[1:]:
            self._draft.act(
                "retire", fact, said=assertion.said, evidence=assertion.evidence, by=fact_id
            )
        if fact_row(self._ws.db, fact_id).status != "active":
            return _verdict(claim, "outdated", "outdated", _LATER_STANDS, fact_id)
        replacing = f", replacing {_numbers(replaced)}" if replaced else ""
        message = f"Saved as #{fact_id}{replacing}.{self._keep_the_rest(replaced, near, piece)}"
        return _verdict(claim, "saved", assertion.basis, message, fact_id)

    def _hold(self, claim: Claim, near: Neighbours, reason: str, ending: list[FactRow]) -> Verdict:
        replaces = tuple(fact.id for fact in ending)
        assertion = claim.assertion._replace(pending=reason, replaces=replaces)
        waiting = near.twin("pending")
        if waiting is None or (waiting.kind == RETRACTION and replaced_ids(waiting) != replaces):
            fact_id = self._draft.new_fact(assertion)
        else:
            fact_id = waiting.id
            if not self._cites(waiting, claim):
                self._draft.assert_again(waiting, assertion)
        message = f"#{fact_id} awaits review. {WAITING[reason]}"
        return _verdict(claim, "pending", reason, message, fact_id)

    def _note(self, claim: Claim, near: Neighbours) -> Verdict:
        earlier = near.same_role()
        active = [fact for fact in earlier if fact.status == "active"]
        verdict = self._hold(claim, near, claim.assertion.pending or "note", active)
        assert verdict.fact is not None
        for fact in earlier:
            if fact.status == "pending" and fact.id != verdict.fact:
                self._draft.act("archive", fact, by=verdict.fact)
        automatic = self._ws.config["dream.auto_apply"] and claim.assertion.kind != "skill"
        if not automatic or protection(self._ws, claim, active):
            return verdict
        self._draft.act("approve", fact_row(self._ws.db, verdict.fact))
        for fact in active:
            self._draft.act("retire", fact, by=verdict.fact)
        return _verdict(claim, "saved", "auto_apply", "Approved by auto_apply.", verdict.fact)

    def _end(self, claim: Claim, near: Neighbours) -> Verdict:
        """Retire or forget the facts that the claim means."""
        assertion, meant = claim.assertion, near.meant()
        ending = [
            fact
            for fact in meant
            if fact.status in ("active", "pending") and not said_before(assertion.said, fact.said)
        ]
        if not meant and claim.action == "retract" and assertion.basis == "stated":
            return self._worth_keeping(claim)
        if not ending:
            return _verdict(claim, "refused", "no_match", "No standing fact is the one it means.")
        kind = "forget" if claim.action == "forget" else "retire"
        active = [fact for fact in ending if fact.status == "active"]
        reason = (
            assertion.pending or protection(self._ws, claim, active) or near.unconfirmed(active)
        )
        if reason:
            request = assertion._replace(kind=RETRACTION, topic=kind, slot_value=None)
            if Verifier(self._ws).screen(request.text):
                # The request waits as a fact, so it may not hold what the user's rules keep out.
                request = request._replace(text=f"{kind.capitalize()} {_numbers(ending)}.")
            return self._hold(claim._replace(assertion=request), near, reason, ending)
        for fact in ending:
            self._draft.act(
                kind if fact.status == "active" else "discard",
                fact,
                said=assertion.said,
                evidence=assertion.evidence,
            )
        done = "Forgot" if kind == "forget" else "Retired"
        message = f"{done} {_numbers(ending)}.{self._keep_the_rest(active, near)}"
        return _verdict(claim, "removed", kind, message, ending[0].id)

    def _keep_the_rest(
        self, ended: list[FactRow], near: Neighbours, piece: str | None = None
    ) -> str:
        """Keep the other statements of entries that ended, and give the words that say so."""
        named = {fact.id: piece for fact in ended if piece and piece.lower() in fact.text.lower()}
        kept = [keep_the_rest(self._draft, fact, near.news, named.get(fact.id)) for fact in ended]
        return "".join(f" Its other statements stay, as #{rest}." for rest in kept if rest)

    def _worth_keeping(self, claim: Claim) -> Verdict:
        """Save "I quit smoking" as a fact if it ends no known fact and corrects nothing."""
        if claim.beside_correction or (claim.statement and claim.statement.dependent):
            return _verdict(claim, "refused", "no_match", "It ends something that is not known.")
        refusal = Verifier(self._ws).screen(claim.assertion.text)
        return self.admit(refusal or claim._replace(action="assert"))


def protection(ws: Workspace, claim: Claim, ending: list[FactRow]) -> str | None:
    """Why a person must agree before this claim ends these facts."""
    bases = {fact.basis for fact in ending}
    stated = claim.assertion.basis == "stated"
    explicit = stated and (claim.correction or claim.action != "assert")
    if any(fact.level == "seared" for fact in ending):
        return "seared"
    if "written" in bases and not explicit:
        return "written"
    if "stated" in bases and not stated:
        return "stated"
    if len(ending) > _MANY:
        return "many"
    return "review_all" if ws.config["dream.review_all"] else None


def _still_waiting(claim: Claim, near: Neighbours) -> str | None:
    """An agent that repeats what awaits review must not thereby approve it."""
    waiting = near.twin("pending") if claim.assertion.basis == "reported" else None
    return waiting.reason if waiting else None


def _numbers(facts: list[FactRow]) -> str:
    return ", ".join(f"#{fact.id}" for fact in facts)


def _verdict(
    claim: Claim, outcome: str, reason: str, message: str, fact: int | None = None
) -> Verdict:
    return Verdict(outcome, reason, message, claim.assertion.text, fact)
