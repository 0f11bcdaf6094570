"""Telling talk about code and files from talk about a person's life."""

import re

_CODE = r"`|\b[a-z]+_[a-z]+\b|\w\(\)|\s--[a-z]|\w\.(?:py|[jt]sx?|json|ya?ml|toml|md|txt|csv|sh)\b"
_THINGS = (
    r"\b(?:file|folder|director(?:y|ie)|repo(?:sitory)?|branch|commit|diff|draft|config|script|code"
    r"|function|method|variable|module|package|library|plugin|parser|handler|exception|error|output"
    r"|database|query|cache|server|endpoint|api|install|debug|refactor|compil|lint|edit|preview"
    r"|fixture|unit test|test suite)(?:e?s|e|ed|er|ing)?\b"
)


def is_work_talk(text: str) -> bool:
    """Whether it holds code, or names what programmers and their agents work on."""
    return bool(re.search(f"(?i){_CODE}|{_THINGS}", text))
