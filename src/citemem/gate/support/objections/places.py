"""The user said all the words, but in other places."""

from collections.abc import Iterator
from itertools import permutations

from citemem.gate.support.alignment import Alignment, Objection, are_rivals, matches
from citemem.gate.support.reading import Word


def swapped(alignment: Alignment) -> Iterator[Objection]:
    """Two words have changed places: "from Oslo to Rome", "Dana reports to me"."""
    for (a, said_a), (b, said_b) in permutations(alignment.pairs.items(), 2):
        if a.clause != b.clause or said_a.clause != said_b.clause:
            continue
        ours = (a.stance.preposition, b.stance.preposition)
        theirs = (said_b.stance.preposition, said_a.stance.preposition)
        alike = are_rivals(a, b) or (said_a.is_name and said_b.is_name)
        if alike and ours == theirs and ours[0] != ours[1] and a.stance.verb != "be":
            yield "contradicted", a
        if alignment.claim.is_plain and _is_one_way(b, said_b) and _changed_sides(a, said_a):
            yield "contradicted", a


def _is_one_way(verb: Word, said: Word) -> bool:
    """Whether both are the same active verb, and one for which it matters who does it to whom."""
    passive = any(word.token.past and word.neighbour(-1).among("be") for word in (verb, said))
    same = verb.is_verb and said.is_verb and verb.stem == said.stem
    return same and not passive and not verb.token.among("mutual")


def _changed_sides(word: Word, said: Word) -> bool:
    is_party = word.is_name or said.is_name or word.token.among("person")
    return is_party and word.in_subject != said.in_subject and not word.token.among("days")


def turned_round(alignment: Alignment) -> Iterator[Objection]:
    """The claim has "Hana mentors me" for "I mentor Hana", be the verb known or not."""
    for word, said in alignment.pairs.items():
        left, right = _sides(word)
        mirrored = left != right and (right, left) == _sides(said)
        if mirrored and "i" in (left, right) and not word.token.among("mutual"):
            yield "contradicted", word


def _sides(word: Word) -> tuple[str, str]:
    after = word.neighbour(2 if word.neighbour(1).among("preposition") else 1)
    left, right = ("i" if t.among("self") else t.stem for t in (word.neighbour(-1), after))
    return left, right


def wrong_direction(alignment: Alignment) -> Iterator[Objection]:
    """To be from Peru is not to be in it, and to be mentored by Hana is not to mentor her."""
    for word, said in alignment.pairs.items():
        prepositions = {word.stance.preposition, said.stance.preposition}
        if not said.is_name or said.in_subject or word.in_subject or len(prepositions) == 1:
            continue
        present = word.stance.verb in ("be", "live") and not word.source.has("formerly")
        if (present and "from" in prepositions) or prepositions == {"", "by"}:
            yield "contradicted", word


def crossed(alignment: Alignment) -> Iterator[Objection]:
    """Both words were said, but each of something else: "two cats and three dogs"."""
    for (a, said_a), (b, said_b) in permutations(alignment.pairs.items(), 2):
        shared_verb = a.is_verb and said_a.clause == said_b.clause
        if a.group != b.group or said_a.group == said_b.group or shared_verb:
            continue
        item_a, item_b = _item(alignment, said_a), _item(alignment, said_b)
        if any(matches(b, w) for w in item_a) or any(matches(a, w) for w in item_b):
            continue
        own_verb = said_b.stance.verb not in ("", said_a.stance.verb)
        if not own_verb and not _left_out(alignment, a, item_b):
            continue
        others = _left_out(alignment, a, item_a)
        if any(_takes_place(alignment, other, b, said_a, said_b) for other in others):
            yield "contradicted", b


def _item(alignment: Alignment, said: Word) -> list[Word]:
    return [w for w in alignment.evidence.reading.in_clause(said.clause) if w.item == said.item]


def _left_out(alignment: Alignment, word: Word, item: list[Word]) -> list[Word]:
    """The words of the user's item that the claim's item, the one with `word`, does not use."""
    ours = [other for other in alignment.claim.words if other.group == word.group]
    return [said for said in item if not any(matches(other, said) for other in ours)]


def _takes_place(alignment: Alignment, other: Word, b: Word, said_a: Word, said_b: Word) -> bool:
    """Whether `other` has, beside `said_a`, the place that the claim gives to `b`."""
    plain, preposition = alignment.claim.is_plain, other.stance.preposition
    if are_rivals(said_b, other) and (plain or other.is_name or other.token.is_number):
        return preposition in (said_b.stance.preposition, b.stance.preposition)
    modifies = other.position == said_a.position - 1 and not other.in_subject
    if not plain or other.is_verb or b.is_verb or modifies or said_a.in_subject:
        return False
    later = max(said_a, said_b, key=lambda said: said.clause)
    return preposition == b.stance.preposition and not later.source.has_any("pointer", "theirs")


def wrong_subject(alignment: Alignment) -> Iterator[Objection]:
    """What "the mobile team owns", the user does not."""
    subject = [word for word in alignment.claim.words if word.in_subject]
    for word, said in alignment.pairs.items():
        both_main = word.position == word.source.verb and said.position == said.source.verb
        # "Opera is not for me" is read as "opera do not enjoy": its subject is what is liked.
        is_liked = said.stem == "enjoy" and not said.neighbour(1).form
        if (
            not both_main
            or word.stem != said.stem
            or is_liked
            or said.source.has_any("self", "own")
        ):
            continue
        theirs = [w for w in alignment.evidence.reading.in_clause(said.clause) if w.in_subject]
        unused = [w for w in theirs if not any(matches(ours, w) for ours in subject)]
        foreign = not said.stance.order and not all(w.token.among("ours") for w in theirs)
        if unused == theirs and foreign:
            yield "other_person", word
        elif unused and any(
            w in alignment.pairs and not alignment.pairs[w].in_subject for w in subject
        ):
            yield "contradicted", word
