"""Every test gets its own home, and none of the developer's settings."""

import os
from datetime import UTC, datetime, timedelta

import pytest
from click.testing import CliRunner
from hypothesis import HealthCheck, settings
from scripted_model import scripted  # noqa: F401

from citemem.store.workspace import Workspace

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


class Clock:
    """Moves on by a millisecond at each reading, and further when told."""

    def __init__(self):
        self.now = datetime(2026, 6, 1, 12, tzinfo=UTC)

    def __call__(self):
        self.now += timedelta(milliseconds=1)
        return self.now

    def advance(self, **span):
        self.now += timedelta(**span)


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    for name in list(os.environ):
        if name.startswith("CITEMEM_") or name.endswith("_API_KEY"):
            monkeypatch.delenv(name)
    monkeypatch.setenv("CITEMEM_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    (tmp_path / "work").mkdir()
    monkeypatch.chdir(tmp_path / "work")
    return tmp_path / "home"


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture
def notices():
    return []


@pytest.fixture
def ws(home, clock, notices):
    with Workspace(home, clock=clock, notify=notices.append) as workspace:
        yield workspace


@pytest.fixture
def memory(home):
    from citemem import Memory

    with Memory(home) as opened:
        yield opened


@pytest.fixture
def cli():
    """Run a command in this process, and check its exit status."""
    from citemem.cli.app import app

    def run(*arguments, status=0, input=None):
        words = [str(argument) for argument in arguments]
        result = CliRunner().invoke(app, words, input=input, catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result

    return run
