"""Recall, and what Dream makes of real turns, in languages other than English.

    python benchmarks/languages.py [UNLABELLED.jsonl] [--facts]

Each language's stories are recorded in one profile, and searched with questions that avoid their
words. A question is answered if one of the top three hits holds its term. With the real turns,
those of the authors that were kept aside are counted as `real.py` counts them.
"""

import argparse
import os
import tempfile
from collections import Counter, defaultdict
from pathlib import Path

from real import kept_aside, learn, read, share

from citemem import Memory

CASES = Path(__file__).parent / "cases"
TOP = 3


def answered(language, questions):
    stories = read(CASES / f"stories-{language}.jsonl")
    turns = [turn for story in stories for session in story["sessions"] for turn in session]
    with tempfile.TemporaryDirectory() as home, Memory(home) as memory:
        for number, turn in enumerate(turns):
            memory.record(f"chat-{number}", turn["role"], turn["text"])
        return sum(
            any(term in hit.text for hit in memory.search(question)[:TOP])
            for question, term in questions.items()
        )


def measure_recall():
    cases = read(CASES / "recall-languages.jsonl")
    for name, setting in (("with the encoder", ""), ("without it", "none")):
        os.environ["CITEMEM_MULTILINGUAL_MODEL"] = setting
        found = sum(answered(case["language"], case["questions"]) for case in cases)
        print(f"answered {name}:", share(found, sum(len(case["questions"]) for case in cases)))
    del os.environ["CITEMEM_MULTILINGUAL_MODEL"]


def measure_real_turns(path, show):
    authors, counts = defaultdict(list), Counter()
    for conversation in kept_aside(path, foreign=True):
        authors[conversation["author"]].append(conversation)
    for conversations in authors.values():
        learn(conversations, counts, show)
    print(f"{counts['turns']} turns by {len(authors)} authors")
    print("active facts from turns with nothing lasting:", share(counts["junk"], counts["active"]))
    print("lasting turns kept:", share(counts["kept"], counts["lasting"]))
    print("proposals for review:", counts["pending"])
    print("facts replaced or ended:", counts["superseded"] + counts["resolved"])


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("turns", nargs="?", help="the real turns, as JSON Lines")
    parser.add_argument("--facts", action="store_true", help="print every fact")
    options = parser.parse_args()
    measure_recall()
    if options.turns:
        measure_real_turns(options.turns, options.facts)


if __name__ == "__main__":
    main()
