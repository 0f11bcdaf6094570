import pytest
from serving import API, Visitor, serving

from citemem.documents.sync import changing
from citemem.ledger.draft import Assertion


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


@pytest.fixture
def dreamt(ws):
    """Store facts as one change of Dream's would, and give the change."""

    def store(*texts, **traits):
        with changing(ws, "dream", "dream 1") as draft:
            for text in texts:
                draft.new_fact(Assertion(text, "stated", ws.now(), **traits))
            return draft.logged()

    return store
