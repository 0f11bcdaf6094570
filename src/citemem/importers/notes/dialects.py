"""The bookkeeping that OpenClaw and Codex keep in their memory files."""

import os
import re
from collections.abc import Iterator

_DREAMT = re.compile(r"(?ms)^## (?:Light|REM|Deep) Sleep\b.*?(?=^##? |\Z)")
_PROMOTED_SECTION = re.compile(r"(?ims)^#{2,3} Promoted From Short-Term Memory\b.*?(?=^##? |\Z)")
_PROMOTED_ENTRY = re.compile(r"<!-- ?openclaw-memory-promotion\b[^\n]*\n+[-*].*(?:\n[ \t]+\S.*)*")
_SCORE = re.compile(r"\[score=[^\[\]]{0,400}\]")

_TASK_GROUP = re.compile(r"(?m)^(?=# Task Group:)")
_CODEX_BOOKKEEPING = re.compile(
    r"(?ms)^(?:scope|applies_to):[^\n]*|\A\s*v\d+[ \t]*$|(?<=^# )Task Group: ?|\[Task [\d, ]+\]"
    r"|^### (?:rollout_summary_files|keywords)\b.*?(?=^#{1,3} |\Z)"
    r"|^## What's in Memory\b.*?(?=^##? |\Z)"
)
_EMPTY_TASK = re.compile(r"(?m)^## Task \d+\b.*(?=\s*^#{1,2} |\s*\Z)")
_APPLIES_TO = re.compile(r"(?m)^applies_to:.*?\bcwd=.*?(?<![\w.])((?:~?/|[A-Z]:[\\/])[^;`\n]*)")
_AFTER_A_PATH = re.compile(r" and | or |, | \(| ?\| ?|$")


def without_dreaming(text: str) -> str:
    """Blank what OpenClaw's dreaming wrote or promoted, and keep every line where it is."""
    text = _PROMOTED_SECTION.sub(_unpromoted, _DREAMT.sub(_blanked, text))
    return _SCORE.sub("", _PROMOTED_ENTRY.sub(_blanked, text))


def has_dreaming(text: str) -> bool:
    return any(each.search(text) for each in (_DREAMT, _PROMOTED_SECTION, _PROMOTED_ENTRY))


def _unpromoted(section: re.Match[str]) -> str:
    """Where its entries are marked, the others were added to the end of the file afterwards."""
    if not _PROMOTED_ENTRY.search(section[0]):
        return _blanked(section)
    # An empty heading ends the section above, and adds nothing to the entries below.
    return re.sub(r"\A.*", "##", section[0])


def is_codex_memory(name: str, text: str) -> bool:
    return name.lower() == "memory_summary.md" or bool(_TASK_GROUP.search(text))


def codex_groups(text: str) -> Iterator[tuple[int, str, str | None]]:
    """Each group's count of lines above it, its text less bookkeeping, and its folder."""
    above = 0
    for group in _TASK_GROUP.split(text):
        bare = _EMPTY_TASK.sub("", _CODEX_BOOKKEEPING.sub(_blanked, group))
        yield above, bare, _folder_of(group)
        above += group.count("\n")


def _folder_of(group: str) -> str | None:
    """A model writes `applies_to`, so prose may follow the path. The first path counts."""
    named = _APPLIES_TO.search(group)
    if not named:
        return None
    cuts = _AFTER_A_PATH.finditer(named[1])
    paths = [os.path.expanduser(named[1][: cut.start()].strip()) for cut in cuts]
    return next((path for path in reversed(paths) if os.path.isdir(path)), paths[0])


def _blanked(found: re.Match[str]) -> str:
    return "\n" * found[0].count("\n")
