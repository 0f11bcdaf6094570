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
_DWELLINGS = ("flat", "apartment", "hous", "home", "plac", "condo")


def add_implied(alignment: Alignment) -> None:
    """Mark the words that the paired ones imply, if they are unpaired or paired far off."""
    strays = [word for word in alignment.conflicts if word.is_verb and _is_stray(alignment, word)]
    unnamed = [word for word in alignment.missing if not (word.is_name and word.token.capital)]
    for word in unnamed + strays:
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
    if word.token.form == "always":
        return any(token.among("standing") for token in _tokens(alignment, said))
    claims_wish = word.stance.order or any(w.token.among("attitude") for w in alignment.claim.words)
    wished = said.stance.order or stem_among(said.stance.verb, "attitude")
    if word.token.stem in ("project", "repo", "codebas", "team") and word.in_subject:
        return any(token.form in ("we", "our") for token in _tokens(alignment, said))
    return word.token.among("medium") and wished and (claims_wish or word.token.stem == "use")


def _occupation(alignment: Alignment, word: Word, said: Word) -> bool:
    """ "I am a nurse at Mercy" says "works as" and "works at"."""
    stance = said.stance
    if word.token.stem not in ("work", "employ", "job", "occupation", "profession"):
        return False
    if stance.preposition == "as" or (stance.polarity is Polarity.ENDED and not stance.verb):
        return True
    tokens = _tokens(alignment, said)[: said.position]
    at_employer = stance.preposition in ("at", "for", "with")
    if stance.verb in ("start", "leave"):
        return said.is_name and stance.preposition in ("", "at")
    lasting = any(t.form in ("been", "now", "since") for t in _tokens(alignment, said))
    in_trade = stance.preposition == "in" and not said.is_name and tokens[-1].form == "in"
    if stance.verb in ("be", "") and (in_trade or (lasting and at_employer and said.is_name)):
        return True
    titled = any(token.form in ("a", "an", "the") for token in tokens) or not stance.verb
    if stance.verb not in ("be", "", "becom") or not titled:
        return False
    if not stance.preposition:
        return not said.is_name and not said.in_subject
    visitor = any(t.stem in ("student", "patient", "customer", "guest", "client") for t in tokens)
    heads = stance.preposition == "of" and any(token.among("role") for token in tokens)
    return (at_employer or heads) and not visitor


def _use(alignment: Alignment, word: Word, said: Word) -> bool:
    """What is the user's, or what they work with, they use."""
    stance = said.stance
    if word.token.stem in ("own", "owner"):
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
    if word.token.among("doubts") or word.token.stem == "think":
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
    return not (alignment.claim.is_plain and word.token.stem in ("use", "make", "take", "give"))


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
    return word.is_verb and said.stance.verb == word.token.stem


def _kind(alignment: Alignment, word: Word, said: Word) -> bool:
    """ "Thai food" for "Thai", unless the user spoke of "Thai massage"."""
    tokens = alignment.claim.reading.clauses[word.clause].tokens
    if word.token.among("placed") and word.token.past and at(tokens, word.position - 1).among("be"):
        return not word.stance.past and said.stance.preposition != "about"
    classifies = any(
        s is said and c.position == word.position - 1 for c, s in alignment.partners(word)
    )
    bare = not at(_tokens(alignment, said), said.position + 1).is_content
    return (
        word.token.among("kinds")
        and bare
        and (classifies or word.stance.preposition == "as")
        and not said.is_verb
    )


def _home(alignment: Alignment, word: Word, said: Word) -> bool:
    """ "Our flat in Leith" and "I have been in Leith since May" say where the user lives."""
    if word.token.stem != "live" or not said.is_name or said.stance.preposition != "in":
        return False
    words = alignment.evidence.reading.in_clause(said.clause)
    dwells = any(w.possessed and w.token.stem in _DWELLINGS for w in words)
    forms = {token.form for token in _tokens(alignment, said)}
    return dwells or (
        "been" in forms and bool(forms & {"since", "years"}) and said.stance.verb == "be"
    )


def _children(alignment: Alignment, word: Word, said: Word) -> bool:
    """ "Mum of three"."""
    parent = at(_tokens(alignment, said), said.position - 2).stem
    counted = said.token.is_number and said.stance.preposition == "of"
    return counted and says(word.token.stem, "child") and says(parent, "parent")


_RULES: tuple[Callable[[Alignment, Word, Word], bool], ...] = (
    _left_out,
    _kind,
    _home,
    _children,
    _preference,
    _medium,
    _occupation,
    _use,
    _label,
    _mood,
    _one,
    _abstains,
)
