"""What Dream keeps and leaves out with no language model, through the public API.

    python benchmarks/stories.py STORIES.jsonl... [--prefeval FILE] [--errors]

A story's sessions are recorded a day apart, with a Dream after each. Every `keep` term should then
be in an active fact, and no `drop` term. A preference counts as learned if active facts hold at
least half of its words.
"""

import argparse
import json
import re
import tempfile
from collections import Counter
from datetime import UTC, datetime, timedelta
from pathlib import Path

from citemem import Memory


def read(path):
    lines = Path(path).read_text(encoding="utf-8-sig").splitlines()
    return [json.loads(line) for line in lines if line.strip()]


def active_facts(sessions):
    first_day = datetime.now(UTC) - timedelta(days=len(sessions))
    with tempfile.TemporaryDirectory() as home, Memory(home) as memory:
        for day, turns in enumerate(sessions):
            for minute, turn in enumerate(turns):
                at = first_day + timedelta(days=day, minutes=minute)
                memory.record(f"day-{day}", turn["role"], turn["text"], at=at)
            memory.dream()
        return [fact.text for fact in memory.facts()]


def measure_stories(path, show_errors):
    right, total, wrong_kinds = Counter(), Counter(), Counter()
    for story in read(path):
        facts = active_facts(story["sessions"])
        known = "\n".join(facts).casefold()
        for side in ("keep", "drop"):
            wrong = [term for term in story[side] if (term.casefold() in known) != (side == "keep")]
            total[side] += len(story[side])
            right[side] += len(story[side]) - len(wrong)
            if wrong:
                wrong_kinds[f"{story['kind']} ({side})"] += len(wrong)
            if wrong and show_errors:
                said = [turn["text"] for turns in story["sessions"] for turn in turns]
                print(f"  should {side} {wrong}: {said} -> {facts}")
    kept, left_out = (share(right[side], total[side]) for side in ("keep", "drop"))
    print(f"{Path(path).name}: keeps {kept}, leaves out {left_out}")
    for kind, count in wrong_kinds.most_common():
        print(f"  {count} wrong in {kind}")


def measure_preferences(path, show_errors):
    preferences = [row["preference"] for row in read(path)]
    learned = 0
    for preference in preferences:
        facts = active_facts([[{"role": "user", "text": preference}]])
        said, known = (set(re.findall(r"\w+", t.casefold())) for t in (preference, " ".join(facts)))
        if len(said & known) * 2 >= len(said):
            learned += 1
        elif show_errors:
            print(f"  missed {preference!r} -> {facts}")
    print(f"{Path(path).name}: learns {share(learned, len(preferences))}")


def share(part, whole):
    return f"{part} of {whole} ({part / max(whole, 1):.1%})"


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("stories", nargs="*", help="files of stories, as JSON Lines")
    parser.add_argument("--prefeval", help="PrefEval's explicit preferences, as JSON Lines")
    parser.add_argument("--errors", action="store_true", help="print each mistake")
    options = parser.parse_args()
    for path in options.stories:
        measure_stories(path, options.errors)
    if options.prefeval:
        measure_preferences(options.prefeval, options.errors)


if __name__ == "__main__":
    main()
