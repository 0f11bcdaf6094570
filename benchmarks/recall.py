"""How much of the evidence search finds, through the public library.

    python benchmarks/recall.py locomo PATH [--homes FOLDER]
    python benchmarks/recall.py longmemeval PATH [--homes FOLDER]

LoCoMo: the mean share of a question's evidence turns among the top 10 turns.
LongMemEval: the share of questions with every evidence session among the top 5 sessions.
Each is measured with the default model and on words alone. `--homes` keeps the stores, so that
a second run need not embed again.
"""

import argparse
import os
import tempfile
from collections import defaultdict
from pathlib import Path
from statistics import mean

from recall_data import Question, locomo, longmemeval, write_transcript

from citemem import Memory

MODES = {"hybrid": "default", "words": "none"}


def turn_recall(memory: Memory, question: Question) -> float:
    hits = memory.search(question.text, limit=10, source="turn", now=question.now)
    return len(question.evidence & {hit.ref for hit in hits}) / len(question.evidence)


def session_recall(memory: Memory, question: Question) -> float:
    hits = memory.search(question.text, limit=5, source="session", now=question.now)
    return question.evidence <= {hit.session for hit in hits}


SETS = {"locomo": (locomo, turn_recall), "longmemeval": (longmemeval, session_recall)}


def measure(name: str, path: Path, homes: Path) -> dict[str, dict[str, list[float]]]:
    read, score = SETS[name]
    results = defaultdict(lambda: defaultdict(list))
    for number, (messages, questions) in enumerate(read(path)):
        home = homes / f"{name}-{number}"
        with Memory(home) as memory:
            memory.import_path(write_transcript(messages, homes / "transcript.jsonl"))
            for mode, model in MODES.items():
                os.environ["CITEMEM_EMBEDDING_MODEL"] = model
                for question in questions:
                    found = score(memory, question)
                    results["all"][mode].append(found)
                    results[question.kind][mode].append(found)
    return results


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("name", choices=SETS)
    parser.add_argument("path", type=Path)
    parser.add_argument("--homes", type=Path)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        results = measure(options.name, options.path, options.homes or Path(scratch))
    print(f"{'':26}{'questions':>10}{'hybrid':>8}{'words':>8}")
    for kind, by_mode in sorted(results.items()):
        figures = "".join(f"{100 * mean(by_mode[mode]):8.1f}" for mode in MODES)
        print(f"{kind:26}{len(by_mode['words']):10}{figures}")


if __name__ == "__main__":
    main()
