"""Both errors of erasure, what it leaves behind and what it wrongly blanks, and its cost.

    python benchmarks/erase.py [PATH] [--show]

The cases of cases/erase.jsonl are model-written and model-labelled: what stands in «» must go, and
other conversations must lose nothing else. PATH adds real text: any transcript that `citemem
import` reads, or LongMemEval's `.jsonl.xz`, of which the first two questions' sessions are used.
Facts are learned from it, and a seeded sample is erased. `--show` prints each error.
"""

import json
import lzma
import os
import random
import re
import statistics
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from citemem import Memory
from citemem.text.words import BLANK

SAMPLE = 20
SHOW = "--show" in sys.argv


def show(*parts):
    if SHOW:
        print("   ", *parts)


def unmarked(marked):
    """The text, and the spans that must go."""
    text, spans = "", []
    for at, part in enumerate(re.split("[«»]", marked)):
        spans += [(len(text), len(text) + len(part))] if at % 2 else []
        text += part
    return text, spans


def run_case(case, counts):
    script = [("own", "user", f"«{case['fact']}»"), ("own", "assistant", case["reply"])]
    script += [("own", "user", case["later"])]
    script += [(f"other {n}", "user", text) for n, text in enumerate(case["elsewhere"])]
    with tempfile.TemporaryDirectory() as home, Memory(home) as memory:
        for session, role, marked in script:
            memory.record(session, role, unmarked(marked)[0])
        report = memory.erase(memory.remember(case["fact"]).id)
        turns = memory.turns()
    listed = {each.id for each in report.paraphrases if each.source == "turn"}
    for (session, _, marked), turn in zip(script, turns, strict=True):
        spans = unmarked(marked)[1]
        left = any(letter.isalnum() for start, end in spans for letter in turn.text[start:end])
        counts["telling"] += bool(spans)
        if left:
            kind = "listed" if turn.id in listed else "missed"
            counts[kind] += 1
            show(kind, turn.text)
        if not spans and session != "own":
            counts["unrelated"] += 1
            if BLANK in turn.text:
                counts["wrong"] += 1
                show("wrongly blanked", turn.text)


def on_cases():
    counts = Counter()
    for line in (Path(__file__).parent / "cases/erase.jsonl").read_text("utf-8").splitlines():
        run_case(json.loads(line), counts)
    print(
        f"Left behind, of {counts['telling']} turns that give a fact away: "
        f"{counts['missed']} unlisted, {counts['listed']} listed as doubtful"
    )
    print(f"Wrongly blanked: {counts['wrong']} of {counts['unrelated']} unrelated turns")


def load(memory, path):
    if path.suffix != ".xz":
        memory.import_path(path)
        return
    with lzma.open(path, "rt", encoding="utf-8") as lines:
        questions = [json.loads(next(lines)) for _ in range(2)]
    sessions = [session for question in questions for session in question["haystack_sessions"]]
    for number, session in enumerate(sessions):
        for turn in session:
            memory.record(str(number), turn["role"], turn["content"])


def blanked_elsewhere(fact, before, after):
    own, count = {evidence.session for evidence in fact.evidence}, 0
    for old, new in zip(before, after, strict=True):
        if old.text != new.text and old.session not in own:
            count += 1
            gone = (old.text[slice(*run.span())] for run in re.finditer(f"{BLANK}+", new.text))
            show(fact.text[:70], "->", {text for text in gone if BLANK not in text})
    return count


def on_transcript(path):
    with tempfile.TemporaryDirectory() as home, Memory(home) as memory:
        load(memory, path)
        started = time.process_time()
        memory.dream()
        memory.search("index")
        learning = time.process_time() - started
        facts, seconds, elsewhere, doubts, quoted, complete = memory.facts(), [], [], [], 0, 0
        for fact in random.Random(0).sample(facts, min(SAMPLE, len(facts))):
            before = memory.turns()
            started = time.process_time()
            report = memory.erase(fact.id)
            seconds.append(time.process_time() - started)
            after = memory.turns()
            complete += report.complete
            doubts.append(len(report.paraphrases))
            quoted += any(fact.text in turn.text for turn in after)
            elsewhere.append(blanked_elsewhere(fact, before, after))
    print(f"{len(before)} turns, {len(facts)} facts; {complete} of {len(seconds)} scans were clean")
    print(f"Facts that a turn still quotes: {quoted}")
    print(f"Turns blanked in other sessions: {sum(elsewhere)} in all, at most {max(elsewhere)}")
    print(f"Doubtful matches listed: median {statistics.median(doubts):g}, at most {max(doubts)}")
    ratio = statistics.median(seconds) / learning
    print(f"One erasure / learning and indexing it all: {ratio:.2f}")


if __name__ == "__main__":
    os.environ["CITEMEM_EMBEDDING_MODEL"] = "none"
    on_cases()
    for argument in sys.argv[1:]:
        if argument != "--show":
            on_transcript(Path(argument))
