"""A throwaway PostgreSQL server on loopback, set up as docs/deploying.md says."""

import os
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit

import psycopg

ROOT = Path(__file__).resolve().parent.parent


class Server:
    def __init__(self, folder: str) -> None:
        self._env = os.environ | {"POSTGRES_DIR": folder}
        if (installed := ROOT / ".postgres/env/bin").is_dir():
            self._env.setdefault("POSTGRES_BIN", str(installed))
        self._password = os.urandom(16).hex()

    def _script(self, *words: str) -> str:
        command = [ROOT / "scripts/postgres", *words]
        return subprocess.check_output(command, env=self._env, text=True).strip()

    def start(self) -> None:
        self._address = urlsplit(self._script("start"))

    def crash(self) -> None:
        """Stop without a checkpoint, so that the next start must recover from the log."""
        self._script("stop", "immediate")

    def as_superuser(self, database: str) -> psycopg.Connection:
        url = self._address._replace(path=f"/{database}").geturl()
        return psycopg.connect(url, autocommit=True)

    def set_up(self) -> None:
        with self.as_superuser("template1") as admin:
            admin.execute("CREATE EXTENSION vector")
            admin.execute(f"CREATE ROLE memory LOGIN PASSWORD '{self._password}'")

    def create(self, database: str, like: str = "template1") -> str:
        """The address of a new database, for an ordinary account that owns it."""
        with self.as_superuser("postgres") as admin:
            admin.execute(f"CREATE DATABASE {database} OWNER memory TEMPLATE {like}")
        return f"postgresql://memory:{self._password}@127.0.0.1:{self._address.port}/{database}"


@contextmanager
def throwaway_server() -> Iterator[Server]:
    with tempfile.TemporaryDirectory(prefix="citemem-postgres-") as folder:
        os.chmod(folder, 0o755)  # Under root, the server runs as another account.
        server = Server(folder)
        try:
            server.start()
            server.set_up()
            yield server
        finally:
            server.crash()
