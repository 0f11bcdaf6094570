"""Text that arrives in the user's role but that a program wrote.

Hosts mark it with a wrapper tag, a bracketed notice, a line before or after the person's words, or
a whole turn's opening words.
"""

import re
from collections.abc import Callable, Iterator

from citemem.text.words import Span

INJECTED_TAG = "citemem-memory"

# A wrapper is named for what it carries, in a compound such as `system-reminder`.
_WRAPPER_WORDS = frozenset(
    """aborted action additional bash caveat citemem command context environment heartbeat hook
    ide instructions interrupted memories memory mode notification plugins recall reminder runtime
    scheduled session shell skill skills stderr stdout subagent supermemory system teammate tool
    """.split()  # noqa: SIM905
)
_ONE_WORD_WRAPPERS = frozenset({"INSTRUCTIONS", "skill", "heartbeat", "system", "tick"})
_TAG = r"<(/?)([A-Za-z][\w-]{2,60})(?:\s[^<>\n]{0,500})?>"

# Notices that take their whole turn: what follows is a job's prompt, a summary or a report.
_OPENINGS = (
    "this session is being continued from a previous conversation",
    "another language model started to solve this problem",
    "caveat: the messages below were generated",
    "base directory for this skill:",
    "this is the gemini cli. we are setting up",
    "the user doesn't want to proceed",
    "the user doesn't want to take this action",
    "pre-compaction memory flush",
    "a new session was started via /",
    "a previous agent produced the plan",
)
_APPROVED_PLAN = "PLEASE IMPLEMENT THIS PLAN:"
# Each pattern is compiled only for a turn that has its cue.
_OPENING_PATTERNS = {
    "[": r"\[\s*(?:cron|heartbeat|scheduled|automated|automation|sub-?agent|background|async"
    r"|context (?:compaction|summary)|prior context|your active task list)\b"
    r"|\[\s*(?:important|system): (?:you are running|the user (?:has invoked|launched))\b",
    "heartbeat": r"heartbeat\s*(?::|$)"
    r"|(?:read|check|review|run) (?:the (?:following )?)?heartbeat(?:\.md| tasks?)\b",
    "scheduled ": r"scheduled (?:task|reminder|job)\s*(?::|$)"
    r"|(?:a|the) scheduled (?:time|task|reminder|job|cron job) has (?:arrived|been|fired)\b",
    "cron ": r"cron (?:job|task)\s*(?::|$)",
    " hook feedback:": r"\w{1,30} hook feedback:",
    ".md instructions": r"# (?:agents|claude|gemini)\.md instructions\b",
}
_NOTICE = (
    r"(?im)^[ \t]*\[(?:request interrupted|(?:system|runtime)(?: note| message)? ?[:\]—-]"
    r"|(?-i:IMPORTANT): (?:background|watch|mcp)|(?:the )?user (?:sent|attached) a"
    r"|(?P<reply>replying to\b|reply to\b[^\]\n:]{0,80}: )|triggering message id:"
    r"|tool (?:result|output)|image(?: #\d+\]|: )|\d+ images?\]|attachment: )"
)
_CONTEXT_HEADER = r"(?im)^[ \t]*\[((?:runtime|session|system|memory) context)\b[^\]\n]{0,200}\]"
# An editor lists its open files first, and the person's words follow a heading.
_EDITOR_PREAMBLES = ("# Context from my IDE", "# Files mentioned by the user")
_EDITOR_REQUEST = r"(?m)^## My request(?: for \w+)?:"
# A gateway puts what others said in a channel or thread before one of these lines.
_END_OF_THREAD = (
    r"(?s).*\n(?:\[New message\]|\[End of thread context\])\r?\n"
    r"|\w+ thread context before this mention:.*\nCurrent message:"
)
# A file or page runs to the end of the turn, because it could hold any closing mark itself.
_ATTACHMENT = (
    r"(?m)^--- (?:Content from referenced files|Attached Context|Context Warnings) ---"
    r"|\[Content of [^\n]{1,300}\]:\r?$"
)


def machine_spans(text: str) -> list[Span]:
    """The machine-written parts of a turn in the user's role, in order and not overlapping."""
    spans: list[Span] = []
    if "<" in text:
        spans += _tagged(text, _is_wrapper)
    if "[" in text:
        spans += _notices(text)
        spans += _context_blocks(text)
    if ("--- " in text or "[Content of" in text) and (attachment := re.search(_ATTACHMENT, text)):
        spans.append((attachment.start(), len(text)))
    has_thread = "thread context" in text or "[New message]" in text
    if has_thread and (thread := re.match(_END_OF_THREAD, text)):
        spans.append(thread.span())
    spans = _merged(spans)
    start = _first_own_character(text, spans)
    if text.startswith(_EDITOR_PREAMBLES, start):
        request = re.compile(_EDITOR_REQUEST).search(text, start)
        spans.append((start, request.end() if request else len(text)))
    elif any(_takes_whole_turn(text[at : at + 200]) for at in {0, start}):
        return [(0, len(text))]
    return _merged(spans)


def _takes_whole_turn(opening: str) -> bool:
    lowered = opening.lower()
    if lowered.startswith(_OPENINGS) or opening.startswith(_APPROVED_PLAN):
        return True
    patterns = (pattern for cue, pattern in _OPENING_PATTERNS.items() if cue in lowered)
    return any(re.match(pattern, lowered) for pattern in patterns)


def strip_machine(text: str) -> str:
    """What the person wrote; empty if a program wrote it all."""
    return _without(text, machine_spans(text))


def without_attachments(text: str) -> str:
    """The text up to the first file or page that the host attached."""
    return re.split(_ATTACHMENT, text, maxsplit=1)[0].strip()


def strip_injected(text: str) -> str:
    """The text without the memory that we put into the prompt."""
    if INJECTED_TAG not in text:
        return text
    # Gemini CLI escapes our block, and wraps it in a tag of its own.
    escaped = [
        (start, end)
        for start, end in _merged(list(_tagged(text, "hook_context".__eq__)))
        if text.find(f"&lt;{INJECTED_TAG}", start, end) >= 0
    ]
    return _without(text, _merged([*escaped, *_tagged(text, INJECTED_TAG.__eq__)]))


def _is_wrapper(name: str) -> bool:
    words = name.lower().replace("_", "-").split("-")
    return name in _ONE_WORD_WRAPPERS or (len(words) > 1 and not _WRAPPER_WORDS.isdisjoint(words))


def _tagged(text: str, wanted: Callable[[str], bool]) -> Iterator[Span]:
    opened: dict[str, list[int]] = {}
    for tag in re.finditer(_TAG, text):
        if not wanted(tag[2]) or tag[0].endswith("/>"):
            continue
        starts = opened.setdefault(tag[2], [])
        if not tag[1]:
            starts.append(tag.start())
        elif starts:
            start = starts.pop()
            if text[start - 1 : start] != "`":
                yield start, tag.end()
    # A host may cut a block short. Within a line, though, a lone tag is only being talked about.
    for name, starts in opened.items():
        for start in starts:
            stands_alone = text.startswith((">\n", ">\r"), start + 1 + len(name))
            if text[start - 1 : start] in ("", "\n") and (stands_alone or name == INJECTED_TAG):
                yield start, len(text)


def _notices(text: str) -> Iterator[Span]:
    end = 0
    for notice in re.finditer(_NOTICE, text):
        if notice.start() >= end:
            end = _closing_bracket(text, notice.start())
            # The message that a reply quotes may have a stray bracket of its own.
            if notice["reply"] and (last := re.compile(r"(?m)\]\r?$").search(text, end - 1)):
                end = last.start() + 1
            yield notice.start(), end


def _closing_bracket(text: str, start: int) -> int:
    depth = 0
    for bracket in re.compile(r"[\[\]]").finditer(text, start):
        depth += 1 if bracket[0] == "[" else -1
        if depth == 0:
            return bracket.end()
    return len(text)


def _context_blocks(text: str) -> Iterator[Span]:
    """`[Runtime Context]` runs to its closing marker or, in older hosts, to a blank line."""
    if "ontext" not in text and "ONTEXT" not in text:
        return
    ending = re.compile(r"(?i)\[/\w+ context\]|\Z" if "[/" in text else r"\n\r?\n|\Z")
    end = 0
    for header in re.finditer(_CONTEXT_HEADER, text):
        if header.start() >= end and (closing := ending.search(text, header.end())):
            end = closing.end()
            yield header.start(), end


def _merged(spans: list[Span]) -> list[Span]:
    merged: list[Span] = []
    for start, end in sorted(spans):
        if merged and start <= merged[-1][1]:
            merged[-1] = (merged[-1][0], max(end, merged[-1][1]))
        else:
            merged.append((start, end))
    return merged


def _first_own_character(text: str, spans: list[Span]) -> int:
    position = 0
    for start, end in spans:
        if text[position:start].strip():
            break
        position = end
    return len(text) - len(text[position:].lstrip())


def _without(text: str, spans: list[Span]) -> str:
    if not spans:
        return text
    starts = [0, *(end for _, end in spans)]
    ends = [*(start for start, _ in spans), len(text)]
    pieces = (text[start:end].strip() for start, end in zip(starts, ends, strict=True))
    return "\n".join(piece for piece in pieces if piece)
