"""What differs between Linux, macOS and Windows.

Every hook imports this module, so what only some callers need is imported where it is used.
"""

import errno
import os
import re
import stat
import sys
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

from citemem.quick_typing import TYPE_CHECKING, Any, TypeVar

if TYPE_CHECKING:
    from subprocess import Popen

_Result = TypeVar("_Result")

FOLDER_LOCK = ".folder.lock"
"""Windows cannot lock a folder, so there this file stands in it for as long as it is locked."""

_SECONDS_FOR_OTHERS = 2.0 if sys.platform == "win32" else 0.0
_SECONDS_TO_STOP = 5
_NICENESS = 10

# Locks

if sys.platform == "win32":
    import msvcrt

    import pywintypes
    import win32file
    import winerror

    _FAIL_AT_ONCE, _EXCLUSIVE = 1, 2

    def _locked_byte() -> Any:
        """A byte far past the file's end, because no one else can read a byte that is locked."""
        place = pywintypes.OVERLAPPED()
        place.Offset = 1 << 30
        return place

    def open_lock(path: Path) -> int:
        """Open a file or folder for `try_lock`. A missing file is created."""
        file = path / FOLDER_LOCK if path.is_dir() else path
        return patiently(os.open, file, os.O_RDONLY | os.O_CREAT)

    def try_lock(descriptor: int, *, shared: bool) -> bool:
        """Take the lock if it is free. The system lets go of it when the process dies."""
        flags = _FAIL_AT_ONCE | (0 if shared else _EXCLUSIVE)
        try:
            win32file.LockFileEx(msvcrt.get_osfhandle(descriptor), flags, 1, 0, _locked_byte())
        except pywintypes.error as error:
            if error.winerror == winerror.ERROR_LOCK_VIOLATION:
                return False
            raise OSError(0, error.strerror, None, error.winerror) from None
        return True

    def close_lock(descriptor: int, path: Path) -> None:
        # Closing alone may leave the lock in place for a while.
        with suppress(pywintypes.error):
            win32file.UnlockFileEx(msvcrt.get_osfhandle(descriptor), 1, 0, _locked_byte())
        os.close(descriptor)
        # Windows refuses this while anyone has the file open, so only the last holder deletes it.
        with suppress(OSError):
            (path / FOLDER_LOCK).unlink()

else:
    import fcntl

    def open_lock(path: Path) -> int:
        return os.open(path, os.O_RDONLY | (0 if path.is_dir() else os.O_CREAT), 0o600)

    def try_lock(descriptor: int, *, shared: bool) -> bool:
        try:
            fcntl.flock(descriptor, (fcntl.LOCK_SH if shared else fcntl.LOCK_EX) | fcntl.LOCK_NB)
        except BlockingIOError:
            return False
        return True

    def close_lock(descriptor: int, path: Path) -> None:
        os.close(descriptor)


# Files


def patiently(operation: Callable[..., _Result], *arguments: Any) -> _Result:
    """Run an operation on a file, and on Windows wait a little for others to close it.

    Windows will not replace, rename or delete a file that is open, as one often is for a moment
    in another hook, an editor or a virus scanner.
    """
    deadline = time.monotonic() + _SECONDS_FOR_OTHERS
    while True:
        try:
            return operation(*arguments)
        except PermissionError:
            if time.monotonic() >= deadline:
                raise
            time.sleep(0.01)


def flush(descriptor: int) -> None:
    """Wait until a file's bytes would survive a power cut."""
    if sys.platform == "darwin":
        # A plain fsync leaves them in the drive's cache, but is all that some network disks have.
        with suppress(OSError):
            fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)
            return
    os.fsync(descriptor)


def flush_folder(folder: Path) -> None:
    """Wait until the names in a folder would survive a power cut. NTFS logs them in order."""
    if sys.platform != "win32":
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            flush(descriptor)
        finally:
            os.close(descriptor)


def exchange(one: Path, other: Path) -> bool:
    """Swap two files in one step.

    Gives False, having done nothing, if one is missing or the system cannot swap.
    """
    if sys.platform != "win32":
        import ctypes

        library, first, second = ctypes.CDLL(None), os.fsencode(one), os.fsencode(other)
        # These are AT_FDCWD, and Linux's RENAME_EXCHANGE or macOS's RENAME_SWAP.
        here, swap = -100, 2
        if sys.platform == "linux" and hasattr(library, "renameat2"):
            return not library.renameat2(here, first, here, second, swap)
        if hasattr(library, "renamex_np"):
            return not library.renamex_np(first, second, swap)
    return False


def remove_file(file: Path) -> None:
    """Delete a file even if it is read-only, as Git's objects are. It may be gone already."""
    with suppress(FileNotFoundError):
        if sys.platform == "win32" and not file.is_symlink():
            file.chmod(stat.S_IWRITE)
        patiently(file.unlink)


def remove_tree(folder: Path) -> None:
    """Delete a folder with all that is in it, read-only or not. Links are never followed."""
    import shutil

    def insist(operation: Callable[..., object], path: str, failure: Any) -> None:
        if sys.platform != "win32" or operation not in (os.unlink, os.rmdir):
            raise failure[1]
        if not os.path.islink(path):
            os.chmod(path, stat.S_IWRITE)
        patiently(operation, path)

    shutil.rmtree(folder, onerror=insist)


def empty_folder(folder: Path) -> None:
    """Delete all that is in a locked folder. The folder itself can go once it is unlocked."""
    for entry in list(folder.iterdir()):
        if entry.is_dir() and not entry.is_symlink():
            remove_tree(entry)
        elif sys.platform != "win32" or entry.name != FOLDER_LOCK:
            remove_file(entry)


def changed_ns(status: os.stat_result) -> int:
    """When a file last changed. On Windows, `st_ctime` is when it was created."""
    return status.st_mtime_ns if sys.platform == "win32" else status.st_ctime_ns


def is_own(path: Path) -> bool:
    """Whether something in the temporary folder is this user's. On Windows, the folder is."""
    if sys.platform == "win32":
        return True
    return path.lstat().st_uid == os.getuid()


def is_reserved(name: str) -> bool:
    """Whether this system would take a file's name for a device, a drive or another name."""
    pattern = r"(?i)^(?:con|prn|aux|nul|com\d|lpt\d) *(?:\.|$)|[<>:\"|?*]|[. ]$"
    return sys.platform == "win32" and name != "." and re.search(pattern, name) is not None


def folder_in_memory() -> str | None:
    """A folder for temporary files that never reach a disk, if the system has one."""
    places = [os.environ.get("XDG_RUNTIME_DIR", ""), "" if sys.platform == "win32" else "/dev/shm"]
    return next((place for place in places if os.access(place, os.W_OK)), None)


# Processes


def start_detached(command: Sequence[str], cwd: Path, env: dict[str, str]) -> "Popen[bytes]":
    """Start a program at low priority, so that our host neither waits for it nor ends it."""
    import subprocess

    streams = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
    options: dict[str, Any] = {"cwd": cwd, "env": env, **streams}
    if sys.platform == "win32":
        flags = subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP
        flags |= subprocess.BELOW_NORMAL_PRIORITY_CLASS
        # A host may end a hook's whole job. Not every job lets a process leave it.
        with suppress(PermissionError):
            leaving = flags | subprocess.CREATE_BREAKAWAY_FROM_JOB
            return subprocess.Popen(command, creationflags=leaving, **options)
        return subprocess.Popen(command, creationflags=flags, **options)
    process = subprocess.Popen(command, start_new_session=True, **options)
    # It may have finished already.
    with suppress(OSError):
        os.setpriority(os.PRIO_PROCESS, process.pid, _NICENESS)
    return process


def stop(process: "Popen[bytes]") -> None:
    """End a program. Killing npm's launcher outright would leave the program itself running."""
    import subprocess

    if sys.platform == "win32" and process.poll() is None:
        taskkill = Path(os.environ["SYSTEMROOT"], "System32", "taskkill.exe")
        subprocess.run([taskkill, "/F", "/T", "/PID", str(process.pid)], capture_output=True)
    process.terminate()
    with suppress(subprocess.TimeoutExpired):
        process.wait(_SECONDS_TO_STOP)
    process.kill()


def ending_signals() -> list[int]:
    """The signals that ask a process to end, other than Ctrl-C's."""
    import signal

    if sys.platform == "win32":
        return [signal.SIGTERM, signal.SIGBREAK]
    return [signal.SIGTERM, signal.SIGHUP]


def find_program(name: str) -> str | None:
    """A program on PATH. On Windows, `shutil.which` would prefer one in the current repository."""
    if sys.platform == "win32":
        folders = filter(os.path.isabs, os.get_exec_path())
        files = (Path(folder, name + end) for folder in folders for end in (".exe", ".cmd", ".bat"))
        return next(map(str, filter(os.path.isfile, files)), None)
    import shutil

    return shutil.which(name)


def windows_command_line(words: Sequence[str], *, powershell: bool) -> str:
    """A line for PowerShell or Git Bash. If no word needs quoting, it suits them both, and cmd."""
    import shlex

    plain = re.compile(r"[\w.:/~-]+")
    if all(map(plain.fullmatch, words)):
        return " ".join(words)
    if not powershell:
        return shlex.join(words)
    # PowerShell ends a string at a curly quote too, and only prints a string that has no `&`.
    doubled = (re.sub("['‘’‚‛]", r"\g<0>\g<0>", word) for word in words)
    return " ".join(["&", *(word if plain.fullmatch(word) else f"'{word}'" for word in doubled)])


# Standard streams


def prepare_streams() -> None:
    """Let any text be printed: what the terminal's encoding lacks is written as an escape.

    Windows gives pipes and files an old code page, where other programs now expect UTF-8.
    """
    is_legacy = sys.platform == "win32" and not os.environ.get("PYTHONIOENCODING")
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(encoding="utf-8" if is_legacy else None, errors="backslashreplace")
    if is_legacy and hasattr(sys.stdin, "reconfigure") and not sys.stdin.isatty():
        sys.stdin.reconfigure(encoding="utf-8-sig")


def is_broken_pipe(error: OSError) -> bool:
    """Whether our output's reader has left. Windows calls that an invalid argument."""
    is_windows_way = sys.platform == "win32" and error.errno == errno.EINVAL and not error.filename
    return isinstance(error, BrokenPipeError) or is_windows_way
