"""The rules: where grammar alone shows that the user's words do not bear out a claim."""

from collections import Counter
from collections.abc import Callable, Iterator
from itertools import permutations

from citemem.gate.support.alignment import Alignment, are_rivals, matches
from citemem.gate.support.conflicts import says, stem_among
from citemem.gate.support.reading import SELF, Polarity, Word
from citemem.gate.support.tokens import Token, at

Objection = tuple[str, Word]
"""A reason code, and the word of the claim that it concerns."""

_BEING = (
    "",
    "be",
    "becom",
    "have",
    "get",
    "go",
    "turn",
    "feel",
    "consider",
    "call",
    "stay",
    "keep",
    "remain",
    "eat",
)
_HAVING = (
    "",
    "be",
    "have",
    "own",
    "drive",
    "ride",
    "use",
    "keep",
    "rais",
    "run",
    "manag",
    "share",
    "rent",
)
_MUTUAL = (
    "be",
    "have",
    "marry",
    "meet",
    "live",
    "work",
    "inspir",
    "enjoy",
    "motivat",
    "call",
    "name",
    "use",
)
_CORRECTS = ("mean", "correction", "sorry", "wait", "actually", "oop", "rather")


def objection(alignment: Alignment) -> Objection | None:
    """The first rule that the claim breaks."""
    rules = _ALWAYS + _WHEN_SHORT if alignment.claim.is_plain else _ALWAYS
    return next((found for rule in rules for found in rule(alignment)), None)


def _conflicts(alignment: Alignment) -> Iterator[Objection]:
    """One conflict sinks a short claim. In a long one a stray match may be to blame."""
    paired = Counter(word.clause for word in alignment.pairs)
    failed = Counter(word.clause for word in alignment.conflicts)
    for word, reason in alignment.conflicts.items():
        most = failed[word.clause] * 2 > paired[word.clause]
        main = not word.clause and (word.is_verb or reason == "contradicted")
        denied = reason == "contradicted" and (word.is_name or word.token.is_number)
        if alignment.claim.is_plain or denied or (most and (failed[word.clause] > 1 or main)):
            yield reason, word


def _unsaid_negation(alignment: Alignment) -> Iterator[Objection]:
    """A claim that denies something needs the user to have denied it."""
    for number, words in alignment.claim.reading.members.items():
        tokens = alignment.claim.reading.clauses[number].tokens
        denied = [word for word in words if word.stance.polarity in (Polarity.NO, Polarity.ENDED)]
        if not denied or not (alignment.claim.is_plain or any(t.among("negator") for t in tokens)):
            continue
        paired = [word for word in denied if word in alignment.pairs]
        borne_out = [
            w
            for w in paired
            if alignment.pairs[w].stance.polarity is not Polarity.YES
            or w.stance.polarity is Polarity.ENDED
        ]
        verb_said = any(word.is_verb and word in alignment.conflicts for word in paired)
        if not borne_out or len(borne_out) * 2 < len(paired) or verb_said:
            yield ("contradicted" if paired else "not_said"), denied[0]


def _unsaid_values(alignment: Alignment) -> Iterator[Objection]:
    """Names and numbers have no paraphrase."""
    evidence = alignment.evidence
    shared = {t.stem for t in evidence.context} if evidence.between_people else set()
    for word in alignment.missing:
        names = word.is_name and (word.token.start > 0 or word.token.stem in word.stance.owner)
        if (names or word.token.is_number) and word.token.stem not in shared:
            rival = any(are_rivals(word, said) for said in _spare_nearby(alignment, word))
            yield ("contradicted" if rival else "added_detail"), word


def _spare_nearby(alignment: Alignment, word: Word) -> list[Word]:
    clauses = {said.clause for _, said in alignment.partners(word)}
    return [said for clause in clauses for said in alignment.spare(clause)]


def _unsaid_person(alignment: Alignment) -> Iterator[Objection]:
    for word in alignment.missing:
        if (
            word.token.among("person")
            and word.token.stem != "character"
            and not alignment.evidence.between_people
        ):
            yield ("other_person" if word.in_subject else "added_detail"), word


def _rivals(alignment: Alignment) -> Iterator[Objection]:
    for word in alignment.missing:
        if any(are_rivals(word, said) for said in _spare_nearby(alignment, word)):
            yield "contradicted", word


def _dropped_condition(alignment: Alignment) -> Iterator[Objection]:
    reading = alignment.evidence.reading
    used = Counter(said.clause for said in alignment.pairs.values())
    keeps_it = any(clause.opener.among("conditions") for clause in alignment.claim.reading.clauses)
    for word, said in alignment.pairs.items():
        if (
            said.possessed
            or alignment.claim.is_observation
            or used[said.clause] * 2 <= len(alignment.pairs)
        ):
            continue
        if said.stance.order and any(
            t.among("one_off") for t in reading.clauses[said.clause].tokens
        ):
            yield "not_asserted", word
        for condition in reading.conditions.get(said.clause, ()):
            if (
                reading.clauses[condition].opener.among("conditions")
                and condition not in used
                and not keeps_it
            ):
                yield "not_asserted", word


def _dropped_limit(alignment: Alignment) -> Iterator[Objection]:
    """ "No red meat" is not "no meat", nor "no coffee after six" "no coffee"."""
    for word, said in alignment.pairs.items():
        if word.stance.polarity is not Polarity.NO or said.stance.polarity is not Polarity.NO:
            continue
        for spare in alignment.spare(said.clause):
            if (
                spare.is_verb
                or spare.token.among("medium", "framing", "attitude")
                or spare.in_subject
            ):
                continue
            narrows = spare.position == said.position - 1 and not (said.is_verb or spare.token.past)
            limits = spare.position > said.position and spare.stance.preposition in _LIMITING
            limits = limits and spare.token.form not in ("years", "months", "ages")
            if narrows or (limits and spare.stance.preposition != said.stance.preposition):
                yield "added_detail", word


_LIMITING = ("after", "before", "on", "at", "in", "during", "without", "until")


def _swapped(alignment: Alignment) -> Iterator[Objection]:
    """Two words have changed places: "from Oslo to Rome", "Dana reports to me"."""
    for (a, said_a), (b, said_b) in permutations(alignment.pairs.items(), 2):
        if a.clause != b.clause or said_a.clause != said_b.clause:
            continue
        ours = (a.stance.preposition, b.stance.preposition)
        theirs = (said_b.stance.preposition, said_a.stance.preposition)
        alike = are_rivals(a, b) or (said_a.is_name and said_b.is_name)
        if alike and ours == theirs and ours[0] != ours[1] and a.stance.verb != "be":
            yield "contradicted", a
        acts = (
            b.is_verb
            and said_b.is_verb
            and b.token.stem == said_b.token.stem
            and b.token.stem not in _MUTUAL
        )
        party = a.is_name or said_a.is_name or a.token.among("person")
        passive = "by" in (a.stance.preposition, said_a.stance.preposition) or _is_passive(
            alignment, b, said_b
        )
        if (
            acts
            and party
            and a.in_subject != said_a.in_subject
            and not passive
            and alignment.claim.is_plain
            and not a.token.among("days")
        ):
            yield "contradicted", a


def _is_passive(alignment: Alignment, claimed: Word, said: Word) -> bool:
    return any(
        word.token.past and at(reading.clauses[word.clause].tokens, word.position - 1).among("be")
        for reading, word in (
            (alignment.claim.reading, claimed),
            (alignment.evidence.reading, said),
        )
    )


def _crossed(alignment: Alignment) -> Iterator[Objection]:
    """Both words were said, but each of something else: "two cats and three dogs"."""
    for (a, said_a), (b, said_b) in permutations(alignment.pairs.items(), 2):
        if a.group != b.group or said_a.group == said_b.group:
            continue
        if a.is_verb and said_a.clause == said_b.clause:
            continue
        beside_a, beside_b = _beside(alignment, a, said_a), _beside(alignment, a, said_b)
        if not beside_a or not (beside_b or said_b.stance.verb not in ("", said_a.stance.verb)):
            continue
        if any(matches(b, w) for w in _group(alignment, said_a)):
            continue
        if any(matches(a, w) for w in _group(alignment, said_b)):
            continue
        if any(_fills_place(alignment, b, said_a, said_b, other) for other in beside_a):
            yield "contradicted", b


def _corrected(alignment: Alignment) -> Iterator[Objection]:
    """The user replaced the word in the next breath: "on Tuesday, sorry, Wednesday"."""
    reading = alignment.evidence.reading
    for word, said in alignment.pairs.items():
        cued = False
        for number in range(said.clause + 1, min(said.clause + 5, len(reading.clauses))):
            cued = cued or any(t.stem in _CORRECTS for t in reading.clauses[number].tokens[:3])
            spare = [w for w in alignment.spare(number) if w.token.stem not in _CORRECTS]
            if (
                cued
                and len(spare) == 1
                and are_rivals(said, spare[0])
                and spare[0].stance.polarity is Polarity.YES
            ):
                yield "contradicted", word


def _not_oneself(alignment: Alignment) -> Iterator[Objection]:
    """Seeing a dentist is not being one, and liking dogs is not having one."""
    for word, said in alignment.pairs.items():
        clause = alignment.claim.reading.clauses[word.clause]
        is_head = not at(clause.tokens, word.position + 1).is_content
        if word.is_verb or not is_head or not any(t.among("self") for t in clause.subject):
            continue
        place = (word.stance.verb, word.stance.preposition)
        is_role = place in (("be", ""), ("work", "as"))
        is_had = place in (("have", ""), ("own", "")) and not any(
            t.past or t.form == "been" for t in clause.tokens[2:]
        )
        same = word.token.form == said.token.form
        if (is_role or is_had) and same and _only_modifies(alignment, said):
            yield "not_said", word
        elif is_role and not _is_said_of_self(alignment, said, same=same):
            yield "not_said", word
        elif is_had and not _is_had(said) and word.token.stem == said.token.stem:
            yield "not_said", word


def _is_said_of_self(alignment: Alignment, said: Word, *, same: bool) -> bool:
    stance = said.stance
    if not same and not (said.in_subject and said.token.among("role", "person")):
        linked = stance.verb in _BEING or stance.verb in ("work", "do", "play", "write", "fix")
        return (
            said.possessed
            or said.is_verb
            or (linked and stance.preposition not in ("about", "for"))
        )
    if said.is_verb or stance.preposition == "as" or said.token.is_number or said.token.past:
        return True
    if said.possessed:
        return False
    subject = alignment.evidence.reading.clauses[said.clause].subject
    tokens = alignment.evidence.reading.clauses[said.clause].tokens
    about_self = not subject or any(
        t.among("self", "own") for t in (tokens if said.in_subject else subject)
    )
    had = stance.verb in ("have", "get", "call") and said.token.among("role", "person")
    linked = stance.verb in _BEING or says(stance.verb, "work")
    return about_self and linked and stance.preposition in ("", "like", "of") and not had


def _is_had(said: Word) -> bool:
    stance = said.stance
    if said.possessed or said.in_subject or said.is_verb or stance.owner != SELF:
        return True
    lives_with = stance.preposition == "with" and stance.verb in (
        "",
        "be",
        "live",
        "diagnos",
        "struggl",
        "deal",
    )
    if lives_with or stance.preposition == "as" or said.token.stem in ("friend", "colleagu"):
        return True
    kept = stance.verb in _HAVING or stem_among(stance.verb, "results")
    return (
        kept and stance.preposition not in ("about", "for") and not (stance.order and stance.verb)
    )


def _group(alignment: Alignment, said: Word) -> list[Word]:
    return [w for w in alignment.evidence.reading.in_clause(said.clause) if w.group == said.group]


def _beside(alignment: Alignment, word: Word, said: Word) -> list[Word]:
    """The user's words in the same item as `said` that this part of the claim leaves out."""
    ours = [other for other in alignment.claim.words if other.group == word.group]
    return [w for w in _group(alignment, said) if not any(matches(other, w) for other in ours)]


def _fills_place(alignment: Alignment, b: Word, said_a: Word, said_b: Word, other: Word) -> bool:
    """Whether `other` has, beside `said_a`, the place that the claim gives to `b`."""
    if are_rivals(said_b, other):
        return other.stance.preposition in (said_b.stance.preposition, b.stance.preposition)
    modifies = other.position == said_a.position - 1 and not other.in_subject
    if not alignment.claim.is_plain or other.is_verb or b.is_verb or modifies:
        return False
    tokens = alignment.evidence.reading.clauses[max(said_a.clause, said_b.clause)].tokens
    if any(token.among("pointer", "theirs") for token in tokens) or said_a.in_subject:
        return False
    return other.stance.preposition == b.stance.preposition


def _wrong_subject(alignment: Alignment) -> Iterator[Objection]:
    """What "the mobile team owns" the user does not."""
    for word, said in alignment.pairs.items():
        ours = alignment.claim.reading.clauses[word.clause]
        theirs = alignment.evidence.reading.clauses[said.clause]
        if (
            word.position != ours.verb
            or said.position != theirs.verb
            or word.token.stem != said.token.stem
        ):
            continue
        things = [w for w in alignment.evidence.reading.in_clause(said.clause) if w.in_subject]
        ends_at_verb = said.position == len(theirs.tokens) - 1 and said.token.stem == "enjoy"
        if not things or ends_at_verb or any(t.among("self", "own") for t in theirs.tokens):
            continue
        unused = [
            w
            for w in things
            if not any(c.in_subject and matches(c, w) for c in alignment.claim.words)
        ]
        if (
            len(unused) == len(things)
            and not all(w.token.among("ours") for w in things)
            and not said.stance.order
        ):
            yield "other_person", word
        elif unused and any(
            c.in_subject and c in alignment.pairs and not alignment.pairs[c].in_subject
            for c in alignment.claim.words
        ):
            yield "contradicted", word


def _denied_after(alignment: Alignment) -> Iterator[Objection]:
    """A bare "but we don't" or "not any more" undoes the clause before it."""
    reading = alignment.evidence.reading
    for word, said in alignment.pairs.items():
        following = reading.clauses[said.clause + 1 : said.clause + 2]
        if not following or reading.in_clause(said.clause + 1) or word.stance.past:
            continue
        forms = {token.form for token in following[0].tokens}
        about_user = forms & {"i", "we", "anymore", "formerly"} and said.stance.owner == SELF
        if about_user and forms & {"not", "formerly"} and word.stance.polarity is Polarity.YES:
            yield "contradicted", word


def _only_modifies(alignment: Alignment, said: Word) -> bool:
    """Whether the word merely describes the next one, as in "dog walker" and "vegan cafe"."""
    return any(
        w.position == said.position + 1
        and not (w.is_name or w.is_verb or w.token.is_number or w.token.past)
        and w.token.is_content
        and not w.token.form.endswith("ing")
        and w.token.form not in ("last", "next", "today", "diet")
        and not (
            said.stance.verb in ("be", "")
            and w.token.among("person", "role")
            and not said.token.capital
        )
        for w in alignment.spare(said.clause)
    )


def _turned_round(alignment: Alignment) -> Iterator[Objection]:
    """ "Hana mentors me" for "I mentor Hana", whatever the verb; or the wrong way from a place."""
    for word, said in alignment.pairs.items():
        ours = alignment.claim.reading.clauses[word.clause].tokens
        theirs = alignment.evidence.reading.clauses[said.clause].tokens
        before, after = _sides(ours, word.position)
        if (
            "i" in (before, after)
            and before != after
            and (after, before) == _sides(theirs, said.position)
            and word.token.stem not in _MUTUAL
        ):
            yield "contradicted", word
        if said.is_name and not said.in_subject and not word.in_subject:
            prepositions = {word.stance.preposition, said.stance.preposition}
            origin = word.stance.verb in ("be", "live") and "from" in prepositions
            if (origin and len(prepositions) > 1) or prepositions == {"", "by"}:
                yield "contradicted", word


def _sides(tokens: list[Token], index: int) -> tuple[str, str]:
    """The stems on either side of a word, with "me" as "i"."""
    after = at(tokens, index + 1 + at(tokens, index + 1).among("preposition"))
    left, right = ("i" if t.among("self") else t.stem for t in (at(tokens, index - 1), after))
    return left, right


def _unsaid_habit(alignment: Alignment) -> Iterator[Objection]:
    """Once is not "often"."""
    for word in alignment.missing:
        if word.token.among("frequency"):
            clauses = [
                alignment.evidence.reading.clauses[s.clause] for _, s in alignment.partners(word)
            ]
            habitual = any(
                t.among("frequency", "standing")
                or t.form in ("a", "per")
                and word.token.form.endswith("ly")
                and at(c.tokens, i - 1).is_number
                or t.form.endswith("days")
                for c in clauses
                for i, t in enumerate(c.tokens)
            )
            if not habitual and not any(s.stance.order for _, s in alignment.partners(word)):
                yield "added_detail", word


def _unsaid_verb(alignment: Alignment) -> Iterator[Objection]:
    """Being in Kyoto, or wanting to see it, is too near to living there for a model to judge."""
    for word in alignment.missing:
        is_predicate = word.is_verb or word.token.stem == "old"
        if is_predicate and word.token.among("decisive"):
            said = [said for _, said in alignment.partners(word)]
            if word.token.stem == "live" or any(other.stance.verb for other in said):
                yield "doubtful", word


_Rule = Callable[[Alignment], Iterator[Objection]]
_ALWAYS: tuple[_Rule, ...] = (
    _conflicts,
    _unsaid_values,
    _unsaid_negation,
    _dropped_condition,
    _swapped,
    _crossed,
    _denied_after,
    _corrected,
)
_WHEN_SHORT: tuple[_Rule, ...] = (
    _rivals,
    _wrong_subject,
    _turned_round,
    _unsaid_habit,
    _unsaid_person,
    _dropped_limit,
    _not_oneself,
    _unsaid_verb,
)
