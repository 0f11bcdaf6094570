"""How much of the evidence search finds, through the public library.

    python benchmarks/recall.py locomo PATH [--homes FOLDER]
    python benchmarks/recall.py longmemeval PATH [--homes FOLDER]

LoCoMo: the mean share of a question's evidence turns among the top 10 turns.
LongMemEval: the share of questions with every evidence session among the top 5 sessions.
Each is measured with the default model, on words alone, and for plain BM25 (SQLite's, stemmed,
without stop words). `--homes` keeps the stores, so that a second run need not embed again.
"""

import argparse
import os
import re
import sqlite3
import tempfile
from collections import defaultdict
from pathlib import Path
from statistics import mean

from recall_data import Message, Question, locomo, longmemeval, write_transcript

from citemem import Memory
from citemem.text.terms import STOP_WORDS

MODES = {"hybrid": "default", "words": "none", "BM25": "none"}


class PlainBM25:
    """Answers like `Memory.search`. A turn's document also holds its speaker and its date."""

    def __init__(self, messages: list[Message]) -> None:
        self.db = sqlite3.connect(":memory:")
        self.messages = messages
        turns = [f"{each.speaker or ''} {each.at:%d %B %Y} {each.text}" for each in messages]
        sessions = defaultdict(str)
        firsts = {}
        for number, message in enumerate(messages):
            sessions[firsts.setdefault(message.session, number)] += f" {message.text}"
        for table, rows in {"turn": enumerate(turns), "session": sessions.items()}.items():
            self.db.execute(f"CREATE VIRTUAL TABLE {table} USING fts5(text, tokenize = porter)")
            self.db.executemany(f"INSERT INTO {table} (rowid, text) VALUES (?, ?)", rows)

    def search(self, query: str, *, limit: int, source: str, now: object) -> list[Message]:
        words = [word for word in re.findall(r"\w\w+", query.lower()) if word not in STOP_WORDS]
        ask = f"SELECT rowid FROM {source} WHERE {source} MATCH ? ORDER BY rank LIMIT ?"
        rows = self.db.execute(ask, [" OR ".join(f'"{word}"' for word in words), limit])
        return [self.messages[number] for (number,) in rows]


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
                searcher = PlainBM25(messages) if mode == "BM25" else memory
                for question in questions:
                    found = score(searcher, question)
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
    print(f"{'':26}{'questions':>10}" + "".join(f"{mode:>8}" for mode in MODES))
    for kind, by_mode in sorted(results.items()):
        figures = "".join(f"{100 * mean(by_mode[mode]):8.1f}" for mode in MODES)
        print(f"{kind:26}{len(by_mode['words']):10}{figures}")


if __name__ == "__main__":
    main()
