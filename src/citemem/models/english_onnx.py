"""The default encoder, all-MiniLM-L6-v2, run on a graph of ours.

`training/english_graph.py` writes the graph, and a table of where its weights lie in the published
file. It loads sooner than the published graph, and can run many texts in one call.
"""

import json
import zlib
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from citemem.errors import ModelError
from citemem.models.embedding_onnx import BATCH_TOKENS, OnnxEmbedder, Vectors, open_session
from citemem.models.folders import model_folder
from citemem.text.words import latin_share

GRAPH = Path(__file__).with_name("english.onnx")
TENSORS = GRAPH.with_suffix(".json")
WORDS = "embeddings.word_embeddings.weight_quantized"
_PUBLISHED = (22_972_370, 0x2DABB8D6)
"""The published file's size, and a checksum of one byte in each 64 KB. All would take too long."""
_LONGEST_WORD = 100


class EnglishEncoder(OnnxEmbedder):
    _batch_tokens = BATCH_TOKENS

    def __init__(self, name: str, tokenizer: Path, weights: Path) -> None:
        try:
            self._vocabulary: dict[str, int] = json.loads(tokenizer.read_bytes())["model"]["vocab"]
            content = np.memmap(weights, mode="r")
            # Weights are read by their places, so any other file would give vectors of noise.
            if (len(content), zlib.crc32(content[:: 1 << 16].tobytes())) != _PUBLISHED:
                raise ValueError(f"{weights.name} is not the published file")
        except (OSError, ValueError, LookupError) as error:
            raise ModelError(
                f"{tokenizer.parent} is damaged ({error}). Delete {model_folder(tokenizer)}, "
                "and it is downloaded again."
            ) from error
        tensors: dict[str, NDArray[Any]] = {
            key: np.require(np.ndarray(shape, kind, content, offset), requirements="A")
            for key, (offset, kind, shape) in json.loads(TENSORS.read_bytes()).items()
        }
        self._words = tensors.pop(WORDS)
        self._session = open_session(GRAPH.read_bytes(), tensors, optimise=False)
        self.name, self.has_tokens, self._tokenizer_file = name, True, tokenizer
        self.ends = [self._vocabulary["[CLS]"], self._vocabulary["[SEP]"]]
        self._word_ids = lru_cache(maxsize=20_000)(self._split)

    def reads(self, text: str) -> bool:
        """The model finds all scripts but the Latin one alike."""
        return text.isascii() or latin_share(text) > 0.5

    def outputs(self, rows: list[list[int]]) -> list[Vectors]:
        """The graph's outputs, by place and then by row."""
        words = self._words[np.ascontiguousarray(np.transpose(rows))]
        places = np.arange(len(words), dtype=np.int64)[:, None]
        return list(self._session.run(None, {"words": words, "places": places}))

    def _run(self, rows: list[list[int]]) -> Vectors:
        return np.ascontiguousarray(self.outputs(rows)[0].swapaxes(0, 1))

    def _ids_of(self, words: list[str]) -> list[list[int]]:
        return list(map(self._word_ids, words))

    def _split(self, word: str) -> list[int]:
        """The longest known piece, again and again, as the tokenizer would take them.

        The tokenizer takes longer to load than the model, so it is kept for words beyond ASCII.
        """
        if word in self._vocabulary:
            return [self._vocabulary[word]]
        if not (word.isascii() and word.isprintable()) or len(word) > _LONGEST_WORD:
            return super()._ids_of([word])[0]
        ids, rest, mark = [], word.lower(), ""
        while rest:
            end = len(rest)
            # Each letter and digit is a piece, so one is always found.
            while mark + rest[:end] not in self._vocabulary:
                end -= 1
            ids.append(self._vocabulary[mark + rest[:end]])
            rest, mark = rest[end:], "##"
        return ids
