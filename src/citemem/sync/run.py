"""One sync: read what is new, settle conflicts, write what is missing, and delete what is spent.

Every step may be taken again, so a kill between any two loses nothing. A file is deleted only
after all that it holds is in this computer's database and in another file.
"""

import json
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from citemem.documents.sync import sync as sync_files
from citemem.erase import job
from citemem.errors import BusyError, CitememError, InputError, StoreError
from citemem.records.sync import Carried, SyncReport, SyncState
from citemem.store import synced
from citemem.store.synced import FOLDER, LAST_TRIED, SyncFile
from citemem.store.workspace import Workspace
from citemem.sync import folder_key, notices, settling
from citemem.sync.carried import entries_of
from citemem.sync.computers import Computers
from citemem.sync.files import PLAIN, Folder, Listed, Unreadable, damaged
from citemem.sync.gathering import SWEEP, Gatherer
from citemem.sync.holding import set_aside
from citemem.sync.sending import send
from citemem.transcript import spool

_PROBLEMS = "sync.problems"
_MOST_SMALL_FILES = 40
_SMALL_RECORDS, _SMALL_BYTES = 200, 100_000
_MALFORMED = (
    *(LookupError, TypeError, ValueError, OverflowError),
    *(AttributeError, AssertionError, InputError),
)


def state_of(ws: Workspace) -> SyncState | None:
    """As of the last sync. It does not touch the folder."""
    db = ws.db
    if (root := db.mark(FOLDER)) is None:
        return None
    erasures = {link.uid for link in notices.notices(db) if "at" in link.extra}
    erasures |= {"not yet sent"} if db.mark(job.OUTGOING) else set()
    problems = tuple(json.loads(db.mark(_PROBLEMS) or "[]"))
    is_encrypted = folder_key.stored_key(ws) is not None
    return SyncState(str(Path(root).parent), is_encrypted, Computers(ws).listed(erasures), problems)


def sync(ws: Workspace, *, sending: bool = True, wait: float | None = None) -> SyncReport:
    """What stops it is raised, and kept for `status` to show."""
    with ws.db.lock("sync", ws.timeout if wait is None else wait):
        root = Path(ws.db.mark(FOLDER) or "")
        ws.db.set_mark(LAST_TRIED, ws.now())
        try:
            try:
                return _Sync(ws, _open(ws, root)).run(sending)
            except OSError as error:
                raise StoreError(
                    f"Cannot sync with {root.parent}: {error.strerror}. "
                    "Check that the folder is writable and its disk has room."
                ) from None
        except CitememError as error:
            with suppress(StoreError):
                ws.db.set_mark(_PROBLEMS, json.dumps([str(error)]))
            raise


def _open(ws: Workspace, root: Path) -> Folder:
    if not root.is_dir():
        raise StoreError(
            f"The sync folder {root} is not there, so nothing was synced. Plug it in or mount it. "
            "If it has moved or was deleted, run `citemem sync FOLDER`."
        )
    folder = Folder(root, folder_key.stored_key(ws))
    if folder.key is None and ws.db.encrypted:
        folder.key = folder_key.choose_key(ws, folder)
        folder_key.admit_plain_files(ws, folder)
        folder_key.store_key(ws, folder.key)
    return folder


def _breaks_a_constraint(error: StoreError) -> bool:
    """Then the fault is in one file's rows, and must not keep the other files out."""
    return type(error.__cause__).__name__ == "IntegrityError"


class _Sync:
    def __init__(self, ws: Workspace, folder: Folder) -> None:
        self._ws, self._db, self._folder = ws, ws.db, folder
        self._computers = Computers(ws)
        self._gatherer = Gatherer(ws)
        self._received = Carried()
        self._problems: dict[str, str] = {}
        self._damaged: list[str] = []

    def run(self, sending: bool) -> SyncReport:
        ws, db = self._ws, self._db
        if not ws.frozen:
            spool.drain(ws)
        sync_files(ws)
        self._computers.identify(self._folder)
        self._read_cards()
        self._gatherer.gather()
        self._read_files("erasure")
        # Its scan must come before the rows in which the words were rightly said again.
        with suppress(BusyError):
            settling.finish_erasures(ws)
        self._read_files("batch")
        offered = settling.settle(ws, self._gatherer)
        problems = []
        try:
            settling.finish_erasures(ws)
        except BusyError as error:
            problems.append(str(error))
        sent = self._send() if sending else Carried()
        sync_files(ws)
        root = self._folder.root
        problems += [f"{root / path} {why}" for path, why in sorted(self._problems.items())]
        if json.loads(db.mark(_PROBLEMS) or "[]") != problems:
            db.set_mark(_PROBLEMS, json.dumps(problems))
        state = state_of(ws)
        assert state is not None
        return SyncReport(state, sent, self._received, tuple(offered))

    def _read(self, path: str) -> tuple[dict[str, Any], str]:
        """Anyone who can write to the folder can make a plain file, so the key must be shown."""
        content, seal = self._folder.read(path)
        if seal == PLAIN and self._folder.key and not folder_key.is_admitted(self._ws, path):
            raise Unreadable(
                "is not encrypted, so it was skipped. Encrypt the profile on the computer that "
                "wrote it and sync there, or delete the file if it is not yours."
            )
        return content, seal

    def _read_cards(self) -> None:
        for card in self._computers.new_cards(self._folder):
            try:
                self._computers.hear(card, self._read(card.path)[0])
            except Unreadable as error:
                self._note_problem(card, error)
            except _MALFORMED:
                self._note_problem(card, damaged())

    def _note_problem(self, file: Listed, error: Unreadable) -> None:
        if error.seal and self._folder.key is None:
            raise folder_key.not_encrypted(self._folder)
        self._problems[file.path] = str(error)

    def _read_files(self, kind: str) -> None:
        """Records can wait for those of any other file, so it goes round while any gets in."""
        listed = self._folder.of_kind(kind)
        known = {f.path: f for f in synced.find_files(self._db, path=[f.path for f in listed])}
        waiting = []
        for file in listed:
            before = known.get(file.path)
            if before and before.state in ("taken", "spent", "deleted"):
                continue
            if kind == "batch" and self._ws.frozen:
                self._problems[file.path] = "waits until `citemem doctor unfreeze`."
            elif rest := self._read_file(file, before):
                waiting.append(rest)
        left = None
        while left != (left := sum(len(content["records"]) for _, content in waiting)):
            waiting = [rest for each in waiting if (rest := self._take(*each))]
        for known_file, _ in waiting:
            self._problems[known_file.path] = (
                "waits for a file that has not arrived. Sync on the other computers."
            )

    def _read_file(
        self, file: Listed, before: SyncFile | None
    ) -> tuple[SyncFile, dict[str, Any]] | None:
        number = before.id if before else self._db.next_id("sync_file")
        known = SyncFile(number, file.path, "waiting", file.stat)
        try:
            content, seal = self._read(file.path)
        except Unreadable as error:
            self._note_problem(file, error)
            # One that is cut short may still be arriving, unless it has not grown since last time.
            if error.is_damaged and before and before.stat == file.stat:
                self._damaged.append(file.path)
            if before is None or before.stat != file.stat:
                synced.save_file(self._db, known._replace(state="unreadable"))
            return None
        return self._take(known._replace(seal=seal), content)

    def _take(
        self, file: SyncFile, content: dict[str, Any]
    ) -> tuple[SyncFile, dict[str, Any]] | None:
        """Give the file with the records that still wait, if any do."""
        # Imported here, as a sync with nothing new has no need of erasure or the gate.
        from citemem.sync.receiving import receive

        ws, tally = self._ws, replace(self._received)
        try:
            with ws.lock(), ws.writing(repair=True):
                self._gatherer.gather()
                count = sum(len(entries_of(record)) for record in content["records"])
                rest, is_stale = receive(ws, file, content, tally)
                is_stale |= content.get("is_stale", False)
                file = file._replace(records=max(file.records, count))
                synced.save_file(ws.db, file if rest else file._replace(state="taken"))
                if is_stale and not rest:
                    synced.release_files(ws.db, [file.id], "spent")
        except (*_MALFORMED, StoreError) as error:
            if isinstance(error, StoreError) and not _breaks_a_constraint(error):
                raise
            self._problems[file.path] = "holds what this citemem cannot use. Upgrade it."
            return None
        self._received = tally
        return (file, content | {"records": rest, "is_stale": is_stale}) if rest else None

    def _send(self) -> Carried:
        ws, db, folder, computers = self._ws, self._db, self._folder, self._computers
        notices.drop_old_clues(ws, computers)
        self._gatherer.gather()
        set_aside(ws, folder)
        is_sweeping = self._choose_spent()
        sent = send(ws, folder, computers.id)
        spent = synced.find_files(db, state="spent")
        # A carrier may bring back a file that was deleted.
        for file in (*spent, *synced.find_files(db, state="deleted", path=list(folder.files))):
            folder.delete(file.path)
        synced.release_files(db, [file.id for file in spent], "deleted")
        for path in folder.drafts:
            if is_sweeping or path.startswith(computers.id):
                folder.delete(path)
        erasures = None if job.unfinished(db) else notices.notice_ids(db)
        has_news = bool(sent or self._received)
        computers.write_card(folder, erasures, sorted(self._damaged), has_news=has_news)
        return sent

    def _choose_spent(self) -> bool:
        """Have the records of lost, damaged, stale and many small files written again.

        Gives whether words have left any row since the last time.
        """
        db, folder = self._db, self._folder
        files = synced.find_files(db, state=["taken", "waiting", "unreadable"])
        there = folder.files.keys() | folder.evicted
        synced.release_files(db, [file.id for file in files if file.path not in there], None)
        taken = [file for file in files if file.state == "taken" and file.path in folder.files]
        asked = {path for card in self._computers.others.values() for path in card["damaged"]}
        is_sweeping = db.mark(SWEEP) is not None
        edits = synced.edited_records(db) if is_sweeping else {}
        spent = [
            file
            for file in taken
            if file.path in asked or file.seal != folder.seal or self._is_spoilt(file, edits)
        ]
        small = [
            file
            for file in taken
            if file.path.startswith(self._computers.id)
            and file.records < _SMALL_RECORDS
            and folder.files[file.path].size < _SMALL_BYTES
        ]
        spent += small if len(small) > _MOST_SMALL_FILES else []
        synced.release_files(db, [file.id for file in spent], "spent")
        for path in folder.evicted if is_sweeping else ():
            self._problems[path] = "is not on this disk. Download it, then sync again."
        if is_sweeping and not folder.evicted:
            db.set_mark(SWEEP, None)
        return is_sweeping

    def _is_spoilt(self, file: SyncFile, edits: dict[str, int]) -> bool:
        """Whether it has been damaged since it was read, or holds an older version of a record."""
        stat = self._folder.files[file.path].stat
        if stat == file.stat and not edits:
            return False
        try:
            records = self._folder.read(file.path)[0]["records"]
        except Unreadable:
            return True
        if stat != file.stat:
            synced.save_file(self._db, file._replace(stat=stat))
        entries = (entry for record in records for entry in entries_of(record))
        return any(entry["edits"] < edits.get(entry["uid"], 0) for entry in entries)
