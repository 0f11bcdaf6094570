"""How often `check_support` accepts supported claims and rejects unsupported ones.

    python benchmarks/support.py FILE... [--errors]

A file is JSON Lines with "claim", "turns", "supported" and "kind", or a `.txt` set from
`training/support/data`. Each is run with the embedding model, and again by rules alone.
"""

import argparse
import json
import sys
import time
from collections import Counter
from pathlib import Path
from typing import Any
from unittest.mock import patch

from citemem import check_support

Case = dict[str, Any]
_FILLER = "The meeting covered the quarterly numbers, and we agreed to look at them again. "


def load(path: Path) -> list[Case]:
    if path.suffix == ".txt":
        sys.path.insert(0, str(Path(__file__).parents[1] / "training" / "support"))
        from cases import read

        return [vars(case) for case in read(path)]
    return [json.loads(line) for line in path.read_text("utf-8-sig").splitlines() if line.strip()]


def report(title: str, cases: list[Case], *, errors: bool) -> None:
    total: Counter[bool] = Counter()
    wrong: Counter[tuple[bool, str]] = Counter()
    for case in cases:
        found = check_support(case["claim"], case["turns"])
        total[case["supported"]] += 1
        if found.supported != case["supported"]:
            wrong[case["supported"], found.reason if case["supported"] else case["kind"]] += 1
            if errors:
                print(f"  {found.reason}: {case['claim']}  <-  {case['turns'][-1]['text']!r}")
    print(title)
    for label, verb in ((True, "accepts"), (False, "rejects")):
        missed = {kind: count for (side, kind), count in wrong.most_common() if side == label}
        right = total[label] - sum(missed.values())
        print(
            f"  {verb} {right}/{total[label]} ({right / max(1, total[label]):.1%}); missed {missed}"
        )


def seconds_per_check(characters: int, repeats: int = 20) -> float:
    """A paraphrase at the end of a turn of that length, each time a turn not seen before."""
    started = time.perf_counter()
    for number in range(repeats):
        text = f"{_FILLER * (characters // len(_FILLER))}I have {number + 2} kids."
        check_support(f"Has {number + 2} young children.", [{"role": "user", "text": text}])
    return (time.perf_counter() - started) / repeats


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--errors", action="store_true", help="print each wrong verdict")
    arguments = parser.parse_args()
    for path in arguments.files:
        cases = load(path)
        report(path.name, cases, errors=arguments.errors)
        with patch("citemem.gate.support.check.default_embedder", return_value=None):
            report(f"{path.name}, rules alone", cases, errors=False)
    ratio = seconds_per_check(50_000) / seconds_per_check(500)
    print(f"A turn of 50,000 characters takes {ratio:.0f} times as long as one of 500.")


if __name__ == "__main__":
    main()
