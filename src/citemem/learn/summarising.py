"""The two ways to a summary: ask a model, or pick the sentences that cover the most."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from citemem.gate.planted import planted_instruction
from citemem.learn.compaction_parts import Said
from citemem.learn.prompting import framed, packed, pieces, prompt_file
from citemem.models.language import LanguageModel, UnusableReply
from citemem.recall.terms import terms
from citemem.text.ownwords import own_spans
from citemem.text.sentences import sentences
from citemem.text.words import count_tokens

_LEAST_TOKENS, _MOST_TOKENS = 60, 300
_SHARE = 0.25
_LONGEST_SENTENCE = 400
_USER_WEIGHT = 2.0
_EDGE_WEIGHT = 1.5


def written_summary(model: LanguageModel, said: Sequence[Said], budget: int) -> str:
    """A turn past the budget is read in several calls, which give a paragraph each."""
    turns = [each._replace(text=piece) for each in said for piece in pieces(each.text, budget)]
    prompts = [
        "\n".join(["Turns:", *(framed(**each._asdict()) for each in group), "", "Summarise them."])
        for group in packed(turns, lambda each: count_tokens(each.text), budget)
    ]
    instructions = prompt_file("compaction")
    model.refuse_if_beyond_any_run(instructions, prompts)
    text = "\n\n".join(model.ask(instructions, prompt).text.strip() for prompt in prompts)
    if planted_instruction(text):
        raise UnusableReply(
            f"The summary from {model.name} holds a planted instruction, so it was not stored. "
            "Try again, or set compaction.model to none.",
            text,
        )
    return text


class _Sentence(NamedTuple):
    who: str
    text: str
    terms: frozenset[str]
    weight: float


def picked_summary(said: Sequence[Said]) -> str:
    """Sentences in their order, each under its speaker's name. Empty if none says anything."""
    found = list({each.text: each for turn in said for each in _sentences(turn)}.values())
    # What opens a conversation and what ends it tell the most about it.
    for edge in {0, len(found) - 1} if found else ():
        found[edge] = found[edge]._replace(weight=found[edge].weight * _EDGE_WEIGHT)
    chosen = [found[index] for index in sorted(_pick(found))]
    return "\n".join(
        f"{who}: {' '.join(each.text for each in run)}"
        for who, run in groupby(chosen, lambda each: each.who)
    )


def _sentences(turn: Said) -> Iterator[_Sentence]:
    who = " ".join((turn.speaker or turn.role.capitalize()).split())
    for start, end in own_spans(turn.text):
        own = turn.text[start:end]
        for first, last in sentences(own):
            text = " ".join(own[first:last].split())
            if len(text) > _LONGEST_SENTENCE:
                text = text[:_LONGEST_SENTENCE] + "…"
            if words := frozenset(terms(text)):
                yield _Sentence(who, text, words, _USER_WEIGHT if turn.role == "user" else 1.0)


def _pick(found: Sequence[_Sentence]) -> Iterator[int]:
    """Again and again, the sentence that adds the most recurring words for its length."""
    sizes = [count_tokens(each.text) for each in found]
    room = min(max(_SHARE * sum(sizes), _LEAST_TOKENS), _MOST_TOKENS)
    counts = Counter(term for each in found for term in each.terms)
    worth: dict[str, float] = {term: count**0.5 for term, count in counts.items()}

    def gain(index: int) -> float:
        added = sum(worth[term] for term in sorted(found[index].terms))
        return float(found[index].weight * added / (sizes[index] + 10) ** 0.5)

    # Only the best few can ever be picked, which keeps a huge turn cheap.
    left = sorted(range(len(found)), key=gain, reverse=True)[:100]
    while left and room > 0:
        best = max(left, key=gain)
        if not gain(best):
            return
        left.remove(best)
        if not planted_instruction(found[best].text):
            room -= sizes[best]
            worth |= dict.fromkeys(found[best].terms, 0.0)
            yield best
