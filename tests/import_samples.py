"""Small conversations in each host's shape. All but `plain` say QUESTION and then ANSWER."""

QUESTION, ANSWER = "I prefer tabs. Can you reformat it?", "Done, with tabs."
EXCHANGE = [("user", QUESTION), ("assistant", ANSWER)]
AT = "2026-03-01T09:30:00Z"


def plain(*texts, **fields):
    return [{"role": "user", "text": text, **fields} for text in texts]


def claude_code(cwd="/code/shop"):
    def line(number, role, content, **flags):
        message = {"role": role, "content": content}
        common = {"sessionId": "s-1", "cwd": cwd, "timestamp": AT, "parentUuid": None}
        return {"type": role, "uuid": f"u{number}", "message": message, **common, **flags}

    reminder = {"type": "text", "text": "<system-reminder>I am in plan mode.</system-reminder>"}
    return [
        {"type": "file-history-snapshot", "snapshot": {}},
        line(1, "user", "I am a skill's text.", isMeta=True),
        line(2, "user", "I am a summary.", isCompactSummary=True),
        line(3, "user", [reminder, {"type": "text", "text": QUESTION}]),
        line(4, "user", "I am a sub-agent's brief.", isSidechain=True),
        line(5, "assistant", [{"type": "thinking", "thinking": "Hm."}, {"type": "tool_use"}]),
        line(6, "user", [{"type": "tool_result", "content": "I am a file."}]),
        line(7, "user", [{"type": "text", "text": "[Request interrupted by user]"}]),
        line(8, "user", "<command-name>/clear</command-name>"),
        line(9, "user", "I am a finished task.", origin={"kind": "task-notification"}),
        line(10, "assistant", [{"type": "text", "text": ANSWER}]),
    ]


def codex():
    def line(kind, **payload):
        return {"timestamp": AT, "type": kind, "payload": payload}

    def item(role, text):
        content = [{"type": "input_text", "text": text}]
        return line("response_item", type="message", role=role, content=content)

    return [
        line("session_meta", id="s-1", cwd="/code/shop"),
        item("developer", "I am the sandbox's rules."),
        item("user", "# AGENTS.md instructions for /code\n\n<INSTRUCTIONS>I use Go</INSTRUCTIONS>"),
        item("user", "<environment_context><cwd>/code</cwd></environment_context>"),
        item("user", QUESTION),
        line("event_msg", type="user_message", message=QUESTION),
        line("response_item", type="function_call_output", output="I am a file."),
        line("event_msg", type="agent_message", message=ANSWER),
        item("assistant", ANSWER),
    ]


def gemini():
    return [
        {"sessionId": "s-1", "projectHash": "abc"},
        {"id": "1", "type": "user", "timestamp": AT, "content": [{"text": QUESTION}]},
        {"id": "2", "type": "info", "timestamp": AT, "content": "I am a notice."},
        {
            "id": "4",
            "type": "user",
            "content": "I ran the following shell command:\n```sh\nls\n```",
        },
        {"id": "5", "type": "user", "content": "<state_snapshot>I like Go.</state_snapshot>"},
        {"id": "6", "type": "gemini", "content": "Got it. Thanks for the additional context!"},
        {"id": "3", "type": "gemini", "timestamp": AT, "content": "Done"},
        {"id": "3", "type": "gemini", "timestamp": AT, "content": ANSWER},
        {"$set": {"lastUpdated": AT}},
    ]


def chatgpt(session="s-1"):
    def node(parent, role, text, kind="text", **more):
        content = {"content_type": kind, "parts": [{"content_type": "image_asset_pointer"}, text]}
        message = {"author": {"role": role}, "create_time": 1772357400.0, "content": content}
        return {"parent": parent, "message": message | more}

    hidden = {"is_visually_hidden_from_conversation": True}
    mapping = {
        "answer": node("result", "assistant", ANSWER),
        "root": {"parent": None, "message": None},
        "custom": node("root", "user", "I am hidden.", metadata=hidden),
        "draft": node("custom", "user", "I prefer spaces."),
        "question": node("custom", "user", QUESTION, "multimodal_text"),
        "call": node("question", "assistant", "The user likes tabs.", recipient="bio"),
        "result": node("call", "tool", "Memory updated."),
    }
    return {"title": "Tabs", "mapping": mapping, "current_node": "answer", "id": session}


def claude_ai():
    def message(ref, parent, sender, text):
        content = [{"type": "thinking", "thinking": "Hm."}, {"type": "text", "text": text}]
        links = {"uuid": ref, "parent_message_uuid": parent}
        attached = [{"extracted_content": "I am an attachment."}]
        return links | {"sender": sender, "text": "", "content": content, "attachments": attached}

    messages = [
        message("a", "0", "human", "I prefer spaces."),
        message("b", "0", "human", QUESTION),
        message("c", "b", "assistant", ANSWER),
    ]
    return {"uuid": "s-1", "created_at": AT, "chat_messages": messages}


def nanobot(key="s-1"):
    def line(role, content, **more):
        return {"role": role, "content": content, "timestamp": AT, **more}

    context = {"version": 1, "suffix": "I am a goal."}
    return [
        {"_type": "metadata", "key": key},
        line("user", "/status", _command=True),
        line("user", "I am a job.", _automation_turn={"kind": "cron"}),
        line("user", "I am a checkpoint.", _hidden_history=True),
        line("user", "Read HEARTBEAT.md and act on it."),
        line("user", f"{QUESTION}\n\nI am a goal.", _runtime_context=context),
        line("assistant", None, tool_calls=[{}]),
        line("tool", "I am a file."),
        line("assistant", ANSWER),
    ]


def hermes():
    return [
        {"role": "session_meta", "session_id": "s-1", "tools": [], "platform": "cli"},
        {"role": "user", "content": QUESTION, "timestamp": AT},
        {"role": "assistant", "content": None, "tool_calls": [{}], "finish_reason": "tool_calls"},
        {"role": "tool", "content": "I am a file.", "tool_call_id": "1"},
        {"role": "assistant", "content": ANSWER, "finish_reason": "stop", "timestamp": AT},
    ]


def openclaw(sender="openclaw-control-ui"):
    def line(ref, role, text, **more):
        message = {"role": role, "content": [{"type": "text", "text": text}], **more}
        return {"type": "message", "id": ref, "timestamp": AT, "message": message}

    about = f'Conversation info (untrusted metadata):\n```json\n{{"sender_id": "{sender}"}}\n```'
    about += "\n[Chat messages since your last reply - for context]\nBo: I am someone else."
    about += "\n[Current message - respond to this]"
    event = "System: [2026-03-01 09:29:00 UTC] Exec completed"
    return [
        {"type": "session", "version": 3, "id": "s-1", "timestamp": AT, "cwd": "/a/workspace"},
        {"type": "model_change", "id": "0", "modelId": "m"},
        line("1", "user", "Read HEARTBEAT.md if it exists."),
        line("2", "assistant", "HEARTBEAT_OK"),
        line("3", "user", f"{event}\n\n{about}\n\n[Sun 2026-03-01 09:30 UTC] {QUESTION}"),
        line("4", "toolResult", "I am a file."),
        line("5", "user", "I am another agent.", provenance={"kind": "inter_session"}),
        line("6", "assistant", f"[[reply_to_current]] {ANSWER}"),
    ]


SAMPLES = {
    "claude-code": claude_code(),
    "codex": codex(),
    "gemini": gemini(),
    "chatgpt": [chatgpt()],
    "claude-ai": [claude_ai()],
    "nanobot": nanobot(),
    "hermes": hermes(),
    "openclaw": openclaw(),
}
