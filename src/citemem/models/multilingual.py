"""Finding the encoder for languages other than English. Importing this loads nothing heavy."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from citemem.errors import ModelError
from citemem.models.model_files import downloaded_files, is_offline, model_files

if TYPE_CHECKING:
    from citemem.models.multilingual_onnx import MultilingualEncoder

MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
REVISION = "e8f8c211226b894fcb81acc59f3b34ba3efd5f42"
NAME = f"{MODEL}@{REVISION[:8]}"
_WEIGHTS = ["model.safetensors"]
_FETCHING = (
    f"Your words are not all in English, so {MODEL} (480 MB) is being downloaded, once, "
    "to read them on this machine."
)
_WITHOUT_IT = (
    "Without it, only English is understood. CITEMEM_MULTILINGUAL_MODEL may name its folder, "
    "or be `none` to do without."
)

_failed: set[str] = set()
"""A download that failed is not tried again by this process."""
_is_wanted: ContextVar[Callable[[], bool]] = ContextVar("is_wanted", default=lambda: True)


@contextmanager
def only_if(is_wanted: Callable[[], bool]) -> Iterator[None]:
    """Act as if the encoder were not here, unless it is wanted. That is asked once, if need be."""
    token = _is_wanted.set(cache(is_wanted))
    try:
        yield
    finally:
        _is_wanted.reset(token)


def is_switched_off() -> bool:
    return _source().lower() == "none"


def is_downloaded() -> bool:
    return _files() is not None


def encoder() -> MultilingualEncoder | None:
    """The encoder, if it is on this machine. This downloads nothing."""
    files = _files()
    return _load(*files) if files and _is_wanted.get()() else None


def encoder_for(text: str) -> MultilingualEncoder | None:
    """The encoder, if it is on this machine and the text is not English."""
    from citemem.text.english import is_foreign, may_be_foreign

    may_serve = may_be_foreign(text) and is_downloaded() and _is_wanted.get()()
    return encoder() if may_serve and is_foreign(text) else None


def fetch(notify: Callable[[str], None]) -> MultilingualEncoder | None:
    """The encoder, downloaded if need be, or None, said once, if it cannot be had."""
    source = _source()
    if not (is_downloaded() or is_switched_off() or source in _failed):
        if source == MODEL and not is_offline():
            notify(_FETCHING)
        try:
            model_files(source, REVISION, _WEIGHTS)
        except ModelError as error:
            _failed.add(source)
            notify(f"{error} {_WITHOUT_IT}")
    files = _files()
    return _load(*files) if files else None


def _source() -> str:
    return os.environ.get("CITEMEM_MULTILINGUAL_MODEL") or MODEL


def _files() -> tuple[Path, Path] | None:
    return None if is_switched_off() else downloaded_files(_source(), REVISION, _WEIGHTS)


@cache
def _load(tokenizer: Path, weights: Path) -> MultilingualEncoder | None:
    from citemem.models.multilingual_onnx import MultilingualEncoder

    try:
        return MultilingualEncoder(NAME, tokenizer, weights)
    except ModelError as error:
        print(f"citemem: {error}", file=sys.stderr)
        return None
