"""A scripted model on loopback that speaks the wire format of each real host."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

REPLY = "Understood, thank you."


class HostModel(ThreadingHTTPServer):
    """Keeps every request. If `call` is (tool, arguments), calls that tool once, then answers."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.requests = []
        self.call = None
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def take(self):
        """All that was sent since the last time, as one text."""
        sent, self.requests = self.requests, []
        return "\n".join(json.dumps(request, ensure_ascii=False) for request in sent)

    def next_call(self, request):
        """The scripted call, if the request offers a tool whose full name ends as given."""
        for namespace, name in _offered(request.get("tools") or []) if self.call else ():
            if f"{namespace}_{name}".replace("__", "_").endswith(self.call[0]):
                arguments, self.call = self.call[1], None
                return {"namespace": namespace, "name": name, "arguments": arguments}
        return None


def _offered(tools, namespace=""):
    for tool in tools:
        if inner := tool.get("functionDeclarations") or tool.get("tools"):
            yield from _offered(inner, tool.get("name", ""))
        else:
            yield namespace, tool.get("function", tool).get("name", "")


def _anthropic(call):
    block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": REPLY}
    if call:
        block = {"type": "tool_use", "id": "toolu_1", "name": call["name"], "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(call["arguments"])}
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {"id": "msg_1", "type": "message", "role": "assistant", "model": "scripted"}
    stop = {"stop_reason": "tool_use" if call else "end_turn"}
    return [
        {"type": "message_start", "message": message | {"content": [], "usage": usage}},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": stop, "usage": usage},
        {"type": "message_stop"},
    ]


def _responses(call):
    content = [{"type": "output_text", "text": REPLY, "annotations": []}]
    item = {"type": "message", "id": "msg_1", "role": "assistant", "content": content}
    if call:
        arguments = json.dumps(call["arguments"])
        item = {key: value for key, value in call.items() if value}
        item |= {"type": "function_call", "id": "fc_1", "call_id": "call_1", "arguments": arguments}
    item["status"] = "completed"
    response = {"id": "resp_1", "object": "response", "model": "scripted", "created_at": 1}
    return [
        {"type": "response.created", "response": {"id": "resp_1"}},
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": response | {"output": [item]}},
    ]


def _gemini(call):
    part = {"text": REPLY}
    if call:
        part = {"functionCall": {"name": call["name"], "args": call["arguments"]}}
    candidate = {"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}
    return [{"candidates": [candidate], "usageMetadata": {"totalTokenCount": 2}}]


def _chat(call):
    message = {"role": "assistant", "content": REPLY}
    if call:
        function = {"name": call["name"], "arguments": json.dumps(call["arguments"])}
        calls = [{"index": 0, "id": "call_1", "type": "function", "function": function}]
        message = {"role": "assistant", "content": None, "tool_calls": calls}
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
        events = speak(self.server.next_call(request))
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
