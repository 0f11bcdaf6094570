"""The dashboard's runs of Dream, against a scripted model."""

import html
import json
import re
import threading

import pytest
from scripted_model import Fault, proposing
from talking import say

from citemem.gate.proposal import Proposal, Quote
from citemem.learn import runs
from citemem.store.workspace import Workspace
from citemem.web.pages import dreaming

SAID = "I live in Izmir."


@pytest.fixture
def ws(home, monkeypatch):
    """With a turn waiting, and a request that never waits for its run."""
    monkeypatch.setattr(dreaming, "_WAIT_SECONDS", 0)
    monkeypatch.setenv("CITEMEM_DREAM_REVIEW_ALL", "true")
    with Workspace(home) as workspace:
        say(workspace, SAID)
        yield workspace


class Held:
    """A step of the script that answers only once it is released."""

    def __init__(self, answer):
        self.asked, self.released, self._answer = threading.Event(), threading.Event(), answer

    def __call__(self, request):
        self.asked.set()
        self.released.wait(60)
        return self._answer


def billed(dollars):
    """An answer as OpenRouter gives it, with what the call cost."""
    message = {"role": "assistant", "content": proposing(Proposal(SAID, (Quote(1, SAID),)))}
    body = {
        "id": "1",
        "object": "chat.completion",
        "created": 1,
        "model": "m",
        "provider": "p",
        "choices": [{"index": 0, "message": message, "finish_reason": "stop"}],
        "usage": {"prompt_tokens": 900, "completion_tokens": 100, "total_tokens": 1000},
    }
    body["usage"]["cost"] = dollars
    return Fault(200, raw=json.dumps(body))


def poll_of(page):
    return html.unescape(re.search(r'data-poll hx-get="/ui/default/([^"]*)', page)[1])


def finished(served):
    return served.site.dreams["default"].result(60)


def test_a_priced_run_is_followed_costed_reviewed_and_archived(
    scripted, served, visitor, ws, monkeypatch
):
    monkeypatch.setenv("CITEMEM_MODEL", "openrouter:maker/priced")
    monkeypatch.setenv("OPENROUTER_API_KEY", "none")
    scripted.always(model := Held(billed(0.25)))
    assert "Dream is running." in visitor.post("dreams")
    assert model.asked.wait(60)
    poll = poll_of(visitor.get("dreams"))
    visitor.get(poll, status=204)
    model.released.set()
    finished(served)

    page = visitor.get(poll)
    assert "Dream read 1 turn." in page and 'id="proposal-1"' in page and "data-poll" not in page
    assert "<b>$0.25</b>" in visitor.get("usage")

    page = visitor.press(visitor.get("dreams/1"), "Archive")
    assert "Dream 1</b>" not in page and 'id="proposal-1"' not in page
    assert 'class="tag archived"' in visitor.get("dreams", archived=True)
    visitor.press(visitor.press(page, "Undo"), "Apply", verdict="apply")
    trace = visitor.get("dreams/1")
    assert "has since been applied" in trace and "awaits review" not in trace


def test_a_cancelled_run_saves_nothing_and_the_next_waits_for_it(scripted, served, visitor, ws):
    scripted.then(model := Held(proposing(Proposal(SAID, (Quote(1, SAID),)))), proposing())
    visitor.post("dreams")
    assert model.asked.wait(60)
    assert "running" not in visitor.press(visitor.get("dreams"), "Cancel")
    assert "already" not in visitor.post("dreams")
    model.released.set()
    assert (finished(served).id, finished(served).status) == (2, "done")
    cancelled = runs.get_run(ws.db, 1)
    assert (cancelled.status, cancelled.pending, cancelled.turns) == ("cancelled", (), 0)


def test_a_failed_run_and_a_dream_that_is_off_say_so(scripted, visitor, ws, monkeypatch):
    monkeypatch.setattr(dreaming, "_WAIT_SECONDS", 60)
    scripted.always(Fault(401, "No such key."))
    assert re.search(r'toast bad">\s*<p>Dream failed', visitor.post("dreams"))
    visitor.post("settings/switch", key="dream.enabled", value="off")
    assert "Dream is switched off." in visitor.get("dreams")
