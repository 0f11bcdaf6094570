"""Reading sentences into words that each know how they were said: of whom, when, how surely."""

from dataclasses import dataclass, field, replace

from citemem.gate.support.clauses import Clause, clauses, looks_like_name
from citemem.gate.support.openings import afterthought, asked, coloured, inherited
from citemem.gate.support.stance import ADDRESSEE, SELF, SOMEONE, Mood, Polarity, Stance, stances
from citemem.gate.support.tokens import Token, at

_LONGEST_TOPIC = 2
_MARKERS = ("hedge", "ends", "one_off", "pretends", "standing")
_SMALL_WORDS_THAT_COUNT = ("always", "only", "sometimes", "usually", "often", "before", "after")


@dataclass(frozen=True, eq=False)
class Word:
    """A content word in its place."""

    token: Token
    stance: Stance
    source: Clause
    position: int
    sentence: int
    clause: int
    item: int
    """Which item of its clause it is in: "two cats and three dogs" has two."""

    is_verb: bool
    is_name: bool
    in_subject: bool
    possessed: bool
    """Taken for granted, as "cat" is in "what should I feed my cat?"."""

    @property
    def stem(self) -> str:
        return self.token.stem

    @property
    def group(self) -> tuple[int, int]:
        return self.clause, self.item

    def neighbour(self, step: int) -> Token:
        """The token so many places to the right, or to the left if negative."""
        return at(self.source.tokens, self.position + step)


@dataclass
class Reading:
    """The content words of some sentences, by the number of the clause that they stand in."""

    clauses: list[Clause] = field(default_factory=list)
    members: dict[int, list[Word]] = field(default_factory=dict)
    words: list[Word] = field(default_factory=list)
    conditions: dict[int, list[int]] = field(default_factory=dict)
    """For a clause, the "if" clauses on which it hangs."""

    _last_person: frozenset[str] = SOMEONE

    def in_clause(self, clause: int) -> list[Word]:
        return self.members.get(clause, [])

    def add(self, tokens: list[Token], sentence: int = 0, floor: Mood = Mood.FACT) -> None:
        """Read one more sentence; nothing in it is surer than `floor`."""
        parts = clauses(tokens)
        self._link_conditions(parts)
        questions = asked(parts, ends_asking=at(tokens, len(tokens) - 1).form == "?")
        floor = max(floor, afterthought(parts))
        pleads = any(t.form in ("please", "always", "only", "henceforth", "no") for t in tokens)
        opened = closed = Stance()
        for index, clause in enumerate(parts):
            stance = inherited(clause, parts[index - 1], opened, closed) if index else Stance()
            stance = coloured(clause, self._with_owner(clause, stance, closed))
            terse_order = clause.verb is None and (pleads or clause.first.among("negator"))
            mood = max(stance.mood, floor, Mood.ASKED if questions[index] else Mood.FACT)
            opened = replace(stance, mood=mood, order=stance.order or terse_order)
            closed = self._add_clause(clause, opened, sentence, first=tokens[0])

    def _link_conditions(self, parts: list[Clause]) -> None:
        start = len(self.clauses)
        for index, clause in enumerate(parts):
            if clause.opener.among("conditions") and clause.opener.form != "whether":
                for governed in [index - 1] if index else range(1, min(len(parts), 4)):
                    self.conditions.setdefault(start + governed, []).append(start + index)

    def _with_owner(self, clause: Clause, stance: Stance, closed: Stance) -> Stance:
        if clause.subject and not clause.opener.among("relatives"):
            return replace(stance, owner=self._owner(clause), order=False)
        # In "I am a nurse who works nights" the nurse is the speaker.
        is_speaker = (closed.verb, closed.preposition) == ("be", "")
        if clause.opener.form in ("who", "whose") and not is_speaker:
            return replace(stance, owner=self._last_person)
        return stance

    def _owner(self, clause: Clause) -> frozenset[str]:
        """Whom a clause is about. Things count as the speaker's own topic."""
        subject = clause.subject
        if any(token.form in ("i", "we") for token in subject) or subject[0].among("self"):
            return SELF
        if subject[-1].form == "you" or subject[0].form == "your":
            return ADDRESSEE
        if people := _people(subject):
            return people
        if subject[0].form in ("he", "she", "his", "her"):
            return self._last_person
        if subject[0].form in ("they", "their"):
            return SOMEONE
        return frozenset([subject[0].stem]) if _is_about_name(clause) else SELF

    def _add_clause(self, clause: Clause, opened: Stance, sentence: int, first: Token) -> Stance:
        """Add a clause's words, and return the stance at its end."""
        self.clauses.append(clause)
        running = stances(clause, opened)
        about_thing = not any(token.among("self") for token in clause.subject)
        possessor: frozenset[str] | None = None
        item = 0
        for index, token in enumerate(clause.tokens):
            item += token.form == "," or token.among("joins")
            possessor = self._possessor(clause, index, possessor)
            if not _counts(clause, index):
                continue
            in_subject = index < (clause.verb or 0)
            takes_predicate = in_subject and about_thing
            stance = _of_subject(clause, running, index) if takes_predicate else running[index]
            word = Word(
                token=token,
                stance=_attributed(clause.tokens, index, stance, possessor),
                source=clause,
                position=index,
                sentence=sentence,
                clause=len(self.clauses) - 1,
                item=item,
                is_verb=index in clause.verbs,
                is_name=looks_like_name(token, opens_sentence=token is first),
                in_subject=in_subject,
                possessed=possessor == SELF,
            )
            self._keep(word)
        self._resolve_pointer(clause, running[-1], sentence)
        if opened.owner not in (SELF, ADDRESSEE, SOMEONE):
            self._last_person = opened.owner
        return running[-1]

    def _keep(self, word: Word) -> None:
        self.words.append(word)
        self.members.setdefault(word.clause, []).append(word)
        if word.token.among("person", "anybody", "role"):
            self._last_person = frozenset([word.stem])
        elif word.is_name and word.neighbour(-1).among("person"):
            self._last_person |= {word.stem}

    def _resolve_pointer(self, clause: Clause, stance: Stance, sentence: int) -> None:
        """Let the "them" of "Olives? I love them" stand for the topic of the clause before."""
        number, last = len(self.clauses) - 1, len(clause.tokens) - 1
        verb = at(clause.tokens, last - 1)
        takes_thing = verb.among("attitude") or verb.stem in ("use", "eat", "drink", "play")
        if clause.tokens[last].form not in ("it", "them") or not takes_thing:
            return
        things = [word for word in self.in_clause(number - 1) if not word.is_verb]
        topic = [word for word in things if word.in_subject] or things
        # In "I have no siblings and I love it", "it" is the lack.
        lacked = any(w.stance.polarity is Polarity.NO and not w.stance.mood for w in topic)
        if len(topic) <= _LONGEST_TOPIC and not (lacked and stance.polarity is Polarity.YES):
            for word in topic:
                moved = replace(word, source=clause, position=last, clause=number, item=0)
                self._keep(replace(moved, stance=stance, sentence=sentence, in_subject=False))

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
            return self._last_person
        if token.form == "'s":
            return frozenset([before.stem]) if before.among("person") or before.capital else current
        return current if token.is_content and index not in clause.verbs else None


def _people(subject: list[Token]) -> frozenset[str]:
    """The people in a subject, with their names. Of "my roommate's girlfriend", only her."""
    people = [token.stem for token in subject if token.among("person", "anybody")]
    if (head := _first_phrase(subject)[-1]).among("role"):
        people.append(head.stem)
    if any(token.form == "'s" for token in subject):
        people = people[-1:]
    names = [token.stem for token in subject if token.capital and token.is_content]
    return frozenset(people + names) if people else frozenset()


def _first_phrase(subject: list[Token]) -> list[Token]:
    """The "a guy" of "a guy at work"."""
    end = next((i for i, t in enumerate(subject) if i and t.among("preposition")), len(subject))
    return subject[:end]


def _is_about_name(clause: Clause) -> bool:
    """Whether the subject is a bare name, as in "Noor is vegan" but not "Vim is my editor"."""
    subject = _first_phrase(clause.subject)
    if clause.has_any("own", "self") or clause.tokens[clause.verb or 0].form in ("are", "were"):
        return False
    whole = len(subject) == 1 or subject[1].form == "'s" or subject[1].capital
    return whole and looks_like_name(subject[0], opens_sentence=True)


def _counts(clause: Clause, index: int) -> bool:
    """Whether a word carries meaning of its own, beyond what its stance records."""
    token = clause.tokens[index]
    if token.form == "like":
        return index in clause.verbs
    if token.form in ("over", "under", "above", "below"):
        return at(clause.tokens, index + 1).is_number
    if token.form in _SMALL_WORDS_THAT_COUNT:
        return True
    return token.is_content and not token.among(*_MARKERS) and token.form != "anymore"


def _of_subject(clause: Clause, running: list[Stance], index: int) -> Stance:
    """A subject shares the fate of its predicate: "opera is not for me" is against opera."""
    rest = range(clause.verb or 0, len(running))
    said = running[next((i for i in rest if clause.tokens[i].is_content), -1)]
    return replace(running[index], polarity=said.polarity, mood=said.mood, verb=said.verb)


def _attributed(
    tokens: list[Token], index: int, stance: Stance, possessor: frozenset[str] | None
) -> Stance:
    """Correct a word's stance by its own noun phrase: "my vegan friend", "gluten-free"."""
    before, token, after = at(tokens, index - 1), tokens[index], at(tokens, index + 1)
    if after.form == "free" and after.start == token.end + 1 and not token.among("verb"):
        return replace(stance, polarity=Polarity.NO)
    if possessor is not None and after.among("person") and not token.is_number:
        return replace(stance, owner=frozenset([after.stem]))
    if token.capital and before.among("person"):
        return replace(stance, owner=frozenset([before.stem, token.stem]))
    if possessor == SELF and (token.among("person", "role") or stance.owner == ADDRESSEE):
        return replace(stance, owner=SELF)
    return replace(stance, owner=possessor) if possessor else stance
