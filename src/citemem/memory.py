"""`Memory`, the public face of the library. It only delegates.

Each method imports its own work, so that a program which only searches starts quickly.
"""

from __future__ import annotations

import os
import threading
from contextlib import suppress
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, TypeVar, cast

from citemem.actions.opening import OpenProfile
from citemem.actions.switches import Switches, refuse_if_off
from citemem.config import Folder, check_name, find_home
from citemem.errors import InputError, MemoryOffError

if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from datetime import datetime

    from citemem.actions.backup import Contents
    from citemem.actions.verify import Verification
    from citemem.records import Change, DreamRun, Fact, Messages, Metadata, Revision, Summary, Turn
    from citemem.records.erasure import EraseReport, Preview
    from citemem.records.imports import ImportReport
    from citemem.records.search import Hit

_Method = TypeVar("_Method", bound="Callable[..., Any]")


def _explained(method: _Method) -> _Method:
    """A fault of the disk, or a damaged row, comes out as a CitememError."""

    @wraps(method)
    def run(self: Memory, *arguments: Any, **options: Any) -> Any:
        with self._ws.explaining_faults():
            return method(self, *arguments, **options)

    return cast(_Method, run)


class Memory:
    """One profile's memory. `project` is a folder; with None, only global memory is seen."""

    def __init__(
        self,
        home: Folder | None = None,
        *,
        profile: str = "default",
        project: Folder | None = None,
        persona: str | None = None,
    ) -> None:
        if home is not None:
            _path("home", home)
        if profile is not None:
            check_name("profile", profile)
        self._home, self._profile, self._persona = find_home(home), profile, persona
        self._project = None if project is None else _path("project", project)
        self._opened: OpenProfile | None = None
        self._opening = threading.Lock()
        # Opening creates files, so while memory is off it waits for a call that needs them.
        with suppress(MemoryOffError):
            self._open_if_on()

    @property
    def _ws(self) -> OpenProfile:
        with self._opening:
            if self._opened is None:
                self._opened = OpenProfile(
                    self._home, profile=self._profile, project=self._project, persona=self._persona
                )
            return self._opened

    def _open_if_on(self) -> OpenProfile:
        if self._opened is None:
            refuse_if_off(Switches().off_reason(self._home, self._profile, self._project))
        return self._ws

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        if self._opened:
            self._opened.close()

    def add(
        self,
        messages: Messages,
        *,
        session: str,
        metadata: Metadata | None = None,
        learn: bool = True,
    ) -> list[Fact]:
        """Record new messages, learn from them, and give the facts that now cite them.

        Without `learn`, they wait for the next Dream. While memory is off, nothing is stored.
        """
        from citemem.actions.exchanges import add

        with suppress(MemoryOffError), (ws := self._open_if_on()).explaining_faults():
            return add(ws, messages, session=session, metadata=metadata, learn=learn)
        return []

    def record(
        self,
        session: str,
        role: str,
        text: str,
        *,
        speaker: str | None = None,
        at: datetime | None = None,
        ref: str | None = None,
        host: str | None = None,
    ) -> Turn:
        """Store one message, with secrets redacted. A `ref` already stored adds nothing.

        While memory is switched off, nothing is stored, and the turn has the id 0 and no text.
        """
        from citemem.actions.turns import record, unstored

        with suppress(MemoryOffError), (ws := self._open_if_on()).explaining_faults():
            return record(ws, session, role, text, speaker=speaker, at=at, ref=ref, host=host)
        return unstored(session, role, text, at)

    @_explained
    def import_path(self, path: Folder) -> ImportReport:
        """Add what is new in a transcript, or in another agent's memory file or folder."""
        from citemem.actions.importing import import_path

        return import_path(self._ws, path)

    @_explained
    def compact(self, session: str) -> Summary | None:
        """Summarise a session's new turns, if it has any. The transcript stays whole."""
        from citemem.actions.compaction import compact

        return compact(self._ws, session)

    @_explained
    def dream(self) -> DreamRun:
        """Learn from the waiting turns. If a model fails, the run's status and error say so."""
        from citemem.actions.dream import dream

        return dream(self._ws)

    @_explained
    def turns(self, session: str | None = None) -> list[Turn]:
        """Turns in the order stored, with any that a hook had spooled."""
        from citemem.actions.turns import list_turns

        return list_turns(self._ws, session)

    @_explained
    def facts(self, status: str | None = "active", *, where: Metadata | None = None) -> list[Fact]:
        """Global facts and those of this project and persona, by number. None is any status."""
        from citemem.actions.facts import list_facts

        return list_facts(self._ws, status, where=where)

    @_explained
    def get(self, fact_id: int) -> Fact:
        """One fact, whatever its status."""
        from citemem.actions.facts import get_fact

        return get_fact(self._ws, fact_id)

    @_explained
    def history(self, fact_id: int) -> list[Revision]:
        """Every wording and change across corrections, oldest first, with its sources."""
        from citemem.actions.facts import history

        return history(self._ws, fact_id)

    @_explained
    def remember(
        self,
        text: str,
        *,
        target: str = "user",
        level: str = "normal",
        until: datetime | None = None,
        metadata: Metadata | None = None,
    ) -> Fact:
        """Store a person's own words as they are. After `until`, they reach no prompt."""
        from citemem.actions.editing import remember

        return remember(self._ws, text, target=target, level=level, until=until, metadata=metadata)

    @_explained
    def correct(self, fact_id: int, text: str) -> Fact:
        """Give the new fact, which supersedes the old."""
        from citemem.actions.editing import correct

        return correct(self._ws, fact_id, text)

    @_explained
    def set_level(self, fact_id: int, level: str) -> Fact:
        """Set a fact's importance: `faint`, `normal`, `vivid`, or `seared` to pin it."""
        from citemem.actions.editing import set_level

        set_level(self._ws, fact_id, level)
        return self.get(fact_id)

    @_explained
    def approve(self, fact_id: int) -> Change:
        """Make a pending fact active, and end those that it replaces."""
        from citemem.actions.review import apply

        return apply(self._ws, [fact_id])

    @_explained
    def discard(self, fact_id: int) -> Change:
        """Reject a pending fact."""
        from citemem.actions.review import discard

        return discard(self._ws, [fact_id])

    @_explained
    def forget(self, fact_id: int) -> Change:
        """Take a fact out of the files and prompts. This can be undone."""
        from citemem.actions.editing import forget

        return forget(self._ws, fact_id)

    @_explained
    def undo(self, change_id: str) -> Change:
        """Take back one change, and leave later ones. Undoing an undo is redo."""
        from citemem.actions.undo import undo

        change = undo(self._ws, change_id).change
        assert change is not None
        return change

    @_explained
    def rollback(self, to: datetime) -> Change:
        """Restore memory as of a moment, except for seared facts and erasures. Needs a freeze."""
        from citemem.actions.rollback import rollback

        change = rollback(self._ws, to).change
        assert change is not None
        return change

    @_explained
    def preview_erase(
        self,
        fact_id: int | None = None,
        *,
        session: str | None = None,
        matching: str | None = None,
        also: Sequence[str] = (),
    ) -> Preview:
        """What `erase` would take, and the doubtful matches that it would keep, with their keys."""
        from citemem.actions.erasure import preview

        return preview(self._ws, fact=fact_id, session=session, matching=matching, also=also)

    @_explained
    def erase(
        self,
        fact_id: int | None = None,
        *,
        session: str | None = None,
        matching: str | None = None,
        also: Sequence[str] = (),
    ) -> EraseReport:
        """Remove a fact, a session or matching text for good, with the matches named in `also`."""
        from citemem.actions.erasure import erase

        return erase(self._ws, fact=fact_id, session=session, matching=matching, also=also)

    @_explained
    def freeze(self) -> None:
        """Stop recording, learning and recall in every process, until `unfreeze`."""
        from citemem.actions.freeze import freeze

        freeze(self._ws)

    @_explained
    def unfreeze(self) -> None:
        from citemem.actions.freeze import unfreeze

        unfreeze(self._ws)

    @_explained
    def log(self) -> list[Change]:
        """Every change, oldest first."""
        from citemem.actions.history import list_changes

        return list_changes(self._ws)

    @_explained
    def diff(self, change_id: str) -> str:
        """What a change did to the files, as a unified diff."""
        from citemem.actions.history import diff

        return diff(self._ws, change_id)

    @_explained
    def search(
        self,
        query: str,
        *,
        limit: int = 10,
        source: str | None = None,
        now: datetime | None = None,
        session: str | None = None,
        since: datetime | None = None,
        until: datetime | None = None,
        where: Metadata | None = None,
        active: bool = False,
    ) -> list[Hit]:
        """Best first. `source` is `fact`, `turn`, `session` or `summary`.

        `where` filters by metadata, and `active` leaves out what no longer holds.
        """
        from citemem.actions.recall import search

        return search(
            self._ws,
            query,
            limit=limit,
            source=source,
            now=now,
            session=session,
            since=since,
            until=until,
            where=where,
            active=active,
        )

    def context(
        self, query: str | None = None, *, session: str | None = None, max_tokens: int = 2000
    ) -> str:
        """The block for a prompt: standing memory, then what bears on the query.

        It is empty while memory is switched off.
        """
        from citemem.actions.recall import context

        with suppress(MemoryOffError), (ws := self._open_if_on()).explaining_faults():
            return context(ws, query, session=session, max_tokens=max_tokens)
        return ""

    @_explained
    def path(self, name: str) -> Path:
        """Where a file such as `USER.md` is, once it is up to date."""
        from citemem.actions.documents import document_path

        return document_path(self._ws, name)

    @_explained
    def export(self, path: Folder) -> Contents:
        """Write the whole profile to a backup, which is compressed if its name ends in `.gz`."""
        from citemem.actions.backup import export

        return export(self._ws, _path("backup", path))

    @_explained
    def restore(self, path: Folder) -> Contents:
        """Fill this profile, which must be empty, from a backup."""
        from citemem.actions.backup import restore

        return restore(self._ws, _path("backup", path))

    @_explained
    def verify(self) -> Verification:
        """Check the profile, and rebuild whatever is derived and wrong."""
        from citemem.actions.verify import verify

        return verify(self._ws)

    def delete_profile(self) -> None:
        """Delete all that is stored of this profile, for good. A later call begins an empty one."""
        from citemem.actions.delete_profile import delete_profiles, with_archives

        with self._opening:
            self.close()
            name = self._opened.profile if self._opened else self._profile
            self._opened = None
            delete_profiles(self._home, with_archives(self._home, name))


def _path(what: str, path: Folder) -> Path:
    try:
        usable = not (isinstance(path, bytes) or b"\0" in os.fsencode(path))
    except (TypeError, ValueError):
        usable = False
    if not usable:
        raise InputError(f"{path!r} cannot be a {what}. Give its path, as text or a Path.")
    return Path(path).expanduser().absolute()
