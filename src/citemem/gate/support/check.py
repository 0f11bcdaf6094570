"""The support check: verbatim words first, then the rules, then the learned head."""

from collections.abc import Mapping, Sequence
from typing import Any

from citemem.gate.support import verbatim
from citemem.gate.support.alignment import Alignment, align
from citemem.gate.support.claim_reading import people, read_claim
from citemem.gate.support.dialogue import (
    Sentence,
    Turn,
    checked_claim,
    checked_turns,
    own_sentences,
    split,
)
from citemem.gate.support.evidence import gather
from citemem.gate.support.implied import add_implied
from citemem.gate.support.objections.rules import objection
from citemem.gate.support.tokens import tokenise
from citemem.gate.support.verdict import Support, verdict
from citemem.models.embedding import default_embedder
from citemem.text.words import normalise

__all__ = ["Support", "check_support"]

_MOST_WORDS = 60
_NARROW_MISS = 1.5


def check_support(claim: str, turns: Sequence[Mapping[str, Any]]) -> Support:
    """Say whether the user's own words in `turns` support `claim`.

    Each turn is `{"role", "text"}` with an optional `"speaker"`, oldest first. Only the role
    "user" can support a claim; the assistant's turn gives a short answer its meaning.
    """
    claim, dialogue = checked_claim(claim), checked_turns(turns)
    weakest = verdict("verbatim")
    for sentence in dict.fromkeys(split(claim) or [claim]):
        found = _check_sentence(sentence, dialogue)
        if not found.supported:
            return found
        weakest = weakest if found.reason == "verbatim" else found
    return weakest


def is_said_outright(part: str, sentence: str) -> bool:
    """Whether, by the rules alone, a piece of the user's sentence holds without the rest."""
    ruling = by_rules(part, [Turn("user", sentence, "")], "")
    return isinstance(ruling, Support) and ruling.supported


def _check_sentence(claim: str, turns: list[Turn]) -> Support:
    speakers = dict.fromkeys(turn.speaker for turn in turns if turn.role == "user")
    if not speakers:
        return verdict("not_own_words")
    for speaker in speakers:
        ruling = by_rules(claim, turns, speaker)
        found = ruling if isinstance(ruling, Support) else _by_head(ruling)
        if found.supported:
            return found
    if found.reason == "not_said" and _said_by_another(claim, turns):
        return verdict("not_own_words")
    return found


def by_rules(text: str, turns: list[Turn], speaker: str) -> Support | Alignment:
    """The verdict if rules settle it; otherwise the alignment, for the head to judge."""
    spoken = [turn.text for turn in turns if turn.role == "user" and turn.speaker == speaker]
    own = [sentence for turn in spoken for sentence in own_sentences(turn)]
    whole = [sentence for sentence in own if verbatim.same_words(text, sentence.text)]
    if whole:
        return verdict("verbatim" if _is_asserted(whole[-1]) else "not_asserted")
    if not verbatim.is_english(text, turns[-1].text):
        return verdict("verbatim" if verbatim.foreign_clause(text, own) else "doubtful")
    evidence = gather(text, turns, speaker)
    others = {turn.speaker for turn in turns} - {speaker, ""}
    claim = read_claim(text, people(speaker, others, " ".join(evidence.texts)))
    if claim.about_listener:
        return verdict("other_person")
    if len(claim.words) > _MOST_WORDS:
        return verdict("doubtful")
    alignment = align(claim, evidence)
    if not alignment.pairs and (claim.is_plain or not claim.words or not evidence.reading.words):
        return verdict("not_said")
    add_implied(alignment)
    if broken := objection(alignment):
        reason, word = broken
        return verdict(reason, claim.quote(word))
    if not alignment.pairs or alignment.missing or alignment.conflicts or _is_scattered(alignment):
        return alignment
    return _accepted(alignment)


def _is_asserted(sentence: Sentence) -> bool:
    return sentence.meant and not verbatim.only_asks(sentence.text)


def _is_scattered(alignment: Alignment) -> bool:
    """Whether one clause of the claim is pieced together from several sentences."""
    places = {(word.clause, said.sentence) for word, said in alignment.pairs.items()}
    return len(places) > len({clause for clause, _ in places})


def _accepted(alignment: Alignment) -> Support:
    evidence = alignment.evidence
    if any(said.sentence in evidence.answers for said in alignment.pairs.values()):
        return verdict("answer")
    quoted = any(normalise(alignment.claim.text) in normalise(text) for text in evidence.texts)
    return verdict("verbatim" if quoted else "paraphrase")


def _by_head(alignment: Alignment) -> Support:
    embedder = default_embedder()
    if embedder is None:
        return verdict("doubtful" if alignment.pairs else "not_said")
    from citemem.gate.support.features import measure
    from citemem.gate.support.head import head

    features = measure(alignment, embedder)
    margin = head().margin(features)
    if margin >= 0:
        return _accepted(alignment)
    costs = head().costs(features)
    if not alignment.pairs:
        return verdict("not_said")
    if margin > -_NARROW_MISS or not costs:
        return verdict("doubtful")
    worst = max(costs, key=costs.__getitem__)
    return verdict(alignment.conflicts.get(worst, "added_detail"), alignment.claim.quote(worst))


def _said_by_another(claim: str, turns: list[Turn]) -> bool:
    """Whether the claim's words stand in the turns, only not as the user's own."""
    wanted = {token.stem for token in tokenise(claim) if token.is_content} - {"user"}
    for turn in turns:
        own = " ".join(s.text for s in own_sentences(turn.text)) if turn.role == "user" else ""
        text, own = turn.text.casefold(), own.casefold()
        found = [stem for stem in wanted if stem in text]
        if len(found) * 2 >= len(wanted) and any(stem not in own for stem in found):
            return True
    return False
