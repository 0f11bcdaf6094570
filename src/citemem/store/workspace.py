"""An open profile, seen from one project and persona: what every layer's functions take."""

import json
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, suppress
from datetime import datetime
from functools import cached_property
from pathlib import Path

from citemem.config import Config, Folder, check_name, find_home
from citemem.errors import FrozenError, StoreError
from citemem.quick_typing import Any, Self
from citemem.store import keys, personas, projects
from citemem.store.connect import connect, is_shared
from citemem.store.profile_folders import profile_folder
from citemem.store.profiles import add_profile_row, profile_value
from citemem.text.hashes import blake2b
from citemem.text.times import to_micros, utc_now
from citemem.text.words import normalise, printable


def _print_notice(message: str) -> None:
    # Standard error may be a file on the very disk that is full.
    with suppress(OSError):
        print(f"citemem: {printable(message)}", file=sys.stderr)


class Workspace:
    """`light` is for hooks: no model, no Git. Without `files`, no Markdown is read or written."""

    def __init__(
        self,
        home: Folder | None = None,
        *,
        profile: str | None = None,
        project: Folder | None = None,
        persona: str | None = None,
        flags: Mapping[str, Any] | None = None,
        clock: Callable[[], datetime] = utc_now,
        notify: Callable[[str], None] = _print_notice,
        timeout: float = 60.0,
        light: bool = False,
        files: bool = True,
    ) -> None:
        self.home = find_home(home)
        self.config = Config(self.home, profile, flags)
        self.profile = check_name("profile", self.config.profile)
        self.persona = None if persona is None else check_name("persona", persona)
        self.folder: Path = profile_folder(self.home, self.profile)
        self.place = None if project is None else projects.locate(project)
        self.clock = clock
        self.notify = notify
        self.timeout = timeout
        self.light = light
        self.cache: dict[str, Any] = {}
        """For what other layers keep while the profile is open, such as loaded vectors."""
        self.db = connect(self.home, self.config, timeout, files=files)
        self.files = files and not self.db.encrypted
        try:
            self._hash_key = self._open_profile()
        except BaseException:
            self.db.close()
            raise

    def _open_profile(self) -> bytes:
        if (hash_key := profile_value(self.db, "hash_key")) is None:
            add_profile_row(self.db, self.now())
        self.config.own |= json.loads(self.db.mark("settings") or "{}")
        if not is_shared(self.config) and len(keys.read_label(self.folder)) > 1:
            self.notify(
                f"A change to the encryption of {self.profile!r} was cut short, and plain text may "
                "remain. Run the same `citemem profile` command again."
            )
        if self.persona:
            personas.refuse_if_archived(self.db, self.persona)
        return bytes.fromhex(hash_key or self._profile_value("hash_key"))

    def reload_hash_key(self) -> None:
        """A restore brings the key that its hashes were made with."""
        self._hash_key = self._open_profile()

    @cached_property
    def project(self) -> str | None:
        """The project's name. A server, which has no folders, may assign one."""
        return projects.resolve(self.db, self.place) if self.place else None

    def now(self) -> int:
        return to_micros(self.clock())

    def digest(self, text: str, key: bytes | None = None) -> str:
        """A keyed hash of the normalised text, which can recognise it but not give it back."""
        data = normalise(text).encode("utf-8", "replace")
        return blake2b(data, key=key or self._hash_key, digest_size=12).hexdigest()

    @property
    def frozen(self) -> bool:
        return profile_value(self.db, "frozen") is not None

    @property
    def epoch(self) -> int:
        return int(self._profile_value("epoch"))

    def _profile_value(self, column: str) -> Any:
        value = profile_value(self.db, column)
        if value is None:
            raise StoreError(
                f"The profile {self.profile!r} was deleted while it was open. "
                "Restart this program to begin a new one."
            )
        return value

    def refuse_if_frozen(self) -> None:
        if self.frozen:
            raise FrozenError(
                f"The profile {self.profile!r} is frozen, so nothing new is stored. "
                "Run `citemem doctor unfreeze` when the repair is done."
            )

    def lock(self) -> AbstractContextManager[None]:
        """The lock that sync, commit and render share. Take it before a transaction."""
        return self.db.lock("profile", self.timeout)

    @contextmanager
    def writing(self, *, repair: bool = False) -> Iterator[None]:
        """A write transaction. Only a repair may run while the profile is frozen."""
        with self.db.transaction():
            # Another process may have restored a backup, with its key, since this one opened.
            self._hash_key = bytes.fromhex(self._profile_value("hash_key"))
            if not repair:
                self.refuse_if_frozen()
            if self.place:
                projects.register(self.db, self.place)
            if self.persona:
                personas.add_persona(self.db, self.persona)
            yield

    def close(self) -> None:
        self.cache.clear()
        self.db.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
