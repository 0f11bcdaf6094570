"""Seeing a dentist is not being one, and liking dogs is not having one."""

from collections.abc import Iterator

from citemem.gate.support.alignment import Alignment, Objection
from citemem.gate.support.reading import Word
from citemem.gate.support.stance import SELF
from citemem.gate.support.tokens import stem_among


def not_oneself(alignment: Alignment) -> Iterator[Objection]:
    """What the claim says that the user is or has, they must have said so of themselves."""
    for word, said in alignment.pairs.items():
        # One who has a manager does not manage.
        if word.is_verb and said.possessed and said.token.among("person", "role"):
            yield "other_person", word
        is_head = not word.neighbour(1).is_content and word.neighbour(1).form != "of"
        if word.is_verb or not is_head or not any(t.among("self") for t in word.source.subject):
            continue
        place = (word.stance.verb, word.stance.preposition)
        perfect = any(token.past or token.form == "been" for token in word.source.tokens[2:])
        if place in (("be", ""), ("work", "as")) and not word.stance.order:
            borne_out = _is_said_of_self(word, said)
        elif place in (("have", ""), ("own", "")) and not perfect:
            borne_out = word.stem != said.stem or _is_had(said)
        else:
            continue
        if not borne_out or (word.stem == said.stem and _only_describes(alignment, said)):
            yield "not_said", word


def _is_said_of_self(word: Word, said: Word) -> bool:
    stance, clause = said.stance, said.source
    if said.is_verb or stance.preposition == "as" or said.token.is_number or said.token.past:
        return True
    if word.stem != said.stem or (
        word.token.form != said.token.form and not said.token.among("role")
    ):
        # Another form of the word: "allergic" for "allergy", but not "economist" for "economics".
        subject_matter = stance.preposition == "for" or stem_among(stance.verb, "studies")
        return said.possessed or not subject_matter
    if said.possessed or (stance.verb in ("have", "get") and said.token.among("role", "person")):
        return False
    of_self = clause.has_any("self", "own") if said.in_subject else _has_own_subject(said)
    linked = not stance.verb or stem_among(stance.verb, "being")
    return of_self and linked and stance.preposition in ("", "like", "of")


def _has_own_subject(said: Word) -> bool:
    subject = said.source.subject
    return not subject or any(token.among("self", "own") for token in subject)


def _is_had(said: Word) -> bool:
    stance = said.stance
    if said.possessed or said.in_subject or said.is_verb or stance.owner != SELF:
        return True
    if stance.preposition == "as" or said.stem in ("friend", "colleague"):
        return True
    if stance.preposition == "with":
        return not stance.verb or stem_among(stance.verb, "endures")
    kept = not stance.verb or (stem_among(stance.verb, "having", "results") and not stance.order)
    return kept and stance.preposition not in ("about", "for")


def _only_describes(alignment: Alignment, said: Word) -> bool:
    """Whether the word merely describes the next one, as in "dog walker" and "vegan cafe"."""
    head = next((w for w in alignment.spare(said.clause) if w.position == said.position + 1), None)
    if head is None or head.is_name or head.is_verb:
        return False
    token = head.token
    if not token.is_content or token.is_number or token.past or token.form.endswith("ing"):
        return False
    # A vegan mum is vegan, though a PhD student has no PhD.
    is_speaker = said.stance.verb in ("be", "") and token.among("person", "role")
    is_aside = token.form in ("last", "next", "today", "diet")
    return not is_aside and not (is_speaker and not said.token.capital)
