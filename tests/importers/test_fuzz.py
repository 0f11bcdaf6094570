"""Damaged input ends in a report or a clear error, under caps on memory and processor time."""

import io
import json
import random
import subprocess
import sys
import zipfile
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from import_samples import SAMPLES, plain

from citemem.errors import InputError
from citemem.importers.json_stream import json_records
from citemem.importers.run import import_path
from citemem.store.workspace import Workspace

ODD_VALUES = [
    None,
    True,
    -1,
    1e300,
    10**30,
    "",
    "\x00",
    "\ud800",
    "x" * 600,
    [],
    [[]],
    {},
    {"a": []},
]
ODD_BYTES = [b"", b'"', b"\\", b"{", b"]", b"\n", b"\r", b"\xff", b"\x00", b"[" * 300, b"9" * 5000]
MARKDOWN = """---\ntype: user\n---\n# Me\n## I like tea\n- **Name**: Ada\n  - [x] Brief\n> Quoted
<!-- c -->\n| a | b |\n|---|---|\n| 1 | 2 |\n```\ncode\n```\n§\n[2026-03-01 09:30] Talked.\n"""
MARKDOWN_BOMBS = ["> " * 50_000, "- " * 50_000, "<!--" * 50_000, "(" * 200_000, "**a" * 50_000]


def reshaped(rng, value):
    if rng.random() < 0.04:
        return rng.choice(ODD_VALUES)
    if isinstance(value, dict):
        return {key: reshaped(rng, item) for key, item in value.items() if rng.random() > 0.02}
    return [reshaped(rng, item) for item in value] if isinstance(value, list) else value


def damaged(rng, data):
    for _ in range(rng.randrange(4)):
        place = rng.randrange(len(data) + 1)
        data = data[:place] + rng.choice(ODD_BYTES) + data[place + rng.randrange(8) :]
    return data


def damaged_file(rng):
    if rng.random() < 0.2:
        return rng.choice(["USER.md", "HISTORY.md"]), damaged(rng, MARKDOWN.encode())
    own = plain("hi", session="s", at="2026-03-01", ref="1", speaker="Ada")
    records = [reshaped(rng, record) for record in rng.choice([own, *SAMPLES.values()])]
    text = rng.choice([json.dumps(records, indent=1), "\n".join(map(json.dumps, records))])
    data = text.encode(rng.choice(["utf-8", "utf-8", "utf-16"]))
    if rng.random() < 0.15:
        packed = io.BytesIO()
        with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr(zipfile.ZipInfo("a.json"), data, zipfile.ZIP_DEFLATED)
        data = packed.getvalue()
    return "export.json", damaged(rng, data) if rng.random() < 0.5 else data


def fuzz(folder, rounds):
    """Gives the number of turns that still came through."""
    files = [damaged_file(random.Random(seed)) for seed in range(rounds)]
    files += [("USER.md", bomb.encode()) for bomb in MARKDOWN_BOMBS]
    files += [("a.json", start * 1_000_000) for start in (b"[{", b'{"a":', b"\n", b"[{},")]
    turns = 0
    with Workspace(folder / "home", files=False) as ws:
        for name, data in files:
            (folder / name).write_bytes(data)
            with suppress(InputError):
                report = import_path(ws, folder / name)
                turns += report.turns_added + report.turns_known
    return turns


@pytest.mark.sqlite_only
@pytest.mark.skipif(sys.platform != "linux", reason="the caps are Linux's")
def test_damaged_files_never_crash_or_run_away(tmp_path):
    command = [sys.executable, __file__, str(tmp_path), "400"]
    tests = str(Path(__file__).parent.parent)
    result = subprocess.run(
        command, env={"PYTHONPATH": tests, "OMP_NUM_THREADS": "1"}, capture_output=True, text=True
    )
    assert result.returncode == 0, result.stderr
    assert int(result.stdout) > 100


VALUES = st.recursive(
    st.none() | st.integers() | st.text('[]{}",\\\n\r é'),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text('a]"'), inner, max_size=3),
    max_leaves=8,
)


@pytest.mark.no_database
@given(
    st.lists(st.dictionaries(st.text("ab"), VALUES, max_size=3), min_size=1, max_size=4),
    st.sampled_from(["lines", "array", "indented"]),
    st.integers(1, 9),
)
def test_records_come_out_whole_wherever_the_chunks_end(records, layout, size):
    if layout == "lines":
        data = "\r\n".join(map(json.dumps, records)).encode()
    else:
        data = json.dumps(records, indent=1 if layout == "indented" else None).encode()
    chunks = [data[:4], *(data[start : start + size] for start in range(4, len(data), size))]
    found = list(json_records(iter(chunks)))
    assert [value for _, value in found] == records
    if layout == "lines":
        assert [line for line, _ in found] == list(range(1, len(records) + 1))


if __name__ == "__main__":
    import resource

    resource.setrlimit(resource.RLIMIT_DATA, (400_000_000,) * 2)
    resource.setrlimit(resource.RLIMIT_CPU, (60 + int(sys.argv[2]) // 10,) * 2)
    print(fuzz(Path(sys.argv[1]), int(sys.argv[2])))
