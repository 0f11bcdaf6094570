from datetime import UTC, datetime

import pytest

from citemem.documents.sync import changing
from citemem.ledger.draft import Assertion
from citemem.models.embedding import default_embedder
from citemem.transcript.turns import record


@pytest.fixture
def model():
    assert default_embedder(), "The embedding model is missing. Run `make models`."


@pytest.fixture(params=["default", "none"])
def either_mode(request, monkeypatch):
    """With the model, and on words alone."""
    if request.param == "default":
        request.getfixturevalue("model")
    monkeypatch.setenv("CITEMEM_EMBEDDING_MODEL", request.param)


@pytest.fixture
def words_only(monkeypatch):
    monkeypatch.setenv("CITEMEM_EMBEDDING_MODEL", "none")


@pytest.fixture
def say(ws):
    """Record a turn, in a session of its own unless one is named."""

    def say(text, session=None, role="user", on=None, **options):
        at = on and datetime.fromisoformat(on).replace(tzinfo=UTC)
        name = session or f"chat-{ws.db.mark('last.turn') or 0}"
        return record(ws, name, role, text, at=at, **options)

    return say


@pytest.fixture
def note(ws):
    """Put a fact straight into the ledger, with any traits."""

    def note(text, basis="written", said=None, **traits):
        with changing(ws, "user", "test") as draft:
            return draft.new_fact(Assertion(text, basis, said or ws.now(), **traits))

    return note


@pytest.fixture
def chatter(say):
    for text in (
        "The train to the coast was late again this morning.",
        "Could you convert this table to JSON for me?",
        "Our quarterly budget review moved to Thursday.",
        "I tried a new recipe for lentil soup and it was too salty.",
        "The guitar needs new strings before the concert.",
    ):
        say(text, on="2026-01-10")
