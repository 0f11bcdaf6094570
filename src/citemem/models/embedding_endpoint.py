"""Embeddings from an OpenAI-compatible address."""

import http.client
import json
import os
import time
import urllib.error
import urllib.request
from collections.abc import Sequence
from typing import Any
from urllib.parse import urlsplit

import numpy as np

from citemem.errors import ModelError
from citemem.models.embedding_onnx import Vectors, unit

_OPENAI = "https://api.openai.com/v1"
_BATCH = 64
_TIMEOUT = 30.0
_WAITS = (0.5, 2.0, 8.0)


class EndpointEmbedder:
    """The key is `CITEMEM_EMBEDDING_API_KEY`; for OpenAI's own address, `OPENAI_API_KEY` too."""

    def __init__(self, model: str, base_url: str) -> None:
        self._model = model
        self._base = base_url.rstrip("/") or _OPENAI
        address = urlsplit(self._base)
        if address.scheme not in ("http", "https") or not address.hostname or not model:
            raise ModelError(
                "Set embedding.model to openai:NAME, and embedding.base_url to an http(s) address."
            )
        self._host = address.netloc.rpartition("@")[2]
        self.name = f"openai:{model}@{self._host}{address.path}"

    def reads(self, text: str) -> bool:
        return True

    def embed(self, texts: Sequence[str]) -> Vectors:
        batches = [list(texts[start : start + _BATCH]) for start in range(0, len(texts), _BATCH)]
        try:
            rows = [row for batch in batches for row in self._rows(batch)]
            vectors = np.array(rows, dtype=np.float32)
            if vectors.ndim != 2 or not vectors.size or not np.isfinite(vectors).all():
                raise ValueError
        except (ValueError, KeyError, TypeError):
            raise ModelError(f"{self._host} did not reply with a vector for each text.") from None
        return unit(vectors)

    def _rows(self, texts: list[str]) -> list[Any]:
        data = json.loads(self._post({"model": self._model, "input": texts}))["data"]
        by_place = {dict(item).get("index", at): item["embedding"] for at, item in enumerate(data)}
        return [by_place[place] for place in range(len(texts))]

    def _post(self, body: dict[str, Any]) -> bytes:
        request = urllib.request.Request(
            f"{self._base}/embeddings",
            json.dumps(body).encode(),
            {"Content-Type": "application/json"},
        )
        shared_key = os.environ.get("OPENAI_API_KEY") if self._base == _OPENAI else None
        if key := os.environ.get("CITEMEM_EMBEDDING_API_KEY") or shared_key:
            request.add_unredirected_header("Authorization", f"Bearer {key}")
        waits = list(_WAITS)
        while True:
            try:
                with urllib.request.urlopen(request, timeout=_TIMEOUT) as reply:
                    return bytes(reply.read())
            except urllib.error.HTTPError as error:
                error.close()
                if error.code != 429 or not waits:
                    raise ModelError(
                        f"{self._host} refused to embed (HTTP {error.code}). "
                        "Check embedding.model and the key."
                    ) from None
                time.sleep(waits.pop(0))
            except (OSError, http.client.HTTPException):
                raise ModelError(
                    f"{self._host} did not answer. Check embedding.base_url."
                ) from None
