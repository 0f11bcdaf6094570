"""Whether the user said a word in the way that the claim uses it."""

from itertools import pairwise

from citemem.gate.support.claim_reading import Claim
from citemem.gate.support.lexicon import lexicon, root
from citemem.gate.support.reading import Reading, Word
from citemem.gate.support.stance import ADDRESSEE, SELF, SOMEONE, Mood, Polarity
from citemem.gate.support.tokens import stem_among

_FITS = {
    Polarity.YES: {Polarity.YES},
    Polarity.NO: {Polarity.NO, Polarity.ENDED, Polarity.LESSER},
    Polarity.ENDED: {Polarity.ENDED, Polarity.LESSER},
    Polarity.LESSER: {Polarity.LESSER, Polarity.NO, Polarity.ENDED},
}
_STATES = ("be", "have", "live", "work", "use", "own")


def says(said: str, claimed: str) -> bool:
    """Whether one stem says at least what another does."""
    if said == claimed or said in lexicon().said_by.get(claimed, ()):
        return True
    # A physician is no physicist.
    two_callings = {said[-3:], claimed[-3:]} == {"ist", "ian"}
    return said.isalpha() and root(said) == root(claimed) and not two_callings


def conflict(claim: Claim, claimed: Word, reading: Reading, said: Word) -> str:
    """The reason code for why `said` does not bear out `claimed`, or "" if it does."""
    if not _same_owner(claim, claimed, reading, said):
        return "other_person"
    if not _sure_enough(claim, claimed, said):
        return "not_asserted"
    if not _same_polarity(claim, claimed, said):
        ended = Polarity.ENDED in (claimed.stance.polarity, said.stance.polarity)
        return "other_time" if ended else "contradicted"
    mistimed = _is_over(claim, claimed, said) or _is_yet_to_come(claimed, said)
    return "other_time" if mistimed else ""


def _same_owner(claim: Claim, claimed: Word, reading: Reading, said: Word) -> bool:
    ours, theirs = claimed.stance.owner, said.stance.owner
    if ours == theirs or any(says(one, other) for one in theirs for other in ours):
        return True
    if said.stem in theirs or claimed.stem in ours or ours in (ADDRESSEE, SOMEONE):
        return True
    if ours == SELF:
        return _bears_on_user(claim, claimed, said)
    if theirs in (SOMEONE, ADDRESSEE):
        return True
    if not any(stem_among(one, "person") for one in ours):
        named = any(word.stem in ours for word in reading.in_clause(said.clause))
        return named or not _same_predicate(claimed, said)
    same = [w for w in reading.in_clause(said.clause) if any(says(w.stem, one) for one in ours)]
    introduced = said.in_subject or any(w.position < said.position + 3 for w in same)
    joint = any(word.in_subject for word in same)
    return theirs == SELF and bool(same) and (joint or (introduced and not said.is_verb))


def _mentions(claim: Claim, *stems: str) -> bool:
    return any(t.stem in stems for clause in claim.reading.clauses for t in clause.tokens)


def _sure_enough(claim: Claim, claimed: Word, said: Word) -> bool:
    ours, theirs = claimed.stance.mood, said.stance.mood
    if theirs <= ours or (said.possessed and theirs is not Mood.UNREAL):
        return True
    tokens = claimed.source.tokens
    attitude = any(t.among("attitude") or t.form.startswith(("interest", "desir")) for t in tokens)
    if claimed.token.among("attitude") and not said.token.among("wishes", "plans"):
        return theirs is Mood.PLAN
    if claim.is_observation and theirs is not Mood.ASKED:
        return True
    if theirs is Mood.PLAN:
        under_way = any(a.among("be") and b.form.endswith("ing") for a, b in pairwise(tokens))
        return attitude or (under_way and claimed.stance.verb not in ("live", "work"))
    if theirs is Mood.WISH:
        return attitude or (ours is Mood.PLAN and not claim.is_plain)
    if theirs is Mood.HEDGE:
        return _mentions(claim, "think", "believe", "feel", "suggest", "evaluate")
    return theirs is Mood.ASKED and _mentions(claim, "ask", "curious", "interest", "seek", "offer")


def _same_polarity(claim: Claim, claimed: Word, said: Word) -> bool:
    ours, theirs = claimed.stance.polarity, said.stance.polarity
    if ours is Polarity.NO and theirs is not Polarity.NO and _mentions(claim, "never"):
        return False
    if theirs in _FITS[ours] or (claimed.in_subject and said.in_subject):
        return True
    if ours is Polarity.YES:
        taken_for_granted = said.possessed and not stem_among(claimed.stance.verb, "attitude")
        return claimed.stance.past if theirs is Polarity.ENDED else taken_for_granted
    over = said.stance.past and not stem_among(said.stance.verb, "results")
    return ours is Polarity.ENDED and theirs is Polarity.YES and over


def _is_over(claim: Claim, claimed: Word, said: Word) -> bool:
    """Whether the claim has in the present what the user put in the past."""
    ours, theirs = claimed.stance, said.stance
    if ours.past or not theirs.past or theirs.polarity is Polarity.ENDED or said.possessed:
        return False
    clause = claimed.source
    verbs = clause.tokens[clause.verb or 0 :][:4]
    if ours.polarity is Polarity.ENDED or any(t.past or t.form == "been" for t in verbs):
        return False
    if stem_among(theirs.verb, "results") or claim.is_observation or claimed.clause:
        return False
    return claim.is_plain or (_same_predicate(claimed, said) and ours.verb == verbs[0].stem)


def _bears_on_user(claim: Claim, claimed: Word, said: Word) -> bool:
    """Whether what was said of another can stand in a claim about the user."""
    theirs = said.stance.owner
    named = [w for w in claim.words if any(says(one, w.stem) for one in theirs)]
    if any(stem_among(one, "person", "role", "anybody") for one in theirs - SOMEONE):
        # "Has a sister in Porto" may rest on what was said of the sister.
        near = any(w.clause < claimed.clause or w.position < claimed.position + 3 for w in named)
        return near or (bool(named) and not claim.is_plain)
    if named or said.stance.order:
        return True
    subject = claimed.source.subject
    of_user = any(token.among("self") for token in subject)
    return not of_user or not (_same_predicate(claimed, said) or claimed.stance.verb in _STATES)


def _same_predicate(claimed: Word, said: Word) -> bool:
    return bool(said.stance.verb) and says(said.stance.verb, claimed.stance.verb)


def _is_yet_to_come(claimed: Word, said: Word) -> bool:
    """Whether the claim has as done what the user is only doing: "moved" for "am moving"."""
    before = said.neighbour(-1)
    doing = said.token.form.endswith("ing") and before.form in ("am", "is", "are")
    return doing and claimed.token.past and claimed.is_verb and claimed.token.among("results")
