"""What prompts and replies have in common: framing text as data, cutting it up, reading JSON."""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import Any, TypeVar

from citemem.text.sentences import sentences
from citemem.text.words import count_tokens

T = TypeVar("T")

# With no "<" or line break left, text can forge neither a chat template's token nor another line.
_ESCAPES = {ord(character): f"\\u{ord(character):04x}" for character in "<\x85\u2028\u2029"}
_JSON_START = re.compile(r'\{(?=\s*(?:["}]|$))|\[(?=\s*[{\]])')
_NEXT_OBJECT = re.compile(r'\{\s*(?:"|$)')


@cache
def prompt_file(name: str) -> str:
    return (Path(__file__).with_name("prompts") / f"{name}.md").read_text(encoding="utf-8")


def framed(**fields: Any) -> str:
    """One line of JSON, without the fields that are None."""
    present = {name: value for name, value in fields.items() if value is not None}
    return json.dumps(present, ensure_ascii=False).translate(_ESCAPES)


def object_schema(**properties: Any) -> dict[str, Any]:
    """An object's schema, closed and with every property required, as strict output needs."""
    return {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }


def packed(items: Iterable[T], size: Callable[[T], int], budget: int) -> Iterator[list[T]]:
    """Group items into runs that fit the budget. An item over the budget gets a run to itself."""
    group: list[T] = []
    used = 0
    for item in items:
        cost = size(item)
        if group and used + cost > budget:
            yield group
            group, used = [], 0
        group.append(item)
        used += cost
    if group:
        yield group


def pieces(text: str, budget: int) -> list[str]:
    """The whole text in pieces within a budget of tokens, cut between sentences if it can be."""
    if count_tokens(text) <= budget:
        return [text]
    cuts = [0, *(start for start, _ in sentences(text)[1:]), len(text)]
    atoms = (atom for start, end in pairwise(cuts) for atom in _halves(text[start:end], budget))
    return ["".join(group) for group in packed(atoms, count_tokens, budget)]


def _halves(text: str, budget: int) -> list[str]:
    if count_tokens(text) <= budget or len(text) < 2:
        return [text]
    middle = len(text) // 2
    cut = text.rfind(" ", middle // 2, middle) + 1 or middle
    return _halves(text[:cut], budget) + _halves(text[cut:], budget)


def json_values(reply: str) -> list[Any]:
    """The JSON in a reply, past any prose or fence: its first value, and any later objects.

    Raises ValueError if there is none or it breaks off; a whole inner part is never taken for it.
    """
    start = _JSON_START.search(reply)
    if start is None:
        raise ValueError("no JSON")
    decoder = json.JSONDecoder(strict=False)
    values, position = [], start.start()
    while True:
        try:
            value, position = decoder.raw_decode(reply, position)
        except RecursionError:
            raise ValueError("JSON nested too deeply") from None
        values.append(value)
        if not (following := _NEXT_OBJECT.search(reply, position)):
            return values
        position = following.start()
