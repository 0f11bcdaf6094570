"""Carrying the user's own commits, branches, tags and remotes into a rebuilt Git mirror."""

import re
import shutil
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, suppress
from functools import cached_property
from io import BytesIO
from pathlib import Path

from dulwich.config import ConfigFile
from dulwich.object_store import DiskObjectStore, peel_sha
from dulwich.objects import Blob, Commit, ObjectID, Tag
from dulwich.refs import DiskRefsContainer, Ref

from citemem.documents.git_objects import (
    BRANCH,
    File,
    change_id,
    files_in,
    first_parents,
    is_tracked,
    read_commit,
    tree_of,
)

MARKER = "info/has-own-commits"

_REMOTE = re.compile(
    rb'^\[(?:remote|branch) "[ -~]+"\]\n(?:\t\w+ = [^\x00-\x1f]*\n)+', re.MULTILINE
)


def copy_settings(old: Path, new: Path, skeleton: Mapping[str, str]) -> None:
    """Copy the Git settings. From a file that looks damaged, only the remotes are copied."""
    for name in ("config", "info/exclude"):
        if (old / name).is_file():
            ours, theirs = skeleton[name].encode(), (old / name).read_bytes()
            is_whole = theirs.startswith(ours) and b"\0" not in theirs and _is_text(theirs)
            is_whole = is_whole and (name != "config" or is_valid_config(theirs))
            (new / name).write_bytes(
                theirs if is_whole else ours + b"".join(_REMOTE.findall(theirs))
            )
    if (old / "info/attributes").is_file():
        shutil.copy(old / "info/attributes", new / "info")
    if (old / "hooks").is_dir():
        shutil.copytree(old / "hooks", new / "hooks", symlinks=True)


def is_valid_config(data: bytes) -> bool:
    try:
        ConfigFile.from_file(BytesIO(data))
    except ValueError:
        return False
    return True


def _is_text(data: bytes) -> bool:
    return data.decode(errors="ignore").encode() == data


def copy_commits(
    old: Path, store: DiskObjectStore, refs: DiskRefsContainer, edit: Callable[[str], str]
) -> Iterator[tuple[Ref, ObjectID]]:
    """Copy into a new mirror's store, and give each reference with its new target."""
    with closing(DiskObjectStore(old / "objects")) as source:
        copier = _Copier(source, store, refs.as_dict().get(BRANCH), edit)
        for name, sha in _references(old):
            copied = copier.copy(sha)
            if copied and (name != BRANCH or sha not in copier.without_own_work):
                yield name, copied


def has_own_commits(git: Path) -> bool:
    """Whether any branch, tag or stash leads to a commit that citemem did not make."""
    if not (git / "objects").is_dir():
        return False
    with closing(DiskObjectStore(git / "objects")) as store:
        heads = (peel_sha(store, sha)[1] for _, sha in _references(git))
        return any(
            not change_id(commit)
            for head in heads
            if isinstance(head, Commit)
            for commit in first_parents(store, head.id)
        )


def _references(git: Path) -> Iterator[tuple[Ref, ObjectID]]:
    """The references to carry over.

    Fetched ones are left, and commits with no branch are given one.
    """
    refs = DiskRefsContainer(git)
    for name, sha in sorted(refs.as_dict().items(), key=lambda ref: ref[0] != BRANCH):
        if name.startswith((b"refs/heads/", b"refs/tags/", b"refs/notes/")):
            yield name, sha
    if re.fullmatch(rb"[\da-f]{40}", head := refs.read_ref(Ref(b"HEAD")) or b""):
        yield Ref(b"refs/heads/detached-" + head[:8]), ObjectID(head)
    with suppress(FileNotFoundError):
        for line in (git / "logs/refs/stash").read_bytes().splitlines():
            yield Ref(b"refs/heads/stash-" + line[41:49]), ObjectID(line[41:81])


class _Copier:
    """Our commits are replaced by their rebuilt versions, and the user's keep their places."""

    def __init__(
        self,
        old: DiskObjectStore,
        new: DiskObjectStore,
        head: ObjectID | None,
        edit: Callable[[str], str],
    ) -> None:
        self._old, self._new, self._edit = old, new, edit
        self._rebuilt = {change_id(commit): commit for commit in first_parents(new, head)}
        self._copies: dict[ObjectID, ObjectID | None] = {}
        self._ours: list[Commit] = []
        self._blobs: dict[tuple[ObjectID, bool], ObjectID] = {}
        self.without_own_work: set[ObjectID] = set()

    def copy(self, sha: ObjectID) -> ObjectID | None:
        """Copy a commit and give its new id, or None if none of its history is left."""
        item = self._old[sha]
        if isinstance(item, Tag):
            kind, target = item.object
            if not (copied := self.copy(target)):
                return None
            item.object, item.message = (kind, copied), self._edited(item.message or b"")
            item.signature = item.signature if item.id == sha else None
            return self._add_own(item)
        if not isinstance(item, Commit):
            return None
        commits = self._oldest_first(sha)
        if ours := [commit for commit in commits if change_id(commit)]:
            self._ours += ours
            vars(self).pop("_erased_lines", None)
        for commit in commits:
            self._copies[commit.id] = self._copy_commit(commit)
        return self._copies[sha]

    def _oldest_first(self, head: ObjectID) -> list[Commit]:
        order, seen, stack = [], set(self._copies), [(read_commit(self._old, head), False)]
        while stack:
            commit, has_parents_done = stack.pop()
            if has_parents_done:
                order.append(commit)
            elif commit.id not in seen:
                seen.add(commit.id)
                stack.append((commit, True))
                stack += [(read_commit(self._old, sha), False) for sha in commit.parents]
        return order

    def _copy_commit(self, commit: Commit) -> ObjectID | None:
        parents = list(dict.fromkeys(filter(None, map(self._copies.get, commit.parents))))
        change = change_id(commit)
        rebuilt = self._rebuilt.get(change) if change else None
        if change and self.without_own_work.issuperset(commit.parents):
            self.without_own_work.add(commit.id)
            if rebuilt:
                return rebuilt.id
        if change and not rebuilt:
            return parents[0] if parents else None
        files = {
            path: self._copy_file(path, file)
            for path, file in files_in(self._old, commit.tree).items()
            if not (rebuilt and is_tracked(path))
        }
        files |= files_in(self._new, rebuilt.tree) if rebuilt else {}
        copy = (rebuilt or commit).copy()
        assert isinstance(copy, Commit)
        copy.tree, copy.parents = tree_of(files, self._new.add_object), parents
        copy.message = copy.message if rebuilt else self._edited(copy.message)
        if copy.id != commit.id:
            copy.gpgsig = None
        return self._add_own(copy)

    def _add_own(self, item: Commit | Tag) -> ObjectID:
        self._new.add_object(item)
        (Path(self._new.path).parent / MARKER).touch()
        return item.id

    def _copy_file(self, path: str, file: File) -> File:
        key = file.sha, is_tracked(path)
        if file.is_blob and key not in self._blobs:
            data = self._old[file.sha].as_raw_string()
            if is_tracked(path):
                lines = data.splitlines(keepends=True)
                data = b"".join(line for line in lines if line.strip() not in self._erased_lines)
            blob = Blob.from_string(self._edited(data))
            self._new.add_object(blob)
            self._blobs[key] = blob.id
        return file._replace(sha=self._blobs.get(key, file.sha))

    def _edited(self, data: bytes) -> bytes:
        return self._edit(data.decode()).encode() if _is_text(data) else data

    @cached_property
    def _erased_lines(self) -> set[bytes]:
        """The lines that our old commits had, and that no rebuilt one has."""
        rebuilt = list(self._rebuilt.values())
        return _lines(self._old, self._ours) - _lines(self._new, rebuilt) - {b""}


def _lines(store: DiskObjectStore, commits: list[Commit]) -> set[bytes]:
    blobs = {
        file.sha
        for commit in commits
        for path, file in files_in(store, commit.tree).items()
        if is_tracked(path)
    }
    return {line.strip() for sha in blobs for line in store[sha].as_raw_string().splitlines()}
