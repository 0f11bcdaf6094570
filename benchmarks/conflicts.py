"""What news ends in a crowded memory, with no language model, through the public API.

    python benchmarks/conflicts.py [CROWD.json]

The facts are told first, then news that ends none of them, then changes that each end one.
"""

import json
import sys
import tempfile
import time
from pathlib import Path

from citemem import Memory

CROWD = Path(__file__).parent / "cases/crowd.json"


def tell(memory, text):
    """Give the facts that these words ended, and those that they put in question."""
    before, waiting = memory.facts(), {fact.id for fact in memory.facts("pending")}
    memory.record(f"session-{len(memory.turns())}", "user", text)
    memory.dream()
    active = {fact.id for fact in memory.facts()}
    asked = {n for fact in memory.facts("pending") if fact.id not in waiting for n in fact.replaces}
    return (
        [fact.text for fact in before if fact.id not in active],
        [fact.text for fact in before if fact.id in asked],
    )


def measure(memory, crowd):
    for number, text in enumerate(crowd["facts"]):
        memory.record(f"fact-{number}", "user", f"Remember: {text}")
    memory.dream()
    true = {fact.text for fact in memory.facts()}
    print(f"{len(true)} of {len(crowd['facts'])} facts are active")
    print(f"{len(memory.facts('superseded'))} ended and {len(memory.facts('pending'))} in review")

    began, wrong, questioned = time.process_time(), [], 0
    for text in crowd["news"]:
        ended, asked = tell(memory, text)
        wrong, questioned = wrong + ended, questioned + len(asked)
        if ended or asked:
            print(f"  {text!r} ended {ended} and questioned {asked}")
    spent = 1000 * (time.process_time() - began) / len(crowd["news"])
    print(f"{len(crowd['news'])} items of news ended {len(true.intersection(wrong))} of them")
    print(f"With earlier news, they ended {len(wrong)} facts and questioned {questioned}")
    print(f"{spent:.0f} ms of processor time for each")

    right = reviewed = others = 0
    for text, old in crowd["changes"].items():
        ended, asked = tell(memory, text)
        right, reviewed = right + (old in ended), reviewed + (old in asked)
        others += len(set(ended) - {old})
        if ended != [old]:
            print(f"  {text!r} ended {ended} and questioned {asked}")
    print(f"{len(crowd['changes'])} changes ended {right} of their facts and questioned {reviewed}")
    print(f"They ended {others} other facts")


if __name__ == "__main__":
    cases = json.loads(Path(sys.argv[1] if sys.argv[1:] else CROWD).read_text(encoding="utf-8"))
    with tempfile.TemporaryDirectory() as home, Memory(home) as opened:
        measure(opened, cases)
