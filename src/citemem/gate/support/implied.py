"""Words of a claim that the user did not say, but whose meaning their grammar gave.

Each rule is asked about an unsaid word of the claim and one word that the user did say.
"""

from citemem.gate.support.alignment import Alignment
from citemem.gate.support.conflicts import says
from citemem.gate.support.reading import Word
from citemem.gate.support.stance import SELF, Mood, Polarity
from citemem.gate.support.tokens import stem_among


def add_implied(alignment: Alignment) -> None:
    """Mark the words that the paired ones imply, if they are unpaired or paired far off."""
    strays = [word for word in alignment.conflicts if word.is_verb and _is_stray(alignment, word)]
    unnamed = [word for word in alignment.missing if not (word.is_name and word.token.capital)]
    for word in unnamed + strays:
        sound = [pair for pair in alignment.partners(word) if pair[0] not in alignment.conflicts]
        implied = any(_implies(alignment, word, ours, said) for ours, said in sound)
        if implied or (word not in strays and _is_frame(alignment, word)):
            alignment.implied.add(word)
            alignment.pairs.pop(word, None)
            alignment.conflicts.pop(word, None)


def _is_stray(alignment: Alignment, word: Word) -> bool:
    clause = alignment.pairs[word].clause
    return all(said.clause != clause for _, said in alignment.partners(word))


def _implies(alignment: Alignment, word: Word, ours: Word, said: Word) -> bool:
    rules = (_left_out, _preference, _occupation, _home, _use, _abstains, _label, _count, _mood)
    return (
        any(rule(word, said) for rule in rules)
        or _kind(word, ours, said)
        or _medium(alignment, word, said)
        or _referred_to(alignment, word, said)
    )


def _is_frame(alignment: Alignment, word: Word) -> bool:
    """Whether a word only frames or weakens the claim, as "mentions that" and "sometimes" do."""
    if alignment.claim.is_plain and word.stem in ("use", "make", "take", "give"):
        return False
    return word.token.among("framing") or word.stem in ("usually", "sometime")


def _left_out(word: Word, said: Word) -> bool:
    """The verb of "we use pnpm, never yarn" serves both clauses."""
    return word.is_verb and said.stance.verb == word.stem


def _preference(word: Word, said: Word) -> bool:
    """An order about manner, a standing habit or a comparison shows what the user prefers."""
    stance, clause = said.stance, said.source
    if not word.token.among("attitude"):
        return False
    if word.stem in ("love", "enjoy") and stance.polarity is not Polarity.NO:
        return False
    standing = clause.has_any("standing") or clause.has("only")
    if not stance.order:
        chosen = standing or clause.has("than", "over") or stance.verb in ("need", "help")
        return word.stem == "prefer" and chosen and not stance.past
    makes_one = stem_among(stance.verb, "produces") and clause.has("a", "an", "this")
    one_task = makes_one or stance.preposition == "about"
    manner = not stance.verb or stem_among(stance.verb, "manner")
    return standing or stance.polarity is Polarity.NO or (manner and not one_task)


def _occupation(word: Word, said: Word) -> bool:
    """Being a nurse at Mercy is working as one, and working there."""
    stance = said.stance
    if not word.token.among("employment"):
        return False
    if stance.preposition == "as" or (stance.polarity is Polarity.ENDED and not stance.verb):
        return True
    if stance.verb in ("start", "leave"):
        return said.is_name and stance.preposition in ("", "at")
    if stem_among(stance.verb, "duties"):
        return stance.preposition in ("at", "for")
    return stance.verb in ("be", "", "become") and _is_position(said)


def _is_position(said: Word) -> bool:
    preposition = said.stance.preposition
    earlier = said.source.tokens[: said.position]
    at_employer = preposition in ("at", "for", "with")
    in_trade = said.neighbour(-1).form == "in" and not said.is_name
    if in_trade or (at_employer and said.is_name and said.source.has("been", "now", "since")):
        return True
    if said.stance.verb and not any(token.form in ("a", "an", "the") for token in earlier):
        return False
    if not preposition:
        return not said.is_name and not said.in_subject
    heads = preposition == "of" and any(token.among("role") for token in earlier)
    return (at_employer or heads) and not any(token.among("visitor") for token in earlier)


def _home(word: Word, said: Word) -> bool:
    """Where the user lives is told by "our flat in Leith" and "I've been in Leith since May"."""
    stance, clause = said.stance, said.source
    if word.stem != "live" or not said.is_name:
        return False
    if stance.polarity in (Polarity.ENDED, Polarity.LESSER):
        return stance.verb in ("", "leave", "move")
    dwells = clause.has_any("dwelling") and clause.has_any("own") and not clause.has("'s")
    stays = stance.verb == "be" and clause.has("been") and clause.has("since", "years")
    return stance.preposition == "in" and (dwells or stays)


def _use(word: Word, said: Word) -> bool:
    """What is the user's, or what they work with, they use."""
    stance = said.stance
    if word.stem in ("own", "owner"):
        return said.possessed or stance.verb in ("have", "buy", "adopt", "get", "drive")
    if word.stem != "use" or said.is_verb:
        return False
    as_means = stance.preposition in ("with", "on", "in") and said.is_name
    is_mine = stance.verb == "be" and said.source.has_any("self", "own")
    handles = not stance.verb or stem_among(stance.verb, "handles", "replaces")
    return said.possessed or as_means or is_mine or handles


def _abstains(word: Word, said: Word) -> bool:
    """What the user avoids, they do not eat, drink or use."""
    refused = word.stance.polarity is Polarity.NO and said.stance.polarity is not Polarity.YES
    vague_verb = said.stance.verb in ("", "do", "have", "touch", "be")
    return refused and vague_verb and word.stem in ("eat", "drink", "use", "consume")


def _label(word: Word, said: Word) -> bool:
    """Words like "named" and "years old" only label a name or a number."""
    if word.stem in ("name", "call"):
        return said.token.capital
    if word.stem in ("old", "age"):
        unit = said.neighbour(1)
        bare = not unit.is_content or unit.among("person") or said.stance.verb == "turn"
        return said.token.is_number and bare
    return word.token.among("occurs") and (said.token.is_number or said.token.among("days"))


def _count(word: Word, said: Word) -> bool:
    """A cat is one cat, and a mother of three has three children."""
    if word.stem == "1":
        return said.neighbour(-1).form in ("a", "an", "only")
    of_parent = said.neighbour(-1).form == "of" and says(said.neighbour(-2).stem, "parent")
    return of_parent and said.token.is_number and says(word.stem, "child")


def _mood(word: Word, said: Word) -> bool:
    """To consider, hope or plan restates a "might", a "would love" or a "will"."""
    mood = said.stance.mood
    if word.token.among("doubts") or word.stem == "think":
        return mood in (Mood.HEDGE, Mood.WISH, Mood.PLAN)
    if word.token.among("wishes"):
        return mood in (Mood.WISH, Mood.PLAN)
    if word.token.among("plans"):
        under_way = said.is_verb and said.token.form.endswith("ing") and said.token.among("results")
        return mood is Mood.PLAN or under_way
    return word.stem in ("leave", "give") and said.stance.polarity is Polarity.ENDED


def _kind(word: Word, ours: Word, said: Word) -> bool:
    """The claim may say "Thai food" for "Thai", unless the user spoke of "Thai massage"."""
    if word.token.among("placed") and word.token.past and word.neighbour(-1).among("be"):
        return not word.stance.past and said.stance.preposition != "about"
    if word.stem in ("follow", "eat") and word.source.has("diet", "lifestyle"):
        return True
    if not word.token.among("kinds") or said.is_verb or said.neighbour(1).is_content:
        return False
    labels_name = said.is_name and (word.in_subject or word.stance.preposition == "as")
    labels_name = labels_name and not word.neighbour(1).is_content
    return labels_name or ours.position == word.position - 1


def _medium(alignment: Alignment, word: Word, said: Word) -> bool:
    """Orders and tastes are about the assistant's replies, and "we" is the user's project."""
    if word.stem == "alway":
        return said.source.has_any("standing")
    if word.token.among("ours") and word.in_subject:
        return said.source.has("we", "our")
    claims_wish = word.stance.order or any(w.token.among("attitude") for w in alignment.claim.words)
    wished = said.stance.order or stem_among(said.stance.verb, "attitude")
    return word.token.among("medium") and wished and (claims_wish or word.stem == "use")


def _referred_to(alignment: Alignment, word: Word, said: Word) -> bool:
    """Whether the user's "it" or "there" stands for this word of the turn before."""
    points = said.neighbour(1).form in ("it", "there", "them") and not said.neighbour(2).is_content
    if not (points and said.is_verb and said.stance.owner == SELF):
        return False
    prompted = any(token.stem == word.stem for token in alignment.evidence.context)
    return prompted and not word.is_verb and not word.token.is_number
