"""The fuzzers under caps on memory and processor time. The importers' quick form is with them."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from faults import life
from faults.children import Child
from faults.scale import LONG, seeded, times

from citemem import Memory
from citemem.documents.markdown import fact_text, inert, parse
from citemem.documents.version_line import with_version, without_version

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the caps are Linux's")

TESTS = Path(__file__).parents[1]
PIECES = [
    *("- ", "* ", "1. ", "# ", "```", "~~~", "---", "===", "<!--", "-->", "> ", "|", "[", "]("),
    *("  ", "\t", "\n", "\n", "\n\n", "\r\n", "\r", "\ufeff", "\u2028", "tea", "é: 日", "<div>"),
]


def capped(work, seconds):
    """In a process that may grow by 400 MB."""

    def run(tell):
        import resource

        held = int(Path("/proc/self/statm").read_text().split()[5]) * os.sysconf("SC_PAGE_SIZE")
        resource.setrlimit(resource.RLIMIT_DATA, (held + 400_000_000,) * 2)
        resource.setrlimit(resource.RLIMIT_CPU, (seconds,) * 2)
        work()
        tell("done")

    assert Child(run).wait() == ["done"]


def markdown(rng, pieces):
    return "".join(rng.choices(PIECES, k=rng.randrange(1, pieces)))


@pytest.mark.no_database
def test_the_block_parser_loses_no_character_and_never_runs_away():
    def work():
        rng = seeded("blocks")
        samples = [markdown(rng, 60) for _ in range(times(300, 10_000))]
        samples += [markdown(rng, 5) * 20_000 for _ in range(times(1, 10))]
        for text in samples:
            blocks = parse(text)
            assert "".join(blocks) == text, repr(text[:200])
            for block in blocks:
                fact_text(block)

    capped(work, times(60, 300))


def test_any_saved_markdown_is_taken_in_once_and_stays_as_typed(home):
    def work():
        rng = seeded("saves")
        with Memory(home) as memory:
            file = memory.path("USER.md")
            for _ in range(times(4, 100)):
                text, [name] = without_version(file.read_bytes().decode())
                start = rng.randrange(len(text) + 1)
                text = f"{text[:start]}{markdown(rng, 12)}x{text[start + rng.randrange(20) :]}"
                file.write_bytes(with_version(text, name).encode())
                changes = memory.log()
                assert without_version(file.read_bytes().decode())[0] == inert(text)
                assert memory.log() == changes
            life.assert_sound(memory)

    capped(work, times(60, 300))


@pytest.mark.sqlite_only
@pytest.mark.skipif(not LONG, reason="in the long run only")
def test_many_more_damaged_imports(tmp_path):
    command = [sys.executable, TESTS / "importers/test_fuzz.py", tmp_path, "2000"]
    path = os.pathsep.join(filter(None, [str(TESTS), os.environ.get("PYTHONPATH")]))
    result = subprocess.run(command, env=os.environ | {"PYTHONPATH": path}, capture_output=True)
    assert result.returncode == 0, result.stderr.decode()
    assert int(result.stdout) > 500
