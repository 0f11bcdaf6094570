"""The `metadata` table: a program's own labels on turns and facts. They reach no prompt or file.

The entries that came in one call are a set. Turns and assertions refer to it by its number.
"""

import json
from collections.abc import Callable, Iterable, Mapping
from functools import cache

from citemem.errors import InputError, LimitError
from citemem.quick_typing import Any
from citemem.records import Metadata
from citemem.store.database import Database
from citemem.store.table import Table
from citemem.text.secrets import redact
from citemem.text.words import storable

# Blanking would break the JSON, so erasure deletes an entry whole, and then checks the rest.
METADATA = Table("metadata", copies=["name", "value"])

_MOST_CHARS = 10_000
_LONGEST_KEY = 100
_SCALAR = (str, int, float, type(None))


def check_metadata(given: object, clean: Callable[[str], str] = str) -> dict[str, Any]:
    """Return it as it will be stored: plain JSON, with secrets redacted and `clean` applied."""
    if given is None:
        return {}
    if not isinstance(given, Mapping):
        raise InputError(f"The metadata is a {type(given).__name__}. Pass a dict.")
    for key in given:
        _check_key(key)
    try:
        text = json.dumps(dict(given), ensure_ascii=False, allow_nan=False)
        if len(text) > _MOST_CHARS:
            raise LimitError(f"The metadata is over {_MOST_CHARS:,} characters as JSON. Trim it.")
        return dict(_cleaned(json.loads(text), lambda text: clean(redact(storable(text)))))
    except (TypeError, ValueError, RecursionError) as error:
        raise InputError(
            f"The metadata is not JSON ({error}). Use text, numbers, booleans, lists and dicts."
        ) from None


def _check_key(key: object) -> None:
    if not isinstance(key, str) or not 0 < len(key) <= _LONGEST_KEY or key != storable(key):
        raise InputError(
            f"{key!r:.60} cannot be a key of metadata. Give text of 1 to {_LONGEST_KEY} characters."
        )


def _cleaned(value: Any, clean: Callable[[str], str]) -> Any:
    if isinstance(value, dict):
        return {redact(storable(key)): _cleaned(item, clean) for key, item in value.items()}
    if isinstance(value, list):
        return [_cleaned(item, clean) for item in value]
    return clean(value) if isinstance(value, str) else value


def add_set(db: Database, checked: Metadata) -> int:
    """Store a set inside the caller's transaction, and return its number."""
    number = db.next_id("metadata")
    values = {key: json.dumps(value, ensure_ascii=False) for key, value in checked.items()}
    db.insert("metadata", *({"id": number, "name": k, "value": v} for k, v in values.items()))
    return number


def read_sets(db: Database, numbers: Iterable[int] | None = None) -> dict[int, dict[str, Any]]:
    """Return these sets, or all, by number. One that was erased is left out."""
    match = {} if numbers is None else {"id": list(set(numbers))}
    if match and not match["id"]:
        return {}
    found: dict[int, dict[str, Any]] = {}
    for number, key, value in METADATA.rows(db, ["id", "name", "value"], **match):
        found.setdefault(number, {})[key] = json.loads(value)
    return found


def remove_entries(db: Database, entries: Iterable[tuple[int, str]]) -> None:
    for number, key in entries:
        METADATA.delete(db, id=number, name=key)


class Filter:
    """A `where`, checked against every set. Each key takes a value, or a list of values."""

    def __init__(self, db: Database, where: Metadata) -> None:
        self._verdicts = [_verdicts(db, key, wanted) for key, wanted in where.items()]
        self.candidates = sorted(
            {number for verdicts in self._verdicts for number, fits in verdicts.items() if fits}
        )
        """The sets that match on some key."""

    def accepts(self, sets: Iterable[int]) -> bool:
        """Whether these sets match when merged, with the newest that has a key deciding it."""
        newest_first = sorted(sets, reverse=True)
        return all(
            next((verdicts[number] for number in newest_first if number in verdicts), False)
            for verdicts in self._verdicts
        )


def read_filter(db: Database, where: object) -> Filter | None:
    """Return None if it lets everything through."""
    if where is not None and not isinstance(where, Mapping):
        raise InputError('`where` filters by metadata. Pass a dict, such as {"app": "chat"}.')
    return Filter(db, where) if where else None


def _verdicts(db: Database, key: str, wanted: object) -> dict[int, bool]:
    """For each set that has the key, whether its value, or an item of its list, is wanted."""
    _check_key(key)
    choices = list(wanted) if isinstance(wanted, list | tuple | set | frozenset) else [wanted]
    if not all(isinstance(choice, _SCALAR) for choice in choices):
        raise InputError(
            f"`where` has no operators, so it cannot test {key!r} in that way. "
            "Give text, a number, a boolean or None, or a list of those."
        )
    # Python holds True equal to 1, and JSON does not.
    accepted = {(isinstance(choice, bool), choice) for choice in choices}

    @cache
    def fits(text: str) -> bool:
        value = json.loads(text)
        items = value if isinstance(value, list) else [value]
        return any(isinstance(v, _SCALAR) and (isinstance(v, bool), v) in accepted for v in items)

    return {number: fits(text) for number, text in METADATA.rows(db, ["id", "value"], name=key)}
