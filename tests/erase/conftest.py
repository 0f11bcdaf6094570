import pytest


@pytest.fixture(autouse=True)
def words_alone(home, monkeypatch):
    monkeypatch.setenv("CITEMEM_EMBEDDING_MODEL", "none")
