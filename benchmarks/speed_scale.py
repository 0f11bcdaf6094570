"""What changes from 10,000 turns to 100,000, and how quickly the command starts.

    python benchmarks/speed_scale.py LOCOMO_PATH

The turns repeat, so while the stores are built each distinct text is embedded only once.
Searches run the model as usual.
"""

import os
import re
import sqlite3
import sys
import tempfile
from functools import cache, partial
from pathlib import Path
from statistics import median
from unittest.mock import patch

import numpy as np
from recall_data import Message, write_transcript
from speed_common import corpus, in_turn, report, run, seconds

from citemem import Memory
from citemem.models.embedding import default_embedder
from citemem.text.terms import STOP_WORDS

SMALL, LARGE = 10_000, 100_000
PEAK = """
import re, sys, citemem
with citemem.Memory(sys.argv[1]) as memory:
    if sys.argv[2:]:
        memory.import_path(sys.argv[2])
    memory.search("What did Caroline paint?")
    memory.context("What did Caroline paint?")
print(int(re.search(r"VmHWM:\\s+(\\d+)", open("/proc/self/status").read())[1]) // 1024)
"""
WORDS_ONLY = {"CITEMEM_EMBEDDING_MODEL": "none"}


def load(memory: Memory, transcript: Path) -> tuple[float, float]:
    """The seconds to import, and then to index the words."""
    with patch.dict(os.environ, WORDS_ONLY):
        return seconds(memory.import_path, transcript), seconds(memory.search, "done")


def load_anew(transcript: Path) -> tuple[float, float]:
    with tempfile.TemporaryDirectory() as folder, Memory(Path(folder) / "home") as memory:
        return load(memory, transcript)


def embed(*memories: Memory) -> None:
    embedder = default_embedder()
    real = embedder.embed_tokens
    once = cache(lambda text: real([text])[0])
    with patch.object(embedder, "embed_tokens", lambda texts: [once(text) for text in texts]):
        for memory in memories:
            for number in range(30):
                memory.remember(f"Shelf {number} of the pantry holds the jars of that year.")
            memory.search("done")


def bare_search(messages: list[Message]):
    """One query embedding, one NumPy scan, and one FTS5 query without stop words."""
    vectors = np.random.default_rng(0).standard_normal((len(messages), 384), dtype=np.float32)
    db = sqlite3.connect(":memory:")
    db.execute("CREATE VIRTUAL TABLE turns USING fts5(text, tokenize = porter)")
    db.executemany("INSERT INTO turns VALUES (?)", [(message.text,) for message in messages])

    def search(question: str) -> None:
        np.argpartition(vectors @ default_embedder().embed([question])[0], -10)
        words = [word for word in re.findall(r"\w\w+", question.lower()) if word not in STOP_WORDS]
        ask = "SELECT rowid FROM turns WHERE turns MATCH ? ORDER BY rank LIMIT 10"
        db.execute(ask, [" OR ".join(f'"{word}"' for word in words)]).fetchall()

    return search


def compare_sizes(large: Memory, small: Memory) -> None:
    calls = {
        "record": lambda memory, number: memory.record("live", "user", f"Message {number}."),
        "plain context": lambda memory, number: memory.context(),
    }
    for name, call in calls.items():
        times = in_turn(range(200), *(partial(seconds, call, each) for each in (large, small)))
        report(f"{name}: {LARGE:,} / {SMALL:,} turns", *map(median, times))


def compare_start_up(home: Path) -> None:
    command = Path(sys.executable).with_name("citemem")
    quiet = partial(run, env=os.environ | {"CITEMEM_HOME": str(home)})
    for argument in ("--help", "list"):
        times = in_turn(
            range(21),
            lambda _, argument=argument: seconds(quiet, command, argument),
            lambda _: seconds(quiet, sys.executable, "-c", "import json, sqlite3"),
        )
        report(f"citemem {argument} / python importing json and sqlite3", *map(median, times))


def main(path: Path, scratch: Path) -> None:
    messages, questions = corpus(path, LARGE)
    files = [write_transcript(messages[:n], scratch / f"{n}.jsonl") for n in (LARGE, SMALL)]
    load_anew(files[1])
    with Memory(scratch / "large") as large, Memory(scratch / "small") as small:
        # One small import is too short to time, so ten are averaged, on both sides of the large.
        before = [load(small, files[1]), *(load_anew(files[1]) for _ in range(4))]
        whole = load(large, files[0])
        times = whole, np.mean([*before, *(load_anew(files[1]) for _ in range(5))], axis=0)
        report(f"import: {LARGE:,} / {SMALL:,} turns", times[0][0], times[1][0])
        report(f"import and word index: {LARGE:,} / {SMALL:,} turns", *map(sum, times))
        embed(large, small)
        timers = (partial(seconds, search) for search in (large.search, bare_search(messages)))
        searches = in_turn(questions[::2], *timers)
        report("warm search, p95: citemem / its bare parts", *np.percentile(searches, 95, axis=1))
        compare_sizes(large, small)
    compare_start_up(scratch / "large")
    peak = partial(run, sys.executable, "-c", PEAK)
    importing = peak(scratch / "again", files[0], env=os.environ | WORDS_ONLY).strip()
    print(f"peak memory: {importing} MB to import, {peak(scratch / 'large').strip()} MB to search")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(sys.argv[1]), Path(folder))
