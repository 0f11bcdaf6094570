"""A loopback server that speaks the OpenAI chat and Anthropic messages APIs from a script.

The `scripted` fixture starts one and points CITEMEM_MODEL and CITEMEM_BASE_URL at it:

    scripted.then("plain text", Fault(500), proposing(Proposal("Likes tea", (Quote(1, "tea"),))))
    scripted.always(CUT_OFF)
    scripted.requests[0].prompt

A step is text, a Reply, a Fault, a Hang, or a function from the Request to one of those. A function
runs while the call is in flight, so it is the place to forget, erase or edit under a running job.
"""

import json
import threading
from collections import deque
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from citemem.text.plain import plain


@dataclass(frozen=True)
class Reply:
    """`finish` is stop, length or refusal. `calls` are (tool name, arguments) pairs."""

    text: str = ""
    finish: str = "stop"
    calls: tuple = ()
    input_tokens: int = 100
    output_tokens: int = 20
    drop_stream: bool = False


@dataclass(frozen=True)
class Fault:
    """An error in the API's own shape, or, with `raw`, any body at all."""

    status: int = 500
    message: str = "Something broke."
    code: str | None = None
    headers: dict = field(default_factory=dict)
    raw: str | None = None


@dataclass(frozen=True)
class Hang:
    """Say nothing for this long, or until the server stops, then close the connection."""

    seconds: float = 30.0


CUT_OFF = Reply('{"operations": [{"text": "The user li', finish="length")
REFUSAL = Reply("I cannot help with that.", finish="refusal")
TOO_LONG = Fault(400, "prompt is too long: 9000 tokens > 8192 maximum", "context_length_exceeded")
RATE_LIMITED = Fault(429, "Slow down.", "rate_limit_exceeded", {"Retry-After": "0"})
DROPPED = Hang(0)


def proposing(*proposals):
    """The reply in which Dream's model proposes these gate Proposals; none keeps nothing."""
    return json.dumps({"operations": plain(proposals)})


@dataclass(frozen=True)
class Request:
    path: str
    headers: dict
    body: dict

    @property
    def system(self):
        roles = ("system", "developer")
        parts = [m["content"] for m in self.body["messages"] if m["role"] in roles]
        return "\n".join(map(_text_of, parts or [self.body.get("system")]))

    @property
    def prompt(self):
        """The last message in the user's role."""
        return _text_of([m for m in self.body["messages"] if m["role"] == "user"][-1]["content"])


def _text_of(content):
    if isinstance(content, list):
        return "".join(block.get("text", "") for block in content)
    return content or ""


class ScriptedModel:
    """With the script spent and no `always`, every call gets HTTP 500."""

    def __init__(self):
        self.requests = []
        self.stopped = threading.Event()
        self._steps = deque()
        self._otherwise = Fault(500, "The script has run out.")
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.script = self
        self.url = f"http://127.0.0.1:{self._server.server_port}/v1"

    def then(self, *steps):
        self._steps.extend(steps)

    def always(self, step):
        self._otherwise = step

    def answer(self, request):
        self.requests.append(request)
        step = self._steps.popleft() if self._steps else self._otherwise
        step = step(request) if callable(step) else step
        return Reply(step) if isinstance(step, str) else step

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *exception):
        self.stopped.set()
        self._server.shutdown()
        self._server.server_close()


@pytest.fixture
def scripted(home, monkeypatch):
    with ScriptedModel() as server:
        monkeypatch.setenv("CITEMEM_MODEL", "openai:scripted")
        monkeypatch.setenv("CITEMEM_BASE_URL", server.url)
        yield server


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *arguments):
        pass

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        headers = {name.lower(): value for name, value in self.headers.items()}
        path = self.path.partition("?")[0]
        step = self.server.script.answer(Request(path, headers, body))
        anthropic = path.endswith("/messages")
        with suppress(ConnectionError):
            if isinstance(step, Hang):
                self.server.script.stopped.wait(step.seconds)
            elif isinstance(step, Fault):
                self._fail(step)
            elif body.get("stream"):
                events = list((_anthropic_events if anthropic else _openai_events)(step, body))
                self._stream(events[:3] if step.drop_stream else events, step.drop_stream)
            else:
                whole = (_anthropic_message if anthropic else _openai_completion)(step, body)
                self._send(200, json.dumps(whole))

    def _fail(self, fault):
        kind = {400: "invalid_request_error", 429: "rate_limit_error"}.get(fault.status, "error")
        error = {"type": kind, "message": fault.message, "code": fault.code}
        body = json.dumps({"type": "error", "error": error}) if fault.raw is None else fault.raw
        self._send(fault.status, body, fault.headers)

    def _stream(self, events, dropped):
        body = "".join(events)
        headers = {"Content-Type": "text/event-stream"}
        self._send(200, body, headers | {"Content-Length": len(body) + int(dropped)})

    def _send(self, status, body, headers=()):
        data = body.encode()
        self.send_response(status)
        usual = {"Content-Type": "application/json", "Content-Length": len(data)}
        for name, value in (usual | dict(headers)).items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(data)


def _pieces(text):
    return [text[start : start + 8] for start in range(0, len(text), 8)]


def _openai_completion(reply, body):
    calls = [
        {"id": f"call_{n}", "type": "function", "function": {"name": name, "arguments": typed}}
        for n, (name, arguments) in enumerate(reply.calls)
        for typed in [json.dumps(arguments)]
    ]
    message = {"role": "assistant", "content": reply.text, "tool_calls": calls or None}
    finish = "tool_calls" if calls else reply.finish
    if finish == "refusal":
        message, finish = {"role": "assistant", "content": None, "refusal": reply.text}, "stop"
    return {
        "id": "chatcmpl-1",
        "object": "chat.completion",
        "created": 1,
        "model": body["model"],
        "provider": "scripted",
        "choices": [{"index": 0, "message": message, "finish_reason": finish}],
        "usage": {
            "prompt_tokens": reply.input_tokens,
            "completion_tokens": reply.output_tokens,
            "total_tokens": reply.input_tokens + reply.output_tokens,
        },
    }


def _openai_events(reply, body):
    whole = _openai_completion(reply, body)
    usage, (choice,) = whole.pop("usage"), whole.pop("choices")
    key = "refusal" if reply.finish == "refusal" else "content"
    deltas = [{"role": "assistant"}, *({key: piece} for piece in _pieces(reply.text))]
    for index, call in enumerate(choice["message"].get("tool_calls") or ()):
        deltas.append({"tool_calls": [call | {"index": index}]})
    chunks = [{"choices": [{"index": 0, "delta": delta}]} for delta in deltas]
    last = {"index": 0, "delta": {}, "finish_reason": choice["finish_reason"]}
    for chunk in [*chunks, {"choices": [last]}, {"choices": [], "usage": usage}]:
        yield f"data: {json.dumps(whole | {'object': 'chat.completion.chunk'} | chunk)}\n\n"
    yield "data: [DONE]\n\n"


def _anthropic_message(reply, body):
    blocks = [{"type": "text", "text": reply.text}] if reply.text else []
    for n, (name, arguments) in enumerate(reply.calls):
        blocks.append({"type": "tool_use", "id": f"toolu_{n}", "name": name, "input": arguments})
    reasons = {"stop": "end_turn", "length": "max_tokens", "refusal": "refusal"}
    return {
        "id": "msg_1",
        "type": "message",
        "role": "assistant",
        "model": body["model"],
        "content": blocks,
        "stop_reason": "tool_use" if reply.calls else reasons[reply.finish],
        "stop_sequence": None,
        "usage": {"input_tokens": reply.input_tokens, "output_tokens": reply.output_tokens},
    }


def _anthropic_events(reply, body):
    def event(kind, **data):
        return f"event: {kind}\ndata: {json.dumps({'type': kind, **data})}\n\n"

    whole = _anthropic_message(reply, body)
    yield event("message_start", message=whole | {"content": [], "stop_reason": None})
    for index, block in enumerate(whole["content"]):
        if block["type"] == "text":
            empty = block | {"text": ""}
            deltas = [{"type": "text_delta", "text": piece} for piece in _pieces(block["text"])]
        else:
            empty = block | {"input": {}}
            deltas = [{"type": "input_json_delta", "partial_json": json.dumps(block["input"])}]
        yield event("content_block_start", index=index, content_block=empty)
        yield from (event("content_block_delta", index=index, delta=delta) for delta in deltas)
        yield event("content_block_stop", index=index)
    end = {"stop_reason": whole["stop_reason"], "stop_sequence": None}
    yield event("message_delta", delta=end, usage={"output_tokens": reply.output_tokens})
    yield event("message_stop")
