"""Every test gets its own home, and none of the developer's settings."""

import os
from datetime import UTC, datetime, timedelta

import pytest
from click.testing import CliRunner
from databases import SERVER, Databases
from hypothesis import HealthCheck, settings
from scripted_model import scripted  # noqa: F401

from citemem.actions.opening import OpenProfile
from citemem.store import connect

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


def pytest_collection_modifyitems(config, items):
    """With CITEMEM_TEST_DATABASE_URL the suite runs on PostgreSQL, less what that cannot change."""
    if SERVER:
        left_out = [
            item
            for item in items
            if item.get_closest_marker("sqlite_only") or item.get_closest_marker("no_database")
        ]
        config.hook.pytest_deselected(items=left_out)
        items[:] = [item for item in items if item not in left_out]


@pytest.fixture(scope="session")
def databases():
    if not SERVER:
        pytest.skip("needs PostgreSQL: set CITEMEM_TEST_DATABASE_URL=$(scripts/postgres start)")
    made = Databases()
    yield made
    made.close()


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch, request):
    for name in list(os.environ):
        if name.startswith("CITEMEM_") or name.endswith("_API_KEY"):
            monkeypatch.delenv(name)
    monkeypatch.setenv("CITEMEM_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("CITEMEM_DREAM_BACKGROUND", "0")
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    # That encoder is slow to load, so only the tests of other languages switch it on.
    monkeypatch.setenv("CITEMEM_MULTILINGUAL_MODEL", "none")
    (tmp_path / "work").mkdir()
    monkeypatch.chdir(tmp_path / "work")
    if SERVER:
        _use_postgres(request.getfixturevalue("databases"), tmp_path / "home", monkeypatch)
    return tmp_path / "home"


def _use_postgres(databases, home, monkeypatch):
    own = databases.start_test(home)
    monkeypatch.setenv("CITEMEM_DATABASE_URL", own)

    def address(config):
        named = config["database_url"]
        return databases.for_home(config.file.parent) if named == own else named

    monkeypatch.setattr(connect, "_address", address)


@pytest.fixture
def one_database(databases, monkeypatch):
    """Let all of a test's homes share one database, as the servers of one deployment do."""
    monkeypatch.setattr(connect, "_address", lambda config: config["database_url"])


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture
def notices():
    return []


@pytest.fixture
def ws(home, clock, notices):
    with OpenProfile(home, clock=clock, notify=notices.append) as workspace:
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
