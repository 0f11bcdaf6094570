"""What a sync costs as a profile grows, in processor time.

    python benchmarks/sync.py [TURNS ...]

Two homes share a folder. The turns are made-up words, 50 to a session, and one in 100 is cited by
a fact. Indexing what arrives is left out, as it costs the same as after an import.
"""

import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from citemem.actions import sync
from citemem.actions.opening import OpenProfile
from citemem.documents.sync import changing
from citemem.ledger.draft import Assertion
from citemem.ledger.ops import Citation
from citemem.transcript import turns
from citemem.transcript.sessions import Session, open_session

_ROUNDS = 5
_rng = random.Random(0)
_WORDS = ["".join(_rng.choices("aeioubdfgklmnprst", k=_rng.randint(2, 9))) for _ in range(5000)]


def talk(ws: OpenProfile, count: int) -> None:
    with changing(ws, "dream", "dream") as draft:
        for start in range(0, count, 50):
            session = Session(os.urandom(8).hex())
            texts = [" ".join(_rng.choices(_WORDS, k=30)) for _ in range(min(50, count - start))]
            roles = ("user", "assistant") * 25
            said = [turns.Incoming(*pair, ws.clock()) for pair in zip(roles, texts, strict=False)]
            hashed = [(message, ws.digest(message.text)) for message in said]
            first = turns.append(ws, open_session(ws.db, session)[0], session, hashed)
            if start % 100 == 0:
                cited = [Citation(first, 0, 60)]
                draft.new_fact(Assertion(texts[0][:60], "stated", ws.now(), evidence=cited))


def spent(call: Callable[..., object], *arguments: object) -> float:
    start = time.process_time()
    call(*arguments)
    return time.process_time() - start


def command(home: Path, name: str) -> float:
    before = sum(os.times()[2:4])
    words, env = [sys.executable, "-m", "citemem", name], os.environ | {"CITEMEM_HOME": str(home)}
    subprocess.run(words, check=True, capture_output=True, env=env, cwd=home)
    return sum(os.times()[2:4]) - before


def measure(root: Path, count: int) -> dict[str, str]:
    folder = root / "shared"
    with OpenProfile(root / "desk") as desk, OpenProfile(root / "laptop") as laptop:
        talk(desk, count)
        first = [spent(sync.join, ws, folder) for ws in (desk, laptop)]
        size = sum(file.stat().st_size for file in folder.rglob("*.batch"))
        sync.sync(desk)
        idle = [[command(desk.home, name) for name in ("status", "sync")] for _ in range(_ROUNDS)]
        small = []
        for _ in range(_ROUNDS):
            talk(desk, 20)
            small.append([spent(sync.sync, ws) for ws in (desk, laptop)])
    status, nothing = map(statistics.median, zip(*idle, strict=True))
    sending, receiving = map(statistics.median, zip(*small, strict=True))
    return {
        "`citemem status`": f"{status * 1000:.0f} ms",
        "`citemem sync` with nothing new": f"{nothing * 1000:.0f} ms ({nothing / status:.2f}x)",
        "Sending 20 turns and a fact, in an open profile": f"{sending * 1000:.0f} ms",
        "Taking them in": f"{receiving * 1000:.0f} ms",
        "The first sync, sending all": f"{first[0]:.1f} s",
        "The first sync, taking all in": f"{first[1]:.1f} s",
        "The folder's size": f"{size / 1e6:.1f} MB",
    }


def main() -> None:
    for count in [int(word) for word in sys.argv[1:]] or [10_000, 100_000]:
        with tempfile.TemporaryDirectory() as root:
            print(f"{count:,} turns")
            for what, figure in measure(Path(root), count).items():
                print(f"  {what:50}{figure}", flush=True)


if __name__ == "__main__":
    main()
