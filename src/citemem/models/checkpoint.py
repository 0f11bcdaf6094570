"""A model that is published as safetensors, run by ONNX Runtime on a graph of ours.

Our graphs hold no weights; `training/graph.py` writes them. The model's matrices are rounded to
small integers on first use, and handed to the graph.
"""

import re
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError, safe_open
from safetensors.numpy import load_file, save
from tokenizers import Tokenizer

from citemem.errors import ModelError, StoreError
from citemem.models.embedding_onnx import open_session
from citemem.models.folders import converted_folder, model_folder
from citemem.store.files import write_atomically
from citemem.text.words import Span, storable

Floats: TypeAlias = NDArray[np.float32]
Tensors = Iterator[tuple[str, NDArray[Any]]]
"""The tensors that a graph lacks, by their names there."""

UNKNOWN = 3
"""The id of an unknown token. Those below it mark a row's start, end and padding."""
NORMS = {"mixed": "attention.output.LayerNorm", "fed": "output.LayerNorm"}
_CHUNK = re.compile(r"\S{1,64}")
_WEEK = 7 * 86_400


class Checkpoint:
    """`words` names the tensor of word vectors."""

    def __init__(self, tokenizer: Path, weights: Path, words: str) -> None:
        try:
            editable = Tokenizer.from_file(tokenizer)
            editable.padding = editable.truncation = None
            self.tokenizer = editable.compile()
            opened: Any = safe_open(weights, "numpy")
            self._file, self._words = opened, opened.get_slice(words)
        except (SafetensorError, OSError, ValueError) as error:
            raise ModelError(
                f"{weights.parent} is damaged ({error}). Delete {model_folder(weights)}, "
                "and it is downloaded again."
            ) from error
        self.files = (tokenizer, weights)

    def tokens(self, text: str) -> list[tuple[int, Span]]:
        """Each token's id, with the characters that it stands for."""
        # The tokenizer reports no offsets, so it is given one word at a time.
        chunks = list(_CHUNK.finditer(storable(text)))
        encoded = self.tokenizer.encode_batch(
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
        lengths = [len((self.tokenizer.id_to_token(id) or "").lstrip("▁")) for id in ids]
        is_exact = sum(lengths) == end - start
        for id, length in zip(ids, lengths, strict=True):
            # A typed "[SEP]" is text, and must not act as the separator.
            yield max(id, UNKNOWN), (start, start + length if is_exact else end)
            start += length * is_exact

    def word_vectors(self, row: Sequence[int]) -> Floats:
        """Read from the file one by one, so that its hundreds of MB of them stay on the disk."""
        return np.concatenate([self._words[id : id + 1] for id in row])

    def published(self, name: str) -> Floats:
        return np.asarray(self._file.get_tensor(name), np.float32)

    def norm(self, ours: str, theirs: str) -> Iterator[tuple[str, Floats]]:
        for part in ("weight", "bias"):
            yield f"{ours}.{part}", self.published(f"{theirs}.{part}")

    def session(self, graph: Path, tensors: Callable[[], Tensors], adapter: Path | None) -> Any:
        """The graph, ready to run. `adapter` is a file that the tensors depend on."""
        return open_session(graph.read_bytes(), self._converted(graph, tensors, adapter))

    def _converted(
        self, graph: Path, tensors: Callable[[], Tensors], adapter: Path | None
    ) -> dict[str, NDArray[Any]]:
        """Converting takes a second, so the result is kept on the disk, if it can be."""
        name = (adapter or graph).stem
        source = (adapter.read_bytes() if adapter else b"") + graph.read_bytes()
        digest = sha256(source + bytes(self.files[1])).hexdigest()
        file = converted_folder() / f"{name}-{digest[:16]}.safetensors"
        with suppress(OSError, SafetensorError):
            return load_file(file)
        weights = {key: np.ascontiguousarray(one) for key, one in tensors()}
        with suppress(OSError, StoreError):
            # Another installation may be using its own, so only old ones go.
            for other in file.parent.glob(f"{name}-*.safetensors"):
                if other.stat().st_mtime < time.time() - _WEEK:
                    other.unlink()
            write_atomically(file, save(weights))
        return weights


def rounded(name: str, matrix: Floats) -> Tensors:
    """A matrix in 7 bits, with a scale for each row. With 8, sums overflow on older processors."""
    scales = np.abs(matrix).max(1) / 64
    yield f"{name}.weight", np.rint(matrix / scales[:, None]).astype(np.int8).T
    yield f"{name}.scales", scales
