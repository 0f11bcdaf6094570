"""The claim has a word that the user did not say, and that no paraphrase can supply."""

from collections.abc import Iterator

from citemem.gate.support.alignment import Alignment, Objection, are_rivals
from citemem.gate.support.reading import Word


def names_and_numbers(alignment: Alignment) -> Iterator[Objection]:
    """Two people may share a name from the turn before. An assistant's counts for nothing."""
    evidence = alignment.evidence
    shared = {token.stem for token in evidence.context} if evidence.between_people else set()
    for word in alignment.missing:
        is_name = word.is_name and (word.token.start > 0 or word.stem in word.stance.owner)
        if (is_name or word.token.is_number) and word.stem not in shared:
            yield ("contradicted" if _has_rival(alignment, word) else "added_detail"), word


def rivals(alignment: Alignment) -> Iterator[Objection]:
    """The user said "dog" where the claim says "cat"."""
    for word in alignment.missing:
        if _has_rival(alignment, word):
            yield "contradicted", word


def _has_rival(alignment: Alignment, word: Word) -> bool:
    clauses = {said.clause for _, said in alignment.partners(word)}
    return any(are_rivals(word, said) for clause in clauses for said in alignment.spare(clause))


def people(alignment: Alignment) -> Iterator[Objection]:
    """A relative or a calling that the user never named."""
    for word in alignment.missing:
        named = word.token.among("person", "role") and not word.is_verb
        if named and word.stem != "character" and not alignment.evidence.between_people:
            yield ("other_person" if word.in_subject else "added_detail"), word


def habits(alignment: Alignment) -> Iterator[Objection]:
    """Once is not often."""
    for word in alignment.missing:
        said = (said for _, said in alignment.partners(word))
        if word.token.among("frequency") and not any(map(_recurs, said)):
            yield "added_detail", word


def _recurs(said: Word) -> bool:
    clause = said.source
    rate = said.token.is_number and said.neighbour(1).form in ("a", "per")
    on_weekdays = any(token.form.endswith("days") for token in clause.tokens)
    return said.stance.order or clause.has_any("frequency", "standing") or rate or on_weekdays


def decisive_verbs(alignment: Alignment) -> Iterator[Objection]:
    """Being in Kyoto, or wanting to see it, is too near to living there for a model to judge."""
    for word in alignment.missing:
        if word.token.among("decisive") and (word.is_verb or word.stem == "old"):
            other_verb = any(said.stance.verb for _, said in alignment.partners(word))
            if other_verb or word.stem == "live":
                yield "doubtful", word


def extra_items(alignment: Alignment) -> Iterator[Objection]:
    """A paraphrase needs an original: "and dust" has none if the user's every word is used."""
    for word in alignment.missing:
        clauses = {said.clause for _, said in alignment.partners(word)}
        if word.is_verb or any(alignment.spare(clause) for clause in clauses):
            continue
        place = (word.group, word.stance.preposition)
        if not any((w.group, w.stance.preposition) == place for w in alignment.pairs):
            yield "added_detail", word
