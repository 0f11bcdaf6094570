import ast
import gzip
import os
import re
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from releases.test_releases import RELEASES, assert_whole

import citemem
from citemem import CitememError, Memory
from citemem.config import Config
from citemem.errors import BusyError, StoreError
from citemem.recall.state import index_of
from citemem.store import schema
from citemem.store.connect import profile_exists, profile_names
from citemem.store.workspace import Workspace


@pytest.fixture
def admin(databases):
    """A superuser's view of the test's database, past the wall."""
    import psycopg

    with psycopg.connect(os.environ["CITEMEM_DATABASE_URL"], autocommit=True) as connection:
        yield connection


@pytest.fixture
def owner(databases, monkeypatch):
    """Go through an ordinary account that owns a database, as a deployment does."""
    import psycopg

    name, url = f"citemem_test_{os.urandom(4).hex()}", urlsplit(databases.create())
    with psycopg.connect(url.geturl(), autocommit=True) as connection:
        connection.execute(
            f"CREATE EXTENSION vector; CREATE ROLE {name} LOGIN PASSWORD 'pw-{name}'"
        )
        connection.execute(f"GRANT CREATE ON DATABASE {url.path[1:]} TO {name}")
        own = url._replace(netloc=f"{name}:pw-{name}@{url.hostname}:{url.port or 5432}")
        monkeypatch.setenv("CITEMEM_DATABASE_URL", own.geturl())
        yield
        connection.execute(f"DROP OWNED BY {name}; DROP ROLE {name}")


@pytest.mark.parametrize("release", RELEASES, ids=lambda folder: folder.name)
def test_a_releases_database_opens_whole(owner, home, release, cli):
    import psycopg

    with psycopg.connect(os.environ["CITEMEM_DATABASE_URL"], autocommit=True) as connection:
        connection.execute(gzip.decompress((release / "postgres.sql.gz").read_bytes()))
    # A hook reads the old index until it is rebuilt, so the migration must carry its terms over.
    with Workspace(home, light=True) as hook:
        assert index_of(hook).postings(["berlin"], 10)["berlin"]
    assert_whole(home, release, cli)


def cut_connections(admin):
    admin.execute(
        "SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity "
        "WHERE datname = current_database() AND application_name = 'citemem'"
    )


@pytest.mark.parametrize("account", ["admin", "owner"])
def test_a_query_that_forgets_the_profile_still_sees_only_its_own(home, request, account):
    request.getfixturevalue(account)
    for name in ("ana", "ben"):
        with Memory(home, profile=name) as memory:
            memory.record("chat", "user", f"I am {name}.")
    with Workspace(home, profile="ana") as ana, Workspace(home, profile="ben") as ben:
        for _ in range(8):  # They share pooled connections, and prepared statements.
            assert ana.db.column("SELECT text FROM turns") == ["I am ana."]
            assert ben.db.column("SELECT text FROM turns") == ["I am ben."]
        assert ana.db.run("DELETE FROM turns WHERE profile = 'ben'") == 0
        assert ana.db.run("DELETE FROM directory WHERE profile = 'ben'") == 0
        with pytest.raises(StoreError, match="row-level security"):
            ana.db.run("INSERT INTO marks VALUES ('ben', 'planted', 'x')")
        assert ana.db.check() == []


def test_a_table_without_its_wall_is_reported(owner, ws):
    ws.db.run("ALTER TABLE turns NO FORCE ROW LEVEL SECURITY")
    assert ws.db.check() == ["row-level security is off for turns"]


def test_profiles_are_listed_and_a_stateless_open_writes_no_file(admin, home):
    for name in ("ben", "ana"):
        Workspace(home, profile=name, files=False).close()
    assert profile_names(home, Config(home)) == ["ana", "ben"]
    assert not profile_exists(home, Config(home), "cem")
    assert not home.exists()


def test_open_profiles_hold_no_connection(admin, home):
    opened = [Workspace(home, profile=f"p{n}", files=False) for n in range(50)]
    assert all(not ws.frozen for ws in opened)


def test_cut_connections_are_replaced_unseen(admin, memory):
    memory.remember("I like tea.")
    cut_connections(admin)
    memory.remember("I keep bees.")
    assert len(memory.facts()) == 2


def test_a_holder_that_lost_its_lock_cannot_commit(admin, ws):
    with ws.db.lock("dream", 0):
        cut_connections(admin)
        for _ in range(2):
            with pytest.raises(StoreError, match="was lost"):
                ws.db.set_mark("late", "write")
    assert ws.db.mark("late") is None


def test_a_lock_keeps_out_others_of_its_profile_until_its_holder_dies(home, ws):
    script = (
        "from citemem.store.workspace import Workspace\n"
        "with Workspace().db.lock('dream', 0): print(flush=True); input()"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", script], **pipes) as holder:
        holder.stdout.readline()
        with pytest.raises(BusyError), ws.db.lock("dream", 0.05):
            pass
        with Workspace(home, profile="other") as other, other.db.lock("dream", 0):
            pass
        holder.kill()
    with ws.db.lock("dream", 10), ws.db.lock("dream", 0):
        pass


def test_threads_that_share_a_profile_take_turns_at_its_lock(ws):
    def try_lock():
        with ws.db.lock("dream", 0):
            pass

    with ws.db.lock("dream", 0), ThreadPoolExecutor(1) as pool:
        assert isinstance(pool.submit(try_lock).exception(), BusyError)


def test_more_writers_than_connections_get_each_number_once(home, ws):
    start = threading.Barrier(30)

    def take(_):
        with Workspace(home) as own:
            start.wait()
            return own.db.next_id("thing")

    with ThreadPoolExecutor(30) as pool:
        assert sorted(pool.map(take, range(30))) == list(range(1, 31))


def test_those_who_wait_for_one_profile_hold_up_no_other(admin, home, ws):
    def wait(_):
        with ws.db.lock("profile", 60):
            pass

    with ThreadPoolExecutor(25) as pool, ws.db.lock("profile", 0):
        waiting = [pool.submit(wait, number) for number in range(25)]
        with Workspace(home, profile="other", timeout=5) as other:
            assert other.db.next_id("thing") == 1
    assert [each.result() for each in waiting] == [None] * 25


def test_a_swallowed_failure_is_not_taken_for_a_commit(admin, ws):
    with pytest.raises(StoreError), ws.db.transaction():
        ws.db.set_mark("half", "done")
        with pytest.raises(StoreError):
            ws.db.run("SELECT nothing")
    assert ws.db.mark("half") is None


def test_a_store_from_a_newer_release_is_refused_untouched(databases, home, monkeypatch):
    import psycopg

    url = databases.create()
    with psycopg.connect(url, autocommit=True) as connection:
        connection.execute("CREATE SCHEMA citemem; CREATE TABLE citemem.format (version BIGINT)")
        connection.execute(f"INSERT INTO citemem.format VALUES ({schema.VERSION + 1})")
        monkeypatch.setenv("CITEMEM_DATABASE_URL", url)
        with pytest.raises(CitememError, match="newer citemem"):
            Memory(home)
        tables = connection.execute("SELECT tablename FROM pg_tables WHERE schemaname = 'citemem'")
        assert tables.fetchall() == [("format",)]


def test_erased_words_leave_the_servers_data_files(admin, memory):
    memory.record("chat", "user", "My cat is called Zorblatt.")
    fact = memory.remember("My cat is called Zorblatt.")
    memory.search("Zorblatt")

    def on_disk():
        admin.execute("ANALYZE citemem.turns, citemem.facts, citemem.entry_terms")
        admin.execute("CHECKPOINT")
        files = admin.execute(
            "SELECT pg_read_binary_file(pg_relation_filepath(oid)) FROM pg_class WHERE relkind IN "
            "('r', 'i') AND (relnamespace = 'citemem'::regnamespace OR relname = 'pg_statistic')"
        )
        return any(b"zorblatt" in data.lower() for (data,) in files)

    assert on_disk()
    assert memory.erase(fact.id).complete
    assert not on_disk()


def test_a_wrong_password_is_told_but_not_shown(databases, cli, monkeypatch):
    url = urlsplit(os.environ["CITEMEM_DATABASE_URL"])
    wrong = url._replace(netloc=f"no_such_account:hunter22@{url.hostname}:{url.port or 5432}")
    monkeypatch.setenv("CITEMEM_DATABASE_URL", wrong.geturl())
    output = cli("list", status=1).output
    assert "Cannot connect" in output and "hunter22" not in output


@pytest.mark.no_database
@pytest.mark.parametrize(
    "url",
    [
        "mysql://ana:hunter22@127.0.0.1/db",
        "postgresql://ana:hunter22%zz@127.0.0.1/db",
        "postgresql://ana:x@hunter22@127.0.0.1/db",
        "postgresql://ana:hunter22/x@127.0.0.1/db",
        "hunter22",
    ],
)
def test_a_malformed_address_is_not_quoted(cli, monkeypatch, url):
    monkeypatch.setenv("CITEMEM_DATABASE_URL", url)
    output = cli("list", status=1).output
    assert "not a PostgreSQL address" in output and "hunter22" not in output


@pytest.mark.no_database
def test_a_missing_extra_is_named(cli, monkeypatch):
    monkeypatch.setenv("CITEMEM_DATABASE_URL", "postgresql:///unused")
    monkeypatch.delitem(sys.modules, "citemem.store.postgres", raising=False)
    monkeypatch.setitem(sys.modules, "psycopg", None)
    assert "citemem[postgres]" in cli("list", status=1).output


def sql_in(file):
    """Each string of a module, with the module's own names filled in and `{}` for the rest."""
    tree = ast.parse(file.read_text())
    names, inner = {}, set()

    def text(node):
        if isinstance(node, ast.JoinedStr):
            inner.update(node.values)
            return "".join(text(getattr(part, "value", part)) for part in node.values)
        if isinstance(node, ast.Name):
            return names.get(node.id, "{}")
        if isinstance(node, ast.Call) and getattr(node.func, "id", None) == "matching":
            return "profile = :p"
        node = node.value if isinstance(node, ast.Constant) else node
        return node if isinstance(node, str) else "{}"

    for node in ast.walk(tree):
        if isinstance(node, ast.Assign):
            sides = [getattr(side, "elts", [side]) for side in (node.targets[0], node.value)]
            for target, value in zip(*sides, strict=False):
                names[getattr(target, "id", None)] = text(value)
    for node in ast.walk(tree):
        if isinstance(node, ast.JoinedStr | ast.Constant) and node not in inner:
            yield text(node)


@pytest.mark.no_database
def test_every_query_carries_the_profile_key():
    from citemem.store.archives import tables

    named = re.compile(rf"\b(?:FROM|JOIN|UPDATE|INTO) (?:{'|'.join(tables())}|entry_\w+|{{}})\s")
    keyed = re.compile(r"profile = (?::p\b|\w+\.profile|current_setting)|\(profile\b")
    root = Path(citemem.__file__).parent
    # These read other programs' databases, a file that holds one profile, or the catalog.
    exempt = ("importers/formats", "store/search_sqlite", "store/postgres_schema")
    queries = [
        query
        for file in root.rglob("*.py")
        if not file.relative_to(root).as_posix().startswith(exempt)
        for query in sql_in(file)
        if named.search(query)
    ]
    assert len(queries) > 100
    assert [q for q in queries if len(keyed.findall(q)) < len(named.findall(q))] == []
