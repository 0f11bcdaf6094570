"""A sentence encoder run on this machine by ONNX Runtime."""

import os
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

from citemem.errors import ModelError
from citemem.text.words import Span, storable

Vectors: TypeAlias = NDArray[np.float32]
_Result = TypeVar("_Result")

MAX_TOKENS = 256
_MAX_CHARACTERS = 12 * MAX_TOKENS
_WORD_BATCH = 64
_WORD = re.compile(r"[\u2e80-\u9fff]|[^\W_\u2e80-\u9fff]+|\S")


@dataclass(frozen=True)
class TokenVectors:
    """A text as the model read it. `spans[i]` is the word that `vectors[i]` is a piece of."""

    vectors: Vectors
    spans: list[Span]
    sentence: Vectors


def unit(vectors: Vectors) -> Vectors:
    lengths = np.sqrt(np.add.reduce(vectors * vectors, axis=-1, keepdims=True))
    return np.asarray(vectors / np.maximum(lengths, 1e-9), dtype=np.float32)


class OnnxEmbedder:
    """Mean-pooled unit vectors of a text's first `MAX_TOKENS` tokens.

    Each text is run alone, and several at once on threads. A quantised model scales its numbers
    by the whole batch, so in a batch a text's vector would depend on its neighbours.
    """

    def __init__(
        self,
        name: str,
        tokenizer: Path,
        weights: Path,
        *,
        latin_only: bool = False,
        content: bytes | None = None,
    ) -> None:
        """`content` is run in place of what the file `weights` holds."""
        os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
        import onnxruntime
        from tokenizers import Tokenizer, Truncation

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.log_severity_level = 3
        try:
            editable = Tokenizer.from_file(tokenizer)
            editable.padding = None
            editable.truncation = Truncation(max_length=MAX_TOKENS)
            self._tokenizer = editable.compile()
            self._session = onnxruntime.InferenceSession(
                content or str(weights), options, providers=["CPUExecutionProvider"]
            )
        except Exception as error:  # ONNX Runtime's errors share no base class.
            raise ModelError(f"{weights} could not be loaded: {error}") from error
        self.name, self.files = name, (tokenizer, weights)
        self._inputs = {node.name for node in self._session.get_inputs()}
        self._output = [self._session.get_outputs()[0].name]
        self.has_tokens = len(self._session.get_outputs()[0].shape) == 3
        self._latin_only = latin_only
        self.ends = self._tokenizer.encode("").ids

    def reads(self, text: str) -> bool:
        """Whether the model knows this text's script.

        An English model finds all other scripts alike.
        """
        if text.isascii() or not self._latin_only:
            return True
        letters = [character for character in text if character.isalpha()]
        return 2 * sum(letter < "\u0250" for letter in letters) > len(letters)

    def embed(self, texts: Sequence[str]) -> Vectors:
        """One row for each text."""
        rows = _on_threads(self._sentence, texts)
        return unit(np.stack(rows)) if rows else np.zeros((0, 0), np.float32)

    def embed_tokens(self, texts: Sequence[str]) -> list[TokenVectors]:
        """Each text's unit token vectors, without the model's start and end marks."""
        return _on_threads(self._tokens, texts)

    def embed_words(self, words: Sequence[str]) -> Vectors:
        """A unit vector for each word. Those of equally many pieces run together, for speed."""
        pieces = [encoded.ids for encoded in self._tokenizer.encode_batch(list(words))]
        found: dict[int, Vectors] = {}
        for length in set(map(len, pieces)):
            alike = [place for place, ids in enumerate(pieces) if len(ids) == length]
            for start in range(0, len(alike), _WORD_BATCH):
                places = alike[start : start + _WORD_BATCH]
                try:
                    states = self._run([pieces[place] for place in places])
                except Exception as error:  # ONNX Runtime's errors share no base class.
                    raise ModelError(f"{self.name} cannot embed a batch: {error}") from error
                pooled = states[:, 1:-1].sum(axis=1) if self.has_tokens else states
                found.update(zip(places, pooled, strict=True))
        return unit(np.stack([found[place] for place in range(len(words))]))

    def _sentence(self, text: str) -> Vectors:
        ids = self._tokenizer.encode(_readable(text), encode_special_tokens=True).ids
        states = self.states(ids)
        return states if states.ndim == 1 else states.sum(axis=0)

    def _tokens(self, text: str) -> TokenVectors:
        pairs = self.pieces(text)[: MAX_TOKENS - 2]
        states = self.states([self.ends[0], *(id for id, _ in pairs), self.ends[-1]])
        return TokenVectors(unit(states[1:-1]), [s for _, s in pairs], unit(states.sum(axis=0)))

    def pieces(self, text: str) -> list[tuple[int, Span]]:
        """Each token's id, with the word that it is a piece of."""
        # The tokenizer reports no offsets, so it is given one word at a time.
        words = list(_WORD.finditer(_readable(text)))
        pieces = self._tokenizer.encode_batch([w[0] for w in words], add_special_tokens=False)
        return [(id, w.span()) for w, piece in zip(words, pieces, strict=True) for id in piece.ids]

    def states(self, ids: list[int], types: list[int] | None = None) -> Vectors:
        """The model's output for one row of tokens."""
        states: Vectors = self._run([ids], types)[0]
        return states

    def _run(self, rows: list[list[int]], types: list[int] | None = None) -> Vectors:
        row = np.array(rows, dtype=np.int64)
        feed = {
            "input_ids": row,
            "attention_mask": np.ones_like(row),
            "token_type_ids": np.array([types], np.int64) if types else np.zeros_like(row),
        }
        outputs = self._session.run(self._output, {name: feed[name] for name in self._inputs})
        return np.asarray(outputs[0], dtype=np.float32)


def _readable(text: str) -> str:
    return storable(text[:_MAX_CHARACTERS])


def _on_threads(work: Callable[[str], _Result], texts: Sequence[str]) -> list[_Result]:
    threads = min(_thread_count(), len(texts) // 4)
    if threads < 2:
        return [work(text) for text in texts]
    from concurrent.futures import ThreadPoolExecutor

    with ThreadPoolExecutor(threads) as pool:
        return list(pool.map(work, texts))


def _thread_count() -> int:
    asked = os.environ.get("OMP_NUM_THREADS", "")
    return int(asked) if asked.isdecimal() else min(os.cpu_count() or 1, 8)
