"""Time whole hooks beside `python -c "import json, sqlite3"`, with many turns stored.

    python benchmarks/hook.py LOCOMO_JSON [--turns 100000] [--home FOLDER]

The turns are LoCoMo's, repeated in sessions of 50; the prompts are its questions. Give --home to
keep the store for the next run.
"""

import argparse
import json
import os
import resource
import sqlite3
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from datetime import UTC, datetime, timedelta
from itertools import cycle, islice
from pathlib import Path

from citemem import Memory

SESSION_TURNS = 50
FACTS = 200
BASELINE = [sys.executable, "-c", "import json, sqlite3"]
HOOK = [str(Path(sys.executable).with_name("citemem")), "hook", "claude-code"]
START = {"hook_event_name": "SessionStart", "cwd": ""}


def read_locomo(path: Path) -> tuple[list[str], list[str]]:
    samples = json.loads(path.read_bytes())
    parts = (part for sample in samples for part in sample["conversation"].values())
    texts = [turn["text"] for part in parts if isinstance(part, list) for turn in part]
    return texts, [qa["question"] for sample in samples for qa in sample["qa"]]


def fill(home: Path, texts: list[str], turns: int) -> None:
    start = datetime.now(UTC) - timedelta(minutes=turns)
    with tempfile.NamedTemporaryFile("w", suffix=".jsonl") as file, Memory(home) as memory:
        for number, text in enumerate(islice(cycle(texts), turns)):
            turn = {
                "session": f"s{number // SESSION_TURNS}",
                "role": "assistant" if number % 2 else "user",
                "text": text,
                "at": (start + timedelta(minutes=number)).isoformat(),
            }
            print(json.dumps(turn), file=file)
        file.flush()
        memory.import_path(file.name)
        facts = (f"- Service {n} listens on port {9000 + n}.\n" for n in range(FACTS))
        memory.path("MEMORY.md").write_text("".join(facts))
        memory.search("Bring the index up to date.")


def timed(command: list[str], event: dict[str, str] | None = None) -> tuple[float, float, bool]:
    """Milliseconds by the clock and on the processor, and whether anything was injected."""
    before, start = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    done = subprocess.run(
        command, input=json.dumps(event).encode(), capture_output=True, check=True
    )
    wall, after = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN)
    used = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    return 1000 * wall, 1000 * used, b"additionalContext" in done.stdout


def prompt(text: str, session: str) -> dict[str, str]:
    return {"hook_event_name": "UserPromptSubmit", "session_id": session, "prompt": text, "cwd": ""}


def measure(home: Path, questions: list[str]) -> dict[str, list[tuple[float, float, bool]]]:
    """Taken in turns, so that whatever else the machine does weighs on each alike."""
    rows: dict[str, list[tuple[float, float, bool]]] = {}
    session = f"timed-{time.time_ns()}"
    for warming in (START | {"session_id": session}, prompt(questions[0], session)):
        timed(HOOK, warming)
    for number, question in enumerate(questions):
        for name, result in {
            "baseline": timed(BASELINE),
            "prompt": timed(HOOK, prompt(question, session)),
            "session start": timed(HOOK, START | {"session_id": f"{session}-{number}"}),
            "prompt of 200 words": timed(HOOK, prompt(long_prompt(questions, number), session)),
        }.items():
            rows.setdefault(name, []).append(result)
    with closing(sqlite3.connect(home / "profiles/default/memory.db")) as other:
        other.execute("BEGIN EXCLUSIVE")
        rows["prompt, store locked"] = [timed(HOOK, prompt(q, "locked")) for q in questions[:5]]
    return rows


def long_prompt(questions: list[str], number: int) -> str:
    return " ".join(islice(cycle(" ".join(questions[number:]).split()), 200))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("locomo", type=Path)
    parser.add_argument("--turns", type=int, default=100_000)
    parser.add_argument("--runs", type=int, default=40)
    parser.add_argument("--home", type=Path)
    options = parser.parse_args()
    texts, questions = read_locomo(options.locomo)
    with tempfile.TemporaryDirectory() as scratch:
        home = options.home or Path(scratch) / "home"
        # A hook loads no model, so vectors would only make the store slower to build.
        os.environ |= {"CITEMEM_HOME": str(home), "CITEMEM_EMBEDDING_MODEL": "none"}
        # No background run may compete with what is being timed.
        os.environ |= {"CITEMEM_DREAM_ENABLED": "0", "CITEMEM_COMPACTION_IDLE": "0"}
        os.environ["CITEMEM_COMPACTION_TOKENS"] = str(10**9)
        # Both commands run from bytecode, as they do once installed.
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
        os.environ["PYTHONPYCACHEPREFIX"] = str(Path(scratch) / "bytecode")
        if not home.exists():
            fill(home, texts, options.turns)
        rows = measure(home, questions[:: len(questions) // options.runs][: options.runs])
    base_wall, base_used, _ = map(statistics.median, zip(*rows["baseline"], strict=True))
    print(f"{'median':22}{'ms':>7}{'ratio':>7}{'CPU ms':>8}{'ratio':>7}{'injected':>10}")
    for name, results in rows.items():
        wall, used, _ = map(statistics.median, zip(*results, strict=True))
        injected = f"{sum(result[2] for result in results)}/{len(results)}"
        print(
            f"{name:22}{wall:7.0f}{wall / base_wall:7.1f}{used:8.0f}{used / base_used:7.1f}"
            f"{injected:>10}"
        )


if __name__ == "__main__":
    main()
