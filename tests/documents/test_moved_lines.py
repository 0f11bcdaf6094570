import pytest
from talking import facts, teach

from citemem.actions.undo import undo
from citemem.documents import rebuilding
from citemem.documents.sync import sync
from citemem.ledger import cache
from citemem.ledger.changes import list_changes

TEA = "I prefer green tea."


@pytest.mark.parametrize("other", ["MEMORY.md", "SOUL.md"])
def test_a_line_pasted_before_it_is_cut_keeps_its_number_and_evidence(ws, other):
    teach(ws, TEA)
    [before], here, there = facts(ws), ws.folder / "USER.md", ws.folder / other
    there.write_text(there.read_text() + f"\n## Drinks\n\n* {TEA}\n")
    sync(ws)
    here.write_text(here.read_text().replace(f"- {TEA}\n", ""))
    sync(ws)
    [after] = facts(ws)
    assert (after.id, after.evidence, after.topic) == (before.id, before.evidence, "Drinks")
    assert there.read_text().endswith(f"## Drinks\n\n* {TEA}\n")
    assert TEA not in here.read_text()
    assert cache.differences(ws.db) == rebuilding.check(ws) == []
    undo(ws, max(list_changes(ws.db, actor="file"), key=lambda change: change.seq).id)
    assert [fact.text for fact in facts(ws)] == [TEA, TEA]
