"""Whether the user said a word in the way that the claim uses it."""

from citemem.gate.support.claims import Claim
from citemem.gate.support.lexicon import lexicon, root
from citemem.gate.support.reading import ADDRESSEE, SELF, Mood, Polarity, Reading, Word
from citemem.gate.support.tokens import Token

_FITS = {
    Polarity.YES: {Polarity.YES},
    Polarity.NO: {Polarity.NO, Polarity.ENDED, Polarity.LESSER},
    Polarity.ENDED: {Polarity.ENDED, Polarity.LESSER},
    Polarity.LESSER: {Polarity.LESSER, Polarity.NO, Polarity.ENDED},
}


def says(said: str, claimed: str) -> bool:
    """Whether one stem says at least what another does."""
    if said == claimed or said in lexicon().said_by.get(claimed, ()):
        return True
    return said.isalpha() and root(said) == root(claimed)


def stem_among(stem: str, *classes: str) -> bool:
    return Token("", stem, 0, 0).among(*classes)


def conflict(claim: Claim, claimed: Word, reading: Reading, said: Word) -> str:
    """The reason code for why `said` does not bear out `claimed`, or "" if it does."""
    if not _same_owner(claim, claimed, reading, said):
        return "other_person"
    if not _sure_enough(claim, claimed, said):
        return "not_asserted"
    if not _same_polarity(claim, claimed, said):
        ended = Polarity.ENDED in (claimed.stance.polarity, said.stance.polarity)
        return "other_time" if ended else "contradicted"
    return "other_time" if _is_over(claim, claimed, said) else ""


def _same_owner(claim: Claim, claimed: Word, reading: Reading, said: Word) -> bool:
    ours, theirs = claimed.stance.owner, said.stance.owner
    if ours == theirs or any(says(one, other) for one in theirs for other in ours):
        return True
    if said.token.stem in theirs or claimed.token.stem in ours:
        return True
    if theirs == ADDRESSEE:
        return said.stance.order or _mentions(claim, "you", "your")
    if ours == SELF:
        # "Has a sister in Porto" may rest on what was said of the sister.
        named = [w for w in claim.words if any(says(one, w.token.stem) for one in theirs)]
        return any(word.token.start < claimed.token.start for word in named) or (
            bool(named) and not claim.is_short
        )
    earlier = [w for w in reading.in_clause(said.clause) if w.position < said.position + 3]
    introduced = any(says(w.token.stem, one) for w in earlier for one in ours)
    return ours == ADDRESSEE or (theirs == SELF and introduced and not said.is_verb)


def _mentions(claim: Claim, *stems: str) -> bool:
    return any(t.stem in stems for clause in claim.reading.clauses for t in clause.tokens)


def _sure_enough(claim: Claim, claimed: Word, said: Word) -> bool:
    ours, theirs = claimed.stance.mood, said.stance.mood
    if theirs <= ours or (said.possessed and theirs is not Mood.UNREAL and not said.is_name):
        return True
    tokens = claim.reading.clauses[claimed.clause].tokens
    attitude = any(t.among("attitude") or t.stem in ("interest", "excit") for t in tokens)
    if claimed.token.among("attitude") and not said.token.among("wishes", "plans"):
        return theirs is Mood.PLAN
    if theirs is Mood.PLAN:
        under_way = any(t.form.endswith("ing") and t.among("results", "verb") for t in tokens)
        return attitude or (under_way and claimed.stance.verb not in ("live", "work"))
    if theirs is Mood.WISH:
        return attitude or (ours is Mood.PLAN and not claim.is_short)
    if theirs is Mood.HEDGE:
        return _mentions(claim, "think", "believ", "feel", "suggest")
    return theirs is Mood.ASKED and _mentions(claim, "ask", "curious", "interest", "seek")


def _same_polarity(claim: Claim, claimed: Word, said: Word) -> bool:
    ours, theirs = claimed.stance.polarity, said.stance.polarity
    if ours is Polarity.NO and theirs is Polarity.ENDED and _mentions(claim, "never"):
        return False
    if theirs in _FITS[ours]:
        return True
    if ours is Polarity.YES:
        taken_for_granted = said.possessed and not stem_among(claimed.stance.verb, "attitude")
        return claimed.stance.past if theirs is Polarity.ENDED else taken_for_granted
    return ours is Polarity.ENDED and theirs is Polarity.YES and said.stance.past


def _is_over(claim: Claim, claimed: Word, said: Word) -> bool:
    """Whether the claim has in the present what the user put in the past."""
    ours, theirs = claimed.stance, said.stance
    if ours.past or not theirs.past or ours.polarity is Polarity.ENDED or said.possessed:
        return False
    clause = claim.reading.clauses[claimed.clause]
    verbs = clause.tokens[clause.verb or 0 :][:4]
    if any(token.past or token.form == "been" for token in verbs):
        return False
    if stem_among(theirs.verb, "results"):
        return False
    return claim.is_short or (says(theirs.verb, ours.verb) and ours.verb not in ("be", "feel", ""))
