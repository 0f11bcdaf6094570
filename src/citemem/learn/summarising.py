"""The two ways to a summary: ask a model, or pick the sentences that cover the most."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from citemem.gate.planted import planted_instruction
from citemem.learn.compaction_parts import Said
from citemem.learn.prompting import framed, packed, pieces, prompt_file
from citemem.models.language import LanguageModel, UnusableReply
from citemem.text.ownwords import own_spans
from citemem.text.sentences import sentences
from citemem.text.terms import terms
from citemem.text.words import count_tokens

_LEAST_TOKENS, _MOST_TOKENS = 60, 300
_SHARE = 0.25
_LONGEST_SENTENCE = 400
_USER_WEIGHT = 2.0
_EDGE_WEIGHT = 1.5


def written_summary(model: LanguageModel, said: Sequence[Said], budget: int) -> str:
    """Have a model write the summary.

    A turn past the budget takes several calls, a paragraph each.
    """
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
    turns = [list(_sentences(turn)) for turn in said]
    counts = Counter(term for turn in turns for term in {t for each in turn for t in each.terms})
    found = [each for turn in turns for each in turn]
    # What opens a conversation and what ends it tell the most about it.
    for edge in {0, len(found) - 1} if found else ():
        found[edge] = found[edge]._replace(weight=found[edge].weight * _EDGE_WEIGHT)
    chosen = [found[index] for index in sorted(_pick(found, counts))]
    return "\n".join(
        f"{who}: {' '.join(each.text for each in run)}"
        for who, run in groupby(chosen, lambda each: each.who)
    )


def _sentences(turn: Said) -> Iterator[_Sentence]:
    who = " ".join((turn.speaker or turn.role.capitalize()).split())
    for start, end in own_spans(turn.text):
        own = turn.text[start:end]
        # A pasted log can repeat one line a hundred thousand times.
        for sentence in dict.fromkeys(own[first:last] for first, last in sentences(own)):
            text = " ".join(sentence.split())
            if len(text) > _LONGEST_SENTENCE:
                text = text[:_LONGEST_SENTENCE] + "…"
            if words := frozenset(terms(text)):
                yield _Sentence(who, text, words, _USER_WEIGHT if turn.role == "user" else 1.0)


def _pick(found: Sequence[_Sentence], counts: Counter[str]) -> Iterator[int]:
    """Pick the sentences with the most recurring words for their length, skipping near repeats."""
    sizes = [count_tokens(each.text) for each in found]
    room = min(max(_SHARE * sum(sizes), _LEAST_TOKENS), _MOST_TOKENS)

    def worth(index: int) -> float:
        recurring = math.fsum(math.sqrt(counts[term]) for term in found[index].terms)
        return found[index].weight * recurring / math.sqrt(sizes[index] + 10)

    covered: set[str] = set()
    for index in sorted(range(len(found)), key=worth, reverse=True):
        sentence = found[index]
        is_new = 2 * len(sentence.terms - covered) >= len(sentence.terms)
        if room > 0 and is_new and not planted_instruction(sentence.text):
            room -= sizes[index]
            covered |= sentence.terms
            yield index
