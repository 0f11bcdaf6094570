import json
import shutil

import pytest
from residue import holders
from scripted_model import proposing
from talking import facts, say, teach, texts

from citemem.actions.check_facts import check_facts
from citemem.actions.delete_all import delete_all
from citemem.actions.editing import correct, forget, remember, resolve, set_level
from citemem.actions.fork import fork
from citemem.actions.freeze import freeze, unfreeze
from citemem.actions.reinterpret import reinterpret
from citemem.actions.rollback import rollback
from citemem.actions.undo import undo
from citemem.actions.verify import verify
from citemem.documents.sync import changing, sync
from citemem.documents.version_line import without_version
from citemem.errors import ConflictError, FrozenError
from citemem.gate.proposal import Proposal, Quote
from citemem.learn.compaction import compact
from citemem.learn.dream import dream
from citemem.ledger.changes import list_changes
from citemem.ledger.facts import fact_row, get_fact
from citemem.recall import index
from citemem.store.connect import profile_names
from citemem.store.workspace import Workspace
from citemem.transcript.turns import list_turns


@pytest.fixture(autouse=True)
def words_alone(home, monkeypatch):
    monkeypatch.setenv("CITEMEM_EMBEDDING_MODEL", "none")


def roll_back(ws, moment):
    freeze(ws)
    result = rollback(ws, moment)
    unfreeze(ws)
    return result


def garble(ws, number, text):
    with changing(ws, "dream", "test") as draft:
        draft.act("reword", fact_row(ws.db, number), text=text)


def test_a_freeze_holds_in_another_connection_and_holds_edits_until_it_ends(ws, home):
    remember(ws, "I prefer tea.")
    with Workspace(home) as other:
        freeze(other)
    with pytest.raises(FrozenError):
        say(ws, "Hello")
    with (ws.folder / "USER.md").open("a") as file:
        file.write("- I cycle to work.\n")
    sync(ws)
    assert texts(ws) == ["I prefer tea."]
    unfreeze(ws)
    assert texts(ws) == ["I prefer tea.", "I cycle to work."]


def test_the_token_freezes_and_is_never_stored(cli, memory, home):
    token = json.loads(cli("doctor", "token", "--json").stdout)["token"]
    with pytest.raises(FrozenError):
        memory.record("chat", "user", token)
    assert "frozen already" in cli("doctor", "freeze").output
    assert holders(home, token) == []


@pytest.mark.parametrize(
    "repair", [lambda ws: rollback(ws, ws.clock()), lambda ws: reinterpret(ws, [1]), delete_all]
)
def test_a_sweeping_repair_needs_a_freeze(ws, repair):
    with pytest.raises(ConflictError, match="doctor freeze"):
        repair(ws)


def test_rollback_restores_the_moment_and_can_be_undone(ws, clock):
    teach(ws, "I live in Berlin.")
    loop, tea = remember(ws, "Send the report."), remember(ws, "I prefer tea.")
    undone = forget(ws, remember(ws, "I play chess.").id)
    before, file, moment = (
        facts(ws),
        without_version((ws.folder / "USER.md").read_text())[0],
        clock(),
    )
    teach(ws, "I moved to Izmir.")
    resolve(ws, loop.id)
    undo(ws, forget(ws, tea.id).id)
    undo(ws, undone.id)
    (ws.folder / "USER.md").write_text("# Mine\n\n- I swim.\n")
    say(ws, "I work at Initech.")
    sync(ws)
    after = facts(ws)
    assert "-- I swim." in rollback(ws, moment, dry_run=True).diff
    assert facts(ws) == after
    result = roll_back(ws, moment)
    dream(ws)
    assert facts(ws) == before
    assert without_version((ws.folder / "USER.md").read_text())[0] == file
    assert (result.turns, len(list_turns(ws.db))) == (2, 3)
    undo(ws, result.change.id)
    assert facts(ws) == after


def test_rollback_spares_seared_facts_and_what_they_replaced(ws, clock):
    old = remember(ws, "I live in Berlin.")
    moment = clock()
    new = correct(ws, old.id, "I live in Izmir.")
    set_level(ws, new.id, "seared")
    remember(ws, "I prefer tea.")
    assert roll_back(ws, moment).spared == (new.id,)
    assert texts(ws) == ["I live in Izmir."]
    assert get_fact(ws.db, old.id).status == "superseded"


def test_a_rollback_with_nothing_to_take_back_is_still_logged(ws, clock):
    remember(ws, "I prefer tea.")
    assert roll_back(ws, clock()).change in list_changes(ws.db)
    assert texts(ws) == ["I prefer tea."]


def test_check_facts_lists_the_unsupported_and_the_uncited(ws):
    teach(ws, "I live in Berlin. I started at Initech last month. I prefer tea.")
    written = remember(ws, "I play chess.")
    garble(ws, 1, "I live in London.")
    result = check_facts(ws)
    assert "May 2026" in " ".join(texts(ws))
    assert [doubt.fact.id for doubt in result.unsupported] == [1]
    assert result.uncited == (written,)


def test_reinterpret_rewrites_from_the_turns_and_keeps_the_old_text(ws):
    teach(ws, "I live in Berlin. I prefer tea.")
    garble(ws, 1, "I live in London.")
    freeze(ws)
    result = reinterpret(ws, [1, 2])
    assert [rewrite.outcome for rewrite in result.rewrites] == ["rewritten", "unchanged"]
    assert texts(ws) == ["I live in Berlin.", "I prefer tea."]
    undo(ws, result.change.id)
    assert texts(ws)[0] == "I live in London."


def test_a_models_reinterpretation_goes_through_the_gate(ws, scripted):
    turn = say(ws, "I live in Berlin.")
    quotes = (Quote(turn.id, turn.text),)
    scripted.then(proposing(Proposal(turn.text, quotes)))
    dream(ws)
    garble(ws, 1, "I live in London.")
    freeze(ws)
    scripted.then(proposing(Proposal("The user lives in London.", quotes)))
    reinterpret(ws, [1])
    assert (texts(ws), len(scripted.requests)) == (["I live in Berlin."], 2)


def test_reinterpret_refuses_seared_and_uncited_facts(ws):
    teach(ws, "I live in Berlin.")
    set_level(ws, 1, "seared")
    remember(ws, "I prefer tea.")
    freeze(ws)
    for number, why in ((1, "pinned"), (2, "cites no turn")):
        with pytest.raises(ConflictError, match=why):
            reinterpret(ws, [number])


def test_delete_all_keeps_only_the_soul_the_log_and_the_freeze(ws, home):
    sync(ws)
    (ws.folder / "SOUL.md").write_text("# Soul\n\n* Be brief.\n* Never say marzipan.\n")
    teach(ws, "I live in Ljubljana.")
    fork(ws)
    (ws.folder / "SOUL.md").write_text(soul := "# Soul\n\n* Be brief.\n")
    (ws.folder / "MEMORY.md").write_text("# Initech\n\n```\nnougatine\n```\n- Ship on Fridays.\n")
    teach(ws, "I'm allergic to peanuts.", session="xylophone")
    compact(ws, "xylophone")
    index.catch_up(ws)
    freeze(ws)
    (ws.folder / "USER.md").write_text("- I see Dr. Quillfeather.\n")
    log = list_changes(ws.db)
    delete_all(ws)
    gone = ("marzipan", "ljubljana", "initech", "nougatine", "peanut", "xylophone", "quillfeather")
    assert {word: holders(home, word) for word in gone} == dict.fromkeys(gone, [])  # noqa: RUF024
    assert without_version((ws.folder / "SOUL.md").read_text())[0] == soul
    assert profile_names(home, ws.config) == ["default"]
    assert (ws.frozen, list_turns(ws.db), list_changes(ws.db)[:-1]) == (True, [], log)
    assert {check.outcome for check in verify(ws).checks} == {"ok"}
    unfreeze(ws)
    teach(ws, "I prefer tea.")
    assert texts(ws) == ["Be brief.", "I prefer tea."]


def test_verify_rebuilds_what_is_derived(ws):
    teach(ws, "I live in Berlin.")
    index.catch_up(ws)
    assert {check.outcome for check in verify(ws).checks} == {"ok"}
    ws.db.run("UPDATE facts SET text = 'I live in London.' WHERE profile = :p")
    ws.db.run("DELETE FROM entries WHERE profile = :p")
    result = verify(ws)
    assert [check.name for check in result.checks if check.outcome != "ok"] == ["replay", "indexes"]
    assert (result.sound, texts(ws)) == (True, ["I live in Berlin."])
    shutil.rmtree(ws.folder / ".git" / "objects")
    (ws.folder / "HISTORY.md").write_text("mine")
    assert [c.name for c in verify(ws).checks if c.outcome == "repaired"] == ["files"]


def test_verify_fails_on_damage_that_it_cannot_mend(ws, cli):
    teach(ws, "I live in Berlin.")
    ws.db.run("DELETE FROM texts WHERE profile = :p")
    assert "operations have no text" in cli("doctor", "verify", status=1).output
    assert "I live in Berlin." in (ws.folder / "USER.md").read_text()
