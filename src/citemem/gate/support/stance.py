"""How a word was said, and how that changes from word to word within a clause."""

from dataclasses import dataclass, replace
from enum import Enum, IntEnum

from citemem.gate.support.clauses import Clause
from citemem.gate.support.tokens import Token, at, stem_among

SELF = frozenset[str]()
ADDRESSEE = frozenset(["you"])
SOMEONE = frozenset(["someone"])
_REACH = 12


class Polarity(Enum):
    YES = "yes"
    NO = "no"
    ENDED = "ended"
    LESSER = "lesser"
    """The loser of a comparison: "spaces" in "tabs over spaces"."""


class Mood(IntEnum):
    """How far a word is from being asserted."""

    FACT = 0
    PLAN = 1
    WISH = 2
    HEDGE = 3
    ASKED = 4
    UNREAL = 5


@dataclass(frozen=True)
class Stance:
    """What holds at one point of a clause."""

    polarity: Polarity = Polarity.YES
    mood: Mood = Mood.FACT
    owner: frozenset[str] = SELF
    """The stems that name whom it is about; none for the speaker."""

    past: bool = False
    order: bool = False
    verb: str = ""
    preposition: str = ""


def stances(clause: Clause, opening: Stance) -> list[Stance]:
    """The stance at each token of a clause. A marker's scope runs to the clause's end."""
    found, stance = [], opening
    for index, token in enumerate(clause.tokens):
        polarity = _polarity(clause.tokens, index, stance)
        mood = max(stance.mood, _mood(clause, index, stance))
        stance = replace(stance, polarity=polarity, mood=mood)
        if index in clause.verbs and (token.is_content or token.among("be", "have", "attitude")):
            stance = replace(stance, verb=token.stem, preposition="")
        elif token.among("preposition"):
            stance = replace(stance, preposition=token.form)
        found.append(stance)
    return found


def _polarity(tokens: list[Token], index: int, stance: Stance) -> Polarity:
    token, before, now = tokens[index], at(tokens, index - 1), stance.polarity
    if token.among("negator"):
        if any(later.form == "anymore" for later in tokens[index : index + _REACH]):
            return Polarity.ENDED
        doubled = now is Polarity.NO and token.form not in ("nor", "neither", "no")
        return Polarity.YES if doubled else Polarity.NO
    if _ends_something(tokens, index):
        if now is Polarity.NO:
            return Polarity.YES
        asked_to = stance.order or (before.form == "to" and stance.mood is Mood.WISH)
        return Polarity.NO if asked_to and not token.past else Polarity.ENDED
    if now is Polarity.ENDED:
        # "Left Acme for Northwind", "was a teacher now a nurse".
        moved_on = token.form == "now" or (token.form == "for" and stance.verb in ("", "leave"))
        return Polarity.YES if moved_on and before.is_content else now
    return _compared(tokens, index, stance)


def _ends_something(tokens: list[Token], index: int) -> bool:
    token, before = tokens[index], at(tokens, index - 1)
    if before.form == "retired":
        return token.is_content or token.form == "from"
    if token.form == "left":
        return not before.is_content and not before.among("determiner", "own", "preposition", "be")
    if token.form == "old":
        return before.among("own") and not at(tokens, index + 1).among("person")
    return token.form == "formerly" or (token.among("ends") and not before.is_content)


def _compared(tokens: list[Token], index: int, stance: Stance) -> Polarity:
    """Mark the losing side of "X over Y", "prefer X to Y" and "from Y to X"."""
    token, now = tokens[index], stance.polarity
    replaces = stem_among(stance.verb, "replaces")
    if now is Polarity.LESSER:
        ends = token.form in ("for", "in", "when", "as") or (replaces and token.form == "to")
        return Polarity.YES if ends and at(tokens, index - 1).is_content else now
    if now is not Polarity.YES or at(tokens, index + 1).is_number:
        return now
    loses = token.form == "than" or (token.form == "from" and replaces)
    return Polarity.LESSER if loses or _ranks(tokens, index, stance) else now


def _ranks(tokens: list[Token], index: int, stance: Stance) -> bool:
    """Whether an "over" or a "to" ranks two things, rather than giving a place or a purpose."""
    before, token, after = at(tokens, index - 1), tokens[index], at(tokens, index + 1)
    if not before.is_content or (before.stem == stance.verb and not before.form.endswith("ing")):
        return False
    prefers = any(t.stem in ("prefer", "favor") for t in tokens[max(0, index - 6) : index])
    if token.form == "over":
        chooses = prefers or stance.verb in ("take", "pick", "choose", "like")
        return after.is_content or (chooses and after.among("determiner"))
    is_thing = after.form.endswith(("s", "ing")) or not after.among("verb", "be", "have")
    return token.form == "to" and prefers and is_thing


def _mood(clause: Clause, index: int, stance: Stance) -> Mood:
    token, before = clause.tokens[index], at(clause.tokens, index - 1)
    if token.form in ("would", "could"):
        return _modal_mood(clause, index, stance)
    if token.among("pretends"):
        return Mood.UNREAL
    # Neither "I don't hate it" nor "I used to hate it" says how it is liked now.
    twisted = token.form == "not" and before.form in ("not", "formerly")
    if token.among("hedge") or twisted or _is_hearsay(clause, index, stance):
        return Mood.HEDGE
    if token.among("doubts") and index in clause.verbs:
        return Mood.FACT if at(clause.tokens, index + 1).form == "myself" else Mood.HEDGE
    return _intention(clause, index, stance)


def _modal_mood(clause: Clause, index: int, stance: Stance) -> Mood:
    """A "would" that is not mere politeness makes what follows unreal."""
    chooses = any(token.form == "over" for token in clause.tokens[index : index + _REACH])
    if stance.order or stance.mood is Mood.WISH or chooses:
        return Mood.FACT
    return Mood.UNREAL if clause.tokens[index].form == "would" else Mood.HEDGE


def _is_hearsay(clause: Clause, index: int, stance: Stance) -> bool:
    """Whether a reported statement starts here: "the README says the project uses it"."""
    if index - 1 != clause.verb or stance.order or len(clause.verbs) < 2:
        return False
    by_another = bool(clause.subject) and not any(t.among("self") for t in clause.subject)
    return by_another and clause.tokens[index - 1].among("reports")


def _intention(clause: Clause, index: int, stance: Stance) -> Mood:
    tokens, is_verb = clause.tokens, index in clause.verbs
    before, token, after = at(tokens, index - 1), tokens[index], at(tokens, index + 1)
    if token.among("wishes") and (is_verb or (before.among("own") and after.among("be"))):
        return Mood.WISH
    if token.form == "should" and before.among("self"):
        return Mood.WISH
    attempts = token.stem in ("try", "need") and after.form == "to" and not stance.order
    trains = token.stem in ("study", "train") and at(tokens, index + 2).stem in ("be", "become")
    intends = token.among("plans") and (token.among("auxiliary") or is_verb)
    return Mood.PLAN if attempts or trains or intends else Mood.FACT
