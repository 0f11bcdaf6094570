"""The PostgreSQL databases that tests use when CITEMEM_TEST_DATABASE_URL names a server.

On SQLite each home is a store of its own. So it is here: within the test's process, a home other
than the test's own gets another database. Subprocesses all see the test's own.
"""

import os
from pathlib import Path
from urllib.parse import urlsplit

SERVER = os.environ.get("CITEMEM_TEST_DATABASE_URL")

_MOST = 5


class Databases:
    """A few databases for this process alone, emptied and used again, as making one is slow."""

    def __init__(self):
        import psycopg

        self.admin = psycopg.connect(SERVER, autocommit=True)
        self._made = []
        self._cleaners = {}
        self._homes = {}

    def create(self, options=""):
        """The address of a new, empty database."""
        name = f"citemem_test_{os.urandom(6).hex()}"
        self.admin.execute(f"CREATE DATABASE {name} {options}")
        self._made.append(name)
        return urlsplit(SERVER)._replace(path=f"/{name}").geturl()

    def start_test(self, home):
        self._own, self._homes = home, {}
        return self.for_home(home)

    def for_home(self, home: Path):
        if home not in self._homes:
            self._homes[home] = self._emptied(self._free())
        self._homes[home] = self._homes.pop(home)
        return self._homes[home]

    def _free(self):
        if unused := [url for url in self._cleaners if url not in self._homes.values()]:
            return unused[0]
        if len(self._cleaners) < _MOST:
            return self._add()
        return self._homes.pop(next(home for home in self._homes if home != self._own))

    def _add(self):
        import psycopg

        from citemem.store.postgres_schema import prepare

        url = self.create()
        cleaner = self._cleaners[url] = psycopg.connect(url, autocommit=True)
        prepare(cleaner, "the test database")
        cleaner.execute("RESET ALL; RESET ROLE; SET search_path = citemem")
        cleaner.execute("SET synchronous_commit = off")
        return url

    def _emptied(self, url):
        from citemem.store.postgres_schema import keyed_tables

        cleaner = self._cleaners[url]
        # A process or thread that an earlier test left behind may still hold a lock.
        cleaner.execute(
            "SELECT pg_terminate_backend(pid, 5000) FROM pg_locks WHERE locktype = 'advisory' "
            "AND database = (SELECT oid FROM pg_database WHERE datname = current_database())"
        )
        cleaner.execute("; ".join(f"DELETE FROM {row[0]}" for row in keyed_tables(cleaner)))
        return url

    def close(self):
        from citemem.store.postgres_pool import close_pools

        close_pools()
        for cleaner in self._cleaners.values():
            cleaner.close()
        for name in self._made:
            self.admin.execute(f"DROP DATABASE {name} WITH (FORCE)")
        self.admin.close()
