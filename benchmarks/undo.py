"""What one undo and one `remember` cost as the ledger grows.

    python benchmarks/undo.py [SMALL LARGE]

Each change remembers one fact in USER.md. The timed calls include the files and the Git mirror.
The two ledgers take turns, so that other load on the machine falls on both alike.
"""

import os
import random
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from functools import partial
from pathlib import Path

from citemem import Memory
from citemem.documents.rebuilding import rebuild
from citemem.ledger.draft import Assertion, drafting
from citemem.store.workspace import Workspace

ROUNDS = 21
TOPICS = ("About", "Food and drink", "Tools", "Work")


def seconds(call) -> tuple[float, float]:
    """By the clock, and of processor time."""
    start, used = time.perf_counter(), processor_time()
    call()
    return time.perf_counter() - start, processor_time() - used


def processor_time() -> float:
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


def run_command(home: Path, *words: str) -> None:
    command = [Path(sys.executable).with_name("citemem"), *words]
    environment = os.environ | {"CITEMEM_HOME": str(home)}
    subprocess.run(command, cwd=home, env=environment, check=True, capture_output=True)


def fill(home: Path, changes: int) -> None:
    with Workspace(home) as ws:
        with ws.writing():
            for number in range(changes):
                text = f"I keep item {random.getrandbits(32):x} on shelf {number}."
                with drafting(ws, "user", "remember") as draft:
                    draft.new_fact(Assertion(text, "written", ws.now(), topic=TOPICS[number % 4]))
        _, spent = seconds(partial(rebuild, ws))
        size = sum(file.stat().st_size for file in (ws.folder / ".git").rglob("*"))
    print(f"{changes:,} changes: the mirror takes {spent:.1f} s of CPU and {size / 1e6:.1f} MB")


def main(small: int = 1_000, large: int = 10_000) -> None:
    random.seed(0)
    times = defaultdict(lambda: defaultdict(list))
    with tempfile.TemporaryDirectory() as folder:
        homes = {size: Path(folder, str(size)) for size in (small, large)}
        for size, home in homes.items():
            fill(home, size)
        memories = {size: Memory(home) for size, home in homes.items()}
        chosen = {size: random.sample(m.log(), 3 * ROUNDS) for size, m in memories.items()}
        for turn in range(ROUNDS):
            for size, memory in memories.items():
                with Memory(homes[size]) as fresh:
                    first = seconds(partial(fresh.undo, chosen[size].pop().id))
                times["undo, newly opened"][size].append(first)
                command = partial(run_command, homes[size], "undo", chosen[size].pop().id)
                times["citemem undo"][size].append(seconds(command))
                times["undo"][size].append(seconds(partial(memory.undo, chosen[size].pop().id)))
                times["remember"][size].append(seconds(partial(memory.remember, f"I own {turn}.")))
        for memory in memories.values():
            memory.close()
    for name, by_size in times.items():
        for index, kind in enumerate(("clock", "CPU")):
            low, high = (statistics.median(t[index] for t in by_size[size]) for size in homes)
            print(f"{name}, {kind}: {low * 1000:.0f} ms, {high * 1000:.0f} ms, {high / low:.1f}x")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
