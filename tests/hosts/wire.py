"""A scripted model on loopback that speaks the wire format of each real host."""

import json
import threading
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

REPLY = "Understood, thank you."


class HostModel(ThreadingHTTPServer):
    """Keeps every request. If `call` is (tool, arguments), calls that tool once, then answers.

    `steps` are further calls, each (words, tool, arguments). `reply` is the answer.
    """

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.requests = []
        self.call = None
        self.steps = []
        self.reply = REPLY
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def take(self):
        """All that was sent since the last time, as one text."""
        sent, self.requests = self.requests, []
        return "\n".join(json.dumps(request, ensure_ascii=False) for request in sent)

    def answer(self, request):
        """The words to say, and the next call if a tool's full name ends as that one's does."""
        if self.call:
            self.steps, self.call = [("", *self.call), *self.steps], None
        for namespace, name in _offered(request.get("tools") or []) if self.steps else ():
            if f"{namespace}_{name}".replace("__", "_").endswith(self.steps[0][1]):
                words, _, arguments = self.steps.pop(0)
                return words, {"namespace": namespace, "name": name, "arguments": arguments}
        return self.reply, None


def _offered(tools, namespace=""):
    for tool in tools:
        if inner := tool.get("functionDeclarations") or tool.get("tools"):
            yield from _offered(inner, tool.get("name", ""))
        else:
            yield namespace, tool.get("function", tool).get("name", "")


def _new_id(prefix):
    return f"{prefix}_{uuid.uuid4().hex}"


def _anthropic(words, call):
    blocks = [({"type": "text", "text": ""}, {"type": "text_delta", "text": words})] * bool(words)
    if call:
        block = {"type": "tool_use", "id": _new_id("toolu"), "name": call["name"], "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(call["arguments"])}
        blocks.append((block, delta))
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {"id": _new_id("msg"), "type": "message", "role": "assistant", "model": "scripted"}
    events = [{"type": "message_start", "message": message | {"content": [], "usage": usage}}]
    for index, (block, delta) in enumerate(blocks):
        events += [
            {"type": "content_block_start", "index": index, "content_block": block},
            {"type": "content_block_delta", "index": index, "delta": delta},
            {"type": "content_block_stop", "index": index},
        ]
    stop = {"stop_reason": "tool_use" if call else "end_turn"}
    ending = [{"type": "message_delta", "delta": stop, "usage": usage}, {"type": "message_stop"}]
    return events + ending


def _responses(words, call):
    content = [{"type": "output_text", "text": words, "annotations": []}]
    said = {"type": "message", "id": _new_id("msg"), "role": "assistant", "content": content}
    items = [said] * bool(words)
    if call:
        item = {key: value for key, value in call.items() if value}
        item |= {"type": "function_call", "id": _new_id("fc"), "call_id": _new_id("call")}
        items.append(item | {"arguments": json.dumps(call["arguments"])})
    items = [item | {"status": "completed"} for item in items]
    response = {"id": "resp_1", "object": "response", "model": "scripted", "created_at": 1}
    return [
        {"type": "response.created", "response": {"id": "resp_1"}},
        *({"type": "response.output_item.done", "item": item} for item in items),
        {"type": "response.completed", "response": response | {"output": items}},
    ]


def _gemini(words, call):
    parts = [{"text": words}] * bool(words)
    if call:
        parts.append({"functionCall": {"name": call["name"], "args": call["arguments"]}})
    candidate = {"content": {"role": "model", "parts": parts}, "finishReason": "STOP"}
    return [{"candidates": [candidate], "usageMetadata": {"totalTokenCount": 2}}]


def _chat(words, call):
    message = {"role": "assistant", "content": words or None}
    if call:
        function = {"name": call["name"], "arguments": json.dumps(call["arguments"])}
        about = {"index": 0, "id": _new_id("call"), "type": "function"}
        message["tool_calls"] = [about | {"function": function}]
    finish = "tool_calls" if call else "stop"
    choice = {"index": 0, "message": message, "delta": message, "finish_reason": finish}
    about = {"id": "chat_1", "object": "chat.completion", "model": "scripted", "created": 1}
    return [about | {"choices": [choice]}]


_FORMATS = {
    "/messages": _anthropic,
    "/responses": _responses,
    "enerateContent": _gemini,
    "/chat/completions": _chat,
}


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        path = self.path.partition("?")[0]
        speak = next((speak for end, speak in _FORMATS.items() if path.endswith(end)), None)
        if speak is None:
            return self.do_GET()
        request = json.loads(body)
        self.server.requests.append(request)
        events = speak(*self.server.answer(request))
        if not (request.get("stream") or "stream" in path):
            return self._send(
                200, "application/json", json.dumps(events[-1].get("response", events[-1]))
            )
        return self._send(200, "text/event-stream", "".join(map(_event, events)))

    def do_GET(self):
        self._send(404, "application/json", "{}")

    def _send(self, status, kind, text):
        self.send_response(status)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", str(len(text.encode())))
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, *arguments):
        pass


def _event(data):
    name = f"event: {data['type']}\n" if "type" in data else ""
    return f"{name}data: {json.dumps(data)}\n\n"
