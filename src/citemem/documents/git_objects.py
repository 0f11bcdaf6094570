"""Reading and writing the mirror's commits and trees, and telling ours from the user's."""

import re
import stat
from collections.abc import Callable, Iterator
from typing import NamedTuple

from dulwich.object_store import DiskObjectStore, iter_tree_contents
from dulwich.objects import S_ISGITLINK, Commit, ObjectID, ShaFile, Tree
from dulwich.refs import Ref

from citemem.documents import paths

BRANCH = Ref(b"refs/heads/main")
COMMITTER = b"citemem <citemem@localhost>"


class File(NamedTuple):
    sha: ObjectID
    mode: int = stat.S_IFREG | 0o644

    @property
    def is_blob(self) -> bool:
        """A submodule's entry names a commit of another repository."""
        return not S_ISGITLINK(self.mode)


def is_tracked(path: str) -> bool:
    """Whether citemem commits this file. Any other in a commit is the user's."""
    return paths.is_two_way(path) or paths.is_skill(path) or path == paths.DREAMS


def change_id(commit: Commit) -> str | None:
    """The id of the change that a commit shows, or None if the user made or amended the commit."""
    found = re.search(rb"^Change: (\w+)$", commit.message, re.MULTILINE)
    return found[1].decode() if found and commit.committer == COMMITTER else None


def read_commit(store: DiskObjectStore, sha: ObjectID) -> Commit:
    commit = store[sha]
    if not isinstance(commit, Commit):
        raise ValueError(f"{sha.decode()} is not a commit")
    return commit


def first_parents(store: DiskObjectStore, head: ObjectID | None) -> Iterator[Commit]:
    while head:
        commit = read_commit(store, head)
        yield commit
        head = commit.parents[0] if commit.parents else None


def files_in(store: DiskObjectStore, tree: ObjectID) -> dict[str, File]:
    return {
        entry.path.decode(errors="surrogateescape"): File(entry.sha, entry.mode)
        for entry in iter_tree_contents(store, tree)
    }


def tree_of(files: dict[str, File], add: Callable[[ShaFile], None]) -> ObjectID:
    tree = Tree()
    folders: dict[str, dict[str, File]] = {}
    for path, file in files.items():
        name, _, rest = path.partition("/")
        if rest:
            folders.setdefault(name, {})[rest] = file
        else:
            tree.add(name.encode(errors="surrogateescape"), file.mode, file.sha)
    for name, inside in folders.items():
        tree.add(name.encode(errors="surrogateescape"), stat.S_IFDIR, tree_of(inside, add))
    add(tree)
    return tree.id
