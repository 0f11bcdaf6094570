"""Processor time to import a large memory folder, beside the time to embed its text.

Usage: python benchmarks/import_entries.py [ENTRIES]

The folder is generated: entries under headings, some nested, in a few files, with a conversation in
which the user says one entry in a hundred. Memory already holds 20 of the user's own facts, and the
folder contradicts 5 of them, so 5 entries belong in review or in history. A second folder with the
same patterns then comes in on top of the first. Both are also measured at a tenth of the size.
"""

import json
import random
import sys
import tempfile
import time
from pathlib import Path

from citemem import Memory
from citemem.models.embedding import default_embedder

OWN = """I live in Ghent.|I work at Initech.|My editor is Vim.|My manager is Priya.|I drive a Volvo.
I keep bees.|I prefer short answers.|I am allergic to wasps.|We deploy on Tuesdays.
The billing service runs on port 8080.|I use a standing desk.|My daughter is called Ida.
We review every migration.|I drink green tea.|Backups go to the office server.|I speak Dutch.
The staging database is small.|I cycle to work.|We write tests first.|I play the cello."""
CONFLICTS = "I live in Lyon.|I work at Acme.|My editor is Emacs.|My manager is Tom.|I drive a Fiat."
THINGS = """billing search export login invoice catalogue queue mailer scheduler gateway archive
checkout inventory dashboard report webhook cache importer ledger forecast""".split()  # noqa: SIM905
PARTS = "service job worker table page script bucket client cluster pipeline".split()  # noqa: SIM905
PEOPLE = "Mira Tomas Wei Anika Jonas Leila Pavel Noor Sven Chidi".split()  # noqa: SIM905
FOLDERS = ("first", "second")
SHAPES = (
    "The {thing} {part} listens on port {number} and is restarted by the {other} job.",
    "{person} owns the {thing} {part}, and wants a note before release {number}.",
    "Ticket {number}: the {thing} {part} failed when the {other} queue was full, so retry first.",
    "Never run the {thing} {part} against the {other} database after build {number}.",
    "We moved {thing} logs to bucket {other}-{number} because the old {part} was slow.",
    "{person} prefers {thing} reviews in the morning, as agreed in meeting {number}.",
)


def write_folder(folder: Path, count: int, seed: int) -> list[str]:
    rng = random.Random(seed)
    entries = [
        rng.choice(SHAPES).format(
            thing=rng.choice(THINGS),
            other=rng.choice(THINGS),
            part=rng.choice(PARTS),
            person=rng.choice(PEOPLE),
            number=rng.randrange(1000, 60_000),
        )
        for _ in range(count)
    ]
    (folder / "memory").mkdir(parents=True)
    (folder / "USER.md").write_text("".join(f"- {text}\n" for text in CONFLICTS.split("|")))
    for start in range(0, count, 500):
        lines = []
        for at, text in enumerate(entries[start : start + 500]):
            lines += [f"## {rng.choice(THINGS).title()} {rng.choice(PARTS)}"] * (at % 25 == 0)
            lines.append("  " * (at % 10 == 9) + f"- {text}")
        (folder / f"memory/part-{start}.md").write_text("# Notes\n" + "\n".join(lines))
    said = entries[::100] + [f"Can you look at the {rng.choice(THINGS)} job?" for _ in entries[::5]]
    turns = (json.dumps({"role": "user", "text": text}) for text in said)
    (folder / "chat.jsonl").write_text("\n".join(turns))
    return entries


def measure(count: int) -> list[float]:
    embedder = default_embedder()
    assert embedder
    with tempfile.TemporaryDirectory() as scratch, Memory(Path(scratch, "home")) as memory:
        for text in OWN.replace("\n", "|").split("|"):
            memory.remember(text)
        times = []
        for seed, name in enumerate(FOLDERS):
            entries = write_folder(Path(scratch, name), count, seed)
            if not seed:
                start = time.process_time()
                embedder.embed(entries)
                embedding = time.process_time() - start
            start = time.process_time()
            report = memory.import_path(Path(scratch, name))
            times.append(time.process_time() - start)
            stated = sum(fact.basis == "stated" for fact in report.facts_added)
            waiting = [fact.text for fact in memory.facts(status="pending")]
            others = set(waiting) - set(CONFLICTS.split("|"))
            print(
                f"{count:,} entries, {name} folder: {times[-1]:.1f} s, "
                f"{times[-1] / embedding:.2f} times embedding; {stated} backed by the user's "
                f"words; {len(waiting)} in review, {len(others)} of them no planted conflict"
            )
    return times


if __name__ == "__main__":
    size = int(sys.argv[1]) if len(sys.argv) > 1 else 7000
    print("Warming up:")
    measure(10)
    for name, small, large in zip(FOLDERS, measure(size // 10), measure(size), strict=True):
        print(f"Ten times the entries take {large / small:.1f} times as long in the {name} folder.")
