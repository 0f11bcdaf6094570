"""Measuring what the rules left open: how near each unsaid word is to what the user did say."""

from __future__ import annotations

import math
from collections import Counter
from dataclasses import dataclass
from functools import lru_cache
from os.path import commonprefix
from typing import TYPE_CHECKING

import numpy as np

from citemem.gate.support.alignment import Alignment, are_rivals
from citemem.gate.support.conflicts import conflict, says
from citemem.gate.support.lexicon import lexicon
from citemem.gate.support.reading import Word

if TYPE_CHECKING:
    from citemem.models.embedding_onnx import OnnxEmbedder, TokenVectors, Vectors

_MOST_SENTENCES = 10
_MOST_WORDS = 150


@dataclass(frozen=True)
class Features:
    """Numbers for the claim as a whole, and for each word that is unsaid or in conflict."""

    claim: dict[str, float]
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
        self.said = sorted(said, key=lambda word: -hits[word.sentence])[:_MOST_WORDS]
        used = {word.token.stem for word in alignment.pairs.values()}
        self.spare = [word for word in self.said if word.token.stem not in used]
        self.sound = [word for word in alignment.pairs if word not in alignment.conflicts]

    def features(self) -> Features:
        gaps = [*self.alignment.missing, *self.alignment.conflicts]
        return Features(self._whole(len(gaps)), {word: self._gap(word) for word in gaps})

    def _whole(self, gaps: int) -> dict[str, float]:
        pairs = self.alignment.pairs
        places = {(word.clause, said.sentence) for word, said in pairs.items()}
        scattered = len(places) > len({clause for clause, _ in places})
        return {
            "said": math.log1p(len(self.sound)),
            "share_said": len(self.sound) / max(1, len(self.sound) + gaps),
            "nothing_said": not self.sound,
            "likeness": self._likeness(self.claim_read.sentence),
            "short": self.claim.is_short,
            "short_and_scattered": self.claim.is_short and scattered,
            "observation": self.claim.is_observation,
        }

    def _likeness(self, vector: Vectors) -> float:
        return float((self.sentences @ vector).max())

    def _gap(self, word: Word) -> dict[str, float]:
        return self._meaning(word) | self._place(word) | self._part(word)

    def _meaning(self, word: Word) -> dict[str, float]:
        """How near the word comes to anything that the user said in the same spirit."""
        evidence, form = self.alignment.evidence, word.token.form
        vector = _alone(self.embedder, form)
        fitting = [s for s in self.spare if not conflict(self.claim, word, evidence.reading, s)]
        nearest = max(
            (float(_alone(self.embedder, s.token.form) @ vector) for s in fitting), default=0
        )
        commentary = np.sort(_commentary(self.embedder) @ vector)[-3:].mean()
        return {
            "nearest": nearest,
            "synonym": max(0.0, nearest - 0.55),
            "same_start": any(len(commonprefix([form, s.token.form])) > 4 for s in fitting),
            "nearest_in_context": self._in_context(word),
            "near_gist": self._likeness(vector),
            "weight_in_claim": float(self.claim_read.sentence @ vector),
            "commentary": float(commentary),
            "in_prompt": any(says(t.stem, word.token.stem) for t in evidence.context),
            "in_other_turn": word.token.stem in evidence.unheard,
            "conflict": word in self.alignment.conflicts,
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
        is_main = word.position == self.claim.reading.clauses[word.clause].verb
        short = self.claim.is_short
        return {
            "in_short": short,
            "short_verb": short and is_main,
            "short_name_like": short
            and not word.is_verb
            and word.token.stem not in lexicon().known,
            "main_verb": is_main,
            "opinion": word.token.among("observes", "attitude"),
            "rival": any(are_rivals(word, said) for said in nearby),
            "room": math.log1p(len(self.spare)),
            "no_room": not self.spare,
        }

    def _part(self, word: Word) -> dict[str, float]:
        """How well the word's own part of the claim is borne out: a tacked-on part is not."""
        part = self._words_of_part(word)
        sound = sum(other in self.sound for other in part)
        counted = sum(other not in self.alignment.implied for other in part)
        text = self.claim.text[min(w.token.start for w in part) : max(w.token.end for w in part)]
        likeness = self._likeness(_read(self.embedder, text).sentence)
        later = part[0] is not self.claim.words[0]
        return {
            "part_said": sound / max(1, counted),
            "part_unsaid": not sound,
            "part_likeness": likeness,
            "part_length": math.log(max(1, counted)),
            "later_part": later,
            "later_part_unsaid": later and not sound,
            "later_part_likeness": likeness if later else 0.0,
        }

    def _words_of_part(self, word: Word) -> list[Word]:
        """The words of one statement. A claim holds a new one wherever "and" opens a clause."""
        clauses = self.claim.reading.clauses
        starts = [
            0,
            *(i for i, clause in enumerate(clauses) if clause.opener.among("joins", "contrasts")),
        ]
        first = max(start for start in starts if start <= word.clause)
        end = min((start for start in starts if start > word.clause), default=len(clauses))
        return [other for other in self.claim.words if first <= other.clause < end]


def measure(alignment: Alignment, embedder: OnnxEmbedder) -> Features:
    """The features that the head decides by."""
    return _Measurer(alignment, embedder).features()
