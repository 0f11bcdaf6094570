import gc
import os
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest import mock

import pytest
from faults.life import assert_sound, fill

from citemem import Memory


@cache
def _warm_up():
    """Import and compile everything once, so that a forked process starts on its real work."""
    with TemporaryDirectory() as folder, mock.patch.dict(os.environ):
        if os.environ.pop("CITEMEM_DATABASE_URL", None):
            import citemem.store.postgres
            import citemem.store.search_postgres  # noqa: F401
        with Memory(Path(folder, "home")) as memory:
            fill(memory, Path(folder))
            memory.erase(1)
            assert_sound(memory)
    # A collection would touch, and so copy, every page after each fork.
    gc.collect()
    gc.freeze()


@pytest.fixture(autouse=True)
def warm(home, monkeypatch):
    monkeypatch.setenv("CITEMEM_EMBEDDING_MODEL", "none")
    _warm_up()
