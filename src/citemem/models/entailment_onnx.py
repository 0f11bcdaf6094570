"""The entailment model (DeBERTa, He et al. 2021), run by ONNX Runtime with a small adapter.

Only safetensors weights are fetched. `entailment.onnx` is the model's graph without weights, which
`training/graph.py` writes. An adapter holds a low-rank correction for each matrix (LoRA, Hu et al.
2021) and a head that turns each token's state into scores; `training/adapter.py` fits one. The
corrected matrices are rounded to small integers on first use, and handed to the graph.
"""

import os
import re
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError, safe_open
from safetensors.numpy import load_file, save
from tokenizers import Tokenizer

from citemem.errors import ModelError, StoreError
from citemem.models.model_files import converted_folder
from citemem.store.files import write_atomically
from citemem.text.words import Span, storable

Floats = NDArray[np.float32]

GRAPH = Path(__file__).with_name("entailment.onnx")
START, SEPARATOR, UNKNOWN = 1, 2, 3
MOST_TOKENS, MOST_LABELS = 384, 16
LAYERS, HEADS, WIDTH = 12, 6, 384
MATRICES = {
    "query": "attention.self.query_proj",
    "key": "attention.self.key_proj",
    "value": "attention.self.value_proj",
    "mix": "attention.output.dense",
    "up": "intermediate.dense",
    "down": "output.dense",
}
NORMS = {"mixed": "attention.output.LayerNorm", "fed": "output.LayerNorm"}
WORDS = "deberta.embeddings.word_embeddings.weight"
_CHUNK = re.compile(r"\S{1,64}")
_LONGEST_HYPOTHESIS = 96
_WEEK = 7 * 86_400


class EntailmentModel:
    def __init__(self, tokenizer: Path, weights: Path) -> None:
        try:
            editable = Tokenizer.from_file(tokenizer)
            editable.padding = editable.truncation = None
            self._tokenizer = editable.compile()
            opened: Any = safe_open(weights, "numpy")
            self._file, self._words = opened, opened.get_slice(WORDS)
        except (SafetensorError, OSError, ValueError) as error:
            raise ModelError(
                f"{weights.parent} is damaged ({error}). Delete it, and it is downloaded again."
            ) from error
        self.files = (tokenizer, weights)
        self._session = cache(self._open)

    def tokens(self, text: str) -> list[tuple[int, Span]]:
        """Each token's id, with the characters that it stands for."""
        # The tokenizer reports no offsets, so it is given one word at a time.
        chunks = list(_CHUNK.finditer(storable(text)))
        encoded = self._tokenizer.encode_batch(
            [chunk[0].replace("’", "'") for chunk in chunks],
            add_special_tokens=False,
            encode_special_tokens=True,
        )
        return [
            token
            for chunk, pieces in zip(chunks, encoded, strict=True)
            for token in self._placed(pieces.ids, *chunk.span())
        ]

    def _placed(self, ids: list[int], start: int, end: int) -> Iterator[tuple[int, Span]]:
        lengths = [len((self._tokenizer.id_to_token(id) or "").lstrip("▁")) for id in ids]
        is_exact = sum(lengths) == end - start
        for id, length in zip(ids, lengths, strict=True):
            # A typed "[SEP]" is text, and must not act as the separator.
            yield max(id, UNKNOWN), (start, start + length if is_exact else end)
            start += length * is_exact

    def pair(self, premise: str, hypothesis: str) -> list[int]:
        """The row for two texts. Of a premise that does not fit, the end is kept."""
        second = [id for id, _ in self.tokens(hypothesis)][:_LONGEST_HYPOTHESIS]
        first = [id for id, _ in self.tokens(premise[-8 * MOST_TOKENS :])]
        return [START, *first[len(second) + 3 - MOST_TOKENS :], SEPARATOR, *second, SEPARATOR]

    def scores(self, adapter: Path, row: Sequence[int]) -> Floats:
        """Log-odds for each token, one column for each label. A pair's are its first token's."""
        places = np.arange(len(row))
        feed = {
            "words": self.word_vectors(row),
            "distances": distance_buckets(len(row)),
            "pairs": np.tile(places[:, None] - places + len(row) - 1, (HEADS, 1, 1)),
        }
        return np.asarray(self._session(adapter).run(None, feed)[0], np.float32)

    def word_vectors(self, row: Sequence[int]) -> Floats:
        """Read from the file one by one, so that its 200 MB of them stay on the disk."""
        return np.concatenate([self._words[id : id + 1] for id in row])

    def published(self, name: str) -> Floats:
        return np.asarray(self._file.get_tensor(name), np.float32)

    def _open(self, adapter: Path) -> Any:
        os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
        import onnxruntime

        weights = self._converted(adapter)
        values = [onnxruntime.OrtValue.ortvalue_from_numpy(one) for one in weights.values()]
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.log_severity_level = 3
        options.add_external_initializers(list(weights), values)
        return onnxruntime.InferenceSession(
            GRAPH.read_bytes(), options, providers=["CPUExecutionProvider"]
        )

    def _converted(self, adapter: Path) -> dict[str, NDArray[Any]]:
        """Converting takes a second, so the result is kept on the disk, if it can be."""
        source = adapter.read_bytes() + GRAPH.read_bytes() + bytes(self.files[1])
        file = converted_folder() / f"{adapter.stem}-{sha256(source).hexdigest()[:16]}.safetensors"
        with suppress(OSError, SafetensorError):
            return load_file(file)
        with np.load(adapter) as stored:
            weights = {name: np.ascontiguousarray(one) for name, one in self.weights(stored)}
        with suppress(OSError, StoreError):
            # Another installation may be using its own, so only old ones go.
            for other in file.parent.glob(f"{adapter.stem}-*.safetensors"):
                if other.stat().st_mtime < time.time() - _WEEK:
                    other.unlink()
            write_atomically(file, save(weights))
        return weights

    def weights(self, adapter: Mapping[str, Any]) -> Iterator[tuple[str, NDArray[Any]]]:
        """Every tensor that the graph lacks, by its name there."""
        positions = self.positions()
        yield from self._norm("words", "deberta.embeddings.LayerNorm")
        for number in range(LAYERS):
            layer = f"deberta.encoder.layer.{number}"
            for name, path in NORMS.items():
                yield from self._norm(f"{number}.{name}", f"{layer}.{path}")
            for name, path in MATRICES.items():
                ours = f"{number}.{name}"
                left, right = (adapter[f"{ours}.{side}"].astype(np.float32) for side in "LR")
                published = self.published(f"{layer}.{path}.weight")
                bias = self.published(f"{layer}.{path}.bias")
                yield from _rounded(ours, published + left @ right)
                yield f"{ours}.bias", bias
                if name in ("query", "key"):
                    yield f"{ours}.positions", positions @ published.T + bias
        for name in ("hidden.weight", "hidden.bias", "output.weight", "output.bias"):
            yield name, adapter[name].astype(np.float32)

    def positions(self) -> Floats:
        """The vector of each bucket of distance between two tokens."""
        raw = self.published("deberta.encoder.rel_embeddings.weight")
        scaled = (raw - raw.mean(1, keepdims=True)) / np.sqrt(raw.var(1, keepdims=True) + 1e-7)
        gain, bias = (tensor for _, tensor in self._norm("", "deberta.encoder.LayerNorm"))
        return np.asarray(scaled * gain + bias, np.float32)

    def _norm(self, ours: str, theirs: str) -> Iterator[tuple[str, Floats]]:
        for part in ("weight", "bias"):
            yield f"{ours}.{part}", self.published(f"{theirs}.{part}")


def distance_buckets(length: int) -> NDArray[np.int64]:
    """The bucket of each distance from `1 - length` to `length - 1`. Far ones share buckets."""
    distance = np.arange(1 - length, length)
    far = np.ceil(np.log(np.maximum(abs(distance), 128) / 128) / np.log(511 / 128) * 127) + 128
    return np.where(abs(distance) <= 128, distance, np.sign(distance) * far).astype(np.int64) + 256


def _rounded(name: str, matrix: Floats) -> Iterator[tuple[str, NDArray[Any]]]:
    """A matrix in 7 bits, with a scale for each row. With 8, sums overflow on older processors."""
    scales = np.abs(matrix).max(1) / 64
    yield f"{name}.weight", np.rint(matrix / scales[:, None]).astype(np.int8).T
    yield f"{name}.scales", scales
