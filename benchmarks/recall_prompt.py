"""How much of the evidence reaches a prompt, before Dream and after it.

    python benchmarks/recall_prompt.py LOCOMO_PATH PROMPTS_PATH [--only 0 1]

A turn counts as given if its first 80 characters are in the block, so a fact that retells it does
not count. Each question opens a new conversation. The hook is `citemem hook claude-code`, called
in this process on a fresh copy of the store: as the first prompt, when it shares 2,000 tokens with
the standing facts, and after the session's start, when it has 700.

PROMPTS_PATH has a JSON object on each line, with a `text`, or with `turns` that have a `role` and
a `text`. Those whose `kind` is "coding" are the unrelated prompts.
"""

import argparse
import io
import json
import os
import shutil
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from contextlib import redirect_stdout
from pathlib import Path
from statistics import mean
from unittest.mock import patch

from recall_data import Message, Question, locomo, write_transcript

from citemem import Memory
from citemem.hosts import hook
from citemem.text.injected import inert

MOST_PROMPTS = 400


def coding_prompts(path: Path) -> list[str]:
    rows = [json.loads(line) for line in path.read_text(encoding="utf-8").split("\n") if line]
    turns = (turn for row in rows if row["kind"] == "coding" for turn in row.get("turns", [row]))
    texts = [turn["text"] for turn in turns if turn.get("role", "user") == "user"]
    return texts[:: max(len(texts) // MOST_PROMPTS, 1)][:MOST_PROMPTS]


def call_hook(name: str, **fields: str) -> str:
    event = json.dumps({"hook_event_name": name, "session_id": "asking", "cwd": "", **fields})
    stdin = io.TextIOWrapper(io.BytesIO(event.encode()))
    with patch.object(sys, "stdin", stdin), redirect_stdout(io.StringIO()) as output:
        hook.main(["claude-code"])
    answer = json.loads(output.getvalue() or "{}")
    return answer.get("hookSpecificOutput", {}).get("additionalContext", "")


def hook_gives(home: Path, prompt: str, *, started: bool) -> str:
    """On a copy, since the hook records the prompt, which a later question would then recall."""
    with tempfile.TemporaryDirectory() as scratch:
        copy = shutil.copytree(home, Path(scratch, "home"), ignore=shutil.ignore_patterns(".git"))
        # No background run may start.
        quiet = {"CITEMEM_DREAM_ENABLED": "0", "CITEMEM_COMPACTION_IDLE": "0"}
        with patch.dict(os.environ, quiet, CITEMEM_HOME=str(copy)):
            if started:
                call_hook("SessionStart")
            return call_hook("UserPromptSubmit", prompt=prompt)


def share_given(block: str, question: Question, messages: dict[str, Message]) -> float:
    starts = (inert(" ".join(messages[ref].text.split()))[:80] for ref in question.evidence)
    passages = block.partition("From earlier conversations")[2]
    return mean(start in passages for start in starts)


def measure(
    home: Path, messages: list[Message], questions: list[Question], prompts: list[str]
) -> Iterator[tuple[str, float]]:
    by_ref = {message.ref: message for message in messages}
    with Memory(home) as memory:
        memory.import_path(write_transcript(messages, home / "transcript.jsonl"))
        for each in questions:
            yield "context, before Dream", share_given(memory.context(each.text), each, by_ref)
        memory.dream()
        for each in questions:
            yield "context, after Dream", share_given(memory.context(each.text), each, by_ref)
        standing = memory.context()
        for prompt in prompts:
            yield "unrelated prompts answered by context", memory.context(prompt) != standing
    for each in questions:
        for name, started in {"hook, first prompt": False, "hook, later prompt": True}.items():
            yield name, share_given(hook_gives(home, each.text, started=started), each, by_ref)
    for prompt in prompts:
        yield "unrelated prompts answered by the hook", bool(hook_gives(home, prompt, started=True))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("locomo", type=Path)
    parser.add_argument("prompts", type=Path)
    parser.add_argument("--only", type=int, nargs="+", help="the conversations to use")
    options = parser.parse_args()
    conversations, prompts = list(locomo(options.locomo)), coding_prompts(options.prompts)
    results = defaultdict(list)
    for number in options.only or range(len(conversations)):
        with tempfile.TemporaryDirectory() as home:
            own = prompts[number :: len(conversations)]
            for name, value in measure(Path(home), *conversations[number], own):
                results[name].append(value)
    for name, values in results.items():
        print(f"{name:42}{len(values):6}{100 * mean(values):8.1f}")


if __name__ == "__main__":
    main()
