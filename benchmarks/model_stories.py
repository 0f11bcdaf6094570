"""What a real language model proposes from the stories, and what the gate lets through.

    CITEMEM_MODEL=openai:NAME CITEMEM_BASE_URL=URL python benchmarks/model_stories.py STORIES.jsonl

Two counts do not lean on the check that is being measured: proposals and active facts that hold a
story's `drop` term. Every proposal and active fact is printed too, to be read against the turns.
"""

import argparse
import tempfile
from collections import Counter
from datetime import UTC, datetime, timedelta

from stories import read

from citemem import Memory, check_support
from citemem.learn.model_reply import read_proposals
from citemem.learn.runs import trace
from citemem.store.workspace import Workspace


def tell(story, counts):
    """Give what the model proposed, and the facts that end up active."""
    proposed = []
    with tempfile.TemporaryDirectory() as home, Memory(home) as memory, Workspace(home) as ws:
        for day, turns in enumerate(story["sessions"]):
            at = datetime(2026, 11, 2, 12, tzinfo=UTC) + timedelta(days=day)
            for turn in turns:
                memory.record(f"day-{day}", turn["role"], turn["text"], at=at)
            run = memory.dream()
            counts[f"runs {run.status}"] += 1
            for batch in trace(ws.db, run.id):
                if batch.outcome == "read" and batch.reply:
                    proposed += [p.text for p in read_proposals(batch.reply, {})]
                counts.update(f"verdicts {verdict.outcome}" for verdict in batch.verdicts)
        return proposed, [fact.text for fact in memory.facts()]


def holds(texts, term):
    return any(term.casefold() in text.casefold() for text in texts)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("stories", help="a file of stories, as JSON Lines")
    counts = Counter()
    for story in read(parser.parse_args().stories):
        proposed, active = tell(story, counts)
        turns = [turn for session in story["sessions"] for turn in session]
        unsupported = [text for text in proposed if not check_support(text, turns).supported]
        counts.update(
            {
                "proposals": len(proposed),
                "proposals that check_support rejects": len(unsupported),
                "of those, active": len(set(unsupported) & set(active)),
                "keep terms": len(story["keep"]),
                "keep terms active": sum(holds(active, term) for term in story["keep"]),
                "drop terms": len(story["drop"]),
                "drop terms proposed": sum(holds(proposed, term) for term in story["drop"]),
                "drop terms active": sum(holds(active, term) for term in story["drop"]),
            }
        )
        said = [f"{turn['role']}: {turn['text']}" for turn in turns]
        print(f"{said}\n  proposed {proposed}\n  active   {active}", flush=True)
    for name, count in counts.items():
        print(f"{count:5} {name}")


if __name__ == "__main__":
    main()
