"""Count the replies that outlive a statement that they rest on, and the answers lost with it.

    python benchmarks/taken_back.py [--erase] [--show]

The statement of each case is forgotten, or erased, and then its question is asked again.
"""

import re
import sys
import tempfile
import tomllib
from collections import Counter
from pathlib import Path

from citemem.actions.editing import forget
from citemem.actions.erasure import erase
from citemem.actions.opening import OpenProfile
from citemem.documents.sync import changing
from citemem.ledger.draft import Assertion
from citemem.ledger.ops import Citation
from citemem.recall.context import context
from citemem.recall.index import prepare_for_hooks
from citemem.transcript.turns import record

CASES = Path(__file__).parent / "cases" / "taken-back.toml"


def prompt_after(statement: str, rest: str, reply: str) -> str:
    with tempfile.TemporaryDirectory() as home, OpenProfile(Path(home)) as ws:
        turn = record(ws, "old", "user", f"{statement} {rest}")
        record(ws, "old", "assistant", re.sub("[«»⟦⟧]", "", reply))
        with changing(ws, "user", "benchmark") as draft:
            evidence = (Citation(turn.id, 0, len(statement)),)
            fact = draft.new_fact(Assertion(statement, "stated", ws.now(), evidence=evidence))
        if "--erase" in sys.argv:
            erase(ws, fact=fact)
        else:
            forget(ws, fact)
        prepare_for_hooks(ws)
        return context(ws, rest)


def main() -> None:
    for name, cases in tomllib.loads(CASES.read_text("utf-8")).items():
        every: Counter[str] = Counter()
        wrong: Counter[str] = Counter()
        for statement, rest, reply in cases:
            given = prompt_after(statement, rest, reply)
            for mark, sentence in [("?", rest), *re.findall("([«⟦])(.*?)[»⟧]", reply)]:
                every[mark] += 1
                if (sentence in given) == (mark == "«"):
                    wrong[mark] += 1
                    if "--show" in sys.argv:
                        print("   ", mark, sentence)
        labels = {
            "«": "rest on it and are given",
            "⟦": "do not and are lost",
            "?": "questions lost",
        }
        print(name, *(f"{wrong[m]} of {every[m]} {label};" for m, label in labels.items()))


if __name__ == "__main__":
    main()
