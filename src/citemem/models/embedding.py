"""Choosing the embedding model. Importing this module loads nothing heavy."""

from __future__ import annotations

import os
import sys
from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING, Protocol

from citemem.errors import ModelError

if TYPE_CHECKING:
    from citemem.models.embedding_onnx import OnnxEmbedder, Vectors

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"
DEFAULT_REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
_DEFAULT_WEIGHTS = ["onnx/model_quantized.onnx"]
"""Our graph fits only this file, though the cache may also hold the model in other forms."""


class Embedder(Protocol):
    name: str
    """Differs whenever the vectors would."""

    def embed(self, texts: Sequence[str]) -> Vectors:
        """A unit vector for each text. May raise ModelError."""

    def reads(self, text: str) -> bool:
        """False for a script that the model is known not to understand."""


@cache
def default_embedder() -> OnnxEmbedder | None:
    """The default model, or None, said once, if it is neither here nor can be fetched."""
    from citemem.models.model_files import model_files

    try:
        files = model_files(DEFAULT_MODEL, DEFAULT_REVISION, _DEFAULT_WEIGHTS)
        from citemem.models.english_onnx import EnglishEncoder

        return EnglishEncoder(f"{DEFAULT_MODEL}@{DEFAULT_REVISION[:8]}", *files)
    except ModelError as error:
        _say_unavailable(error)
        return None


def embedder_for(setting: str, base_url: str = "") -> Embedder | None:
    """The model that `embedding.model` names, or None if it is `none` or is unavailable."""
    name = setting.strip()
    if name.lower() == "none":
        return None
    if name.lower() in ("", "default", DEFAULT_MODEL.lower()):
        return default_embedder()
    return _other_embedder(name, base_url)


@cache
def _other_embedder(name: str, base_url: str) -> Embedder | None:
    from citemem.models.embedding_endpoint import EndpointEmbedder
    from citemem.models.embedding_onnx import OnnxEmbedder
    from citemem.models.model_files import model_files

    try:
        if name.lower().startswith("openai:"):
            return EndpointEmbedder(name.partition(":")[2], base_url)
        tokenizer, weights = model_files(name)
        return OnnxEmbedder(f"{os.path.basename(name)}@{_fingerprint(weights)}", tokenizer, weights)
    except ModelError as error:
        _say_unavailable(error)
        return None


def _fingerprint(weights: os.PathLike[str]) -> str:
    """A checksum of the weights, which tells apart two models of the same name."""
    import zlib

    checksum = 0
    with open(weights, "rb") as file:
        while chunk := file.read(1 << 20):
            checksum = zlib.crc32(chunk, checksum)
    return f"{checksum:08x}"


def _say_unavailable(error: ModelError) -> None:
    print(f"citemem: {error} Going by words alone.", file=sys.stderr)
