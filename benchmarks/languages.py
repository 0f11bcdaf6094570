"""Recall, and what Dream makes of real turns, in languages other than English.

    python benchmarks/languages.py [UNLABELLED.jsonl] [--facts] [--errors]

Each language's stories are recorded in one profile, and searched with questions that avoid their
words. A question is answered if one of the top three hits holds its term. After Dream,
prompts go to `context` and to the real hook, and are answered if what is added to the standing
facts holds their term. Unrelated prompts should get nothing. With the real turns,
those of the authors that were kept aside are counted as `real.py` counts them.
"""

import argparse
import tempfile
from collections import Counter, defaultdict
from pathlib import Path

from real import kept_aside, learn, read, share
from recall_prompt import hook_gives

from citemem import Memory

CASES = Path(__file__).parent / "cases"
TOP = 3


def record_stories(memory, language):
    for number, story in enumerate(read(CASES / f"stories-{language}.jsonl")):
        for day, turns in enumerate(story["sessions"]):
            for turn in turns:
                memory.record(f"chat-{number}-{day}", turn["role"], turn["text"])


def searched(memory, questions):
    hits = ((term, memory.search(question)[:TOP]) for question, term in questions.items())
    return sum(any(term in hit.text for hit in found) for term, found in hits)


def recalled(memory, home, case):
    """What `context` and the hook add to the standing facts, for each prompt."""
    standing = set(memory.context().splitlines())
    for prompt in [*case["prompts"], *case["unrelated"]]:
        added = [line for line in memory.context(prompt).splitlines() if line not in standing]
        yield "context", prompt, "".join(added)
        yield "hook", prompt, hook_gives(home, prompt, started=True)


def measure_recall(show):
    for case in read(CASES / "recall-languages.jsonl"):
        prompts, counts = case["prompts"], Counter()
        with tempfile.TemporaryDirectory() as home, Memory(home) as memory:
            record_stories(memory, case["language"])
            found = searched(memory, case["questions"])
            memory.dream()
            for name, prompt, given in recalled(memory, Path(home), case):
                counted = prompts[prompt] in given if prompt in prompts else bool(given)
                counts[name, prompt in prompts] += counted
                if show and counted != (prompt in prompts):
                    print(f"  {name}: {prompt} -> {given[-200:]!r}")
        print(f"{case['language']}: search answers", share(found, len(case["questions"])))
        for name in ("context", "hook"):
            answered = share(counts[name, True], len(prompts))
            unrelated = share(counts[name, False], len(case["unrelated"]))
            print(
                f"  {name} answers {answered}, and unrelated prompts get something in {unrelated}"
            )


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
    parser.add_argument("--errors", action="store_true", help="print each mistake of recall")
    options = parser.parse_args()
    measure_recall(options.errors)
    if options.turns:
        measure_real_turns(options.turns, options.facts)


if __name__ == "__main__":
    main()
