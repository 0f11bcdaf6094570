"""Run in nanobot's environment: send its gateway one message, and print the reply.

The arguments are the gateway's port, the message and the client: `webui`, `temporary` for the web
interface's temporary chat, or any other client's id.
"""

import json
import sys
from urllib.request import urlopen

from websockets.sync.client import connect

port, message, client = sys.argv[1:]
is_webui = client in ("webui", "temporary")
query = f"client_id={client}"
if is_webui:
    query += "&token=" + json.load(urlopen(f"http://127.0.0.1:{port}/webui/bootstrap"))["token"]

with connect(f"ws://127.0.0.1:{port}/?{query}") as socket:

    def until(*names):
        while (event := json.loads(socket.recv(120)))["event"] not in names:
            assert event["event"] != "error", event
            print(event.get("text", ""))
        return event

    socket.send(json.dumps({"type": "new_temporary_chat" if client == "temporary" else "new_chat"}))
    chat = until("attached")["chat_id"]
    sent = {"type": "message", "chat_id": chat, "content": message, "webui": True, "turn_id": chat}
    socket.send(json.dumps(sent))
    until("turn_end")
