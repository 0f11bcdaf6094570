"""Recall and search time on PostgreSQL beside SQLite, question by question, on LoCoMo.

    python benchmarks/postgres_recall.py PATH

The score is that of recall.py. It starts and removes a server of its own.
"""

import argparse
import os
import tempfile
import time
from collections import defaultdict
from pathlib import Path
from statistics import mean, median

from postgres_server import throwaway_server
from recall import MODES, turn_recall
from recall_data import locomo, write_transcript

from citemem import Memory


def measure(
    path: Path, scratch: Path, url: str
) -> dict[tuple[str, str], list[tuple[float, float]]]:
    os.environ.pop("CITEMEM_DATABASE_URL", None)
    (scratch / "postgres").mkdir()
    (scratch / "postgres/config.toml").write_text(f'database_url = "{url}"')
    results = defaultdict(list)
    for number, (messages, questions) in enumerate(locomo(path)):
        transcript = write_transcript(messages, scratch / "transcript.jsonl")
        stores = {
            name: Memory(scratch / name, profile=f"c{number}") for name in ("sqlite", "postgres")
        }
        for memory in stores.values():
            memory.import_path(transcript)
        for mode in ("hybrid", "words"):
            os.environ["CITEMEM_EMBEDDING_MODEL"] = MODES[mode]
            for question in questions:
                for name, memory in stores.items():
                    started = time.perf_counter()
                    found = turn_recall(memory, question)
                    results[mode, name].append((found, time.perf_counter() - started))
        for memory in stores.values():
            memory.close()
    return results


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("path", type=Path)
    path = parser.parse_args().path
    with throwaway_server() as server, tempfile.TemporaryDirectory() as scratch:
        results = measure(path, Path(scratch), server.create("recall"))
    print(f"{'':18}{'questions':>10}{'recall':>8}{'median ms':>11}")
    for (mode, name), rows in results.items():
        scores, times = zip(*rows, strict=True)
        print(
            f"{mode:8}{name:10}{len(rows):10}{100 * mean(scores):8.1f}{1000 * median(times):11.1f}"
        )


if __name__ == "__main__":
    main()
