"""Each table has one owning module, and erasure covers every text column that they declare."""

import ast
import re
import sqlite3
from functools import cache
from pathlib import Path

import pytest

import citemem
from citemem.erase.columns import TABLES
from citemem.ledger.ops import TEXTS
from citemem.store import schema
from citemem.store.tokens import TOKENS
from citemem.transcript import live

SOURCE = Path(citemem.__file__).parent
DECLARED = {table.name: table for table in (*TABLES, TOKENS)}
# Each database has its own form of these, so they have no declaration.
PARTICULAR = {
    "directory": {"store/postgres_directory.py"},
    "format": {"store/postgres_schema.py"},
    "entry_terms": {"store/search_sqlite.py", "store/search_postgres.py"},
    "entry_vectors": {"store/search_sqlite.py", "store/search_postgres.py"},
}
# The first reads raw rows that their owners could not parse. The others read other programs' files.
EXEMPT = ("store/damage.py", "importers/formats/")


@cache
def modules():
    return {path.relative_to(SOURCE).as_posix(): path.read_text() for path in SOURCE.rglob("*.py")}


@cache
def declarations():
    """Each table's name, with the constant and the module that declare it."""
    return [
        (name, constant, module)
        for module, text in modules().items()
        for constant, name in re.findall(r'^(\w+) = Table\(\s*"(\w+)"', text, re.M)
    ]


def strings(text):
    """A module's string literals. Those written side by side, or in an f-string, come as one."""
    parts = set()
    for node in ast.walk(ast.parse(text)):
        if isinstance(node, ast.JoinedStr):
            parts.update(node.values)
            yield "".join(part.value if is_text(part) else "{}" for part in node.values)
        elif is_text(node) and node not in parts:
            yield node.value


def is_text(node):
    return isinstance(node, ast.Constant) and isinstance(node.value, str)


@pytest.mark.no_database
def test_a_tables_sql_stands_in_its_owner():
    owners = PARTICULAR | {name: {module} for name, _, module in declarations()}
    assert sorted(name for name, *_ in declarations()) == sorted(DECLARED)
    misplaced = []
    for module, text in modules().items():
        if module.startswith(EXEMPT) or not re.search("FROM|UPDATE|INTO|:p\\b", text):
            continue
        own = {table for table, found in owners.items() if module in found}
        for sql in strings(text):
            written = set(re.findall(r"\b(?:UPDATE|INTO|DELETE FROM) (\w+)", sql)) & owners.keys()
            read = set(re.findall(r"\b(?:FROM|JOIN) (\w+)", sql)) & owners.keys()
            is_query = re.search(r"profile = :p\b", sql) and not module.startswith("store/")
            # An owner may join other tables to its own, but only reads them.
            if written - own or ((read or is_query) and not own):
                misplaced.append(f"{module}: {sql[:50]}")
    assert not misplaced, "\n".join(misplaced)


@pytest.mark.no_database
def test_only_a_tables_owner_writes_to_it():
    writers = [
        (module, name)
        for name, constant, owner in declarations()
        for write in [re.compile(rf'\b{constant}\.(?:update|delete)\(|\.insert\(\s*"{name}"')]
        for module, text in modules().items()
        if module != owner and (constant in text or ".insert(" in text) and write.search(text)
    ]
    assert writers == []


@pytest.mark.no_database
def test_only_the_store_asks_which_database_it_is():
    asking = re.compile(r'\["database_url"\]|citemem\.store\.(?:sqlite|postgres|search_)')
    found = [name for name, text in modules().items() if asking.search(text)]
    assert [name for name in found if not name.startswith("store/")] == []


@pytest.mark.no_database
def test_every_text_column_is_declared_once_for_erasure():
    connection = sqlite3.connect(":memory:")
    connection.executescript("\n".join(schema.scripts("any", after=0)))
    rows = connection.execute(
        "SELECT t.name, c.name FROM sqlite_master t, pragma_table_info(t.name) c "
        "WHERE t.type = 'table' AND c.type = 'TEXT' AND c.name <> 'profile'"
    ).fetchall()
    connection.close()
    declared = [
        (table.name, column)
        for table in DECLARED.values()
        for column in (*table.text, *table.labels, *table.copies, *table.names, *table.codes)
    ]
    assert sorted(declared) == sorted(rows)


def test_erasure_blanks_a_word_in_every_column_declared_as_text(memory, ws):
    memory.record("chat", "user", "I prefer tea.")
    memory.dream()
    memory.compact("chat")
    live.note_given(ws, "codex", "chat", live.Given(frozenset(), 0, ""))
    fact = memory.remember("My cat is called Zyxwinkle.")
    # The ledger's own texts are left as they are, since erasure reads the fact from them.
    columns = [(table, name) for table in TABLES for name in table.text if table is not TEXTS]
    for table, name in columns:
        assert table.update(ws.db, {name: "Feed Zyxwinkle."}), f"{table.name} has no row"
    assert memory.erase(fact.id).complete
    left = {(table.name, name): table.column(ws.db, name) for table, name in columns}
    assert [where for where, values in left.items() if "Zyxwinkle" in str(values)] == []
