"""Reading sentences into words that each know how they were said: by whom, when, how surely."""

from dataclasses import dataclass, field, replace
from enum import Enum, IntEnum

from citemem.gate.support.clauses import Clause, clauses, looks_like_name
from citemem.gate.support.tokens import NOTHING, Token, at

SELF = frozenset[str]()
ADDRESSEE = frozenset(["you"])
SOMEONE = frozenset(["someone"])
_LONGEST_TOPIC = 2
_MARKERS = ("hedge", "ends", "one_off", "pretends", "standing")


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
    """What a clause passes on to its words, and to a clause that continues it."""

    polarity: Polarity = Polarity.YES
    mood: Mood = Mood.FACT
    owner: frozenset[str] = SELF
    past: bool = False
    order: bool = False
    verb: str = ""
    preposition: str = ""


@dataclass(frozen=True, eq=False)
class Word:
    """A content word in its place."""

    token: Token
    stance: Stance
    sentence: int
    clause: int
    group: tuple[int, int]
    """The clause, and which item of it: "two cats and three dogs" has two."""

    position: int
    is_verb: bool
    is_name: bool
    in_subject: bool
    possessed: bool
    """Taken for granted, as "cat" is in "what should I feed my cat?"."""


@dataclass
class Reading:
    """The content words of some sentences, and the clauses that they stand in."""

    words: list[Word] = field(default_factory=list)
    clauses: list[Clause] = field(default_factory=list)
    stances: list[Stance] = field(default_factory=list)
    conditions: dict[int, list[int]] = field(default_factory=dict)
    """For a clause, the clauses that say under what condition it holds."""

    last_person: frozenset[str] = SOMEONE
    members: dict[int, list[Word]] = field(default_factory=dict)

    def in_clause(self, clause: int) -> list[Word]:
        return self.members.get(clause, [])

    def add(self, tokens: list[Token], sentence: int, floor: Mood = Mood.FACT) -> None:
        """Read one more sentence; nothing in it is surer than `floor`."""
        parts = clauses(tokens)
        first = len(self.clauses)
        asked = _asked(parts, ends_asking=at(tokens, len(tokens) - 1).form == "?")
        trailing = _afterthought(parts)
        pleads = any(t.form in ("please", "always", "only", "henceforth", "no") for t in tokens)
        left = Stance()
        for index, clause in enumerate(parts):
            stance = self._opening_stance(clause, left, parts[index - 1] if index else None)
            mood = max(stance.mood, floor, trailing, Mood.ASKED if asked[index] else Mood.FACT)
            terse = clause.verb is None and (pleads or clause.first.among("negator"))
            stance = replace(stance, mood=mood, order=stance.order or terse)
            self.clauses.append(clause)
            self.stances.append(stance)
            left = self._add_words(clause, stance, sentence, opening=tokens[0])
        self._link_conditions(parts, first)

    def _link_conditions(self, parts: list[Clause], first: int) -> None:
        for index, clause in enumerate(parts):
            if clause.opener.among("conditions", "occasions") and clause.opener.form != "whether":
                for governed in [index - 1] if index else range(1, min(len(parts), 4)):
                    self.conditions.setdefault(first + governed, []).append(first + index)

    def _opening_stance(self, clause: Clause, left: Stance, before: Clause | None) -> Stance:
        """The stance at a clause's start, given the stance at the end of the one before it."""
        if before is None:
            stance = Stance()
        elif clause.embedded:
            stance = _embedded(before, left)
        else:
            stance = _continued(clause, before, self.stances[-1], left)
        if clause.subject and not clause.opener.among("relatives"):
            stance = replace(stance, owner=self._owner(clause), order=False)
        elif clause.opener.form in ("who", "whose") and (left.verb, left.preposition) != ("be", ""):
            stance = replace(stance, owner=self.last_person)
        return _coloured(clause, stance)

    def _owner(self, clause: Clause) -> frozenset[str]:
        """Whom a clause is about. Things count as the speaker's own topic."""
        subject = clause.subject
        if any(token.form in ("i", "we") for token in subject) or subject[0].among("self"):
            return SELF
        if subject[-1].form == "you" or subject[0].form == "your":
            return ADDRESSEE
        people = {t.stem for t in subject if t.among("person", "anybody")}
        if len(people) > 1 and any(token.form == "'s" for token in subject):
            people = {next(t.stem for t in reversed(subject) if t.stem in people)}
        if subject[-1].among("role"):
            people.add(subject[-1].stem)
        if people:
            return frozenset(people | {t.stem for t in subject if t.capital and t.is_content})
        if subject[0].form in ("he", "she", "his", "her"):
            return self.last_person
        if subject[0].form in ("they", "their"):
            return SOMEONE
        personal = any(token.among("own", "self") for token in clause.tokens)
        plural = clause.tokens[clause.verb or 0].form in ("are", "were")
        if looks_like_name(subject[0], opens_sentence=True) and not personal and not plural:
            named = len(subject) == 1 or subject[1].form == "'s" or subject[1].capital
            return frozenset([subject[0].stem]) if named else SELF
        return SELF

    def _add_words(self, clause: Clause, stance: Stance, sentence: int, opening: Token) -> Stance:
        tokens, number = clause.tokens, len(self.clauses) - 1
        about_thing = not any(token.among("self") for token in clause.subject)
        stances = [stance := after_token(clause, index, stance) for index in range(len(tokens))]
        possessor: frozenset[str] | None = None
        item = 0
        for index, token in enumerate(tokens):
            item += token.form == "," or token.among("joins")
            possessor = self._possessor(clause, index, possessor)
            if not _counts(clause, index):
                continue
            in_subject = index < (clause.verb or 0)
            own = (
                _of_subject(clause, stances, index)
                if in_subject and about_thing
                else stances[index]
            )
            word = Word(
                token,
                _attributed(tokens, index, own, possessor),
                sentence,
                number,
                (number, item),
                index,
                is_verb=index in clause.verbs,
                is_name=looks_like_name(token, opens_sentence=token is opening),
                in_subject=in_subject,
                possessed=possessor == SELF,
            )
            self.words.append(word)
            self.members.setdefault(number, []).append(word)
            if token.among("person", "anybody", "role"):
                self.last_person = frozenset([token.stem])
            elif word.is_name and at(tokens, index - 1).among("person"):
                self.last_person |= {token.stem}
        self._resolve_pointer(clause, stance, sentence)
        if stance.owner not in (SELF, ADDRESSEE, SOMEONE):
            self.last_person = stance.owner
        return stance

    def _resolve_pointer(self, clause: Clause, stance: Stance, sentence: int) -> None:
        """Let the "them" of "Olives? I love them" stand for the topic of the clause before."""
        number, last = len(self.clauses) - 1, len(clause.tokens) - 1
        if clause.tokens[-1].form not in ("it", "them") or last - 1 not in clause.verbs:
            return
        before = [w for w in self.in_clause(number - 1) if not w.is_verb]
        topic = [word for word in before if word.in_subject] or before
        if len(topic) > _LONGEST_TOPIC or any(
            w.stance.polarity is Polarity.NO and stance.polarity is Polarity.YES for w in topic
        ):
            return
        for word in topic:
            again = replace(
                word,
                stance=stance,
                sentence=sentence,
                clause=number,
                group=(number, 0),
                position=last,
                in_subject=False,
            )
            self.words.append(again)
            self.members.setdefault(number, []).append(again)

    def _possessor(
        self, clause: Clause, index: int, current: frozenset[str] | None
    ) -> frozenset[str] | None:
        """Whose the noun phrase at the index is, if it says."""
        token, before = clause.tokens[index], at(clause.tokens, index - 1)
        if token.among("own"):
            return SELF
        if token.form == "your":
            return ADDRESSEE
        if token.form in ("his", "her"):
            return self.last_person
        if token.form == "'s":
            return frozenset([before.stem]) if before.among("person") or before.capital else current
        return current if token.is_content and index not in clause.verbs else None


def _counts(clause: Clause, index: int) -> bool:
    """Whether a word carries meaning of its own, beyond what its stance records."""
    token = clause.tokens[index]
    if token.form == "like":
        return index in clause.verbs
    if token.form in ("over", "under", "above", "below"):
        return at(clause.tokens, index + 1).is_number
    if token.form in ("always", "only", "sometimes", "usually", "often", "before", "after"):
        return True
    return token.is_content and not token.among(*_MARKERS) and token.form != "anymore"


def _embedded(before: Clause, left: Stance) -> Stance:
    """A clause inherits doubt from "she thinks", "I never said", "I wish" and the like."""
    last = [token for token in before.tokens if token.is_content or token.form == "like"][-2:]
    reported = any(token.among("reports") or token.form in ("true", "like") for token in last)
    reported = reported or [token.form for token in before.tokens[-2:]] == ["not", "that"]
    doubted = reported and (left.owner != SELF or left.polarity is Polarity.NO)
    believed = left.verb in ("think", "believ", "reckon") and reported
    mood = Mood.HEDGE if doubted or believed else left.mood
    if left.mood is Mood.ASKED and not reported:
        mood = Mood.ASKED if before.first.form != "did" else Mood.FACT
    return Stance(mood=mood, owner=left.owner)


def _continued(clause: Clause, before: Clause, opened: Stance, left: Stance) -> Stance:
    """What a clause takes over from the one before it."""
    coordinated = clause.opener.among("joins")
    if clause.subject:
        supposed = opened.mood is Mood.UNREAL and coordinated
        pretended = any(token.among("pretends") for token in before.tokens)
        return Stance(mood=Mood.UNREAL if supposed or pretended else Mood.FACT)
    owner = SELF if opened.owner == ADDRESSEE else opened.owner
    if clause.verb is None:
        mood = (
            Mood.FACT if left.mood is Mood.ASKED or clause.opener.among("contrasts") else left.mood
        )
        verb = left.verb if clause.first.among("negator", "preposition") else ""
        return Stance(mood=mood, owner=owner, past=left.past, order=left.order, verb=verb)
    finite = clause.tokens[clause.verb].form.endswith("s") or clause.first.among("auxiliary")
    mood = left.mood if coordinated and not finite else Mood.FACT
    if clause.opener.form in ("or", "nor"):
        return Stance(left.polarity, mood, owner)
    lapsed = left.polarity is Polarity.ENDED and coordinated and not finite
    now = any(token.form == "now" for token in clause.tokens) or clause.first.past
    return Stance(Polarity.ENDED if lapsed and not now else Polarity.YES, mood, owner)


def _coloured(clause: Clause, stance: Stance) -> Stance:
    """Apply what colours a whole clause wherever in it it stands."""
    forms = {token.form for token in clause.tokens}
    verb = at(clause.tokens, clause.verb) if clause.verb is not None else NOTHING
    mood = stance.mood
    if clause.opener.form == "whether":
        mood = max(mood, Mood.HEDGE)
    elif clause.opener.among("conditions") or clause.first.stem in ("say", "suppos", "assum"):
        mood = Mood.UNREAL
    elif forms & {"someday", "hopefully", "ideally"}:
        mood = max(mood, Mood.WISH)
    elif at(clause.tokens, len(clause.tokens) - 1).among("hedge"):
        mood = max(mood, Mood.HEDGE)
    elif (
        not verb.past
        and "have" not in forms
        and any(token.among("later") for token in clause.tokens)
    ):
        mood = max(mood, Mood.PLAN if "next to" not in _text(clause) else mood)
    base_form = not verb.past and not verb.form.endswith(("s", "ing")) and verb.form != "been"
    commands = (
        bool(verb.form) and not clause.subject and base_form and not verb.among("have", "attitude")
    )
    order = stance.order or commands or is_request(clause) or bool(forms & {"please", "should"})
    owner = SELF if is_request(clause) else stance.owner
    over = clause.tokens[-1].form in ("before", "formerly", "previously") and not forms & {
        "not",
        "never",
    }
    polarity = Polarity.ENDED if over or verb.form == "died" else stance.polarity
    return replace(
        stance,
        polarity=polarity,
        mood=mood,
        order=order,
        owner=owner,
        past=stance.past or verb.past,
    )


def _text(clause: Clause) -> str:
    return " ".join(token.form for token in clause.tokens)


def is_request(clause: Clause) -> bool:
    """Whether a clause tells the listener what to do, as "could you …" and "you must …" do."""
    forms = [t.form for t in clause.tokens if not t.among("interjection", "adverb")][:2]
    if forms[1:] in (["you"], ["we"]):
        return forms[0] in ("can", "could", "would", "will")
    return forms[:1] == ["you"] and forms[1:] in (["should"], ["must"], ["can"], ["need"])


def is_question(clause: Clause) -> bool:
    """Whether a clause has the word order of a question."""
    first = clause.first
    if is_request(clause) or not first.form:
        return False
    after = at(clause.tokens, clause.tokens.index(first) + 1)
    inverted = after.among("subject", "own") or after.form in ("there", "this", "that", "your")
    opens_flatly = first.form in ("is", "are", "does") or (
        first.form == "do" and len(clause.verbs) > 1 and after.form.endswith("s")
    )
    inverted = inverted or (opens_flatly and not clause.opener.form and not after.among("negator"))
    if first.among("asks"):
        return after.among("auxiliary") or clause.verb is None or not after.among("subject")
    return first.among("auxiliary") and inverted and not clause.embedded


def _asked(parts: list[Clause], *, ends_asking: bool) -> list[bool]:
    """Which clauses only ask. Others in the same sentence may still tell something."""
    asked = [is_question(clause) for clause in parts]
    if ends_asking and parts and not any(asked) and not any(map(is_request, parts)):
        asked[-1] = True
    for index, clause in enumerate(parts[1:], 1):
        if asked[index - 1] and (clause.embedded or clause.opener.among("joins")):
            asked[index] = True
    return asked


def _afterthought(parts: list[Clause]) -> Mood:
    """A last clause such as ", I think" or ", maybe" hedges all before it."""
    if len(parts) < 2:
        return Mood.FACT
    words = [t for t in parts[-1].tokens if not t.among("self", "be", "adverb", "contrasts")]
    hedges = all(t.among("hedge", "doubts") or t.form in ("think", "hopefully") for t in words)
    return Mood.HEDGE if words and hedges else Mood.FACT


def after_token(clause: Clause, index: int, stance: Stance) -> Stance:
    """The stance from one token on."""
    token = clause.tokens[index]
    polarity = _polarity(clause.tokens, index, stance)
    mood = max(stance.mood, _mood(clause, index, stance))
    verb, preposition = stance.verb, stance.preposition
    if index in clause.verbs and (token.is_content or token.among("be", "have", "attitude")):
        verb, preposition = token.stem, ""
    elif token.among("preposition"):
        preposition = token.form
    return Stance(polarity, mood, stance.owner, stance.past, stance.order, verb, preposition)


def _polarity(tokens: list[Token], index: int, stance: Stance) -> Polarity:
    token, before, now = tokens[index], at(tokens, index - 1), stance.polarity
    if token.among("negator"):
        if any(later.form == "anymore" for later in tokens[index : index + 12]):
            return Polarity.ENDED
        doubled = now is Polarity.NO and token.form not in ("nor", "neither", "no")
        return Polarity.YES if doubled else Polarity.NO
    left_behind = (
        token.form == "left"
        and not before.among("determiner", "own", "preposition")
        and not before.is_content
        and not before.among("be")
    )
    if (token.among("ends") and not before.is_content) or token.form == "formerly" or left_behind:
        if now is Polarity.NO:
            return Polarity.YES
        asked_to = stance.order or (before.form == "to" and stance.mood is Mood.WISH)
        return Polarity.NO if asked_to and not token.past else Polarity.ENDED
    if token.form == "old" and before.among("own") and not at(tokens, index + 1).among("person"):
        return Polarity.ENDED
    if now is Polarity.ENDED and token.form in ("now", "for", "to") and index > 2:
        return Polarity.YES if token.form == "now" or not stance.verb else now
    return _compared(tokens, index, stance)


def _compared(tokens: list[Token], index: int, stance: Stance) -> Polarity:
    """Mark the losing side of "X over Y", "prefer X to Y" and "from Y to X"."""
    token, now = tokens[index], stance.polarity
    prefers = any(t.stem in ("prefer", "favor") for t in tokens[max(0, index - 6) : index])
    replaces = Token("", stance.verb, 0, 0).among("replaces")
    if now is Polarity.LESSER:
        ends = token.form in ("for", "in", "when", "as") or (replaces and token.form == "to")
        return Polarity.YES if ends and at(tokens, index - 1).is_content else now
    if now is not Polarity.YES or at(tokens, index + 1).is_number:
        return now
    before = at(tokens, index - 1)
    follows_thing = before.is_content and (
        before.stem != stance.verb or before.form.endswith("ing")
    )
    after = at(tokens, index + 1)
    chooses = prefers or stance.verb in ("take", "pick", "choos", "like")
    over = (
        token.form == "over"
        and follows_thing
        and (after.is_content or (chooses and after.among("determiner")))
    )
    to = token.form == "to" and prefers and follows_thing
    to = to and (after.form.endswith(("s", "ing")) or not after.among("verb", "be", "have"))
    loses = token.form == "than" or over or to or (token.form == "from" and replaces)
    return Polarity.LESSER if loses else now


def _mood(clause: Clause, index: int, stance: Stance) -> Mood:
    tokens = clause.tokens
    token, before, after = tokens[index], at(tokens, index - 1), at(tokens, index + 1)
    is_verb = index in clause.verbs
    if token.form in ("would", "could") and (stance.order or stance.mood is Mood.WISH):
        return Mood.FACT
    if (
        token.form == "would"
        and after.stem in ("take", "pick", "choos")
        and any(t.form == "over" for t in tokens)
    ):
        return Mood.FACT
    if token.among("pretends") or token.form == "would":
        return Mood.UNREAL
    # Neither "I don't hate it" nor "I used to hate it" says how it is liked now.
    twisted = token.form == "not" and before.form in ("not", "formerly")
    if token.among("hedge") or token.form == "could" or twisted:
        return Mood.HEDGE
    if token.among("doubts") and is_verb:
        return Mood.FACT if after.form == "myself" else Mood.HEDGE
    hearsay = clause.subject and not any(t.among("self") for t in clause.subject)
    if before.among("reports") and index - 1 == clause.verb and hearsay and not stance.order:
        return Mood.HEDGE if len(clause.verbs) > 1 else Mood.FACT
    if token.among("wishes") and (is_verb or (before.among("own") and after.among("be"))):
        return Mood.WISH
    if token.form == "should" and before.among("self"):
        return Mood.WISH
    attempts = token.stem in ("try", "need") and after.form == "to" and not stance.order
    trains = token.stem in ("study", "train") and at(tokens, index + 2).stem in ("be", "becom")
    intends = token.among("plans") and (token.among("auxiliary") or is_verb)
    return Mood.PLAN if attempts or trains or intends else Mood.FACT


def _of_subject(clause: Clause, stances: list[Stance], index: int) -> Stance:
    """A subject shares the fate of its predicate: "opera is not for me" is against opera."""
    rest = range(clause.verb or 0, len(stances))
    predicate = stances[next((i for i in rest if clause.tokens[i].is_content), -1)]
    return replace(
        stances[index], polarity=predicate.polarity, mood=predicate.mood, verb=predicate.verb
    )


def _attributed(
    tokens: list[Token], index: int, stance: Stance, possessor: frozenset[str] | None
) -> Stance:
    """Correct a word's stance by its own noun phrase: "my vegan friend", "gluten-free"."""
    token, after = tokens[index], at(tokens, index + 1)
    if after.form == "free" and after.start == token.end + 1 and not token.among("verb"):
        return replace(stance, polarity=Polarity.NO)
    if possessor is not None and after.among("person") and not token.is_number:
        return replace(stance, owner=frozenset([after.stem]))
    if token.capital and at(tokens, index - 1).among("person"):
        return replace(stance, owner=frozenset([tokens[index - 1].stem, token.stem]))
    if possessor == SELF and (token.among("person", "role") or stance.owner == ADDRESSEE):
        return replace(stance, owner=SELF)
    return replace(stance, owner=possessor) if possessor else stance
