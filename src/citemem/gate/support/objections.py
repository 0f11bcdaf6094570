"""The rules: where grammar alone shows that the user's words do not bear out a claim."""

from collections import Counter
from collections.abc import Callable, Iterator
from itertools import permutations

from citemem.gate.support.alignment import Alignment, are_rivals, matches
from citemem.gate.support.conflicts import says, stem_among
from citemem.gate.support.reading import SELF, Polarity, Word
from citemem.gate.support.tokens import at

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
    "motivat",
    "call",
    "name",
    "use",
)
_CORRECTS = ("mean", "correction", "sorry", "wait", "actually", "oop", "rather")


def objection(alignment: Alignment) -> Objection | None:
    """The first rule that the claim breaks."""
    rules = _ALWAYS + _WHEN_SHORT if alignment.claim.is_short else _ALWAYS
    return next((found for rule in rules for found in rule(alignment)), None)


def _conflicts(alignment: Alignment) -> Iterator[Objection]:
    """One conflict sinks a short claim. In a long one a stray match may be to blame."""
    paired = Counter(word.clause for word in alignment.pairs)
    failed = Counter(word.clause for word in alignment.conflicts)
    for word, reason in alignment.conflicts.items():
        most = failed[word.clause] * 2 > paired[word.clause]
        denied = reason == "contradicted" and (word.is_name or word.token.is_number)
        if (
            alignment.claim.is_short
            or denied
            or (most and (failed[word.clause] > 1 or not word.clause))
        ):
            yield reason, word


def _unsaid_negation(alignment: Alignment) -> Iterator[Objection]:
    """A claim that denies something needs the user to have denied it."""
    for words in alignment.claim.reading.members.values():
        denied = [word for word in words if word.stance.polarity in (Polarity.NO, Polarity.ENDED)]
        borne_out = [w for w in denied if w in alignment.pairs and w not in alignment.conflicts]
        if denied and len(borne_out) * 2 <= sum(word in alignment.pairs for word in denied):
            yield (
                ("contradicted" if any(w in alignment.pairs for w in denied) else "not_said"),
                denied[0],
            )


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
        if word.token.among("person") and not alignment.evidence.between_people:
            yield ("other_person" if word.in_subject else "added_detail"), word


def _rivals(alignment: Alignment) -> Iterator[Objection]:
    for word in alignment.missing:
        if any(are_rivals(word, said) for said in _spare_nearby(alignment, word)):
            yield "contradicted", word


def _dropped_condition(alignment: Alignment) -> Iterator[Objection]:
    reading = alignment.evidence.reading
    used = Counter(said.clause for said in alignment.pairs.values())
    for word, said in alignment.pairs.items():
        if said.possessed or used[said.clause] * 2 <= len(alignment.pairs):
            continue
        if said.stance.order and any(
            t.among("one_off") for t in reading.clauses[said.clause].tokens
        ):
            yield "not_asserted", word
        for condition in reading.conditions.get(said.clause, ()):
            if reading.clauses[condition].opener.among("conditions") and condition not in used:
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
            narrows = spare.position == said.position - 1 and not said.is_verb
            limits = spare.position > said.position and spare.stance.preposition in _LIMITING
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
            and alignment.claim.is_short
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
    reading = alignment.evidence.reading
    for (a, said_a), (b, said_b) in permutations(alignment.pairs.items(), 2):
        if a.group != b.group or said_a.group == said_b.group:
            continue
        if a.is_verb and said_a.clause == said_b.clause:
            continue
        beside_a = [w for w in reading.in_clause(said_a.clause) if w.group == said_a.group]
        beside_b = [w for w in reading.in_clause(said_b.clause) if w.group == said_b.group]
        ours = [word for word in alignment.claim.words if word.group == a.group]
        other_a = [w for w in beside_a if not any(matches(word, w) for word in ours)]
        other_b = [w for w in beside_b if not any(matches(word, w) for word in ours)]
        if any(matches(a, w) for w in beside_b) or any(matches(b, w) for w in beside_a):
            continue
        taken = any(
            are_rivals(said_b, w) and w.stance.preposition == said_b.stance.preposition
            for w in other_a
        )
        own_verb = said_b.stance.verb not in ("", "be", said_a.stance.verb) and other_b
        elsewhere = (
            alignment.claim.is_short
            and a.is_verb
            and said_a.is_verb
            and other_a
            and own_verb
            and b.stance.verb == a.token.stem
        )
        if (taken and other_b) or elsewhere:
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
        subject = alignment.claim.reading.clauses[word.clause].subject
        if word.is_verb or word.in_subject or not subject or not subject[0].among("self"):
            continue
        verb, preposition = word.stance.verb, word.stance.preposition
        is_role = (verb, preposition) in (("be", ""), ("work", "as"))
        if is_role and not _is_said_of_self(alignment, word, said):
            yield "not_said", word
        if verb in ("have", "own") and not preposition and not _is_had(said):
            yield "not_said", word


def _is_said_of_self(alignment: Alignment, word: Word, said: Word) -> bool:
    stance = said.stance
    if word.token.stem != said.token.stem or word.token.form != said.token.form:
        return said.possessed or said.is_verb or stance.preposition not in ("about", "for")
    if said.is_verb or stance.preposition == "as" or word.token.is_number or word.token.past:
        return True
    if said.possessed:
        return not said.token.among("person", "role")
    clause = alignment.evidence.reading.clauses[said.clause]
    about_self = (
        not clause.subject or any(t.among("self", "own") for t in clause.subject) or said.in_subject
    )
    linked = (
        stance.verb in _BEING or says(stance.verb, "work") or stem_among(stance.verb, "results")
    )
    head = at(clause.tokens, said.position + 1)
    modifies = (
        head.is_content
        and stance.verb != "be"
        and not any(
            matches(w, s)
            for w in alignment.claim.words
            for s in alignment.evidence.reading.in_clause(said.clause)
            if s.token is head
        )
    )
    had = stance.verb in ("have", "get", "call", "marry", "hire", "find") and said.token.among(
        "role", "person"
    )
    return (
        about_self
        and linked
        and stance.preposition in ("", "like", "of")
        and not had
        and not (modifies and (stance.order or stance.verb))
    )


def _is_had(said: Word) -> bool:
    stance = said.stance
    if said.possessed or said.in_subject or said.is_verb or stance.owner != SELF:
        return True
    kept = stance.verb in _HAVING or stem_among(stance.verb, "results")
    return (
        kept and stance.preposition not in ("about", "for") and not stance.order
    ) or stance.preposition == "with"


_Rule = Callable[[Alignment], Iterator[Objection]]
_ALWAYS: tuple[_Rule, ...] = (
    _conflicts,
    _unsaid_values,
    _unsaid_negation,
    _dropped_condition,
    _swapped,
    _crossed,
    _corrected,
)
_WHEN_SHORT: tuple[_Rule, ...] = (_rivals, _unsaid_person, _dropped_limit, _not_oneself)
