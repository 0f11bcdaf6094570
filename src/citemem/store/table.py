"""A table as its owning module declares it, and the plain queries that need no SQL of their own."""

from collections.abc import Callable, Mapping, Sequence

from citemem.quick_typing import Any, Protocol


class Runner(Protocol):
    """What a table needs of a database."""

    def all(self, sql: str, /, **params: Any) -> list[Any]: ...

    def run(self, sql: str, /, **params: Any) -> int: ...


class Table:
    """Any module may read a table through these methods. Only its owner writes to it.

    Each TEXT column but `profile` is declared in one of five groups, which erasure goes by:

    - `text` holds people's words. Erasure blanks them, and its final scan checks them.
    - `labels` is JSON, with people's words under the keys given. Erasure blanks those.
    - `copies` is rebuilt from other columns after an erasure, and then checked.
    - `names` identify something, so erasure cannot change them. It reports them, as described.
    - `codes` are citemem's own words, hashes, and references to names in other tables.

    A query's keywords match columns: a list means any of its values, and None means NULL.
    """

    def __init__(
        self,
        name: str,
        *,
        text: Sequence[str] = (),
        labels: Mapping[str, Sequence[str]] | None = None,
        copies: Sequence[str] = (),
        names: Mapping[str, str] | None = None,
        codes: Sequence[str] = (),
    ) -> None:
        self.name = name
        self.text = text
        self.labels = labels or {}
        self.copies = copies
        self.names = names or {}
        self.codes = codes

    def rows(self, db: Runner, columns: Sequence[str], /, **match: Any) -> list[Any]:
        """These columns of the matching rows, in no particular order."""
        ask = f"SELECT {', '.join(columns)} FROM {self.name} WHERE {matching(match)}"
        return db.all(ask, **match)

    def page(
        self, db: Runner, columns: Sequence[str], after: int, limit: int, /, **match: Any
    ) -> list[Any]:
        """The `id` and these columns of the next matching rows, in the order of their ids."""
        ask = f"SELECT {', '.join(['id', *columns])} FROM {self.name} WHERE {matching(match)}"
        return db.all(
            f"{ask} AND id > :after ORDER BY id LIMIT :limit", after=after, limit=limit, **match
        )

    def column(self, db: Runner, name: str, /, **match: Any) -> list[Any]:
        return [row[0] for row in self.rows(db, [name], **match)]

    def value(self, db: Runner, name: str, /, **match: Any) -> Any:
        """A column of one matching row, or None if no row matches."""
        rows = db.all(f"SELECT {name} FROM {self.name} WHERE {matching(match)} LIMIT 1", **match)
        return rows[0][0] if rows else None

    def distinct(self, db: Runner, name: str, /, **match: Any) -> set[Any]:
        """The values that a column has, apart from NULL."""
        return set(self.column(db, f"DISTINCT {name}", **match)) - {None}

    def largest(self, db: Runner, name: str, /, **match: Any) -> int | None:
        found: int | None = self.column(db, f"MAX({name})", **match)[0]
        return found

    def count(self, db: Runner, /, **match: Any) -> int:
        return int(self.column(db, "COUNT(*)", **match)[0])

    def exists(self, db: Runner, /, **match: Any) -> bool:
        return self.value(db, "1", **match) is not None

    def update(self, db: Runner, values: Mapping[str, Any], /, **match: Any) -> int:
        """Set columns of the matching rows, and give how many there were."""
        changes = ", ".join(f"{name} = :new_{name}" for name in values)
        new = {f"new_{name}": value for name, value in values.items()}
        return db.run(f"UPDATE {self.name} SET {changes} WHERE {matching(match)}", **match, **new)

    def rewrite(self, db: Runner, name: str, change: Callable[[str], str]) -> None:
        """Pass every value of a text column through a function. Erasure blanks words this way."""
        for old in self.distinct(db, name):
            if (new := change(old)) != old:
                self.update(db, {name: new}, **{name: old})

    def delete(self, db: Runner, /, **match: Any) -> int:
        return db.run(f"DELETE FROM {self.name} WHERE {matching(match)}", **match)


def matching(match: Mapping[str, Any], prefix: str = "") -> str:
    """The condition that this profile's rows match. Column names come from code, never users."""
    tests = [f"{prefix}profile = :p"]
    for name, value in match.items():
        if value is None:
            tests.append(f"{prefix}{name} IS NULL")
        elif isinstance(value, list):
            tests.append(f"{prefix}{name} IN (:{name})")
        else:
            tests.append(f"{prefix}{name} = :{name}")
    return " AND ".join(tests)
