"""Words of a claim that the user did not say, but whose meaning their grammar gave."""

from collections.abc import Callable

from citemem.gate.support.alignment import Alignment
from citemem.gate.support.conflicts import says, stem_among
from citemem.gate.support.reading import SELF, Mood, Polarity, Word
from citemem.gate.support.tokens import Token, at

_USING = (
    "",
    "be",
    "have",
    "work",
    "code",
    "develop",
    "build",
    "keep",
    "manag",
    "go",
    "stick",
    "do",
    "deploy",
)


def add_implied(alignment: Alignment) -> None:
    """Mark the unpaired words that the paired ones imply."""
    for word in alignment.missing:
        said = [said for _, said in alignment.partners(word)]
        if any(rule(alignment, word, other) for other in said for rule in _RULES):
            alignment.implied.add(word)
        elif _is_frame(alignment, word) or _is_referred_to(alignment, word):
            alignment.implied.add(word)


def _tokens(alignment: Alignment, said: Word) -> list[Token]:
    return alignment.evidence.reading.clauses[said.clause].tokens


def _preference(alignment: Alignment, word: Word, said: Word) -> bool:
    """An order about manner, a standing habit or a comparison shows what the user prefers."""
    if not word.token.among("attitude"):
        return False
    tokens, stance = _tokens(alignment, said), said.stance
    standing = any(token.among("standing") or token.form == "only" for token in tokens)
    compared = any(token.form in ("than", "over") for token in tokens)
    if word.token.stem in ("love", "enjoy"):
        return False
    if not stance.order:
        return word.token.stem == "prefer" and (standing or compared) and not stance.past
    one_task = stance.preposition == "about" or (
        stance.verb in ("write", "get", "make", "give", "book", "send", "add", "explain")
        and any(token.form in ("a", "an", "this") for token in tokens)
    )
    manner = not stance.verb or stem_among(stance.verb, "manner")
    return standing or stance.polarity is Polarity.NO or (manner and not one_task)


def _medium(alignment: Alignment, word: Word, said: Word) -> bool:
    """Orders and tastes are about the assistant's replies, without saying so."""
    wished = said.stance.order or stem_among(said.stance.verb, "attitude")
    claims_wish = any(w.token.among("attitude") for w in alignment.claim.words) or word.stance.order
    always = word.token.form == "always" and any(
        t.among("standing") for t in _tokens(alignment, said)
    )
    return always or (
        word.token.among("medium") and (said.stance.order or (wished and claims_wish))
    )


def _occupation(alignment: Alignment, word: Word, said: Word) -> bool:
    """ "I am a nurse at Mercy" says "works as" and "works at"."""
    if not says(word.token.stem, "work") or said.stance.verb not in ("be", "", "becom"):
        return False
    tokens = _tokens(alignment, said)[: said.position]
    titled = any(token.form in ("a", "an", "the") for token in tokens) or not said.stance.verb
    if not said.stance.preposition or said.stance.preposition == "as":
        return titled and not said.is_name and not said.in_subject
    placed = said.stance.preposition in ("at", "for", "with") and any(t.is_content for t in tokens)
    return (
        titled
        and placed
        and not any(
            t.among("person") and not t.among("role") and t.stem != "manager" for t in tokens
        )
    )


def _use(alignment: Alignment, word: Word, said: Word) -> bool:
    if word.token.stem not in ("use", "own", "run"):
        return False
    if word.token.stem == "own":
        return said.possessed or said.stance.verb in (
            "have",
            "buy",
            "adopt",
            "get",
            "driv",
            "drive",
        )
    stance = said.stance
    as_means = stance.preposition in ("with", "on", "in") and said.is_name
    is_mine = stance.verb != "be" or any(t.among("own", "self") for t in _tokens(alignment, said))
    uses = stance.verb in _USING or stem_among(stance.verb, "results")
    return (
        said.possessed
        or as_means
        or (uses and is_mine and said.is_name)
        or (uses and not said.is_verb and is_mine and word.token.stem == "use")
    )


def _label(alignment: Alignment, word: Word, said: Word) -> bool:
    """ "Named", "years old" and "at 9 o'clock" only label a name or a number."""
    if word.token.stem in ("name", "call"):
        return said.token.capital
    if word.token.stem in ("old", "age"):
        unit = at(_tokens(alignment, said), said.position + 1)
        return said.token.is_number and (not unit.is_content or unit.among("person"))
    return word.token.stem in ("schedul", "hold", "place", "occur", "happen") and (
        said.token.is_number or said.token.among("days")
    )


def _mood(alignment: Alignment, word: Word, said: Word) -> bool:
    """ "Considers", "plans" and "hopes" restate a "might", a "will" and a "would love"."""
    mood = said.stance.mood
    if word.token.among("doubts"):
        return mood in (Mood.HEDGE, Mood.WISH, Mood.PLAN)
    if word.token.among("wishes"):
        return mood in (Mood.WISH, Mood.PLAN)
    if word.token.among("plans"):
        return mood is Mood.PLAN
    return word.token.stem in ("leave", "give") and said.stance.polarity is Polarity.ENDED


def _one(alignment: Alignment, word: Word, said: Word) -> bool:
    before = at(_tokens(alignment, said), said.position - 1)
    return word.token.form == "1" and before.form in ("a", "an", "only")


def _abstains(alignment: Alignment, word: Word, said: Word) -> bool:
    """ "No meat for me" and "I avoid dairy" say what the user does not eat, drink or use."""
    refused = word.stance.polarity is Polarity.NO and said.stance.polarity is not Polarity.YES
    return (
        refused
        and word.token.stem in ("eat", "drink", "use", "consum")
        and said.stance.verb in ("", "do", "have", "touch", "quit", "be")
    )


_RULES: tuple[Callable[[Alignment, Word, Word], bool], ...] = (
    _preference, _medium, _occupation, _use, _label, _mood, _one, _abstains,
)  # fmt: skip


def _is_frame(alignment: Alignment, word: Word) -> bool:
    """Whether a word only frames the claim, as "mentions that" does."""
    if word.token.form in ("usually", "sometimes"):
        return True
    if not word.token.among("framing"):
        return False
    return not (
        alignment.claim.is_short and word.token.stem in ("use", "make", "take", "give", "go")
    )


def _is_referred_to(alignment: Alignment, word: Word) -> bool:
    """Whether the user's "it" or "there" stands for this word of the turn before."""
    evidence = alignment.evidence
    if word.is_verb or word.token.is_number:
        return False
    if not any(token.stem == word.token.stem for token in evidence.context):
        return False
    for _, said in alignment.partners(word):
        after = _tokens(alignment, said)[said.position + 1 :][:2]
        points = bool(after) and after[0].form in ("it", "there", "them")
        if said.is_verb and said.stance.owner == SELF and points and not after[-1].is_content:
            return True
    return False
