"""The Git mirror: one commit a change. Those come from the ledger, and can always be redone."""

import errno
import re
from collections.abc import Callable, Iterator
from contextlib import closing
from datetime import datetime
from itertools import groupby
from pathlib import Path

from dulwich.file import FileLocked
from dulwich.index import Index, index_entry_from_tree_entry
from dulwich.object_store import DiskObjectStore
from dulwich.objects import Blob, Commit, ObjectID, ShaFile
from dulwich.refs import DiskRefsContainer, Ref

from citemem import system
from citemem.documents import damaged, own_work
from citemem.documents.alignment import changed_lines, differences
from citemem.documents.contents import Contents, Step, contents_of
from citemem.documents.git_objects import (
    BRANCH,
    COMMITTER,
    File,
    change_id,
    files_in,
    first_parents,
    is_tracked,
    tree_of,
)
from citemem.documents.packs import Packer
from citemem.errors import CitememError
from citemem.ledger.changes import list_changes
from citemem.records import Change
from citemem.store.log import CHANGES, last_seq
from citemem.store.workspace import Workspace

FOLDERS = (".git", ".git-spare", ".git-old")
"""The mirror, and its two other names during a rebuild."""

_PACK_EVERY = 128
_FEW = 16
_OF_THE_DISK = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EROFS, errno.EMFILE)
_SKELETON = {
    "HEAD": "ref: refs/heads/main\n",
    "config": "[core]\n\trepositoryformatversion = 0\n\tfilemode = false\n\tautocrlf = false\n",
    "info/exclude": "# Only citemem adds files here. The database must never be committed.\n*\n",
}


class _Damaged(Exception):
    """The repository is not one that we left."""


def _survives(ws: Workspace, step: Callable[["_Mirror"], None], git: Path | None = None) -> bool:
    """Whether a step succeeds on the repository. A disk or database fault is raised."""
    try:
        with closing(_Mirror(ws, git or ws.folder / ".git")) as mirror:
            step(mirror)
    except CitememError:
        raise
    # dulwich has no one error for a repository that it cannot read.
    except Exception as error:
        if isinstance(error, OSError) and error.errno in _OF_THE_DISK:
            raise
        return False
    return True


def catch_up(ws: Workspace, *, is_upgrade: bool = False) -> None:
    """Commit the changes that the mirror lacks. A damaged one is put aside, and built again."""
    if (ws.folder / ".git").exists():
        if _survives(ws, lambda mirror: mirror.catch_up_past_locks(is_upgrade)):
            return
        damaged.keep_mirror(ws)
    rebuild(ws)


def rebuild(ws: Workspace, edit: Callable[[str], str] = str) -> None:
    """Start from an empty repository, so that no old object survives, and add the user's work.

    `edit` is applied to the messages and text files of the user's own commits.
    """
    # The swap takes two steps. A kill between them leaves the old one whole, under its other name.
    git, spare, old = (ws.folder / name for name in FOLDERS)
    if old.exists() and not git.exists():
        system.patiently(old.rename, git)
    for folder in (spare, old):
        if folder.exists():
            system.remove_tree(folder)
    spare.mkdir(mode=0o700)
    for name in ("objects/pack", "refs/heads", "info"):
        (spare / name).mkdir(parents=True)
    for name, text in _SKELETON.items():
        (spare / name).write_bytes(text.encode())
    with closing(_Mirror(ws, spare)) as mirror:
        mirror.catch_up()
    if git.is_dir():
        own_work.copy_settings(git, spare, _SKELETON)
        _add_own_commits(ws, git, spare, edit)
    if git.is_dir() and not git.is_symlink():
        system.patiently(git.rename, old)
    git.unlink(missing_ok=True)
    system.patiently(spare.rename, git)
    if old.exists():
        system.remove_tree(old)


def _add_own_commits(ws: Workspace, old: Path, new: Path, edit: Callable[[str], str]) -> None:
    refs: dict[Ref, ObjectID] = {}
    _survives(ws, lambda to: refs.update(own_work.copy_commits(old, to.store, to.refs, edit)), new)
    with closing(_Mirror(ws, new)) as mirror:
        ours = mirror.refs.as_dict().get(BRANCH)
        for name, sha in refs.items():
            mirror.refs[name] = sha
        if BRANCH not in refs or _survives(ws, _Mirror.take_up_history, new):
            return
        # The user has rewritten our commits, so that line of history becomes a branch of theirs.
        mirror.refs[Ref(b"refs/heads/rewritten-" + refs[BRANCH][:8])] = refs[BRANCH]
        if ours:
            mirror.refs[BRANCH] = ours
        else:
            del mirror.refs[BRANCH]


def edit_own_commits(ws: Workspace, edit: Callable[[str], str]) -> None:
    """Erase words from the user's own commits, which a rebuild leaves as they were."""
    if ws.files and (ws.folder / ".git" / own_work.MARKER).exists():
        rebuild(ws, edit)


def is_replaceable(ws: Workspace) -> bool:
    """Whether a rebuild would lose nothing: there is no mirror, or it is whole."""
    return not (ws.folder / ".git").exists() or _survives(ws, _Mirror.verify_history)


def problems(ws: Workspace) -> list[str]:
    sound = _survives(ws, _Mirror.verify)
    return [] if sound else ["the Git mirror is damaged, or differs from the log"]


def _message(change: Change, steps: list[Step]) -> str:
    """A commit's message, whose subject counts the lines that really changed."""
    counts = []
    for path, before, after in steps:
        stretches = differences(*changed_lines(before or "", after or "")[1:])
        removed, added = (sum(len(stretch[n]) for stretch in stretches) for n in (0, 1))
        counts.append(f"{path} +{added} -{removed}")
    summary = ", ".join(counts) if len(counts) <= 3 else f"{len(counts)} files"
    subject = f"{' '.join(change.cause.split())}: {summary or 'no file changed'}"
    return f"{subject}\n\nChange: {change.id}\nActor: {change.actor}\n"


def _new_commit(author: str, at: datetime, message: str) -> Commit:
    commit = Commit()
    commit.author = f"{author} <citemem@localhost>".encode()
    commit.committer = COMMITTER
    commit.author_time = commit.commit_time = max(0, int(at.timestamp()))
    commit.author_timezone = commit.commit_timezone = 0
    commit.message = message.encode()
    return commit


class _Mirror:
    def __init__(self, ws: Workspace, git: Path) -> None:
        self.ws = ws
        self.git = git
        self.store = DiskObjectStore(self.git / "objects", loose_compression_level=1)
        self.refs = DiskRefsContainer(self.git)
        self.head: ObjectID | None = None
        self.files: dict[str, File] = {}
        self.on_ours = False
        """Whether the last commit is citemem's, and so shows the files as the ledger has them."""

    def close(self) -> None:
        self.store.close()

    def catch_up_past_locks(self, is_upgrade: bool) -> None:
        try:
            self.catch_up(is_upgrade)
        except FileLocked:
            # We hold the profile's lock, so these were left by a process that died.
            for lock in list(self.git.rglob("*.lock")):
                lock.unlink()
            self.catch_up(is_upgrade)

    def catch_up(self, is_upgrade: bool = False) -> None:
        seq = self._open()
        if is_upgrade and self.on_ours:
            self._reword(seq)
        changes = list_changes(self.ws.db, after=seq)
        if not changes:
            return
        packer = Packer(self.store) if len(changes) > _FEW else None
        with contents_of(self.ws) as contents:
            for change in changes:
                self._commit(contents, change, packer.add if packer else self.store.add_object)
                if packer and (change.seq % (8 * _PACK_EVERY) == 0 or change is changes[-1]):
                    packer.write()
        assert self.head is not None
        self._write_index()
        self.refs[BRANCH] = self.head
        if seq // _PACK_EVERY != changes[-1].seq // _PACK_EVERY:
            self._pack_loose()

    def _reword(self, seq: int) -> None:
        """Commit the files again if this release words them otherwise, so that no history changes.

        The commit names the same change as its parent, which tells a rebuild that it is ours.
        """
        with contents_of(self.ws) as contents:
            latest = contents.seq
            contents.move_to(seq)
            blobs = self._blobs(contents)
            contents.move_to(latest)
        if not self._shows(blobs):
            last = change_id(next(self._history()))
            message = f"upgrade: write the files again\n\nChange: {last}\n"
            commit = _new_commit("citemem", self.ws.clock(), message)
            self.files = {path: file for path, file in self.files.items() if not is_tracked(path)}
            self._append(commit, blobs, self.store.add_object)
            self._write_index()
            self.refs[BRANCH] = commit.id

    def _shows(self, blobs: dict[str, Blob]) -> bool:
        ours = {path: file.sha for path, file in self.files.items() if is_tracked(path)}
        return ours == {path: blob.id for path, blob in blobs.items()}

    def verify(self) -> None:
        """Read every object, and compare the commits with the log and the files with the ledger."""
        if self._open() != last_seq(self.ws.db):
            raise _Damaged
        with contents_of(self.ws) as contents:
            if self.on_ours and not self._shows(self._blobs(contents)):
                raise _Damaged
        self.verify_history()

    def verify_history(self) -> None:
        """Check that the history is whole and has a commit for each change. It may be behind."""
        seq = self._open()
        for name, text in _SKELETON.items():
            if not (self.git / name).read_text(encoding="utf-8").startswith(text):
                raise _Damaged
        if not own_work.is_valid_config((self.git / "config").read_bytes()):
            raise _Damaged
        Index(self.git / "index")
        for pack in self.store.packs:
            pack.index.check()
            pack.check_length_and_checksum()
            pack.data.check()
        seen: set[ObjectID] = set()
        commits = (next(same) for _, same in groupby(filter(change_id, self._history()), change_id))
        for change in reversed([each for each in list_changes(self.ws.db) if each.seq <= seq]):
            commit = next(commits, None)
            if commit is None or change_id(commit) != change.id:
                raise _Damaged
            for file in files_in(self.store, commit.tree).values():
                if (
                    file.is_blob
                    and file.sha not in seen
                    and not self.store.contains_packed(file.sha)
                ):
                    self.store[file.sha].check()
                seen.add(file.sha)

    def take_up_history(self) -> None:
        """Go on from a history that holds commits of the user's."""
        self.verify_history()
        self.catch_up()
        self._write_index()

    def _history(self) -> Iterator[Commit]:
        return first_parents(self.store, self.head)

    def _open(self) -> int:
        """Read the last commit, and give the number of the last change that was committed."""
        if any(not (self.git / name).is_file() for name in _SKELETON):
            raise _Damaged
        if self.refs.read_ref(Ref(b"HEAD")) != b"ref: " + BRANCH:
            raise _Damaged
        if BRANCH not in self.refs and not (self.git / BRANCH.decode()).exists():
            self.head, self.files = None, {}
            return 0
        self.head = self.refs[BRANCH]
        commit = next(self._history())
        self.files, self.on_ours = files_in(self.store, commit.tree), bool(change_id(commit))
        last = next(filter(None, map(change_id, self._history())), None)
        seq: int | None = CHANGES.value(self.ws.db, "seq", id=last) if last else 0
        if seq is None or not all(self._holds(f.sha) for f in self.files.values() if f.is_blob):
            raise _Damaged
        return seq

    def _holds(self, sha: ObjectID) -> bool:
        return self._loose_file(sha).exists() or self.store.contains_packed(sha)

    def _loose_file(self, sha: ObjectID) -> Path:
        return self.git / "objects" / sha[:2].decode() / sha[2:].decode()

    def _blobs(self, contents: Contents) -> dict[str, Blob]:
        tracked = filter(is_tracked, contents.paths())
        return {path: Blob.from_string(contents.text(path).encode()) for path in tracked}

    def _commit(self, contents: Contents, change: Change, add: Callable[[ShaFile], None]) -> None:
        steps = [step for step in contents.step(change.seq) if is_tracked(step.path)]
        blobs = {} if self.on_ours else self._blobs(contents)
        if not self.on_ours:
            self.files = {path: file for path, file in self.files.items() if not is_tracked(path)}
        for path, _, after in steps:
            self.files.pop(path, None)
            blobs |= {} if after is None else {path: Blob.from_string(after.encode())}
        self._append(_new_commit(change.actor, change.at, _message(change, steps)), blobs, add)

    def _append(
        self, commit: Commit, blobs: dict[str, Blob], add: Callable[[ShaFile], None]
    ) -> None:
        for path, blob in blobs.items():
            add(blob)
            self.files[path] = File(blob.id)
        commit.tree = tree_of(self.files, add)
        commit.parents = [self.head] if self.head else []
        add(commit)
        self.head, self.on_ours = commit.id, True

    def _write_index(self) -> None:
        index = Index(self.git / "index", read=False)
        for path, file in self.files.items():
            name = path.encode(errors="surrogateescape")
            index[name] = index_entry_from_tree_entry(file.mode, file.sha)
        index.write()

    def _pack_loose(self) -> None:
        loose = sorted(self.git.glob("objects/??/*"), key=lambda file: file.stat().st_mtime_ns)
        loose = [file for file in loose if re.fullmatch("[0-9a-f]{38}", file.name)]
        packer = Packer(self.store)
        for file in loose:
            packer.add(self.store[ObjectID((file.parent.name + file.name).encode())])
        packer.write()
        for file in loose:
            system.remove_file(file)
