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
    """Mark the words that the paired ones imply, if they are unpaired or paired far off."""
    strays = [word for word in alignment.conflicts if word.is_verb and _is_stray(alignment, word)]
    for word in alignment.missing + strays:
        said = [said for ours, said in alignment.partners(word) if ours not in alignment.conflicts]
        implied = any(rule(alignment, word, other) for other in said for rule in _RULES)
        if implied or (word not in strays and _needs_no_partner(alignment, word)):
            alignment.implied.add(word)
            alignment.pairs.pop(word, None)
            alignment.conflicts.pop(word, None)


def _tokens(alignment: Alignment, said: Word) -> list[Token]:
    return alignment.evidence.reading.clauses[said.clause].tokens


def _preference(alignment: Alignment, word: Word, said: Word) -> bool:
    """An order about manner, a standing habit or a comparison shows what the user prefers."""
    if not word.token.among("attitude"):
        return False
    tokens, stance = _tokens(alignment, said), said.stance
    standing = any(token.among("standing") or token.form == "only" for token in tokens)
    compared = any(token.form in ("than", "over") for token in tokens)
    if word.token.stem in ("love", "enjoy") and stance.polarity is not Polarity.NO:
        return False
    if not stance.order:
        needed = stance.verb in ("need", "help") or any(t.stem == "help" for t in tokens[-1:])
        return word.token.stem == "prefer" and (standing or compared or needed) and not stance.past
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
    stance = said.stance
    if word.token.stem not in ("work", "employ", "job"):
        return False
    if stance.preposition == "as" or (stance.polarity is Polarity.ENDED and not stance.verb):
        return True
    tokens = _tokens(alignment, said)[: said.position]
    at_employer = stance.preposition in ("at", "for", "with")
    if stance.verb in ("start", "leave"):
        return said.is_name and stance.preposition in ("", "at")
    titled = any(token.form in ("a", "an", "the") for token in tokens) or not stance.verb
    if stance.verb not in ("be", "", "becom") or not titled:
        return False
    if not stance.preposition:
        return not said.is_name and not said.in_subject
    visitor = any(t.stem in ("student", "patient", "customer", "guest", "client") for t in tokens)
    return at_employer and not visitor


def _use(alignment: Alignment, word: Word, said: Word) -> bool:
    """What is the user's, or what they work with, they use."""
    stance = said.stance
    if word.token.stem == "own":
        return said.possessed or stance.verb in ("have", "buy", "adopt", "get", "drive")
    if word.token.stem != "use" or said.is_verb:
        return False
    as_means = stance.preposition in ("with", "on", "in") and said.is_name
    return (
        said.possessed or as_means or stance.verb in _USING or stem_among(stance.verb, "replaces")
    )


def _label(alignment: Alignment, word: Word, said: Word) -> bool:
    """ "Named", "years old" and "at 9 o'clock" only label a name or a number."""
    if word.token.stem in ("name", "call"):
        return said.token.capital
    if word.token.stem in ("old", "age"):
        unit = at(_tokens(alignment, said), said.position + 1)
        return said.token.is_number and (
            not unit.is_content or unit.among("person") or said.stance.verb == "turn"
        )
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
        return mood is Mood.PLAN or (
            said.is_verb and said.token.form.endswith("ing") and said.token.among("results")
        )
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


def _is_frame(alignment: Alignment, word: Word) -> bool:
    """Whether a word only frames the claim, as "mentions that" does."""
    if word.token.form in ("usually", "sometimes"):
        return True
    if not word.token.among("framing"):
        return False
    return not (alignment.claim.is_short and word.token.stem in ("use", "make", "take", "give"))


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


def _is_stray(alignment: Alignment, word: Word) -> bool:
    clause = alignment.pairs[word].clause
    return all(said.clause != clause for _, said in alignment.partners(word))


def _needs_no_partner(alignment: Alignment, word: Word) -> bool:
    return _is_frame(alignment, word) or _is_referred_to(alignment, word)


def _left_out(alignment: Alignment, word: Word, said: Word) -> bool:
    """The verb of "we use pnpm, never yarn" serves both clauses."""
    return word.is_verb and bool(said.stance.verb) and says(said.stance.verb, word.token.stem)


_RULES: tuple[Callable[[Alignment, Word, Word], bool], ...] = (
    _left_out,
    _preference,
    _medium,
    _occupation,
    _use,
    _label,
    _mood,
    _one,
    _abstains,
)
