"""The library, used as an app would use it."""

import asyncio
import inspect
import os
from datetime import UTC, datetime, timedelta

import pytest
from databases import SERVER
from residue import holders

from citemem import AsyncMemory, CitememError, FrozenError, Memory
from citemem.actions.hook_log import log_fault
from citemem.records import DreamRun

PEANUTS = "I'm allergic to peanuts."


def exchange(said, reply="Noted."):
    return [{"role": "user", "content": said}, {"role": "assistant", "content": reply}]


def texts(records):
    return [record.text for record in records]


def test_add_gives_the_facts_of_its_own_messages(memory):
    memory.record("earlier", "user", "I live in Izmir.")
    [fact] = memory.add(exchange(PEANUTS), session="s")
    assert (fact.text, fact.evidence[0].session) == (PEANUTS, "s")
    assert memory.get(fact.id) == fact
    assert [again.id for again in memory.add(PEANUTS, session="t")] == [fact.id]
    assert memory.add("What time is it?", session="t") == []


def test_add_can_leave_learning_for_later(memory):
    assert memory.add(PEANUTS, session="s", learn=False, metadata={"app": "chat"}) == []
    assert memory.facts() == []
    memory.dream()
    assert [fact.metadata for fact in memory.facts()] == [{"app": "chat"}]


def test_add_takes_messages_as_model_clients_write_them(memory):
    picture = {"type": "image_url", "image_url": {"url": "data:,"}}
    messages = [
        {"role": "developer", "content": "Be brief."},
        {"role": "user", "content": [{"type": "text", "text": "What is it?"}, picture], "ref": "1"},
        {"role": "assistant", "content": None, "tool_calls": [{"id": "a"}]},
        {"role": "assistant", "content": [{"type": "output_text", "text": "A cat."}], "ref": "2"},
    ]
    memory.add(messages, session="s", learn=False)
    memory.add(messages[1:], session="s", learn=False)
    assert [(turn.role, turn.text) for turn in memory.turns()] == [
        ("system", "Be brief."),
        ("user", "What is it?"),
        ("assistant", "A cat."),
    ]


@pytest.mark.parametrize(
    "bad",
    [7, {"role": "robot", "content": "Hi"}, {"role": "user", "text": "Hi"}, {"content": "Hi"}],
)
def test_one_bad_message_stores_none(memory, bad):
    with pytest.raises(CitememError):
        memory.add([*exchange(PEANUTS), bad], session="s")
    assert memory.turns() == []


def test_add_obeys_the_switch_and_the_freeze(home, monkeypatch):
    monkeypatch.setenv("CITEMEM_MEMORY", "0")
    with Memory(home) as memory:
        assert memory.add(PEANUTS, session="s") == []
        assert not home.exists()
        monkeypatch.delenv("CITEMEM_MEMORY")
        memory.freeze()
        with pytest.raises(FrozenError):
            memory.add(PEANUTS, session="s")


def test_history_is_the_same_from_either_end_of_a_correction(memory):
    [first] = memory.add("I live in Izmir.", session="s")
    second = memory.correct(first.id, "I live in Ankara.")
    memory.undo(memory.forget(second.id).id)
    history = memory.history(first.id)
    assert history == memory.history(second.id)
    assert [(step.fact, step.what, step.text, step.undone) for step in history] == [
        (first.id, "stated", "I live in Izmir.", False),
        (second.id, "written", "I live in Ankara.", False),
        (first.id, f"superseded by #{second.id}", None, False),
        (second.id, "forgotten", None, True),
    ]
    assert history[0].evidence == first.evidence
    assert "+- I live in Ankara." in memory.diff(history[1].change.id)


def test_proposals_are_approved_and_discarded(home, monkeypatch):
    monkeypatch.setenv("CITEMEM_DREAM_REVIEW_ALL", "1")
    with Memory(home) as memory:
        [good], [bad] = (memory.add(said, session="s") for said in (PEANUTS, "I live in Izmir."))
        assert (good.status, memory.facts()) == ("pending", [])
        memory.approve(good.id)
        memory.discard(bad.id)
        assert memory.set_level(good.id, "vivid").level == "vivid"
        assert (texts(memory.facts()), memory.get(bad.id).status) == ([PEANUTS], "discarded")


def test_what_has_expired_or_was_replaced_is_not_active(memory):
    now = datetime.now(UTC)
    over = memory.remember("I have a parking permit for Rome.", until=now - timedelta(days=1))
    old = memory.remember("I rent a parking space in Milan.", until=now + timedelta(days=1))
    new = memory.correct(old.id, "I rent a parking space in Turin.")
    assert new.valid_until == old.valid_until
    found = {hit.id: hit.status for hit in memory.search("parking")}
    assert found == {over.id: "expired", old.id: "superseded", new.id: "active"}
    assert [hit.id for hit in memory.search("parking permit Rome", active=True, limit=1)] == [
        new.id
    ]
    assert memory.search("parking", active=True, now=now + timedelta(days=2)) == []
    assert "Rome" not in memory.context("Do I have a parking permit for Rome?")
    with pytest.raises(CitememError, match="time zone"):
        memory.remember("I row.", until=datetime(2030, 1, 1))  # noqa: DTZ001


def test_a_line_reworded_by_hand_keeps_its_expiry_and_metadata(memory):
    until = datetime.now(UTC) + timedelta(days=1)
    fact = memory.remember("I rent a parking space in Milan.", until=until, metadata={"n": 1})
    file = memory.path("USER.md")
    file.write_text(file.read_text().replace("in Milan", "in central Milan"))
    edited = memory.get(fact.id)
    assert ("central" in edited.text, edited.valid_until, edited.metadata) == (
        True,
        until,
        {"n": 1},
    )


def test_erasure_by_session_and_by_text(memory):
    memory.add(PEANUTS, session="s")
    memory.remember("My cat is called Zorblatt.")
    assert texts(memory.preview_erase(session="s").facts) == [PEANUTS]
    assert memory.erase(session="s").complete
    assert memory.erase(matching="zorblatt").complete
    assert (memory.facts(), memory.verify().sound) == ([], True)


@pytest.mark.no_database
def test_async_memory_has_every_method_with_the_same_arguments():
    names = [name for name in vars(Memory) if not name.startswith("_")]
    for name in names:
        method = getattr(AsyncMemory, name)
        assert inspect.iscoroutinefunction(method), name
        assert list(inspect.signature(method).parameters) == list(
            inspect.signature(getattr(Memory, name)).parameters
        )


def test_the_event_loop_runs_while_a_call_waits(home, ws):
    async def use():
        memory = AsyncMemory(home)
        with ws.lock():
            waiting = asyncio.gather(*(memory.remember(f"I own {n} hats.") for n in (2, 3)))
            await asyncio.sleep(0.1)
            assert not waiting.done()
        await waiting
        async with memory:
            return await memory.facts()

    assert len(asyncio.run(use())) == 2


def test_nothing_is_left_of_a_deleted_user(home, cli):
    user = "auth0|Quillfeather"
    with Memory(home, profile="other") as other, Memory(home, profile=user) as memory:
        other.remember("I row.")
        memory.add(PEANUTS, session="s", metadata={"app": "chat"})
        cli("profile", "fork", "--yes", "--profile", user)
        memory.remember("I keep bees.")
        memory.search("bees")
        cli("token", "create", "--profile", user)
        cli("config", "set", "dream.hours", "5", "--profile", user)
        cli("persona", "create", "coach", "--profile", user)
        cli("config", "set", "persona", "coach", "--profile", user)
        log_fault(home, user, "codex", "A hook failed.")
        memory.delete_profile()
        assert holders(home, "Quillfeather", "peanuts", "bees") == []
        assert [folder.name for folder in (home / "profiles").iterdir()] == ["other"]
        assert texts(other.facts()) == ["I row."]
        if SERVER:
            assert profiles_on_the_server() == {"other"}
        assert memory.facts() == []


def profiles_on_the_server():
    """Those that any table has a row of, seen from outside the wall between profiles."""
    import psycopg

    from citemem.store.postgres_schema import keyed_tables

    name = psycopg.conninfo.conninfo_to_dict(os.environ["CITEMEM_DATABASE_URL"])["dbname"]
    with psycopg.connect(SERVER, dbname=name) as admin:
        asks = [f"SELECT profile FROM citemem.{table}" for table, *_ in keyed_tables(admin)]
        return {row[0] for row in admin.execute(" UNION ".join(asks))}


def test_add_says_so_when_the_model_fails(memory, monkeypatch):
    failed = DreamRun(1, "failed", datetime.now(UTC), error="The model is down.")
    monkeypatch.setattr("citemem.actions.dream.dream", lambda ws: failed)
    with pytest.raises(CitememError, match=r"model is down\. The messages are stored"):
        memory.add(PEANUTS, session="s")
    assert texts(memory.turns()) == [PEANUTS]
