"""Finding a reusable procedure that the user teaches."""

import re
from dataclasses import dataclass

from citemem.text.ownwords import own_spans
from citemem.text.sentences import sentences, trimmed

_TASK = r"(?P<task>[^:,.\n]{3,60})"
_HEADINGS = tuple(
    re.compile("(?i)" + pattern)
    for pattern in (
        rf"\b(?:here['’]?s|here is|this is|remember|learn) how (?:I|we|to|you should) {_TASK}",
        rf"\b(?:whenever|every time|each time|any time|when) (?:I (?:ask|tell) you to|I ask for"
        rf"|I say|you|we|I) {_TASK}",
        rf"\b(?:procedure|process|steps|checklist|workflow|routine|runbook) (?:for|to) {_TASK}",
        r"\b(?:my|our|the|this) (?P<task>(?:[\w-]+ ){1,3})(?:procedure|process|checklist|workflow"
        r"|routine|runbook)(?: is\b| goes\b| has changed\b|:)",
        rf"^(?:remember[:,]? (?:that )?)?to {_TASK}[:,]",
        rf"\bskill (?:called|named|for) {_TASK}",
    )
)
_ONE_OFF = re.compile(
    r"(?i)\b(?:click|press|open|reproduce|repro|error|fails?|crash\w*|bug|tried"
    r"|this time|today"
    r"|are done|finish)\b"
    r"|\?"
)
_LISTED = re.compile(r"(?m)^[ \t]{0,8}(?:\d{1,2}[.)]|[-*•]|[Ss]tep \d)")
_IN_ORDER = re.compile(
    r"(?i)\b(?:first|then|next|after that|afterwards|finally|lastly)\b|(?<!\S)\(?\d[.)] "
)
_NOT_IN_NAMES = frozenset(
    ("a", "an", "the", "my", "our", "this", "do", "is", "always", "usually", "here", "in", "for")
)
_LONGEST, _MOST_SENTENCES = 2000, 200


@dataclass(frozen=True)
class Procedure:
    name: str
    """Lower-case words joined by hyphens, fit for a folder's name."""
    start: int
    end: int


def find_procedure(text: str) -> Procedure | None:
    """A heading that names a recurring task, followed by at least two steps."""
    for offset, limit in own_spans(text):
        own = text[offset:limit]
        for start, end in sentences(own)[:_MOST_SENTENCES]:
            name = _name(text[offset + start : offset + min(end, start + 200)])
            if name and (last := _end_of_steps(text, offset + start, offset + end, limit)):
                return Procedure(name, *trimmed(text, offset + start, last))
    return None


def _name(heading: str) -> str:
    found = next(filter(None, (pattern.search(heading) for pattern in _HEADINGS)), None)
    if not found or _ONE_OFF.search(heading.partition(":")[0]):
        return ""
    words = re.findall(r"[a-z0-9]+", found["task"].lower())
    return "-".join([word for word in words if word not in _NOT_IN_NAMES][:5])


def _end_of_steps(text: str, start: int, heading_end: int, limit: int) -> int | None:
    """Steps run to the end of their list, or of the heading's paragraph."""
    body = text[start : min(limit, start + _LONGEST + 1)]
    items = list(_LISTED.finditer(body, min(heading_end - start, len(body))))
    is_list = len(items) > 1 and not body[heading_end - start : items[0].start()].strip()
    gap = re.compile(r"\n\s*\n").search(body, items[-1].end() if is_list else 0)
    body = body[: gap.start()] if gap else body
    marks = len(_IN_ORDER.findall(body))
    has_steps = is_list or marks > 1 or (marks == 1 and body.count(",") > 1)
    return start + len(body) if has_steps and len(body) <= _LONGEST and "?" not in body else None
