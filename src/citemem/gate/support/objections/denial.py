"""The user said the words, but denied, limited or withdrew them."""

from collections import Counter
from collections.abc import Iterator

from citemem.gate.support.alignment import Alignment, Objection, are_rivals
from citemem.gate.support.reading import Word
from citemem.gate.support.stance import SELF, Polarity

_CORRECTION_REACH = 4


def conflicts(alignment: Alignment) -> Iterator[Objection]:
    """One conflict sinks a plain claim. In a narrated one a stray match may be to blame."""
    paired = Counter(word.clause for word in alignment.pairs)
    failed = Counter(word.clause for word in alignment.conflicts)
    for word, reason in alignment.conflicts.items():
        denied = reason == "contradicted"
        most = failed[word.clause] * 2 > paired[word.clause]
        states = not word.clause or word.source.opener.among("joins", "contrasts")
        telling = failed[word.clause] > 1 or (not word.clause and (word.is_verb or denied))
        value = word.is_name or word.token.is_number
        if (
            alignment.claim.is_plain
            or (denied and value)
            or (most and telling and (states or denied))
        ):
            yield reason, word


def unsaid_negation(alignment: Alignment) -> Iterator[Objection]:
    """A claim that denies something needs the user to have denied it."""
    for words in alignment.claim.reading.members.values():
        denied = [word for word in words if word.stance.polarity in (Polarity.NO, Polarity.ENDED)]
        if not denied or not (alignment.claim.is_plain or words[0].source.has_any("negator")):
            continue
        paired = [word for word in denied if word in alignment.pairs]
        affirmed = [word for word in paired if _is_affirmed(word, alignment.pairs[word])]
        if not paired:
            yield "not_said", denied[0]
        elif len(affirmed) * 2 > len(paired) or any(word.is_verb for word in affirmed):
            yield "contradicted", affirmed[0]


def _is_affirmed(word: Word, said: Word) -> bool:
    return word.stance.polarity is Polarity.NO and said.stance.polarity is Polarity.YES


def dropped_condition(alignment: Alignment) -> Iterator[Objection]:
    """What holds "if I get the job", or "just this once", does not simply hold."""
    claim = alignment.claim
    if claim.is_observation or any(c.opener.among("conditions") for c in claim.reading.clauses):
        return
    used = Counter(said.clause for said in alignment.pairs.values())
    for word, said in alignment.pairs.items():
        if said.possessed or used[said.clause] * 2 <= len(alignment.pairs):
            continue
        conditions = alignment.evidence.reading.conditions.get(said.clause, [])
        one_off = said.stance.order and said.source.has_any("one_off")
        if one_off or any(condition not in used for condition in conditions):
            yield "not_asserted", word


def dropped_limit(alignment: Alignment) -> Iterator[Objection]:
    """No red meat is not no meat, and no coffee after six is not no coffee."""
    for word, said in alignment.pairs.items():
        denied = word.stance.polarity is said.stance.polarity is Polarity.NO
        if denied and any(_limits(spare, said) for spare in alignment.spare(said.clause)):
            yield "added_detail", word


def _limits(spare: Word, said: Word) -> bool:
    if spare.is_verb or spare.in_subject or spare.token.among("medium", "framing", "attitude"):
        return False
    if spare.position == said.position - 1:
        return not said.is_verb and not spare.token.past
    own_phrase = (
        spare.position > said.position and spare.stance.preposition != said.stance.preposition
    )
    how_long = spare.token.form in ("years", "months", "ages")
    return own_phrase and not how_long and spare.stance.preposition in _LIMITING


_LIMITING = ("after", "before", "on", "at", "in", "during", "without", "until")


def denied_after(alignment: Alignment) -> Iterator[Objection]:
    """A bare "but we don't" or "not any more" undoes the clause before it."""
    reading = alignment.evidence.reading
    for word, said in alignment.pairs.items():
        number = said.clause + 1
        if number == len(reading.clauses) or reading.in_clause(number) or said.stance.owner != SELF:
            continue
        bare = reading.clauses[number]
        undoes = bare.has("formerly") or (bare.has("not") and bare.has("i", "we", "anymore"))
        if undoes and word.stance.polarity is Polarity.YES and not word.stance.past:
            yield "contradicted", word


def corrected(alignment: Alignment) -> Iterator[Objection]:
    """The user replaced the word in the next breath: "on Tuesday, sorry, Wednesday"."""
    clauses = alignment.evidence.reading.clauses
    for word, said in alignment.pairs.items():
        cued = False
        for number in range(said.clause + 1, len(clauses))[:_CORRECTION_REACH]:
            cued = cued or any(token.among("corrects") for token in clauses[number].tokens[:3])
            new = [w for w in alignment.spare(number) if not w.token.among("corrects")]
            affirmed = len(new) == 1 and new[0].stance.polarity is Polarity.YES
            if cued and affirmed and are_rivals(said, new[0]):
                yield "contradicted", word
