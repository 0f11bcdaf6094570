"""Looking for text under a home, without the product's own scan."""

import subprocess
import sys

from dulwich.repo import Repo

_READ = "import sys; sys.stdout.buffer.write(open(sys.argv[1], 'rb').read())"


def _bytes(file):
    if file.name not in ("memory.db", "memory.db-shm"):
        return file.read_bytes()
    # Closing the database's file in this process would drop its locks.
    return subprocess.run([sys.executable, "-IS", "-c", _READ, file], capture_output=True).stdout


def holders(home, *words):
    """The files, and Git repositories, that hold any of the words in any letter case."""
    spellings = {form for word in words for form in (word.lower(), word.title(), word.upper())}
    needles = {s.encode(codec).lower() for s in spellings for codec in ("utf-8", "utf-16-le")}
    contents = [
        (file, _bytes(file) + str(file).encode()) for file in home.rglob("*") if file.is_file()
    ]
    for git in home.rglob(".git"):
        with Repo(str(git.parent)) as repo:
            store = repo.object_store
            contents.append((git, b"\n".join(store[name].as_raw_string() for name in store)))
    return sorted(
        path.relative_to(home).as_posix()
        for path, data in contents
        if any(needle in data.lower() for needle in needles)
    )
