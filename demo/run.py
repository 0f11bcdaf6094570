"""A tour in a scratch home: learn, see the source, take a correction, undo a mistake.

The commands all run in this process, so that the models are loaded once.
"""

import contextlib
import io
import os
import re
import shutil
import tempfile
from pathlib import Path

from citemem import system
from citemem.cli.app import app


def step(title: str) -> None:
    print(f"\n== {title}")


def citemem(*words: str) -> str:
    print("\n$ citemem", *words, flush=True)
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        if status := app.main(words, prog_name="citemem", standalone_mode=False):
            raise SystemExit(status)
    print(printed.getvalue(), end="", flush=True)
    return printed.getvalue()


def tour() -> None:
    step("A conversation goes in. Guesses, pasted text and passing moods stay out.")
    citemem("learn", "march.jsonl")

    step("Months later, a correction takes hold.")
    citemem("learn", "june.jsonl")
    citemem("why", "1")

    step("A slip, and its undo.")
    (change,) = re.findall(r"citemem undo ([0-9a-f]+)", citemem("forget", "peanuts"))
    citemem("undo", change)

    step("The result is plain Markdown, which you can edit.")
    file = "home/profiles/default/USER.md"
    print(f"\n$ cat {file}\n{Path(file).read_text(encoding='utf-8')}", end="")
    citemem("context")


def main() -> None:
    system.prepare_streams()
    conversations = list(Path(__file__).absolute().parent.glob("*.jsonl"))
    for name in list(os.environ):
        if name.startswith("CITEMEM_") and name != "CITEMEM_OFFLINE":
            del os.environ[name]
    with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
        for conversation in conversations:
            shutil.copy(conversation, scratch)
        os.environ.update(CITEMEM_HOME=str(Path(scratch, "home")), CITEMEM_EMBEDDING_MODEL="none")
        tour()


if __name__ == "__main__":
    main()
