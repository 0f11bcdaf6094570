"""docs/repair.md, run as it is written. `…` stands for any lines."""

import re
import shlex
from pathlib import Path

from residue import holders

PAGE = Path(__file__).parents[2] / "docs" / "repair.md"
# A change's id, or an archive's time.
VARYING = r"\b(?:\d{8}-\d{6}|[0-9a-f]{8})\b"


def test_the_commands_on_the_page_do_what_it_shows(cli, home, monkeypatch):
    monkeypatch.setenv("CITEMEM_EMBEDDING_MODEL", "none")
    page = PAGE.read_text(encoding="utf-8")
    Path("chat.jsonl").write_text(re.search(r"```json\n(.*?)```", page, re.S)[1])
    script = "".join(re.findall(r"```console\n(.*?)```", page, re.S))
    real = {}
    for step in script.split("$ citemem ")[1:]:
        command, _, shown = step.partition("\n")
        output = cli(*(real.get(word, word) for word in shlex.split(command))).stdout
        pieces = [re.escape(piece) for piece in re.split(VARYING, shown)]
        found = re.fullmatch(f"({VARYING})".join(pieces).replace("…\\\n", r"(?:.*\n)*?"), output)
        assert found, f"citemem {command} printed:\n{output}"
        real |= dict(zip(re.findall(VARYING, shown), found.groups(), strict=True))
    assert holders(home, "quillfeather") == []
