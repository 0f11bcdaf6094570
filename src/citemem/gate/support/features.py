"""Measuring what the rules left open: how near each unsaid word is to what the user did say."""

from __future__ import annotations

import math
from collections import Counter
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np

from citemem.gate.support.alignment import Alignment, are_rivals
from citemem.gate.support.conflicts import conflict, says
from citemem.gate.support.lexicon import lexicon
from citemem.gate.support.reading import Word

if TYPE_CHECKING:
    from citemem.models.embedding_onnx import OnnxEmbedder, TokenVectors, Vectors

_MOST_SENTENCES = 10


@dataclass(frozen=True)
class Part:
    """Numbers for one statement of a claim, and for each of its words that is unsaid."""

    whole: dict[str, float]
    gaps: dict[Word, dict[str, float]]


@lru_cache(maxsize=256)
def _read(embedder: OnnxEmbedder, text: str) -> TokenVectors:
    return embedder.embed_tokens([text])[0]


@lru_cache(maxsize=4096)
def _alone(embedder: OnnxEmbedder, word: str) -> Vectors:
    vector: Vectors = embedder.embed([word])[0]
    return vector


@lru_cache(maxsize=1)
def _commentary(embedder: OnnxEmbedder) -> Vectors:
    return embedder.embed(sorted(lexicon().forms["commentary"]))


class _Measurer:
    def __init__(self, alignment: Alignment, embedder: OnnxEmbedder) -> None:
        self.alignment, self.embedder, self.claim = alignment, embedder, alignment.claim
        evidence = alignment.evidence
        hits = Counter(said.sentence for said in alignment.pairs.values())
        chosen = sorted(range(len(evidence.texts)), key=lambda i: -hits[i])[:_MOST_SENTENCES]
        read = [_read(embedder, evidence.texts[i]) for i in chosen]
        whole = _read(embedder, " ".join(evidence.texts[i] for i in sorted(chosen)))
        self.sentences = np.stack([text.sentence for text in (*read, whole)])
        self.tokens = np.concatenate([text.vectors for text in (*read, whole)])
        self.claim_read = _read(embedder, self.claim.text)
        said = [word for word in evidence.reading.words if word.sentence in chosen]
        used = {word.stem for word in alignment.pairs.values()}
        self.spare = [word for word in said if word.stem not in used]
        self.sound = [word for word in alignment.pairs if word not in alignment.conflicts]

    def features(self) -> list[Part]:
        return [self._part(words) for words in self._statements()]

    def _whole(self, words: list[Word], gaps: int) -> dict[str, float]:
        sound = [word for word in words if word in self.sound]
        text = self.claim.text[min(w.token.start for w in words) : max(w.token.end for w in words)]
        opinion = any(word.token.among("observes", "attitude") for word in words[:2])
        return {
            "said": 0 if self.claim.is_plain else math.log1p(len(sound)),
            "share_said": len(sound) / max(1, len(sound) + gaps),
            "anything_said": bool(sound),
            "likeness": self._likeness(_read(self.embedder, text).sentence),
            "no_gaps": not gaps,
            "narrated": not self.claim.is_plain,
            "opinion": opinion,
            "first": words[0] is self.claim.words[0],
        }

    def _likeness(self, vector: Vectors) -> float:
        return float((self.sentences @ vector).max())

    def _gap(self, word: Word) -> dict[str, float]:
        return self._meaning(word) | self._place(word)

    def _meaning(self, word: Word) -> dict[str, float]:
        """How far the word is from anything that the user said."""
        evidence, form = self.alignment.evidence, word.token.form
        vector = _alone(self.embedder, form)
        fitting = [s for s in self.spare if not conflict(self.claim, word, evidence.reading, s)]
        prompted = any(says(token.stem, word.stem) for token in evidence.context)
        commentary = np.sort(_commentary(self.embedder) @ vector)[-3:].mean()
        return {
            "other_start": len(form) < 5 or all(form[:5] != s.token.form[:5] for s in fitting),
            "distance_in_context": 1 - self._in_context(word),
            "distance_from_gist": 1 - self._likeness(vector),
            "weight_in_claim": float(self.claim_read.sentence @ vector),
            "concreteness": 1 - float(commentary),
            "not_in_prompt": self.claim.is_plain or not prompted,
            "in_other_turn": word.stem in evidence.unheard,
        }

    def _in_context(self, word: Word) -> float:
        spans, token = self.claim_read.spans, word.token
        rows = [
            i for i, (start, end) in enumerate(spans) if start < token.end and end > token.start
        ]
        if not rows:
            return 0.0
        return float((self.claim_read.vectors[rows] @ self.tokens.T).max(axis=1).mean())

    def _place(self, word: Word) -> dict[str, float]:
        """What part the word plays, and whether another has its place in the user's sentence."""
        clauses = {said.clause for _, said in self.alignment.partners(word)}
        nearby = [said for said in self.spare if said.clause in clauses]
        plain = self.claim.is_plain
        return {
            "plain_and_replaced": plain and any(self._replaces(said, word) for said in nearby),
            "rival": any(are_rivals(word, said) for said in nearby),
            "plain_noun": plain and not word.is_verb,
            "crowding": 1 / (1 + len(self.spare)),
            "no_room": not self.spare,
        }

    def _replaces(self, said: Word, word: Word) -> bool:
        """Whether `said` stands beside the same neighbour as `word`: marine, molecular biology."""
        partners = self.alignment.partners(word)
        return not word.is_verb and any(
            word.position - ours.position == said.position - theirs.position in (-1, 1)
            for ours, theirs in partners
        )

    def _part(self, words: list[Word]) -> Part:
        gaps = [w for w in words if w not in self.sound and w not in self.alignment.implied]
        return Part(self._whole(words, len(gaps)), {word: self._gap(word) for word in gaps})

    def _statements(self) -> list[list[Word]]:
        """The claim's words by statement."""
        statements = [self.claim.words[:1]]
        for before, word in pairwise(self.claim.words):
            if _opens_statement(before, word):
                statements.append([])
            statements[-1].append(word)
        return statements


def measure(alignment: Alignment, embedder: OnnxEmbedder) -> list[Part]:
    """The features that the head decides by."""
    return _Measurer(alignment, embedder).features()


def _opens_statement(before: Word, word: Word) -> bool:
    """Whether "and" or "but" brings a clause, or what looks like a verb with its object."""
    if before.clause != word.clause:
        return word.source.opener.among("joins", "contrasts")
    inflected = word.token.past or word.token.form.endswith("s")
    takes_object = word.neighbour(1).is_content or word.neighbour(1).among("determiner", "own")
    return word.neighbour(-1).form == "and" and inflected and takes_object
