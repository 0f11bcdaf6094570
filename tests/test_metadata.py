"""A program's own labels on turns and facts."""

import pytest
from residue import holders

from citemem import CitememError, Memory

PEANUTS, IZMIR = "I'm allergic to peanuts.", "I live in Izmir."
WEB = {"channel": "web", "ticket": 1, "tags": ["food", "health"], "more": {"ok": True}}


def texts(records):
    return [record.text for record in records]


@pytest.mark.parametrize(
    ("where", "found"),
    [
        ({"channel": "web"}, [PEANUTS]),
        ({"channel": ["web", "app"]}, [PEANUTS, IZMIR]),
        ({"channel": "web", "ticket": 1.0}, [PEANUTS]),
        ({"channel": "app", "ticket": 1}, []),
        ({"ticket": True}, []),
        ({"ticket": "1"}, []),
        ({"tags": "food"}, [PEANUTS]),
        ({"' OR 1=1 --": "%"}, []),
        ({}, [PEANUTS, IZMIR]),
    ],
)
def test_where_keeps_to_what_matches(memory, where, found):
    [fact] = memory.add(PEANUTS, session="s", metadata=WEB)
    memory.remember(IZMIR, metadata={"channel": "app"})
    assert fact.metadata == memory.turns()[0].metadata == WEB
    assert texts(memory.facts(where=where)) == found
    hits = memory.search("peanuts Izmir", where=where)
    assert set(texts(hits)) == set(found)
    assert [hit.metadata for hit in hits if hit.text == PEANUTS] == [WEB] * 2 * (PEANUTS in found)


def test_it_follows_repeats_corrections_and_undo(memory):
    fact = memory.remember(IZMIR, metadata={"channel": "web", "ticket": 1})
    assert memory.remember(IZMIR, metadata={"ticket": 2}).metadata == {
        "channel": "web",
        "ticket": 2,
    }
    assert memory.facts(where={"ticket": 1}) == []
    memory.undo(memory.log()[-1].id)
    assert memory.facts(where={"ticket": 1}) == [fact]
    assert memory.correct(fact.id, "I live in Ankara.").metadata == fact.metadata


def test_a_backup_keeps_it(home, memory, tmp_path):
    memory.add(PEANUTS, session="s", metadata=WEB)
    memory.remember(IZMIR, metadata={"channel": "app"})
    memory.export(str(tmp_path / "backup.jsonl"))
    with Memory(home, profile="copy") as copy:
        copy.restore(tmp_path / "backup.jsonl")
        assert (copy.facts(), copy.turns()) == (memory.facts(), memory.turns())
        copy.remember("I row.", metadata={"new": 1})
        assert texts(copy.facts(where={"new": 1})) == ["I row."]


@pytest.mark.parametrize("by", [{"fact_id": 1}, {"session": "s"}, {"matching": "Quillfeather"}])
def test_erasure_takes_it(home, memory, by):
    exchange = [{"role": "user", "content": PEANUTS}, {"role": "assistant", "content": "Noted."}]
    memory.add(exchange, session="s", metadata={"doctor": {"name": "Dr\nQuillfeather"}})
    other = memory.remember(IZMIR, metadata={"channel": "app"})
    assert memory.preview_erase(**by).metadata == ("doctor",)
    assert memory.erase(**by).complete
    assert holders(home, "Quillfeather") == []
    assert memory.get(other.id) == other


def test_a_fact_that_stays_keeps_all_but_the_erased_words(memory):
    labels = {"channel": "web", "allergy": "peanuts"}
    gone, stays = memory.add(f"{PEANUTS} {IZMIR}", session="s", metadata=labels)
    memory.erase(gone.id)
    assert (memory.get(gone.id).metadata, memory.get(stays.id).metadata) == ({}, {"channel": "web"})


def test_secrets_and_what_is_off_the_record_are_not_stored(home, memory):
    key = "ghp_" + "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7cF0iL3oR6"
    memory.add("Off the record: I'm leaving.", session="s", metadata={"title": "Quillfeather"})
    fact = memory.remember(IZMIR, metadata={"auth": [key]})
    assert fact.metadata == {"auth": ["[redacted]"]}
    assert holders(home, "Quillfeather") == holders(home, key) == []


@pytest.mark.parametrize(
    "bad", ["web", {1: "a"}, {"": 1}, {"a": {1, 2}}, {"a": float("nan")}, {"a": "x" * 20_000}]
)
def test_bad_metadata_stores_nothing(memory, bad):
    with pytest.raises(CitememError, match="etadata"):
        memory.add(PEANUTS, session="s", metadata=bad)
    with pytest.raises(CitememError, match="etadata"):
        memory.remember(PEANUTS, metadata=bad)
    assert (memory.turns(), memory.facts()) == ([], [])


def test_an_operator_in_where_is_refused(memory):
    with pytest.raises(CitememError, match="no operators"):
        memory.facts(where={"ticket": {"gt": 1}})
