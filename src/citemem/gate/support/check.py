"""The support check: the user's very words first, then a few vetoes, then the entailment model."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from citemem.gate.support import judge
from citemem.gate.support.claims import first_person, lacks_subject
from citemem.gate.support.dialogue import Dialogue, checked_claim, checked_turns
from citemem.gate.support.passage import Reply, excerpts, passage
from citemem.gate.support.unsaid import times_as_heard, unsaid_name, unsaid_number
from citemem.gate.support.verdict import Support, verdict
from citemem.models import entailment
from citemem.text.sentences import sentences
from citemem.text.terms import term_set
from citemem.text.words import normalise

__all__ = ["Support", "check_support"]

_PAUSE = re.compile(r"[,;:、。.!]")
_LAST_LATIN_LETTER = "\u024f"
_BARE_ANSWER = 3


def check_support(claim: str, turns: Sequence[Mapping[str, Any]]) -> Support:
    """Say whether the user's own words in `turns` support `claim`.

    Each turn is `{"role", "text"}` with an optional `"speaker"`, oldest first. Only the role
    "user" can support a claim; the assistant's turn gives a short answer its meaning.
    """
    claim, dialogue = checked_claim(claim), Dialogue(checked_turns(turns))
    parts = [claim[start:end] for start, end in sentences(claim)] or [claim]
    weakest = verdict("verbatim")
    for sentence in dict.fromkeys(parts):
        found = _check_sentence(sentence, dialogue)
        if not found.supported:
            return found
        weakest = weakest if found.reason == "verbatim" else found
    return weakest


def _check_sentence(claim: str, dialogue: Dialogue) -> Support:
    """One speaker must have said all of it."""
    by_speaker = dialogue.replies_near(claim)
    found = verdict("not_said")
    for speaker, replies in by_speaker.items():
        found = _check_speaker(claim, speaker, replies, dialogue.names)
        if found.supported:
            return found
    own = [one for replies in by_speaker.values() for reply in replies for one in reply.sentences]
    return _explained(found, claim, " ".join(own), dialogue)


def _explained(refusal: Support, claim: str, own: str, dialogue: Dialogue) -> Support:
    """The refusal, or a plainer one if the claim's words are another's or nobody's."""
    wanted = term_set(first_person(claim)) - term_set(dialogue.names)
    missing = wanted - term_set(own)
    is_unsaid = refusal.reason in ("not_said", "added_detail")
    if not missing or not (is_unsaid or missing == wanted) or refusal.reason == "contradicted":
        return refusal
    if 2 * len(missing & dialogue.terms) >= max(len(missing) + 1, len(wanted)):
        return verdict("not_own_words")
    return verdict("not_said") if is_unsaid and missing == wanted else refusal


def _check_speaker(claim: str, speaker: str, replies: list[Reply], names: str) -> Support:
    own = [_bare(sentence) for reply in replies for sentence in reply.sentences]
    wording = first_person(claim, speaker)
    if _bare(claim).endswith(("?", "؟")):
        return verdict("not_asserted")
    # After "My brother is an engineer.", the words "Works at Acme." are not said of the user.
    may_be_anothers = lacks_subject(claim) and own[0] != _bare(claim)
    if _bare(claim) in own and not (may_be_anothers and entailment.entailment_model()):
        return verdict("verbatim")
    # What follows the sentence may take it back, which only the model can tell.
    if _bare(wording) == own[-1] or (_bare(wording) in own and not entailment.entailment_model()):
        return verdict("paraphrase")
    if _is_in_another_script(claim) and not any(_has_clause(one, _bare(claim)) for one in own):
        return verdict("doubtful")
    read = excerpts(wording, replies)
    heard = passage(read)
    if detail := unsaid_name(wording, f"{heard} {names}") or unsaid_number(wording, heard):
        return verdict("added_detail", detail)
    model = entailment.entailment_model()
    reason = judge.objection(model, heard, times_as_heard(wording, heard)) if model else "doubtful"
    if reason:
        return verdict("doubtful" if _is_in_another_script(claim) else reason)
    if any(_bare(claim) in sentence for sentence in own):
        return verdict("verbatim")
    return verdict("answer" if any(_answers(reply, wording) for reply in read) else "paraphrase")


def _bare(text: str) -> str:
    return normalise(text).strip("\"'*_ ,;").rstrip(".!。। ")


def _is_in_another_script(text: str) -> bool:
    """The model reads other scripts too poorly to judge anything but the user's own clause."""
    letters = [letter for letter in text if letter.isalpha()]
    return 2 * sum(letter > _LAST_LATIN_LETTER for letter in letters) >= len(letters)


def _has_clause(sentence: str, clause: str) -> bool:
    def between_pauses(text: str) -> str:
        return "|{}|".format("|".join(part.strip() for part in _PAUSE.split(text)))

    return between_pauses(clause) in between_pauses(sentence)


def _answers(reply: Reply, claim: str) -> bool:
    """Whether the claim rests on the turn before, as well as on the reply."""
    is_bare = len(reply.sentences[0].split()) <= _BARE_ANSWER
    borrowed = term_set(claim) & term_set(reply.prompt) - term_set(" ".join(reply.sentences))
    return bool(borrowed) or (is_bare and "?" in reply.prompt)
