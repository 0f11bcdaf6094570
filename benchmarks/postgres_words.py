"""How search by words grows on PostgreSQL, under row-level security, at ten times the turns.

    python benchmarks/postgres_words.py LOCOMO_PATH [--turns 1000]

The larger profile holds the smaller one's turns ten times, so every word has ten times the matches.
It starts and removes a server of its own.
"""

import argparse
import os
import tempfile
from dataclasses import replace
from functools import partial
from pathlib import Path
from statistics import median

from postgres_server import throwaway_server
from recall_data import write_transcript
from speed_common import corpus, in_turn, report, seconds

from citemem import Memory


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("locomo", type=Path)
    parser.add_argument("--turns", type=int, default=1000)
    options = parser.parse_args()
    messages, questions = corpus(options.locomo, options.turns)
    with throwaway_server() as server, tempfile.TemporaryDirectory() as home:
        os.environ["CITEMEM_DATABASE_URL"] = server.create("words")
        os.environ["CITEMEM_EMBEDDING_MODEL"] = "none"
        with Memory(home, profile="large") as large, Memory(home, profile="small") as small:
            for memory, laps in ((large, 10), (small, 1)):
                turns = [
                    replace(each, session=f"{lap}-{each.session}")
                    for lap in range(laps)
                    for each in messages
                ]
                memory.import_path(write_transcript(turns, Path(home, "transcript.jsonl")))
                memory.record("odd", "user", "The xylophone is out of tune.")
                memory.search("Bring the index up to date.")
            timers = [partial(seconds, memory.search) for memory in (large, small)]
            for name, asked in {
                "a question": questions[:80],
                "a rare word": ["xylophone"] * 40,
            }.items():
                report(f"{name}, median: large / small", *map(median, in_turn(asked, *timers)))


if __name__ == "__main__":
    main()
