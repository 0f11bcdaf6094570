import json

import pytest

from citemem.importers.run import import_path
from citemem.transcript.turns import list_turns


@pytest.fixture
def save(tmp_path):
    """Write text, bytes or a list of JSON lines under a scratch folder."""

    def write(name, content):
        if isinstance(content, list):
            content = "".join(json.dumps(record) + "\n" for record in content)
        path = tmp_path / "source" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write


@pytest.fixture
def said(ws):
    """Import a path that has no faults, and give every stored turn's role and text."""

    def run(path):
        assert import_path(ws, path).problems == []
        return [(turn.role, turn.text) for turn in list_turns(ws.db)]

    return run
