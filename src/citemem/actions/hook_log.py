"""The hook log: why a hook gave up. It never holds what was said."""

import json
import os
import sys
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from citemem.errors import CitememError
from citemem.store import keys
from citemem.store.profile_folders import profile_folder
from citemem.text.times import utc_now
from citemem.text.words import printable

LOG = "hooks.log"

_MOST_BYTES = 256 * 1024
_NO_DETAILS = "A hook failed. The log keeps no details of an encrypted profile."


class Fault(NamedTuple):
    at: datetime
    message: str


def describe(error: BaseException) -> str:
    """Describe an error. A library's message may quote the user, so only its place is given."""
    if isinstance(error, CitememError):
        return str(error)
    if isinstance(error, OSError):
        return f"Cannot use {error.filename or 'a file'}: {error.strerror}. Check its permissions."
    place, trace = "", error.__traceback__
    while trace:
        place = f" at {Path(trace.tb_frame.f_code.co_filename).name}:{trace.tb_lineno}"
        trace = trace.tb_next
    return f"Unexpected {type(error).__name__}{place}. Run `citemem doctor verify`."


def log_fault(home: Path, profile: str | None, host: str, message: str) -> None:
    """Log a fault without ever raising. It is printed too, as the home may be what is wrong."""
    is_secret = profile and keys.is_encrypted(profile_folder(home, profile))
    fault = _NO_DETAILS if is_secret else message
    entry = {"at": utc_now().isoformat(), "profile": profile, "host": host, "fault": fault}
    file = home / LOG
    with suppress(OSError, ValueError):
        print(f"citemem: {printable(message)}", file=sys.stderr)
    with suppress(OSError):
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
        with open(os.open(file, os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o600), "wb") as stream:
            stream.write(json.dumps(entry).encode() + b"\n")
        if file.stat().st_size > _MOST_BYTES:
            file.replace(home / f"{LOG}.1")


def last_faults(home: Path, profile: str) -> dict[str, Fault]:
    """Return each host's last fault. One that names no profile counts for every profile."""
    found = {}
    for file in (home / f"{LOG}.1", home / LOG):
        with suppress(OSError):
            for line in file.read_bytes().splitlines():
                with suppress(ValueError, KeyError, TypeError):
                    entry = json.loads(line)
                    if entry["profile"] in (None, profile):
                        at = datetime.fromisoformat(entry["at"])
                        found[entry["host"]] = Fault(at, entry["fault"])
    return found
