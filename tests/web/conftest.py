import pytest
from serving import API, Visitor, serving


@pytest.fixture(autouse=True)
def words_only(home, monkeypatch):
    monkeypatch.setenv("CITEMEM_EMBEDDING_MODEL", "none")


@pytest.fixture
def served(home, words_only):
    with serving(home) as running:
        yield running


@pytest.fixture
def api(served):
    return served.client(served.token(), API)


@pytest.fixture
def agent(served):
    return served.client(served.token("agent"), API)


@pytest.fixture
def visitor(served):
    return Visitor(served)
