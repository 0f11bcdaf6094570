"""Editing one `section: {key: value}` of a YAML file, leaving every other byte as it is."""

from typing import Any

import yaml


def get(text: str, section: str, key: str) -> Any:
    return (_load(text).get(section) or {}).get(key) if _has_mapping(text, section) else None


def put(text: str, section: str, key: str, word: str) -> str:
    """Set the key to a plain word."""
    if get(text, section, key) == word:
        return text
    newline = "\r\n" if "\r\n" in text else "\n"
    outer = _entry(yaml.compose(text, yaml.SafeLoader), section)
    if outer is None:
        gap = newline if text and not text.endswith("\n") else ""
        edited = f"{text}{gap}{section}:{newline}  {key}: {word}{newline}"
    elif inner := _entry(outer[1], key):
        edited = _splice(text, inner[0].start_mark, inner[1].end_mark, f"{key}: {word}")
    elif not isinstance(outer[1], yaml.MappingNode) or not outer[1].value:
        whole = f"{section}:{newline}  {key}: {word}"
        edited = _splice(text, outer[0].start_mark, outer[1].end_mark, whole)
    else:
        first = outer[1].value[0][0].start_mark
        gap = ", " if outer[1].flow_style else newline + " " * first.column
        edited = _splice(text, first, first, f"{key}: {word}{gap}")
    return _checked(text, edited, section, key, word)


def delete(text: str, section: str, key: str) -> str:
    outer = _entry(yaml.compose(text, yaml.SafeLoader), section)
    inner = _entry(outer[1], key) if outer else None
    if outer is None or inner is None:
        raise ValueError(f"`{section}.{key}` is set through an alias")
    if outer[1].flow_style:
        edited = _splice(text, inner[1].start_mark, inner[1].end_mark, "null")
    else:
        gone = {inner[0].start_mark.line, inner[1].end_mark.line}
        gone |= {outer[0].start_mark.line} if len(outer[1].value) == 1 else set()
        lines = text.splitlines(keepends=True)
        edited = "".join(line for number, line in enumerate(lines) if number not in gone)
    return _checked(text, edited, section, key, None)


def _load(text: str) -> dict[Any, Any]:
    try:
        data = yaml.safe_load(text)
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        raise ValueError("it is not YAML" + (f" at line {mark.line + 1}" if mark else "")) from None
    if not isinstance(data, dict | None):
        raise ValueError("its top level is not a mapping")
    return data or {}


def _has_mapping(text: str, section: str) -> bool:
    found = _load(text).get(section)
    if not isinstance(found, dict | None):
        raise ValueError(f"`{section}` is not a mapping")
    return found is not None


def _entry(node: Any, key: str) -> Any:
    """The nodes of a key and its value, or None."""
    entries = node.value if isinstance(node, yaml.MappingNode) else []
    return next((entry for entry in reversed(entries) if entry[0].value == key), None)


def _splice(text: str, start: Any, end: Any, new: str) -> str:
    return text[: start.index] + new + text[end.index :]


def _checked(before: str, after: str, section: str, key: str, word: str | None) -> str:
    """YAML has more layouts than the edits above know, so prove that only the key has changed."""
    expected, found = _load(before), _load(after)
    expected[section] = (expected.get(section) or {}) | {key: word}
    found[section] = {key: None} | (found.get(section) or {})
    if found != expected:
        raise ValueError(f"`{section}.{key}` cannot be changed in this layout")
    return after
