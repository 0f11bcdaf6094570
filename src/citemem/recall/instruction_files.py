"""What the repository's instruction files already tell a host, and so need not be injected."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from citemem.config import read_config_text
from citemem.errors import InputError
from citemem.ledger.replay import FactRow
from citemem.text.headings import qualified
from citemem.text.sentences import sentences
from citemem.text.words import normalise

# For each host, groups of files. Of a folder's groups, the host reads only the first that exists.
_READ_BY = {
    "claude-code": [["CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md"], ["AGENTS.md"]],
    "codex": [["AGENTS.override.md"], ["AGENTS.md"]],
    "gemini": [["GEMINI.md"]],
    "cursor": [["AGENTS.md"]],
    "opencode": [["AGENTS.md"], ["CLAUDE.md"]],
    "hermes": [[".hermes.md"], ["HERMES.md"], ["AGENTS.md"], ["CLAUDE.md"]],
}
_FOLLOW_IMPORTS = ("claude-code", "gemini")
_MOST_READ = 14_000
"""Codex and Hermes cut long files short, so what stands further down may never reach them."""
_LARGEST_FILE = 1024 * 1024


class Instructions:
    """Holds a fact if the files have each of its sentences, whatever their Markdown."""

    def __init__(self, host: str, folder: Path, worktree: Path) -> None:
        text = "\n\n".join(_texts(host, Path(os.path.realpath(folder)), worktree))
        self._blocks = re.split(r"\n\s*\n|\n(?=\s*[-*+] )", text)
        self._words = set(re.findall(r"\w+", text.casefold()))

    def __contains__(self, fact: object) -> bool:
        if not self._words or not isinstance(fact, FactRow):
            return False
        # Splitting text into sentences is slow, and most facts have a word that the files lack.
        words = re.findall(r"\w+", fact.text.casefold())
        if not words or not self._words.issuperset(words):
            return False
        longest = {
            max(re.findall(r"\w+", part) or [""], key=len) for part in _statements(fact.text)
        }
        near = (block for block in self._blocks if any(w in block.casefold() for w in longest))
        said = {statement for block in near for statement in _statements(block)}
        wordings = map(_statements, {fact.text, qualified(fact.topic, fact.text)})
        return any(wanted and wanted <= said for wanted in wordings)


def _statements(text: str) -> set[str]:
    text = re.sub(r"[*`]| \(found by an agent\)", "", text)
    return {_plain(text[start:end]) for start, end in sentences(text)}


def _plain(text: str) -> str:
    return normalise(text.replace("*", "").replace("`", ""))


def _texts(host: str, folder: Path, worktree: Path) -> Iterator[str]:
    above = [parent for parent in folder.parents if parent.is_relative_to(worktree)]
    for each in [folder] if host == "hermes" else [folder, *above]:
        groups = ([each / name for name in names] for names in _READ_BY.get(host, ()))
        for file in next((group for group in groups if any(map(os.path.isfile, group))), ()):
            text = _read(file)
            if host not in _FOLLOW_IMPORTS:
                yield text[:_MOST_READ]
                continue
            yield text
            for name in re.findall(r"(?<!\S)@([\w./-]+\.md)\b", text):
                yield _read(file.parent / name)


def _read(file: Path) -> str:
    """A file that cannot be read says nothing, so its facts are injected as usual."""
    try:
        is_usable = file.is_file() and file.stat().st_size <= _LARGEST_FILE
        return re.sub(r"(?s)<!--.*?(?:-->|\Z)", "", read_config_text(file)) if is_usable else ""
    except (InputError, OSError):
        return ""
