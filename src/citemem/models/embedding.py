"""Choosing the embedding model. Importing this module loads nothing heavy."""

from __future__ import annotations

import sys
from functools import cache
from typing import TYPE_CHECKING

from citemem.errors import ModelError

if TYPE_CHECKING:
    from citemem.models.embedding_onnx import OnnxEmbedder

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"
_DEFAULT_REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"


@cache
def default_embedder() -> OnnxEmbedder | None:
    """The default model, or None, said once, if it is neither here nor can be fetched."""
    from citemem.models.embedding_files import model_files

    try:
        files = model_files(DEFAULT_MODEL, _DEFAULT_REVISION)
        from citemem.models.embedding_onnx import OnnxEmbedder

        return OnnxEmbedder(f"{DEFAULT_MODEL}@{_DEFAULT_REVISION[:8]}", *files)
    except ModelError as error:
        print(f"citemem: {error} Going by words alone.", file=sys.stderr)
        return None
