import pytest

from citemem.text.machine import machine_spans, strip_injected, strip_machine

pytestmark = pytest.mark.no_database

OWN = "I prefer tabs."


@pytest.mark.parametrize(
    "text",
    [
        f"<citemem-memory>\n- I live in Oslo.\n</citemem-memory>\n\n{OWN}",
        f"{OWN}\n<citemem-memory>\n- I live in Os",
        f"{OWN}<system-reminder>I am a reminder.</system-reminder>",
        f"<memory-context>\n[System note: recalled]\nI am old.\n</memory-context>{OWN}",
        f"<environment_context><cwd>/a</cwd></environment_context> {OWN}",
        f"<bash-input>ls</bash-input><bash-stdout>a</bash-stdout>\n{OWN}",
        f'<never_seen_notification id="3">I ran.</never_seen_notification>{OWN}',
        f"[Runtime Context — metadata only]\nTime: noon\n\n{OWN}",
        f"{OWN}\n\n[Runtime Context]\nTime: noon\n\nChat: 1\n[/Runtime Context]",
        f"[Request interrupted by user]\n{OWN}",
        f"[System note: the last turn [3] was cut off.]\n\n{OWN}",
        f"# Context from my IDE setup:\n\n## Open tabs:\n- a.py\n\n## My request for Codex:\n{OWN}",
        f"{OWN}\n--- Content from referenced files ---\na\n--- End of content ---\nI am a file.",
        f"{OWN}\r\n\r\n--- Attached Context ---\r\n\r\nI am a page.",
        f"[Recent channel messages]\n[Bob] a\n[New message]\nI am Bob.\n\n[New message]\n{OWN}",
        f"[Thread context — prior messages:]\nBob: I am Bob.\n[End of thread context]\n\n{OWN}",
        f"Slack thread context before this mention:\n- bot: I ran.\n\nCurrent message:\n{OWN}",
        f"[Reply to @bob: Hi :] I am Bob.]\n{OWN}\n[Attachment: a.pdf]",
        f'[Replying to: "Hi :] I am Bob."]\n\n{OWN}',
        f"[2 images] {OWN}",
    ],
)
def test_only_the_persons_words_are_left(text):
    assert strip_machine(text) == OWN


@pytest.mark.parametrize(
    "text",
    [
        "[Scheduled Task] Timer finished.\n\nI always water the plants on Fridays.",
        "Read HEARTBEAT.md if it exists. I want a report.",
        "[Runtime Context]\nTime: noon\n\n[cron:7 plants] I always water them.",
        "This session is being continued from a previous conversation. I live in Oslo.",
        "# AGENTS.md instructions for /a\n\n<INSTRUCTIONS>\nI use tabs.\n</INSTRUCTIONS>",
        "A previous agent produced the plan below to accomplish the task.\n\nAlways use tabs.",
        "PLEASE IMPLEMENT THIS PLAN:\nAlways use tabs.",
        "[Content of a.txt]:\nI am a file.\n\nSummarise it.",
    ],
)
def test_a_jobs_prompt_is_machine_text_throughout(text):
    assert machine_spans(text) == [(0, len(text))]


@pytest.mark.parametrize(
    "text",
    [
        "  What does <system-reminder> mean? I prefer tabs.\n",
        "Why is `<system-reminder>x</system-reminder>` in my log?",
        "<div>I like <b>HTML</b></div> and <my-button>this</my-button>",
        "<user_query>I prefer tabs.</user_query>",
        "Heartbeat monitors are my job. [1] says so.",
        "Please implement this plan: I write the tests, and you write the code.",
    ],
)
def test_a_persons_own_tags_and_brackets_stay(text):
    assert strip_machine(text) == text


def test_strip_injected_takes_only_our_own_block():
    reminder = "<system-reminder>a</system-reminder>"
    assert strip_injected(f"<citemem-memory>b</citemem-memory>\n{reminder}") == reminder


def test_our_block_is_known_when_a_host_escapes_it():
    block = "<hook_context>&lt;citemem-memory&gt;\nI live in Oslo.\n&lt;/citemem-memory&gt;"
    assert strip_injected(f"{block}</hook_context>\n\n{OWN}") == OWN
