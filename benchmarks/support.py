"""How often `check_support` accepts supported claims and rejects unsupported ones.

    python benchmarks/support.py FILE... [--every N] [--unnamed] [--errors]

A file is JSON Lines with "claim", "turns", "supported" and perhaps "kind".
"""

import argparse
import json
import re
import time
from collections import Counter
from pathlib import Path
from typing import Any

from citemem import check_support

Case = dict[str, Any]
_FILLER = "The meeting covered the quarterly numbers, and we agreed to look at them again. "


def unnamed(case: Case) -> Case:
    """The case as an agent would put it: the claim says "the user", and no turn has a speaker."""
    claim = case["claim"]
    for name in {turn.get("speaker") for turn in case["turns"] if turn["role"] == "user"} - {None}:
        claim = re.sub(rf"\b{re.escape(name)}\b", "the user", claim)
    turns = [{"role": turn["role"], "text": turn["text"]} for turn in case["turns"]]
    return case | {"claim": claim[0].upper() + claim[1:], "turns": turns}


def report(title: str, cases: list[Case], *, errors: bool) -> None:
    total: Counter[bool] = Counter()
    wrong: Counter[tuple[bool, str]] = Counter()
    for case in cases:
        found = check_support(case["claim"], case["turns"])
        total[case["supported"]] += 1
        if found.supported != case["supported"]:
            kind = found.reason if case["supported"] else case.get("kind", "unsupported")
            wrong[case["supported"], kind] += 1
            if errors:
                print(f"  {found.reason}: {case['claim']}  <-  {case['turns'][-1]['text']!r}")
    print(title)
    for label, verb in ((True, "accepts"), (False, "rejects")):
        missed = {kind: count for (side, kind), count in wrong.most_common() if side == label}
        right = total[label] - sum(missed.values())
        if total[label]:
            print(f"  {verb} {right}/{total[label]} ({right / total[label]:.1%}); missed {missed}")


def seconds_per_check(characters: int, repeats: int = 10) -> float:
    """A paraphrase at the end of a turn of that length, each time a turn not seen before."""
    started = time.process_time()
    for number in range(repeats):
        text = f"{_FILLER * (characters // len(_FILLER))}I have {number + 2} kids."
        check_support(f"Has {number + 2} children.", [{"role": "user", "text": text}])
    return (time.process_time() - started) / repeats


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--every", type=int, default=1, metavar="N", help="take every Nth case")
    parser.add_argument("--unnamed", action="store_true", help='call the speaker "the user"')
    parser.add_argument("--errors", action="store_true", help="print each wrong verdict")
    arguments = parser.parse_args()
    for path in arguments.files:
        cases = [json.loads(line) for line in path.read_bytes().splitlines() if line.strip()]
        cases = [unnamed(case) if arguments.unnamed else case for case in cases]
        report(path.name, cases[:: arguments.every], errors=arguments.errors)
    ratio = seconds_per_check(50_000) / seconds_per_check(500)
    print(f"A turn of 50,000 characters takes {ratio:.1f} times as long as one of 500.")


if __name__ == "__main__":
    main()
