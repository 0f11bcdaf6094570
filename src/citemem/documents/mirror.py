"""The Git mirror: one commit a change. It is derived from the ledger, and can always be redone."""

import errno
import re
import shutil
import stat
from collections.abc import Callable, Iterator
from contextlib import closing
from pathlib import Path

from dulwich.file import FileLocked
from dulwich.index import Index, index_entry_from_tree_entry
from dulwich.object_store import DiskObjectStore
from dulwich.objects import Blob, Commit, ObjectID, ShaFile, Tree
from dulwich.refs import DiskRefsContainer, Ref

from citemem.documents import damaged, paths
from citemem.documents.alignment import changed_lines, differences
from citemem.documents.contents import Contents, Step, contents_of
from citemem.documents.packs import Packer
from citemem.errors import CitememError
from citemem.ledger.changes import last_seq, list_changes
from citemem.records import Change
from citemem.store.workspace import Workspace

_BRANCH = Ref(b"refs/heads/main")
_FILE = stat.S_IFREG | 0o644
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


def _survives(ws: Workspace, step: Callable[["_Mirror"], None]) -> bool:
    """False if the repository is damaged. A fault of the disk or the database is raised."""
    try:
        with closing(_Mirror(ws)) as mirror:
            step(mirror)
    except CitememError:
        raise
    # dulwich has no one error for a repository that it cannot read.
    except Exception as error:
        if isinstance(error, OSError) and error.errno in _OF_THE_DISK:
            raise
        return False
    return True


def catch_up(ws: Workspace) -> None:
    """Commit the changes that the mirror lacks. A damaged one is put aside, and built again."""
    if (ws.folder / ".git").exists():
        if _survives(ws, _Mirror.catch_up_past_locks):
            return
        damaged.keep_mirror(ws)
    rebuild(ws)


def rebuild(ws: Workspace) -> None:
    """Start from an empty repository, so that no old object survives."""
    # Both go by way of another name, so that a kill leaves no half of one to pass for damage.
    git, spare = ws.folder / ".git", ws.folder / ".git-spare"
    if spare.exists():
        shutil.rmtree(spare)
    if git.is_dir() and not git.is_symlink():
        shutil.rmtree(git.rename(spare))
    git.unlink(missing_ok=True)
    spare.mkdir(mode=0o700)
    for folder in ("objects/pack", "refs/heads", "info"):
        (spare / folder).mkdir(parents=True)
    for name, text in _SKELETON.items():
        (spare / name).write_text(text, encoding="utf-8")
    spare.rename(git)
    with closing(_Mirror(ws)) as mirror:
        mirror.catch_up()


def is_replaceable(ws: Workspace) -> bool:
    """Whether a rebuild would lose nothing: there is no mirror, or it is whole and all ours."""
    return not (ws.folder / ".git").exists() or _survives(ws, _Mirror.verify_history)


def problems(ws: Workspace) -> list[str]:
    sound = _survives(ws, _Mirror.verify)
    return [] if sound else ["the Git mirror is damaged, or differs from the log"]


def is_tracked(path: str) -> bool:
    return paths.is_two_way(path) or paths.is_skill(path) or path == paths.DREAMS


def _message(change: Change, steps: list[Step]) -> str:
    """The subject counts the lines that really changed."""
    counts = []
    for path, before, after in steps:
        stretches = differences(*changed_lines(before or "", after or "")[1:])
        removed, added = (sum(len(stretch[n]) for stretch in stretches) for n in (0, 1))
        counts.append(f"{path} +{added} -{removed}")
    summary = ", ".join(counts) if len(counts) <= 3 else f"{len(counts)} files"
    subject = f"{' '.join(change.cause.split())}: {summary or 'no file changed'}"
    return f"{subject}\n\nChange: {change.id}\nActor: {change.actor}\n"


class _Mirror:
    def __init__(self, ws: Workspace) -> None:
        self.ws = ws
        self.git = ws.folder / ".git"
        self.store = DiskObjectStore(self.git / "objects", loose_compression_level=1)
        self.refs = DiskRefsContainer(self.git)
        self.head: ObjectID | None = None
        self.files: dict[str, ObjectID] = {}

    def close(self) -> None:
        self.store.close()

    def catch_up_past_locks(self) -> None:
        try:
            self.catch_up()
        except FileLocked:
            # We hold the profile's lock, so these were left by a process that died.
            for lock in list(self.git.rglob("*.lock")):
                lock.unlink()
            self.catch_up()

    def catch_up(self) -> None:
        seq = self._open()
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
        self.refs[_BRANCH] = self.head
        if seq // _PACK_EVERY != changes[-1].seq // _PACK_EVERY:
            self._pack_loose()

    def verify(self) -> None:
        """Read every object, and compare the commits with the log and the files with the ledger."""
        if self._open() != last_seq(self.ws.db):
            raise _Damaged
        with contents_of(self.ws) as contents:
            if self.head and self.files != {p: b.id for p, b in self._blobs(contents).items()}:
                raise _Damaged
        self.verify_history()

    def verify_history(self) -> None:
        """As far as it goes, it is whole and has one commit for each change."""
        seq = self._open()
        for name, text in _SKELETON.items():
            if not (self.git / name).read_text(encoding="utf-8").startswith(text):
                raise _Damaged
        Index(self.git / "index")
        for pack in self.store.packs:
            pack.index.check()
            pack.check_length_and_checksum()
            pack.data.check()
        seen: set[ObjectID] = set()
        parents = [self.head] if self.head else []
        for change in reversed([each for each in list_changes(self.ws.db) if each.seq <= seq]):
            commit = self.store[parents[0]] if parents else None
            if not isinstance(commit, Commit) or _change_id(commit) != change.id:
                raise _Damaged
            for _, sha in self._walk(commit.tree):
                if sha not in seen and not self.store.contains_packed(sha):
                    self.store[sha].check()
                seen.add(sha)
            parents = commit.parents

    def _open(self) -> int:
        """Read the last commit, and give the number of its change."""
        if any(not (self.git / name).is_file() for name in _SKELETON):
            raise _Damaged
        if self.refs.read_ref(Ref(b"HEAD")) != b"ref: " + _BRANCH:
            raise _Damaged
        if _BRANCH not in self.refs and not (self.git / _BRANCH.decode()).exists():
            self.head, self.files = None, {}
            return 0
        commit = self.store[self.refs[_BRANCH]]
        if not isinstance(commit, Commit):
            raise _Damaged
        self.head, self.files = commit.id, dict(self._walk(commit.tree))
        ask = "SELECT seq FROM changes WHERE profile = :p AND id = :id"
        seq: int | None = self.ws.db.value(ask, id=_change_id(commit))
        if seq is None or not all(map(self._holds, self.files.values())):
            raise _Damaged
        return seq

    def _holds(self, sha: ObjectID) -> bool:
        return self._loose_file(sha).exists() or self.store.contains_packed(sha)

    def _loose_file(self, sha: ObjectID) -> Path:
        return self.git / "objects" / sha[:2].decode() / sha[2:].decode()

    def _walk(self, sha: ObjectID, folder: str = "") -> Iterator[tuple[str, ObjectID]]:
        tree = self.store[sha]
        if not isinstance(tree, Tree):
            raise _Damaged
        for name, mode, child in tree.iteritems():
            if stat.S_ISDIR(mode):
                yield from self._walk(child, f"{folder}{name.decode()}/")
            else:
                yield folder + name.decode(), child

    def _blobs(self, contents: Contents) -> dict[str, Blob]:
        tracked = filter(is_tracked, contents.paths())
        return {path: Blob.from_string(contents.text(path).encode()) for path in tracked}

    def _commit(self, contents: Contents, change: Change, add: Callable[[ShaFile], None]) -> None:
        steps = [step for step in contents.step(change.seq) if is_tracked(step.path)]
        blobs = {} if self.head else self._blobs(contents)
        for path, _, after in steps:
            self.files.pop(path, None)
            blobs |= {} if after is None else {path: Blob.from_string(after.encode())}
        for path, blob in blobs.items():
            add(blob)
            self.files[path] = blob.id
        commit = Commit()
        commit.tree = _tree(self.files, add)
        commit.parents = [self.head] if self.head else []
        commit.author = f"{change.actor} <citemem@localhost>".encode()
        commit.committer = b"citemem <citemem@localhost>"
        commit.author_time = commit.commit_time = max(0, int(change.at.timestamp()))
        commit.author_timezone = commit.commit_timezone = 0
        commit.message = _message(change, steps).encode()
        add(commit)
        self.head = commit.id

    def _write_index(self) -> None:
        index = Index(self.git / "index", read=False)
        for path, sha in self.files.items():
            index[path.encode()] = index_entry_from_tree_entry(_FILE, sha)
        index.write()

    def _pack_loose(self) -> None:
        loose = sorted(self.git.glob("objects/??/*"), key=lambda file: file.stat().st_mtime_ns)
        loose = [file for file in loose if re.fullmatch("[0-9a-f]{38}", file.name)]
        packer = Packer(self.store)
        for file in loose:
            packer.add(self.store[ObjectID((file.parent.name + file.name).encode())])
        packer.write()
        for file in loose:
            file.unlink()


def _change_id(commit: Commit) -> str:
    found = re.search(rb"^Change: (\w+)$", commit.message, re.MULTILINE)
    return found[1].decode() if found else ""


def _tree(files: dict[str, ObjectID], add: Callable[[ShaFile], None]) -> ObjectID:
    tree = Tree()
    folders: dict[str, dict[str, ObjectID]] = {}
    for path, sha in files.items():
        name, _, rest = path.partition("/")
        if rest:
            folders.setdefault(name, {})[rest] = sha
        else:
            tree.add(name.encode(), _FILE, sha)
    for name, inside in folders.items():
        tree.add(name.encode(), stat.S_IFDIR, _tree(inside, add))
    add(tree)
    return tree.id
