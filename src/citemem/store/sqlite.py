"""A profile in one SQLite file, which SQLCipher may encrypt."""

import json
import os
import sqlite3
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from pathlib import Path

from citemem.errors import BusyError, CitememError, StoreError
from citemem.quick_typing import Any
from citemem.store import keys, schema
from citemem.store.damage import damaged_file
from citemem.store.database import Database, Row
from citemem.store.filelock import file_lock, share_lock

_OLDEST_SQLITE = (3, 35)
_READING = ("SELECT", "PRAGMA integrity_check")


def key_literal(key: bytes | None) -> str:
    """SQLCipher's spelling of a raw key, which needs no slow derivation."""
    return f"\"x'{key.hex()}'\"" if key else "''"


def _refuse_if_old(driver: Any) -> None:
    if driver.sqlite_version_info < _OLDEST_SQLITE:
        raise StoreError(
            f"This Python has SQLite {driver.sqlite_version}, and citemem needs 3.35 or later. "
            "Install citemem with a newer Python, such as one from `uv python install`."
        )


class SQLite(Database):
    # The file holds one profile, so a constant key lets its folder be renamed or copied.
    key = "self"

    _WRITE_LOCK = "write"

    def __init__(
        self, path: Path, timeout: float, ciphers: Iterable[bytes | None] = (None,)
    ) -> None:
        """`ciphers` are the keys to try in turn, with None for a plain file."""
        super().__init__()
        self.path = path
        self._timeout = timeout
        self._driver: Any = sqlite3
        self._until_commit = ExitStack()
        # Held while the file is open, so that it is never converted under us.
        self._until_close = ExitStack()
        self._until_close.callback(share_lock(path.parent, timeout))
        try:
            with self._explaining():
                self._connect(ciphers)
        except BaseException:
            self._until_close.close()
            raise

    def _connect(self, ciphers: Iterable[bytes | None]) -> None:
        if not self.path.exists():
            os.close(os.open(self.path, os.O_CREAT | os.O_WRONLY, 0o600))
        unreadable: Exception = StoreError(f"No key is named for {self.path}. Restore a backup.")
        for self.cipher in ciphers:
            self._driver = keys.require("sqlcipher3") if self.cipher else sqlite3
            _refuse_if_old(self._driver)
            self._connection = self._driver.connect(
                self.path, timeout=self._timeout, isolation_level=None, check_same_thread=False
            )
            try:
                return self._prepare()
            except BaseException as error:
                self._connection.close()
                if getattr(error, "sqlite_errorname", "") != "SQLITE_NOTADB":
                    raise
                unreadable = self._explain(error)
        raise unreadable

    def _prepare(self) -> None:
        if self.cipher:
            self._connection.execute(f"PRAGMA key = {key_literal(self.cipher)}")
            self._connection.execute("PRAGMA cipher_log_level = NONE")
        self._connection.row_factory = self._driver.Row
        found = self._version()
        self._connection.execute("PRAGMA synchronous = FULL")
        # Without this, macOS leaves a commit in the drive's cache. Other systems ignore it.
        self._connection.execute("PRAGMA fullfsync = ON")
        self._connection.execute("PRAGMA secure_delete = ON")
        # Sorts and journals of statements would otherwise leave text in the system's temp folder.
        self._connection.execute("PRAGMA temp_store = MEMORY")
        if found < schema.VERSION:
            self._migrate()

    def _version(self) -> int:
        found: int = self._connection.execute("PRAGMA user_version").fetchone()[0]
        schema.refuse_if_newer(found, self.path)
        return found

    def _migrate(self) -> None:
        with self._write_lock():
            steps = "\n".join(schema.scripts("sqlite", after=self._version()))
            if steps:
                self._connection.execute("PRAGMA journal_mode = WAL")
                self._connection.executescript(
                    f"BEGIN IMMEDIATE;\n{steps}\nPRAGMA user_version = {schema.VERSION}; COMMIT;"
                )

    def _execute(self, sql: str, params: dict[str, Any]) -> tuple[list[Row], int]:
        for name, value in params.items():
            if isinstance(value, list):
                sql = sql.replace(f"(:{name})", f"(SELECT value FROM json_each(:{name}))")
                params[name] = json.dumps(value)
        try:
            only_reads = sql == "BEGIN" or sql.lstrip().startswith(_READING)
            commits = not (only_reads or self._connection.in_transaction)
            with self._write_lock() if commits else nullcontext():
                cursor = self._connection.execute(sql, params)
                return cursor.fetchall(), cursor.rowcount
        except (self._driver.Error, UnicodeDecodeError) as error:
            raise self._explain(error) from error

    def _execute_many(self, sql: str, rows: Iterable[dict[str, Any]]) -> None:
        with self._explaining():
            self._connection.executemany(sql, rows)

    def _begin(self, *, write: bool) -> None:
        with ExitStack() as held:
            if write:
                held.enter_context(self._write_lock())
            self._execute("BEGIN IMMEDIATE" if write else "BEGIN", {})
            self._until_commit = held.pop_all()

    def _end(self, *, commit: bool) -> None:
        with self._until_commit:
            try:
                if commit:
                    self._execute("COMMIT", {})
            finally:
                if self._connection.in_transaction:
                    self._execute("ROLLBACK", {})

    @contextmanager
    def without_flushing(self) -> Iterator[None]:
        with self._turn, ExitStack() as restoring:
            if not self._open:
                self._connection.execute("PRAGMA synchronous = NORMAL")
                restoring.callback(self._connection.execute, "PRAGMA synchronous = FULL")
            yield

    def _write_lock(self) -> AbstractContextManager[None]:
        """Held through each write and the checkpoint that may follow it.

        SQLite's own lock ends before that checkpoint. Before release 3.51.3, a write that meets
        one can corrupt the file: https://sqlite.org/wal.html#walresetbug
        """
        return self.lock(self._WRITE_LOCK, self._timeout)

    def lock(self, name: str, timeout: float) -> AbstractContextManager[None]:
        return file_lock(self.path.with_name(f".{name}.lock"), timeout)

    def scrub(self) -> None:
        self.run("VACUUM")
        # A checkpoint that readers hold up reports so in its result, and raises nothing.
        if self.value("PRAGMA wal_checkpoint(TRUNCATE)"):
            raise BusyError(
                f"Another program is reading {self.path}, so its log cannot be emptied. "
                "Close that program and try again."
            )

    def check(self) -> list[str]:
        return [line for line in self.column("PRAGMA integrity_check") if line != "ok"]

    def close(self) -> None:
        with self._turn:
            self._connection.close()
            self._until_close.close()

    def __del__(self, is_exiting: Callable[[], bool] = sys.is_finalizing) -> None:
        """A database that is dropped without being closed must not keep its folder locked."""
        if not is_exiting():
            self._until_close.close()

    @contextmanager
    def _explaining(self) -> Iterator[None]:
        try:
            yield
        except (self._driver.Error, UnicodeDecodeError, OSError) as error:
            raise self._explain(error) from error

    def _explain(self, error: BaseException) -> CitememError:
        code = getattr(error, "sqlite_errorname", "")
        if code.startswith(("SQLITE_BUSY", "SQLITE_LOCKED")):
            return BusyError(f"{self.path} is locked by another process. Try again in a moment.")
        if code.startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB")):
            return damaged_file(self.path, error, encrypted=self.encrypted)
        # The driver's own message would quote the text.
        if isinstance(error, UnicodeDecodeError) or str(error).startswith("Could not decode"):
            return damaged_file(self.path, "some text is not UTF-8", encrypted=self.encrypted)
        if code.startswith(("SQLITE_ERROR", "SQLITE_CONSTRAINT")):
            return StoreError(f"Cannot use {self.path}: {error}. Run `citemem doctor verify`.")
        return StoreError(
            f"Cannot use {self.path}: {error}. Check that its folder is writable and the disk "
            "has room."
        )
