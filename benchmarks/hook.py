"""Time whole hooks beside `python -c "import json, sqlite3"`, with many turns stored.

    python benchmarks/hook.py LOCOMO_JSON [--turns 2760] [--home FOLDER]

The turns are LoCoMo's, repeated in sessions of 50; the prompts are its questions. Give --home to
keep the store for the next run. Embedding many turns is slow, so for a large store set
CITEMEM_EMBEDDING_MODEL=none, and the hooks will go by words.

The rows "in a project" are timed in a repository with an AGENTS.md, findings and earlier
conversations; there, a reply also reads the host's transcript.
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
from citemem.hosts.plain import MemoryTool

SESSION_TURNS = 50
FACTS = 200
BASELINE = [sys.executable, "-c", "import json, sqlite3"]
HOOK = [str(Path(sys.executable).with_name("citemem")), "hook", "claude-code"]
FINDINGS = 10
STEPS = 5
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
    subprocess.run([HOOK[0], "reindex"], check=True, capture_output=True)


def fill_project(home: Path, folder: Path, texts: list[str]) -> None:
    subprocess.run(["git", "init", "-q", folder], check=True)
    rules = "".join(f"- {text}\n" for text in texts[:50])
    (folder / "AGENTS.md").write_text(f"{rules}- Service 199 listens on port 9199.\n")
    with Memory(home, project=folder) as memory, MemoryTool(home, project=folder) as tool:
        for number, text in enumerate(texts[:FINDINGS]):
            (folder / f"job{number}.py").touch()
            tool({"action": "add", "target": "memory", "text": f"job{number}.py prints: {text}"})
        for number in range(5 * SESSION_TURNS):
            session = f"{folder}-{number // SESSION_TURNS}"
            if number % 2:
                memory.record(session, "assistant", long_reply(texts, number))
            else:
                memory.record(session, "user", texts[number])
        memory.search("Bring the index up to date.")


def long_reply(texts: list[str], number: int) -> str:
    return " ".join(texts[number : number + 8]) + f"\n\nStill to do: job{number}.py."


def reply(texts: list[str], number: int, transcript: Path) -> dict[str, str]:
    """A reply after several tool calls, which the transcript holds with their output."""
    call = {"type": "tool_use", "name": "Bash", "input": {"command": "make test"}}
    result = {"type": "tool_result", "content": "ok\n" * 2000}
    with transcript.open("a") as file:
        for text in texts[number : number + STEPS]:
            words = {"type": "text", "text": text}
            for role, content in (("assistant", [words, call]), ("user", [result])):
                at = datetime.now(UTC).isoformat()
                record = {"type": role, "timestamp": at, "message": {"content": content}}
                print(json.dumps(record), file=file)
    return {
        "hook_event_name": "Stop",
        "last_assistant_message": long_reply(texts, number),
        "transcript_path": str(transcript),
    }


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


def measure(
    home: Path, questions: list[str], project: Path, texts: list[str]
) -> dict[str, list[tuple[float, float, bool]]]:
    """Taken in turns, so that whatever else the machine does weighs on each alike."""
    rows: dict[str, list[tuple[float, float, bool]]] = {}
    session = f"timed-{time.time_ns()}"
    working = {"session_id": f"{session}-work", "cwd": str(project)}
    transcript = project.with_name("transcript.jsonl")
    for where in ({"session_id": session}, working):
        timed(HOOK, START | where)
        timed(HOOK, prompt(questions[0], session) | where)
    for number, question in enumerate(questions):
        fresh = f"{session}-work-{number}"
        for name, result in {
            "baseline": timed(BASELINE),
            "prompt": timed(HOOK, prompt(question, session)),
            "session start": timed(HOOK, START | {"session_id": f"{session}-{number}"}),
            "prompt of 200 words": timed(HOOK, prompt(long_prompt(questions, number), session)),
            "prompt in a project": timed(HOOK, prompt(question, session) | working),
            "reply in a project": timed(HOOK, reply(texts, number, transcript) | working),
            "start in a project": timed(HOOK, START | working | {"session_id": fresh}),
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
    parser.add_argument("--turns", type=int, default=2760)
    parser.add_argument("--runs", type=int, default=40)
    parser.add_argument("--home", type=Path)
    options = parser.parse_args()
    texts, questions = read_locomo(options.locomo)
    with tempfile.TemporaryDirectory() as scratch:
        home = options.home or Path(scratch) / "home"
        os.environ["CITEMEM_HOME"] = str(home)
        # No background run may compete with what is being timed.
        os.environ |= {"CITEMEM_DREAM_ENABLED": "0", "CITEMEM_COMPACTION_IDLE": "0"}
        os.environ["CITEMEM_COMPACTION_TOKENS"] = str(10**9)
        # Both commands run from bytecode, as they do once installed.
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
        os.environ["PYTHONPYCACHEPREFIX"] = str(Path(scratch) / "bytecode")
        if not home.exists():
            fill(home, texts, options.turns)
        project = Path(scratch) / "project"
        fill_project(home, project, texts)
        chosen = questions[:: len(questions) // options.runs][: options.runs]
        rows = measure(home, chosen, project, texts)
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
