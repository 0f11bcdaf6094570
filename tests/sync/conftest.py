import pytest
from sync.network import Network

from citemem.actions import editing


@pytest.fixture
def network(tmp_path, monkeypatch):
    monkeypatch.setenv("CITEMEM_EMBEDDING_MODEL", "none")
    # It would load a model, and has no part in syncing.
    monkeypatch.setattr(editing, "find_retellings", lambda *_: {})
    made = Network(tmp_path / "computers")
    yield made
    made.close()


@pytest.fixture
def pair(network):
    computers = network.add("desk"), network.add("laptop")
    network.settle()
    return computers
