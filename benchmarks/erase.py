"""What an erasure costs, and how much other talk it blanks.

    python benchmarks/erase.py PATH

PATH is any transcript that `citemem import` reads, or LongMemEval's `.jsonl.xz`, of which the first
two questions' sessions are used. Facts are learned from it, and a seeded sample is erased.
"""

import json
import lzma
import os
import random
import statistics
import sys
import tempfile
import time
from pathlib import Path

from citemem import Memory
from citemem.text.words import BLANK

SAMPLE = 20


def load(memory: Memory, path: Path) -> None:
    if path.suffix != ".xz":
        memory.import_path(path)
        return
    with lzma.open(path, "rt", encoding="utf-8") as lines:
        questions = [json.loads(next(lines)) for _ in range(2)]
    sessions = [session for question in questions for session in question["haystack_sessions"]]
    for number, session in enumerate(sessions):
        for turn in session:
            memory.record(str(number), turn["role"], turn["content"])


def main(path: Path) -> None:
    os.environ["CITEMEM_EMBEDDING_MODEL"] = "none"
    with tempfile.TemporaryDirectory() as home, Memory(home) as memory:
        load(memory, path)
        started = time.process_time()
        memory.dream()
        memory.search("index")
        learning = time.process_time() - started
        facts, seconds, elsewhere, complete = memory.facts(), [], [], 0
        for fact in random.Random(0).sample(facts, min(SAMPLE, len(facts))):
            before = memory.turns()
            started = time.process_time()
            complete += memory.erase(fact.id).complete
            seconds.append(time.process_time() - started)
            own = {evidence.session for evidence in fact.evidence}
            elsewhere.append(
                sum(
                    old.text.count(BLANK) != new.text.count(BLANK) and old.session not in own
                    for old, new in zip(before, memory.turns(), strict=True)
                )
            )
    print(f"{len(before)} turns, {len(facts)} facts; {complete} of {len(seconds)} scans were clean")
    print(
        "Turns blanked in other sessions: "
        f"median {statistics.median(elsewhere):g}, mean {statistics.mean(elsewhere):.1f}, "
        f"most {max(elsewhere)}"
    )
    print(
        f"One erasure / learning and indexing it all: {statistics.median(seconds) / learning:.2f}"
    )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
