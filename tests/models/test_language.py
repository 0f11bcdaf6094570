import asyncio
import subprocess
import sys
import traceback

import pytest
from scripted_model import (
    CUT_OFF,
    DROPPED,
    RATE_LIMITED,
    REFUSAL,
    TOO_LONG,
    Fault,
    Hang,
    Reply,
)

from citemem.errors import BudgetError, InputError, ModelContentError, ModelError
from citemem.models import api_model
from citemem.models.endpoint import find_endpoint
from citemem.models.language import open_model
from citemem.models.usage import entries, total

SCHEMA = {"type": "object", "properties": {}, "required": [], "additionalProperties": False}


@pytest.fixture(params=["openai", "anthropic"])
def model(request, ws, scripted, monkeypatch):
    monkeypatch.setenv("CITEMEM_MODEL", f"{request.param}:scripted")
    return open_model(ws, "dream")


@pytest.fixture
def waits(monkeypatch):
    waited = []
    monkeypatch.setattr(api_model.time, "sleep", waited.append)
    return waited


def test_with_no_setting_there_is_no_model(ws):
    assert open_model(ws, "dream") is None


def test_each_source_can_name_its_own_model(ws, scripted, monkeypatch):
    monkeypatch.setenv("CITEMEM_CHAT_MODEL", "Ollama:qwen3:8b")
    monkeypatch.setenv("CITEMEM_COMPACTION_MODEL", "none")
    assert open_model(ws, "dream").name == "openai:scripted"
    assert open_model(ws, "chat").name == "ollama:qwen3:8b"
    assert open_model(ws, "compaction") is None


@pytest.mark.parametrize(
    ("name", "path"),
    [
        ("openai:scripted", "/v1/chat/completions"),
        ("ollama:scripted", "/v1/chat/completions"),
        ("openrouter:vendor/scripted", "/v1/chat/completions"),
        ("anthropic:scripted", "/v1/messages"),
    ],
)
def test_every_provider_answers_at_a_custom_address_with_no_key(
    ws, scripted, monkeypatch, name, path
):
    monkeypatch.setenv("CITEMEM_MODEL", name)
    scripted.then("Hello")
    answer = open_model(ws, "dream").ask("Be brief.", "Hi", schema=SCHEMA, max_tokens=77)
    assert answer == ("Hello", 100, 20)
    (request,) = scripted.requests
    assert (request.path, request.prompt, request.body["max_tokens"]) == (path, "Hi", 77)
    assert "Be brief." in request.system


@pytest.mark.no_database
@pytest.mark.parametrize(
    ("name", "given", "url"),
    [
        ("ollama:m", "http://box:11434/", "http://box:11434/v1"),
        ("openai:m", " http://box/v1/chat/completions ", "http://box/v1"),
        ("anthropic:m", "http://box/v1/messages", "http://box"),
    ],
)
def test_an_address_is_taken_as_people_give_it(name, given, url):
    assert find_endpoint(name, given).url == url


@pytest.mark.no_database
@pytest.mark.parametrize(
    ("name", "address"),
    [
        ("gpt-5", ""),
        ("nobody:m", ""),
        ("openai:", ""),
        ("openai:m", "box:80"),
        ("openai:m", "http://["),
    ],
)
def test_a_bad_name_or_address_is_refused(name, address):
    with pytest.raises(InputError, match="base_url"):
        find_endpoint(name, address)


def test_a_hosted_model_with_no_key_names_the_variable(ws, monkeypatch):
    monkeypatch.delenv("ANTHROPIC_BASE_URL", raising=False)
    monkeypatch.setenv("CITEMEM_MODEL", "anthropic:claude-haiku-4-5")
    with pytest.raises(ModelError, match="Set ANTHROPIC_API_KEY"):
        open_model(ws, "dream").underlying()


@pytest.mark.parametrize(
    ("step", "told"),
    [
        (Fault(500), "HTTP 500"),
        (Fault(401), "_API_KEY"),
        (Fault(402), "billing"),
        (Fault(404), "not found"),
        (Fault(400), "rejected"),
        (Fault(200, raw="<html>Sign in</html>"), "base_url"),
        (Fault(200, raw="{}"), "base_url"),
        (DROPPED, "hung up"),
    ],
)
def test_a_providers_fault_is_not_blamed_on_the_content(model, scripted, step, told):
    scripted.always(step)
    with pytest.raises(ModelError, match=told) as raised:
        model.ask("", "Hi")
    assert type(raised.value) is ModelError
    assert len(scripted.requests) == 1


def test_a_silent_server_times_out(model, scripted, monkeypatch):
    monkeypatch.setenv("CITEMEM_LIMITS_TIMEOUT_SECONDS", "0.3")
    scripted.then(Hang())
    with pytest.raises(ModelError, match="timed out"):
        model.ask("", "Hi")


@pytest.mark.parametrize(
    ("step", "told"),
    [
        (REFUSAL, "refused"),
        (CUT_OFF, "cut off"),
        (TOO_LONG, "too long"),
        (Fault(400, "the request exceeds the available context size"), "too long"),
        (Reply(" "), "empty"),
        *((Reply("Fine", input_tokens=read), "only part") for read in (2048, 2050, 2051, 1502)),
    ],
)
def test_a_fault_of_the_content_says_so(model, scripted, step, told):
    scripted.then(step)
    with pytest.raises(ModelContentError, match=told):
        model.ask("", "word " * 3000, schema=SCHEMA)


@pytest.mark.parametrize(("read", "words"), [(2050, 1600), (3002, 3000), (2300, 3000)])
def test_a_prompt_that_was_read_whole_is_no_fault(model, scripted, read, words):
    scripted.then(Reply("Fine", input_tokens=read))
    assert model.ask("", "word " * words).text == "Fine"


@pytest.mark.no_database
def test_a_providers_own_key_goes_to_no_stranger(monkeypatch):
    own, elsewhere = "sk-" + "proj-abc", "https://models.example/v1"
    monkeypatch.delenv("OPENAI_BASE_URL", raising=False)
    monkeypatch.setenv("OPENAI_API_KEY", own)
    keys = [find_endpoint("openai:m", url).key for url in (elsewhere, "", "http://localhost:1/v1")]
    assert keys == ["", own, own]
    monkeypatch.setenv("OPENAI_API_KEY", "that-servers-key")
    assert find_endpoint("openai:m", elsewhere).key == "that-servers-key"
    monkeypatch.setenv("OPENAI_API_KEY", own)
    monkeypatch.setenv("OPENAI_BASE_URL", elsewhere)
    assert find_endpoint("openai:m", "").key == own


@pytest.mark.parametrize("step", [CUT_OFF, REFUSAL])
def test_an_unusable_reply_is_kept_for_the_trace_and_paid_for(ws, model, scripted, step):
    scripted.then(step)
    with pytest.raises(ModelContentError) as raised:
        model.ask("", "Hi")
    assert raised.value.reply == step.text
    assert step.text not in str(raised.value)
    assert total(entries(ws, 1)).output_tokens == model.output_tokens == 20


def test_an_error_holds_neither_key_nor_conversation(ws, scripted, monkeypatch):
    key, said = "sk-" + "hunter2", "my " + "diagnosis"
    monkeypatch.setenv("OPENAI_API_KEY", key)
    monkeypatch.setenv("CITEMEM_BASE_URL", scripted.url.replace("//", f"//me:{key}@"))
    scripted.then(Fault(401, f"Bad key {key} for {said}"))
    with pytest.raises(ModelError) as raised:
        open_model(ws, "dream").ask("", said)
    printed = "".join(traceback.format_exception(raised.value))
    assert key not in printed and said not in printed


def test_a_rate_limit_is_retried_with_growing_waits(model, scripted, waits):
    scripted.then(Fault(429), Fault(429), Fault(429, headers={"Retry-After": "17"}), "Hello")
    assert model.ask("", "Hi").text == "Hello"
    assert 1 <= waits[0] < 2 <= waits[1] < waits[2] == 17


def test_retries_end(model, scripted):
    scripted.always(RATE_LIMITED)
    with pytest.raises(ModelError, match="rate of calls"):
        model.ask("", "Hi")
    assert len(scripted.requests) == 4


def test_a_long_wait_is_reported_rather_than_sat_out(model, scripted, waits):
    scripted.then(Fault(429, headers={"Retry-After": "3600"}))
    with pytest.raises(ModelError, match="in 3600 seconds"):
        model.ask("", "Hi")
    assert waits == []


def test_a_server_without_structured_output_is_asked_plainly(ws, scripted):
    scripted.always(lambda asked: Fault(400) if "response_format" in asked.body else "{}")
    model = open_model(ws, "dream")
    assert [model.ask("", "Hi", schema=SCHEMA).text for _ in range(2)] == ["{}", "{}"]
    assert len(scripted.requests) == 3


def test_a_model_that_reasons_is_given_more_room(ws, scripted):
    scripted.then(Reply("<think>Let me see</think>", finish="length"), "Hello")
    assert open_model(ws, "dream").ask("", "Hi").text == "Hello"
    first, second = (request.body["max_tokens"] for request in scripted.requests)
    assert second > first


@pytest.mark.parametrize(("cap", "value"), [("RUN_CALLS", "2"), ("RUN_TOKENS", "240")])
def test_a_run_stops_at_its_cap_and_the_next_starts_afresh(ws, scripted, monkeypatch, cap, value):
    monkeypatch.setenv(f"CITEMEM_LIMITS_{cap}", value)
    scripted.always("Hello")
    model = open_model(ws, "dream")
    with pytest.raises(BudgetError, match=f"limits.{cap.lower()}"):
        for _ in range(3):
            model.ask("", "Hi")
    assert len(scripted.requests) == 2
    assert open_model(ws, "dream").ask("", "Hi").text == "Hello"


def test_tokens_that_the_server_does_not_count_are_estimated(model, scripted):
    scripted.then(Reply("x" * 40, input_tokens=0, output_tokens=0))
    assert model.ask("", "y" * 400)[1:] == (100, 10)


def test_asking_works_inside_a_running_event_loop(model, scripted):
    async def host():
        return model.ask("", "Hi").text

    scripted.then("Hello")
    assert asyncio.run(host()) == "Hello"


def test_the_underlying_model_streams_text_and_tool_calls(ws, model, scripted):
    from pydantic_ai.direct import model_request_stream
    from pydantic_ai.messages import ModelRequest

    async def stream():
        underlying = model.underlying()
        asked = [ModelRequest.user_text_prompt("Hi")]
        async with underlying.client, model_request_stream(underlying, asked) as events:
            assert len([event async for event in events]) > 3
            return events.get()

    scripted.then(Reply("Let me look that up.", calls=(("search", {"query": "tea"}),)))
    response = asyncio.run(stream())
    assert response.tool_calls[0].args_as_dict() == {"query": "tea"}
    assert model.record(response) == ("Let me look that up.", 100, 20)


@pytest.mark.no_database
def test_nothing_heavy_is_imported_before_the_first_call():
    code = (
        "import sys, citemem.models.language, citemem.learn.compaction;"
        "sys.exit(bool({'pydantic', 'numpy', 'asyncio'} & set(sys.modules)))"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
