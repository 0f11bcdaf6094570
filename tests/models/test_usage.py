import json

import pytest

from citemem.errors import BudgetError
from citemem.models.api_model import ApiModel
from citemem.models.endpoint import Endpoint
from citemem.models.language import open_model
from citemem.models.usage import entries, record_usage, total, totals_by
from citemem.records.usage import Spend
from citemem.store.workspace import Workspace


def test_usage_adds_up_by_source_and_utc_day(ws, clock):
    record_usage(ws, "dream", "openai:a", 10, 1, 0.25)
    clock.advance(hours=12)
    record_usage(ws, "dream", "openai:a", 20, 2, 0.5)
    record_usage(ws, "dream", "openai:a", 30, 3, 0.5)
    record_usage(ws, "chat", "ollama:b", 40, 4, None)
    assert totals_by(entries(ws, 2), "source") == {
        "chat": Spend(1, 40, 4, None, 1),
        "dream": Spend(3, 60, 6, 1.25, 0),
    }
    assert totals_by(entries(ws, 1), "day") == {"2026-06-02": Spend(3, 90, 9, 1.0, 1)}


@pytest.mark.parametrize(
    ("provider", "name", "url", "dollars"),
    [
        ("openai", "gpt-4o-mini", "https://api.openai.com/v1", 0.00075),
        ("anthropic", "claude-haiku-4-5", "https://api.anthropic.com", 0.006),
        ("openai", "no-such-model", "https://api.openai.com/v1", None),
        ("openai", "gpt-4o-mini", "http://localhost:1234/v1", None),
    ],
)
def test_a_price_is_known_only_for_a_listed_model_at_its_provider(ws, provider, name, url, dollars):
    from pydantic_ai.messages import ModelResponse
    from pydantic_ai.usage import RequestUsage

    response = ModelResponse([], usage=RequestUsage(input_tokens=1000, output_tokens=1000))
    ApiModel(ws, "chat", Endpoint(provider, name, url)).record(response)
    assert total(entries(ws, 1)).dollars == dollars


@pytest.mark.parametrize(("cap", "value"), [("DAILY_TOKENS", "110"), ("DAILY_DOLLARS", "0.5")])
def test_a_daily_cap_stops_every_source_until_tomorrow(
    ws, clock, scripted, monkeypatch, cap, value
):
    monkeypatch.setenv(f"CITEMEM_LIMITS_{cap}", value)
    record_usage(ws, "chat", "openai:a", 100, 10, 0.5)
    with pytest.raises(BudgetError, match="daily cap"):
        open_model(ws, "dream").ask("", "Hi")
    assert scripted.requests == []
    clock.advance(days=1)
    scripted.then("Hello")
    assert open_model(ws, "dream").ask("", "Hi").text == "Hello"


def test_a_cap_in_dollars_says_once_that_it_cannot_count_a_model(
    ws, scripted, notices, monkeypatch
):
    monkeypatch.setenv("CITEMEM_LIMITS_DAILY_DOLLARS", "1")
    scripted.always("Hello")
    model = open_model(ws, "dream")
    model.ask("", "Hi")
    model.ask("", "Hi")
    assert ["unknown" in notice for notice in notices] == [True]


def test_the_command_shows_an_unknown_price_as_unknown(home, cli, monkeypatch):
    assert "No model calls" in cli("usage").output
    with Workspace(home) as ws:
        record_usage(ws, "dream", "ollama:b", 1200, 4, None)
        record_usage(ws, "chat", "openai:a", 10, 1, 0.25)
    monkeypatch.setenv("CITEMEM_LIMITS_DAILY_TOKENS", "1000")
    shown = " ".join(cli("usage").output.split())
    assert "dream 1 1,200 4 unknown" in shown
    assert "$0.2500 + unknown for 1 call" in shown
    assert "daily cap" in shown
    report = json.loads(cli("usage", "--json").output)
    assert (report["by_source"]["dream"]["dollars"], report["capped"]) == (None, True)


def test_the_command_shows_what_memory_adds_to_a_prompt(cli):
    before = json.loads(cli("usage", "--json").output)["standing_tokens"]
    cli("remember", "I am allergic to peanuts.")
    assert json.loads(cli("usage", "--json").output)["standing_tokens"] > before
