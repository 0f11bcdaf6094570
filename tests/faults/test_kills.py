"""SIGKILL at a random step of an operation loses nothing, and leaves nothing to repair."""

import os
from collections import Counter
from itertools import count

import pytest
from databases import SERVER
from faults import operations
from faults.children import Child, Tripwire
from faults.scale import seeded, times

from citemem.importers import turns
from citemem.learn import schedule
from citemem.store import schema

_KILLS_A_PROFILE = 5


def attempt(operation, wire):
    """Gives the steps that the operation took, or None if it was killed."""

    def work(tell):
        wire.arm()
        operation.act(tell)
        tell(wire.disarm())

    operation.prepare()
    child = Child(work)
    told = child.wait()
    operation.check(told)
    return None if child.killed else told[-1]


def kill_often(kind_of, home, kills, *, each=_KILLS_A_PROFILE, before=lambda: None):
    """Only a kill that lands inside the operation counts. A run that ends measures it afresh."""
    rng, landed, steps = seeded(kind_of.__name__), Counter(), None
    for number in count():
        before()
        if number % each == 0:
            operation = kind_of(home, f"p{number}", rng)
        kinds = [kind for kind in Tripwire.KINDS if steps and steps.get(kind)]
        # Files are where no transaction helps, so they get twice the share.
        kind = rng.choice(kinds + ["file"] * ("file" in kinds)) if kinds else None
        step = kind and int(rng.random() * steps[kind] * 1.1)
        try:
            taken = attempt(operation, Tripwire(kind, step))
        except Exception as error:
            error.add_note(f"attempt {number}, killed at {kind} {step} of {steps}")
            raise
        steps = taken or steps
        landed[kind] += taken is None
        if landed.total() == kills:
            print(f"\n{kind_of.__name__}: {kills} kills in {number + 1} runs, {dict(+landed)}")
            return
        assert number < 10 * kills + 10, "the kills do not land"


@pytest.fixture(autouse=True)
def small_batches(monkeypatch):
    monkeypatch.setattr(schedule, "_MOST_TURNS", 2)
    monkeypatch.setattr(turns, "_BATCH_TURNS", 3)


@pytest.fixture
def own_database(request, monkeypatch):
    """On PostgreSQL, one that may be migrated. Gives a function that closes its connections."""
    if not SERVER:
        return lambda: None
    from citemem.store.postgres_pool import close_pools

    monkeypatch.setenv("CITEMEM_DATABASE_URL", request.getfixturevalue("databases").create())
    return close_pools


@pytest.mark.parametrize("name", ["Import", "Dream", "FileSync", "Erase"])
def test_a_killed_operation_loses_nothing(home, name):
    kill_often(getattr(operations, name), home, times(4, 100))


def test_a_store_killed_while_it_is_made_opens(home, own_database):
    def empty():
        own_database()
        if SERVER:
            import psycopg

            with psycopg.connect(os.environ["CITEMEM_DATABASE_URL"]) as connection:
                connection.execute("DROP SCHEMA IF EXISTS citemem CASCADE")

    kill_often(operations.Creation, home, times(2, 50), each=1, before=empty)


def test_a_killed_upgrade_happens_whole_or_not_at_all(home, own_database, monkeypatch):
    released, scripts = schema.VERSION, schema.scripts

    def with_later_ones(dialect, after):
        versions = range(max(after, released) + 1, schema.VERSION + 1)
        return [*scripts(dialect, after), *map(operations.Upgrade.script, versions)]

    class Upgrade(operations.Upgrade):
        def check(self, told):
            own_database()
            super().check(told)

    monkeypatch.setattr(schema, "VERSION", released)
    monkeypatch.setattr(schema, "scripts", with_later_ones)
    kill_often(Upgrade, home, times(2, 50))
