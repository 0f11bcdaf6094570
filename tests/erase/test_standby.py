"""Erasure on a primary whose standby holds rows back. The test starts both servers itself."""

import os
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

import pytest
from databases import SERVER

from citemem.erase.run import erase, plan, resume
from citemem.errors import BusyError
from citemem.store import connect
from citemem.store.workspace import Workspace
from citemem.transcript.turns import record

psycopg = pytest.importorskip("psycopg")
pytestmark = pytest.mark.skipif(not SERVER, reason="needs PostgreSQL")

SCRIPT = Path(__file__).parents[2] / "scripts/postgres"
FILE = "SELECT pg_read_binary_file(pg_relation_filepath('citemem.turns'))"


class Servers:
    def __init__(self):
        with psycopg.connect(SERVER) as connection:
            ask = "SELECT setting FROM pg_config WHERE name = 'BINDIR'"
            self.bin = Path(connection.execute(ask).fetchone()[0])
        if not (self.bin / "pg_basebackup").exists():
            pytest.skip("the server's programs are not on this machine")
        self.top = Path(tempfile.mkdtemp())
        self.top.chmod(0o755)

    def run(self, name, *arguments):
        env = os.environ | {"POSTGRES_DIR": str(self.top / name), "POSTGRES_BIN": str(self.bin)}
        done = subprocess.run([SCRIPT, *arguments], env=env, check=True, stdout=subprocess.PIPE)
        return done.stdout.decode().strip()

    def start_standby(self, primary):
        data = self.top / "standby/data"
        data.parent.mkdir(mode=0o755)
        copy = [self.bin / "pg_basebackup", "-d", primary, "-D", data, "-NR", "-c", "fast"]
        subprocess.run(copy, check=True)
        with (data / "postgresql.auto.conf").open("a") as settings:
            settings.write("hot_standby_feedback = on\nwal_receiver_status_interval = 1\n")
        shutil.copy(self.top / "primary/password", data.parent)
        if os.geteuid() == 0:
            for path in (data, *data.rglob("*")):
                shutil.chown(path, "nobody")
        return self.run("standby", "start")


@pytest.fixture
def servers(monkeypatch):
    monkeypatch.setattr(connect, "_address", lambda config: config["database_url"])
    made = Servers()
    yield made
    for name in ("standby", "primary"):
        made.run(name, "stop", "immediate")
    shutil.rmtree(made.top)


def test_rows_that_a_standby_or_its_slot_holds_back_are_no_success(servers, home, monkeypatch):
    primary = servers.run("primary", "start")
    monkeypatch.setenv("CITEMEM_DATABASE_URL", primary)
    with Workspace(home, timeout=1) as ws, psycopg.connect(primary, autocommit=True) as admin:

        def on_disk():
            admin.execute("CHECKPOINT")
            return b"Zorblatt" in admin.execute(FILE).fetchone()[0]

        def wait_for(ask):
            deadline = time.monotonic() + 60
            while not admin.execute(ask).fetchone():
                assert time.monotonic() < deadline
                time.sleep(0.1)

        record(ws, "chat", "user", "My cat is called Zorblatt.")
        with psycopg.connect(servers.start_standby(primary)) as reader:
            reader.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ; SELECT 1")
            wait_for("SELECT 1 FROM pg_stat_replication WHERE backend_xmin IS NOT NULL")
            with pytest.raises(BusyError, match="hot_standby_feedback"):
                erase(ws, plan(ws, matching="Zorblatt"))

            admin.execute("SELECT pg_create_physical_replication_slot('spare')")
            with psycopg.connect(servers.run("standby", "url"), autocommit=True) as standby:
                standby.execute("ALTER SYSTEM SET primary_slot_name = 'spare'")
                standby.execute("SELECT pg_reload_conf()")
            wait_for("SELECT 1 FROM pg_replication_slots WHERE xmin IS NOT NULL")
            servers.run("standby", "stop", "immediate")
            reader.close()
        wait_for("SELECT 1 FROM pg_replication_slots WHERE NOT active")
        with pytest.raises(BusyError, match="the replication slot spare"):
            resume(ws)
        assert on_disk()

        admin.execute("SELECT pg_drop_replication_slot('spare')")
        assert resume(ws).complete
        assert not on_disk()
