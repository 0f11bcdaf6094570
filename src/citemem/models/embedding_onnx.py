"""A sentence encoder run on this machine by ONNX Runtime."""

import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property, partial
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

from citemem.errors import ModelError
from citemem.text.words import Span, storable

Vectors: TypeAlias = NDArray[np.float32]
_Result = TypeVar("_Result")

MAX_TOKENS = 256
BATCH_TOKENS = 256
"""Enough to spread the cost of reading the weights, and few enough for the processor's cache."""
_MAX_CHARACTERS = 12 * MAX_TOKENS
_WORD = r"[\u2e80-\u9fff]|[^\W_\u2e80-\u9fff]+|\S"
_ASCII_WORD = r"[A-Za-z0-9]+|\S"
"""The same for ASCII, and much quicker to compile."""


class TokenVectors(NamedTuple):
    """A text as the model read it. `spans[i]` is the word that `vectors[i]` is a piece of."""

    vectors: Vectors
    spans: list[Span]
    sentence: Vectors


def unit(vectors: Vectors) -> Vectors:
    lengths = np.sqrt(np.vecdot(vectors, vectors))[..., None]
    return np.asarray(vectors / np.maximum(lengths, 1e-9), dtype=np.float32)


def open_session(
    model: Path | bytes, tensors: Mapping[str, NDArray[Any]] | None = None, *, optimise: bool = True
) -> Any:
    """A session on one thread. A graph of ours comes with the tensors that it lacks."""
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.log_severity_level = 3
    if not optimise:
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    if tensors:
        values = list(map(onnxruntime.OrtValue.ortvalue_from_numpy, tensors.values()))
        options.add_external_initializers(list(tensors), values)
    return onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])


class OnnxEmbedder:
    """Mean-pooled unit vectors of a text's first `MAX_TOKENS` tokens."""

    _batch_tokens = 0
    """How many tokens may share a call. A published quantised model scales its numbers by the whole
    batch, which would make a text's vector depend on its neighbours, so each text runs alone."""

    def __init__(self, name: str, tokenizer: Path, weights: Path) -> None:
        self.name, self._tokenizer_file = name, tokenizer
        self.ends: list[int] = self._tokenizer.encode("").ids
        try:
            self._session = open_session(weights)
        except Exception as error:  # ONNX Runtime's errors share no base class.
            raise ModelError(f"{weights} could not be loaded: {error}") from error
        self._inputs = {node.name for node in self._session.get_inputs()}
        self._output = [self._session.get_outputs()[0].name]
        self.has_tokens = len(self._session.get_outputs()[0].shape) == 3

    @cached_property
    def _tokenizer(self) -> Any:
        from tokenizers import Tokenizer, Truncation

        try:
            editable = Tokenizer.from_file(self._tokenizer_file)
            editable.padding = None
            editable.truncation = Truncation(max_length=MAX_TOKENS)
            return editable.compile()
        except Exception as error:  # Nor do the tokenizer's.
            raise ModelError(f"{self._tokenizer_file} could not be loaded: {error}") from error

    def reads(self, text: str) -> bool:
        return True

    def embed(self, texts: Sequence[str]) -> Vectors:
        """One row for each text."""
        rows = [self._tokenizer.encode(_readable(t), encode_special_tokens=True).ids for t in texts]
        states = self._states(rows, self._batch_tokens, self._sum)
        return unit(np.stack(states)) if states else np.zeros((0, 0), np.float32)

    def embed_tokens(self, texts: Sequence[str]) -> list[TokenVectors]:
        """Each text's unit token vectors, without the model's start and end marks."""
        pieces = [self.pieces(text)[: MAX_TOKENS - 2] for text in texts]
        rows = [[self.ends[0], *[id for id, _ in pairs], self.ends[-1]] for pairs in pieces]
        found = self._states(rows, self._batch_tokens, _tokens_and_sentences)
        return [
            TokenVectors(tokens, [span for _, span in pairs], sentence)
            for pairs, (tokens, sentence) in zip(pieces, found, strict=True)
        ]

    def embed_words(self, words: Sequence[str]) -> Vectors:
        """A unit vector for each word. They run together whatever the model, for speed."""
        rows = [encoded.ids for encoded in self._tokenizer.encode_batch(list(words))]
        return unit(np.stack(self._states(rows, BATCH_TOKENS, partial(self._sum, marks=False))))

    def pieces(self, text: str) -> list[tuple[int, Span]]:
        """Each token's id, with the word that it is a piece of."""
        # The tokenizer reports no offsets, so it is given one word at a time.
        words = list(re.finditer(_ASCII_WORD if text.isascii() else _WORD, _readable(text)))
        pieces = self._ids_of([word[0] for word in words])
        return [(id, word.span()) for word, ids in zip(words, pieces, strict=True) for id in ids]

    def _ids_of(self, words: list[str]) -> list[list[int]]:
        return [each.ids for each in self._tokenizer.encode_batch(words, add_special_tokens=False)]

    def _sum(self, states: Vectors, *, marks: bool = True) -> Vectors:
        return (states if marks else states[:, 1:-1]).sum(axis=1) if self.has_tokens else states

    def _states(
        self, rows: list[list[int]], most: int, reduce: Callable[[Vectors], Iterable[_Result]]
    ) -> list[_Result]:
        """What `reduce` makes of each row's states. Rows of one length run up to `most` tokens."""
        by_length = defaultdict(list)
        for place, row in enumerate(rows):
            by_length[len(row)].append(place)
        batches: list[list[int]] = []
        for length, places in by_length.items():
            size = max(1, most // length)
            batches += (places[start : start + size] for start in range(0, len(places), size))

        def run(places: list[int]) -> Iterable[tuple[int, _Result]]:
            try:
                states = self._run([rows[place] for place in places])
            except Exception as error:  # ONNX Runtime's errors share no base class.
                raise ModelError(f"{self.name} cannot embed a batch: {error}") from error
            return zip(places, reduce(states), strict=True)

        found = dict(chain.from_iterable(_on_threads(run, batches)))
        return [found[place] for place in range(len(rows))]

    def _run(self, rows: list[list[int]]) -> Vectors:
        """The model's output for rows of one length."""
        ids = np.array(rows, dtype=np.int64)
        feed = {
            "input_ids": ids,
            "attention_mask": np.ones_like(ids),
            "token_type_ids": np.zeros_like(ids),
        }
        outputs = self._session.run(self._output, {name: feed[name] for name in self._inputs})
        return np.asarray(outputs[0], dtype=np.float32)


def _tokens_and_sentences(states: Vectors) -> Iterable[tuple[Vectors, Vectors]]:
    return zip(unit(states[:, 1:-1]), unit(states.sum(axis=1)), strict=True)


def _readable(text: str) -> str:
    return storable(text[:_MAX_CHARACTERS])


def _on_threads(work: Callable[[list[int]], _Result], batches: list[list[int]]) -> list[_Result]:
    if len(batches) < 8 or (threads := min(_thread_count(), len(batches) // 4)) < 2:
        return list(map(work, batches))
    from concurrent.futures import ThreadPoolExecutor

    with ThreadPoolExecutor(threads) as pool:
        return list(pool.map(work, batches))


def _thread_count() -> int:
    asked = os.environ.get("OMP_NUM_THREADS", "")
    return int(asked) if asked.isdecimal() else min(os.cpu_count() or 1, 8)
