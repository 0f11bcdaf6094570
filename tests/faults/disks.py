"""A small disk that only one process sees, to be filled up or made read-only."""

import ctypes
import os
import sys
from contextlib import suppress
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from faults.children import Child

_NEW_MOUNTS, _NEW_USER = 0x20000, 0x10000000
_READ_ONLY, _REMOUNT, _RECURSIVE, _PRIVATE = 1, 32, 1 << 14, 1 << 18


def _call(name, *arguments):
    if getattr(ctypes.CDLL(None, use_errno=True), name)(*arguments):
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))


class Disk:
    """A tmpfs in a mount namespace of this process's own. Make it in a Child."""

    def __init__(self, folder):
        self.folder, user, group = folder, os.getuid(), os.getgid()
        folder.mkdir(exist_ok=True)
        _call("unshare", _NEW_MOUNTS | (_NEW_USER if user else 0))
        if user:
            Path("/proc/self/setgroups").write_text("deny")
            Path("/proc/self/uid_map").write_text(f"{user} {user} 1")
            Path("/proc/self/gid_map").write_text(f"{group} {group} 1")
        _call("mount", None, b"/", None, _RECURSIVE | _PRIVATE, None)
        _call("mount", b"tmpfs", bytes(folder), b"tmpfs", 0, b"size=16m,mode=700")

    def leave_free(self, pages):
        filler = self.folder / "filler"
        with filler.open("ab", buffering=0) as stream, suppress(OSError):
            while stream.write(bytes(1 << 20)):
                pass
        os.truncate(filler, max(0, filler.stat().st_size - pages * 4096))

    def make_read_only(self):
        _call("mount", None, bytes(self.folder), None, _REMOUNT | _READ_ONLY, None)

    def mend(self):
        _call("mount", None, bytes(self.folder), None, _REMOUNT, None)
        (self.folder / "filler").unlink(missing_ok=True)


class SizeLimit:
    """Where nothing may be mounted, the kernel's limit on a file's size stands in for the room."""

    def __init__(self, folder):
        folder.mkdir(exist_ok=True)

    def leave_free(self, pages):
        self._limit(pages * 4096)

    def mend(self):
        self._limit(None)

    def _limit(self, size):
        import resource

        most = resource.getrlimit(resource.RLIMIT_FSIZE)[1]
        resource.setrlimit(resource.RLIMIT_FSIZE, (most if size is None else size, most))


@cache
def can_mount():
    def probe(tell):
        with suppress(OSError):
            Disk(Path(folder))
            tell(True)

    with TemporaryDirectory() as folder:
        return sys.platform == "linux" and bool(Child(probe).wait())
