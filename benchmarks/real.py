"""What Dream makes of turns that real people typed, with no language model.

    python benchmarks/real.py TURNS.jsonl [--facts]
    python benchmarks/real.py --kept-aside UNLABELLED.jsonl [--facts]

The first form reads conversations whose turns are labelled `lasting`, `none` or `unclear`. The
second takes the authors that the tagger was not fitted on, with the labels in `training/extract/`.

Each author gets a fresh home, and Dream runs after each conversation. An active fact is junk if
every turn that it cites is labelled `none`, and a lasting turn is kept if an active fact cites it.
Both flatter the product, so `--facts` prints every fact for you to read.
"""

import argparse
import json
import resource
import sys
import tempfile
import time
from collections import Counter, defaultdict
from datetime import UTC, datetime, timedelta
from pathlib import Path

from citemem import Memory
from citemem.text.english import SURE, is_foreign

LABELS = Path(__file__).parents[1] / "training/extract"


def read(path):
    lines = Path(path).read_text(encoding="utf-8-sig").split("\n")
    return [json.loads(line) for line in lines if line.strip()]


def kept_aside(path, foreign=False):
    """The English turns of the authors kept aside, or the others, each as a conversation."""
    sys.path.insert(0, str(LABELS))
    from authors import is_kept_aside, is_kept_aside_abroad

    marks = {
        row["id"]: {label for _, _, label in row.get("spans", ())}
        for row in read(LABELS / "real-labels.jsonl")
    }
    is_aside = is_kept_aside_abroad if foreign else is_kept_aside
    for turn in read(path):
        if not is_aside(turn["author"]) or is_foreign(turn["text"], SURE) != foreign:
            continue
        found = marks[turn["id"]]
        label = "lasting" if found & {"person", "work"} else "unclear" * ("unclear" in found)
        said = {"role": "user", "text": turn["text"], "label": label or "none"}
        yield {**turn, "turns": [said]}


def learn(conversations, counts, show):
    with tempfile.TemporaryDirectory() as home, Memory(home) as memory:
        turns, start = {}, datetime.now(UTC) - timedelta(hours=len(conversations) + 1)
        for hour, conversation in enumerate(conversations):
            for second, turn in enumerate(conversation["turns"]):
                at = start + timedelta(hours=hour, seconds=second)
                recorded = memory.record(conversation["id"], turn["role"], turn["text"], at=at)
                if turn["role"] == "user":
                    turns[recorded.id] = turn["label"]
            began = time.process_time()
            memory.dream()
            counts["seconds"] += time.process_time() - began
        cited = set()
        for fact in memory.facts(None):
            sources = {evidence.turn for evidence in fact.evidence} & turns.keys()
            labels = {turns[turn] for turn in sources}
            counts[fact.status] += 1
            if fact.status == "active":
                counts["junk"] += labels == {"none"}
                cited |= sources
            if show:
                print(
                    f"{fact.status:10} {'/'.join(sorted(labels)):8} {fact.target:6} {fact.text!r}"
                )
        lasting = {turn for turn, label in turns.items() if label == "lasting"}
        counts.update(turns=len(turns), lasting=len(lasting), kept=len(lasting & cited))


def share(part, whole):
    return f"{part} of {whole} ({part / max(whole, 1):.0%})"


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("turns", help="a file of JSON Lines")
    parser.add_argument("--kept-aside", action="store_true", help="label them from training/")
    parser.add_argument("--facts", action="store_true", help="print every fact")
    options = parser.parse_args()
    authors, counts = defaultdict(list), Counter()
    for conversation in (kept_aside if options.kept_aside else read)(options.turns):
        authors[conversation.get("author") or conversation["id"]].append(conversation)
    for conversations in authors.values():
        learn(conversations, counts, options.facts)
    print(f"{counts['turns']} turns by {len(authors)} authors")
    print("active facts from turns with nothing lasting:", share(counts["junk"], counts["active"]))
    print("lasting turns kept:", share(counts["kept"], counts["lasting"]))
    print(f"proposals for review, per 100 turns: {100 * counts['pending'] / counts['turns']:.1f}")
    print("facts replaced or ended:", counts["superseded"] + counts["resolved"])
    print(f"Dream's processor time per turn: {1000 * counts['seconds'] / counts['turns']:.1f} ms")
    print(f"peak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024} MB")


if __name__ == "__main__":
    main()
