"""Peak memory of `citemem import` on a large ChatGPT export, beside one a tenth of its size.

Usage: python benchmarks/import_memory.py FOLDER [MEGABYTES]

FOLDER is scratch space, and needs about twice the export's size. The export is generated.
"""

import json
import os
import random
import subprocess
import sys
import tempfile
from pathlib import Path

WORDS = """the a of to and in for with garden train invoice recipe server meeting budget
window river paint review morning travel letter because should could never about after before
12 2026 café""".split()  # noqa: SIM905


def conversation(rng: random.Random, number: int) -> dict[str, object]:
    mapping: dict[str, object] = {}
    parent = None
    for index in range(rng.randint(2, 60)):
        role, length = ("assistant", 400) if index % 2 else ("user", 60)
        text = " ".join(rng.choices(WORDS, k=rng.randint(5, length))).capitalize() + "."
        ref = f"{rng.getrandbits(128):032x}"
        message = {
            "id": ref,
            "author": {"role": role, "name": None, "metadata": {}},
            "create_time": 1.7e9 + number * 3600 + index,
            "content": {"content_type": "text", "parts": [text]},
            "status": "finished_successfully",
            "metadata": {},
            "recipient": "all",
        }
        mapping[ref] = {"id": ref, "message": message, "parent": parent}
        parent = ref
    return {"id": f"c{number}", "title": "Chat", "mapping": mapping, "current_node": parent}


def write_export(path: Path, megabytes: float) -> None:
    """All on one line, as ChatGPT writes it."""
    rng = random.Random(0)
    with path.open("wb") as export:
        number = 0
        while export.tell() < megabytes * 1e6:
            export.write(b", " if number else b"[")
            export.write(json.dumps(conversation(rng, number)).encode())
            number += 1
        export.write(b"]")


def measure(scratch: str, megabytes: float) -> float:
    with tempfile.TemporaryDirectory(dir=scratch) as folder:
        export = Path(folder, "conversations.json")
        write_export(export, megabytes)
        with subprocess.Popen(
            [Path(sys.executable).with_name("citemem"), "import", "--json", export],
            env=os.environ | {"CITEMEM_HOME": str(Path(folder, "home"))},
            stdout=subprocess.PIPE,
        ) as process:
            assert process.stdout
            (report,) = json.load(process.stdout)
            usage = os.wait4(process.pid, 0)[2]
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6
    print(
        f"{megabytes:5.0f} MB export: {report['turns_added']:,} turns, "
        f"{report['problem_count']} problems, peak {peak:.0f} MB, "
        f"{usage.ru_utime + usage.ru_stime:.0f} s of processor time"
    )
    return peak


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    size = float(sys.argv[2]) if len(sys.argv) > 2 else 500
    small, large = measure(sys.argv[1], size / 10), measure(sys.argv[1], size)
    print(f"Ten times the export takes {large / small:.2f} times the memory.")
