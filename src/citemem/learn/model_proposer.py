"""The proposer that asks a language model for typed operations with citations."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from citemem.gate.proposal import Proposal
from citemem.learn.guidance import guidance
from citemem.learn.model_reply import read_proposals, reply_schema
from citemem.learn.prompting import framed, packed, pieces, prompt_file
from citemem.learn.proposer import Exchange, Proposed
from citemem.ledger.replay import FactRow
from citemem.models.language import LanguageModel, UnusableReply
from citemem.store.workspace import Workspace
from citemem.text.headings import qualified
from citemem.text.machine import strip_machine
from citemem.text.terms import terms
from citemem.text.words import count_tokens

_CONTEXT_CHARS = 600
"""How much is shown of what comes before a passage: enough for the question that it answers."""
_LEAST_KNOWN_TOKENS = 300
_LEAST_REPLY_TOKENS = 600


class _Passage(NamedTuple):
    """A user's turn, or one piece of a long one, and its lines in the prompt."""

    turn: int
    text: str
    lines: str


class ModelProposer:
    def __init__(self, ws: Workspace, model: LanguageModel) -> None:
        self._model = model
        self._budget: int = ws.config["dream.batch_tokens"]
        self._mood: bool = ws.config["dream.mood"]
        mood = prompt_file("mood") if self._mood else ""
        self._instructions = f"{prompt_file('operations')}{mood}\n{guidance(ws)}"
        self._terms: dict[str, frozenset[str]] = {}

    def propose(self, batch: Sequence[Exchange], known: Sequence[FactRow]) -> Proposed:
        passages = (passage for exchange in batch for passage in _passages(exchange, self._budget))
        groups = list(packed(passages, lambda passage: count_tokens(passage.lines), self._budget))
        prompts = [self._prompt(group, known) for group in groups]
        self._model.refuse_if_beyond_any_run(self._instructions, prompts)
        answers = [self._ask(prompt, group) for prompt, group in zip(prompts, groups, strict=True)]
        # Weak models repeat themselves, and a repeat is not a second source.
        proposals = dict.fromkeys(proposal for answer in answers for proposal in answer.proposals)
        return Proposed(
            list(proposals),
            "\n".join(answer.reply for answer in answers),
            sum(answer.input_tokens for answer in answers),
            sum(answer.output_tokens for answer in answers),
        )

    def _ask(self, prompt: str, group: Sequence[_Passage]) -> Proposed:
        # Room for every sentence as a quote and as a claim, but not for a model that loops.
        room = _LEAST_REPLY_TOKENS + 6 * sum(count_tokens(passage.text) for passage in group)
        answer = self._model.ask(
            self._instructions,
            prompt,
            schema=reply_schema(mood=self._mood),
            max_tokens=min(room, 4096),
        )
        try:
            found = read_proposals(answer.text, {passage.turn: passage.text for passage in group})
        except ValueError:
            raise UnusableReply(
                f"The reply from {self._model.name} is not the list of operations that Dream "
                "asked for. Try again, or choose a stronger model.",
                answer.text,
            ) from None
        wanted: list[Proposal] = [each for each in found if self._mood or each.kind != "mood"]
        return Proposed(wanted, answer.text, answer.input_tokens, answer.output_tokens)

    def _prompt(self, group: Sequence[_Passage], known: Sequence[FactRow]) -> str:
        turns = "\n".join(passage.lines for passage in group)
        room = max(self._budget // 4, _LEAST_KNOWN_TOKENS)
        facts = []
        for fact in self._by_relevance(known, " ".join(passage.text for passage in group)):
            skill = fact.topic if fact.kind == "skill" else None
            text = fact.text if skill else qualified(fact.topic, fact.text)
            line = framed(id=fact.id, speaker=fact.speaker, skill=skill, text=text)
            if count_tokens(line) <= room:
                room -= count_tokens(line)
                facts.append(line)
            elif room < 20:
                break
        heading = ["Known facts:", *facts, ""] if facts else []
        return "\n".join([*heading, "Turns:", turns, "", "Reply with the operations, as JSON."])

    def _by_relevance(self, known: Sequence[FactRow], text: str) -> list[FactRow]:
        """Sort facts by the rare words that they share with the text, and then newest first."""
        said = set(terms(text))
        shared = {fact.id: said & self._terms_of(f"{fact.topic} {fact.text}") for fact in known}
        holders = Counter(term for found in shared.values() for term in found)

        def rank(fact: FactRow) -> tuple[float, int]:
            weights = (math.log(1 + len(known) / holders[term]) for term in shared[fact.id])
            return math.fsum(weights), fact.id

        return sorted(known, key=rank, reverse=True)

    def _terms_of(self, text: str) -> frozenset[str]:
        if text not in self._terms:
            self._terms[text] = frozenset(terms(text))
        return self._terms[text]


def _passages(exchange: Exchange, budget: int) -> Iterator[_Passage]:
    turn, previous = exchange
    text = strip_machine(turn.text)
    if not text.strip():
        return
    context = []
    if previous and previous.role == "assistant":
        context = [framed(role="assistant", text=_ending(previous.text))]
    day = turn.at and turn.at.date().isoformat()
    for piece in pieces(text, budget):
        line = framed(turn=turn.id, role="user", speaker=turn.speaker, date=day, text=piece)
        yield _Passage(turn.id, piece, "\n".join([*context, line]))
        context = [framed(turn=turn.id, role="user", already_read=_ending(piece))]


def _ending(text: str) -> str:
    return text if len(text) <= _CONTEXT_CHARS else "…" + text[-_CONTEXT_CHARS:]
