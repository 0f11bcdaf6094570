"""The shared SQL as PostgreSQL takes it, and its rows as SQLite gives them."""

import re
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from typing import Any, ClassVar

from psycopg.abc import AdaptContext, Buffer
from psycopg.adapt import Loader
from psycopg.types.numeric import Int8BinaryDumper

from citemem.text.words import storable

_PIECE = re.compile(r"'[^']*'|::|(?P<list>(?P<not>NOT )?IN \()?:(?P<name>[A-Za-z_]\w*)(?(list)\))")


def bind(sql: str, params: Mapping[str, Any]) -> tuple[str, list[Any]]:
    """The statement with numbered parameters, and their values."""
    numbered, names = _numbered(sql)
    return numbered, [_value(params[name]) for name in names]


@lru_cache(maxsize=2000)
def _numbered(sql: str) -> tuple[str, tuple[str, ...]]:
    numbers: dict[str, int] = {}

    def replace(piece: re.Match[str]) -> str:
        if not piece["name"]:
            return piece[0]
        number = numbers.setdefault(piece["name"], len(numbers) + 1)
        if piece["list"]:
            return f"{'<> ALL' if piece['not'] else '= ANY'}(${number})"
        return f"${number}"

    return _PIECE.sub(replace, sql), tuple(numbers)


def _value(value: Any) -> Any:
    if isinstance(value, str):
        return storable(value)
    if isinstance(value, list):
        return [_value(item) for item in value]
    return int(value) if isinstance(value, bool) else value


class _Row(tuple[Any, ...]):
    __slots__ = ()
    places: ClassVar[dict[str, int]]

    def __getitem__(self, key: Any) -> Any:
        return tuple.__getitem__(self, self.places[key] if isinstance(key, str) else key)

    def keys(self) -> list[str]:
        return list(self.places)


@lru_cache(maxsize=2000)
def _row_type(names: tuple[bytes, ...]) -> type[_Row]:
    places = {name.decode(): names.index(name) for name in names}
    return type("Row", (_Row,), {"__slots__": (), "places": places})


def named_rows(cursor: Any) -> Callable[[Sequence[Any]], _Row]:
    """A row factory for rows that are read by name or position."""
    result = cursor.pgresult
    return _row_type(tuple(map(result.fname, range(result.nfields))) if result else ())


class _Number(Loader):
    def load(self, data: Buffer) -> int | float:
        digits = bytes(data)
        return float(digits) if b"." in digits else int(digits)


def adapt(connection: AdaptContext) -> None:
    # A small number would go as a smallint, and overflow in a sum; a SUM would come as a Decimal.
    connection.adapters.register_dumper(int, Int8BinaryDumper)
    connection.adapters.register_loader("numeric", _Number)
