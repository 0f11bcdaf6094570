"""What travels, and how what two computers did at once is merged."""

from datetime import UTC, datetime

import pytest

from citemem.actions import backup, clear, editing, erasure, moving, review, sync, undo
from citemem.actions.fork import fork
from citemem.actions.freeze import freeze, unfreeze
from citemem.actions.rollback import rollback
from citemem.documents.sync import changing
from citemem.errors import ConflictError
from citemem.gate.conflicts.ending import ask_to_end
from citemem.learn.tidying import merge
from citemem.ledger.changes import list_changes
from citemem.ledger.draft import Assertion
from citemem.ledger.facts import fact_row, find_facts, get_fact
from citemem.ledger.ops import Citation, find_ops
from citemem.store.archives import tables
from citemem.store.personas import add_persona, personas, set_archived
from citemem.store.settings import save_profile_setting
from citemem.sync import carried
from citemem.transcript import sessions, turn_rows
from citemem.transcript.off_record import private_since
from citemem.transcript.summaries import add_summary, latest_summaries

pytestmark = pytest.mark.sqlite_only


def repository(folder, origin=None):
    (folder / ".git" / "logs").mkdir(parents=True, exist_ok=True)
    (folder / ".git" / "HEAD").write_text("ref: refs/heads/main\n")
    (folder / ".git" / "logs" / "HEAD").write_text(f"0 1 cloned to {folder}\n")
    (folder / ".git" / "config").write_text(
        f'[remote "origin"]\nurl = {origin}\n' if origin else ""
    )
    return folder


def test_every_table_is_carried_or_declared_local():
    assert sorted((*carried.CARRIED, *carried.LOCAL)) == sorted(tables())


def test_every_number_in_an_assertion_is_translated_or_is_a_time():
    numbers = {name for name, kind in Assertion.__annotations__.items() if "int" in str(kind)}
    assert numbers - set(carried.NUMBERED_KEYS) == {"said", "valid_from", "valid_until"}


def test_a_fact_arrives_with_its_source_and_keeps_its_number(network, pair):
    desk, laptop = pair
    own = laptop.remember("I swim on Fridays.")
    laptop.say("Something else first.", session="other")
    turn = desk.say("I keep bees.", speaker="Ada")
    desk.learn(turn)
    until = datetime(2030, 1, 1, tzinfo=UTC)
    desk.remember("I am on call.", until=until, metadata={"app": "chat"}, level="vivid")
    add_summary(desk.ws, "Ada keeps bees.", desk.now(), session_id=1, turns=(turn.id, turn.id))
    network.settle()
    (cited,) = get_fact(laptop.ws.db, laptop.number("I keep bees.")).evidence
    assert (cited.quote, cited.session, cited.speaker) == ("I keep bees.", "chat", "Ada")
    on_call = get_fact(laptop.ws.db, laptop.number("I am on call."))
    assert (on_call.metadata, on_call.valid_until, on_call.level) == (
        {"app": "chat"},
        until,
        "vivid",
    )
    assert laptop.number(own.text) == own.id != desk.number(own.text)
    assert latest_summaries(laptop.ws.db, 1)[0].last_turn == cited.turn
    assert "I keep bees." in laptop.shown()
    laptop.assert_sound()


def test_only_the_computer_that_recorded_a_turn_learns_from_it_and_summarises_it(network, pair):
    desk, laptop = pair
    desk.say("I keep bees.")
    network.settle()
    assert [turn_rows.count_waiting(each.ws.db) for each in pair] == [1, 0]
    idle = [sessions.sessions_to_compact(each.ws.db, 1000, 2**62) for each in (desk, laptop)]
    assert idle == [[1], []]


def test_a_change_is_undone_on_another_computer_by_the_same_id(network, pair):
    desk, laptop = pair
    laptop.remember("I swim on Fridays.")
    editing.correct(desk.ws, desk.remember("I live in Leeds.").id, "I live in York.")
    change = list_changes(desk.ws.db)[-1]
    network.settle()
    assert [c.cause for c in list_changes(laptop.ws.db) if c.id == change.id] == ["correct #2"]
    undo.undo(laptop.ws, change.id)
    network.settle()
    assert desk.texts() == ["I live in Leeds.", "I swim on Fridays."]


def test_a_request_to_end_a_fact_names_it_by_each_computers_number(network, pair):
    desk, laptop = pair
    laptop.remember("I swim on Fridays.")
    fact = fact_row(desk.ws.db, desk.remember("I live in Leeds.").id)
    with changing(desk.ws, "dream", "dream") as draft:
        why = Assertion("", "stated", desk.ws.now(), pending="conflict")
        ask_to_end(draft, "retire", fact, [(0, len(fact.text))], why)
    network.settle()
    (request,) = review.pending(laptop.ws)
    assert (request.text, request.replaces) == ("Retire #2.", (2,))
    review.apply(laptop.ws, [request.id])
    network.settle()
    assert desk.texts() == ["I swim on Fridays."]


def test_the_same_fact_learned_twice_is_one_with_both_sources(network, pair):
    pair[1].remember("I swim on Fridays.")
    numbers = [each.learn(each.say("I keep bees.", session=each.name)) for each in pair]
    network.settle()
    assert [each.number("I keep bees.") for each in pair] == numbers == [1, 2]
    cited = get_fact(pair[0].ws.db, 1).evidence
    assert [each.session for each in cited] == ["desk", "laptop"]
    assert pair[0].texts("superseded") == []


def test_a_correction_sticks_against_the_same_fact_learned_elsewhere(network, pair):
    desk, laptop = pair
    desk.remember("I live in Leeds.")
    editing.correct(laptop.ws, laptop.remember("I live in Leeds.").id, "I live in York.")
    network.settle()
    assert (desk.texts(), desk.texts("pending")) == (["I live in York."], [])


@pytest.mark.parametrize("by_hand", [False, True])
def test_of_two_corrections_the_later_stands_and_the_other_is_offered(network, pair, by_hand):
    desk, laptop = pair
    desk.remember("I live in central Leeds.")
    network.settle()
    for computer, town in ((laptop, "York"), (desk, "Hull")):
        if by_hand:
            computer.edit(lambda text, town=town: text.replace("Leeds", town))
        else:
            editing.correct(computer.ws, 1, f"I live in central {town}.")
        computer.sync()
    network.settle()
    assert laptop.texts() == ["I live in central Hull."]
    (offer,) = review.pending(laptop.ws)
    assert (offer.text, offer.reason) == ("I live in central York.", "diverged")
    review.apply(laptop.ws, [offer.id])
    network.settle()
    assert (desk.texts(), desk.texts("pending")) == (["I live in central York."], [])
    assert desk.shown().count("I live") == 1


def test_a_correction_made_after_seeing_another_wins_whatever_the_clocks_say(network):
    fast, slow = network.add("fast", skew=400), network.add("slow", skew=-400)
    editing.correct(fast.ws, fast.remember("I live in Leeds.").id, "I live in York.")
    network.settle()
    editing.correct(slow.ws, slow.number("I live in York."), "I live in Hull.")
    network.settle()
    assert (fast.texts(), fast.texts("pending")) == (["I live in Hull."], [])


def test_two_facts_that_were_each_merged_into_the_other_leave_one(network, pair):
    texts = ["I keep bees.", "I am a keeper of bees."]
    for text in texts:
        pair[0].remember(text)
    network.settle()
    for computer, order in zip(pair, ((1, 2), (2, 1)), strict=True):
        with changing(computer.ws, "dream", "upkeep") as draft:
            merge(draft, *(fact_row(computer.ws.db, number) for number in order))
    network.settle()
    assert pair[1].texts() == ["I keep bees."]


def test_hand_edits_on_two_computers_are_merged_by_section(network, pair):
    desk, laptop = pair
    desk.edit(lambda text: f"{text}\n## Home\n\n- I live in York.\n\n## Pets\n\n- I have a cat.\n")
    laptop.edit(lambda text: f"{text}\n## Pets\n\n- I have a dog.\n\n## Work\n\n- I teach.\n")
    network.settle()
    lines = [line for line in desk.shown().splitlines() if line]
    assert lines == [
        *("# User", "## Home", "- I live in York.", "## Pets", "- I have a cat."),
        *("- I have a dog.", "## Work", "- I teach."),
    ]
    desk.edit(lambda text: f"{text}\n## Cars\n\n- I drive a van.\n")
    laptop.edit(
        lambda text: f"{text}\n## Food\n\n- I like figs.\n".replace("- I have a cat.\n", "")
    )
    network.settle()
    assert desk.shown() == laptop.shown()
    assert [line for line in desk.shown().splitlines() if line][3:] == [
        *("## Pets", "- I have a dog.", "## Work", "- I teach."),
        *("## Cars", "- I drive a van.", "## Food", "- I like figs."),
    ]


def test_clearing_hides_the_same_turns_and_no_others(network, pair):
    desk, laptop = pair
    laptop.say("Said on the laptop.", session="other")
    desk.say("Said on the desk.")
    clear.clear(desk.ws, "global")
    network.settle()
    hidden = turn_rows.TURNS.column(laptop.ws.db, "text", hidden=1)
    assert hidden == ["Said on the desk."]


def test_a_rollback_hides_no_older_turn_that_arrived_later(network, pair):
    desk, laptop = pair
    laptop.say("Older.", session="other")
    moment = network.now()
    desk.say("Newer.")
    network.settle()
    desk.say("Newest.")
    freeze(desk.ws)
    rollback(desk.ws, moment)
    unfreeze(desk.ws)
    network.settle()
    assert turn_rows.TURNS.column(laptop.ws.db, "text", hidden=0) == ["Older."]


def test_a_skill_gets_its_file_on_the_other_computer(network, pair):
    desk, laptop = pair
    steps = "To release: tag the commit, then run make publish."
    with changing(desk.ws, "dream", "dream") as draft:
        skill = Assertion(steps, "stated", desk.ws.now(), "memory", "skill", "release")
        number = draft.new_fact(skill._replace(pending="skill"))
    review.apply(desk.ws, [number])
    network.settle()
    assert steps in laptop.shown("skills/release/SKILL.md")


def test_a_line_stays_when_its_fact_turns_out_to_be_a_correction_elsewhere(network, pair):
    desk, laptop = pair
    old = laptop.remember("I live in Leeds.")
    network.settle()
    desk.edit(lambda text: text + "- I live in York.\n")
    editing.correct(laptop.ws, old.id, "I live in York.")
    network.settle()
    assert desk.texts() == ["I live in York."]
    assert desk.shown().count("York") == 1
    desk.assert_sound()


def test_a_conversation_imported_on_both_is_one(network, pair):
    at = datetime(2025, 1, 1, tzinfo=UTC)
    for computer in pair:
        computer.say("With a ref.", at=at, ref="m1")
        computer.say("ok", at=at)
        computer.say("ok", at=at)
        computer.say(f"Only on the {computer.name}.", at=at, ref="m2")
    network.settle()
    assert pair[0].said() == ["With a ref.", "ok", "ok", "Only on the desk.", "Only on the laptop."]


def test_archiving_a_persona_travels(network, pair):
    desk, laptop = pair
    add_persona(desk.ws.db, "coach")
    network.settle()
    set_archived(laptop.ws.db, "coach", True)
    network.settle()
    assert personas(desk.ws.db) == {"coach": True}


def test_a_repository_is_one_project_even_if_its_origin_came_later(network, pair, tmp_path):
    desk, laptop = pair
    desk.reopen(project=repository(tmp_path / "first"))
    desk.remember("Tests run with tox.", target="memory")
    desk.edit(
        lambda text: text + "- Deploys go by hand.\n", f"projects/{desk.ws.project}/MEMORY.md"
    )
    network.settle()
    laptop.reopen(project=repository(tmp_path / "clone", "https://example.org/ada/shop.git"))
    laptop.remember("Prices are in pence.", target="memory")
    laptop.sync()
    desk.reopen(project=repository(tmp_path / "first", "git@example.org:ada/shop"))
    desk.say("Now it has a remote.")
    for computer in (desk, laptop, desk):
        computer.fetch().sync()
    for computer in pair:
        project = computer.reopen(project=computer.ws.place.root).project
        shown = computer.shown(f"projects/{project}/MEMORY.md")
        assert [word in shown for word in ("tox", "by hand", "pence")] == [True] * 3
        computer.assert_sound()


def test_a_hand_edit_carries_no_line_or_heading_from_an_excluded_project(network, pair, tmp_path):
    desk, laptop = pair
    old = desk.remember("I work for Initech.")
    desk.reopen(project=repository(tmp_path / "clients" / "acme", "example.org:acme/app"))
    for text, topic, lineage in (
        ("I work for Quillfeather.", old.topic, old.id),
        ("Bigcorp pays late.", "Bigcorp", None),
    ):
        cited = [Citation(desk.say(text, session="acme").id, 0, len(text))]
        with changing(desk.ws, "dream", "dream") as draft:
            said = Assertion(text, "stated", desk.ws.now(), topic=topic, evidence=cited)
            draft.new_fact(said, lineage=lineage)
    desk.edit(lambda text: text.replace("# User\n", "# User\n\n- I swim on Fridays.\n"))
    desk.edit(lambda text: text.replace("pays late", "pays very late"))
    save_profile_setting(desk.ws, "memory.exclude", [str(tmp_path / "clients")])
    desk.reopen()
    desk.sync()
    laptop.fetch().sync()
    assert laptop.holds("Quillfeather", "Bigcorp") == []
    assert laptop.texts() == ["I swim on Fridays.", "I work for Initech."]
    save_profile_setting(desk.ws, "memory.exclude", [])
    desk.reopen()
    network.settle()
    assert laptop.shown() == desk.shown()


def test_every_computer_knows_which_replies_follow_private_words(network, pair):
    desk, laptop = pair
    desk.say("Off the record, I take lithium.")
    desk.say("Noted.", role="assistant")
    desk.say("Now fix the build.")
    network.settle()
    assert laptop.said() == ["Now fix the build."]
    assert private_since(laptop.ws, None, "chat") == private_since(desk.ws, None, "chat")


def test_an_end_date_is_set_and_lifted_on_either_computer(network, pair):
    desk, laptop = pair
    fact, end = desk.remember("I keep bees."), datetime(2027, 1, 1, tzinfo=UTC)
    for setter, other, until in ((desk, laptop, end), (laptop, desk, None)):
        editing.set_end(setter.ws, fact.id, until)
        network.settle()
        assert get_fact(other.ws.db, fact.id).valid_until == until


def test_an_excluded_project_stays_out_until_it_is_let_in(network, pair, tmp_path):
    desk, laptop = pair
    shared = desk.remember("I keep bees.")
    desk.reopen(project=repository(tmp_path / "clients" / "acme", "example.org:acme/app"))
    desk.learn(desk.say("I work for Quillfeather.", session="acme"))
    desk.remember("Quillfeather pays late.", target="memory")
    desk.edit(lambda text: text + "- I swim on Fridays.\n")
    save_profile_setting(desk.ws, "memory.exclude", [str(tmp_path / "clients")])
    editing.forget(desk.reopen(), shared.id)
    desk.sync()
    laptop.fetch().sync()
    assert laptop.holds("Quillfeather", "acme") == []
    assert (laptop.texts(), laptop.texts("forgotten")) == (["I swim on Fridays."], ["I keep bees."])
    save_profile_setting(desk.ws, "memory.exclude", [])
    desk.reopen()
    network.add("new")
    network.settle()
    assert "Quillfeather pays late." in laptop.texts()


@pytest.mark.parametrize("how", ["unsent", "new folder"])
def test_an_exclusion_holds_back_what_a_sync_has_already_met(network, how, tmp_path):
    desk = network.add("desk")
    old = desk.remember("I work for Initech.")
    desk.reopen(project=repository(tmp_path / "clients" / "acme", "example.org:acme/app"))
    turn = desk.say("I work for Quillfeather.", session="acme")
    with changing(desk.ws, "dream", "dream") as draft:
        cited = [Citation(turn.id, 0, len(turn.text))]
        draft.new_fact(
            Assertion(turn.text, "stated", desk.ws.now(), evidence=cited), lineage=old.id
        )
    desk.remember("Quillfeather pays late.", target="memory")
    desk.edit(lambda text: text + "- I swim on Fridays.\n")
    editing.correct(desk.reopen(), desk.number(turn.text), "I work for Hooli.")
    sync.take_in_first(desk.ws) if how == "unsent" else desk.sync()
    save_profile_setting(desk.ws, "memory.exclude", [str(tmp_path / "clients")])
    desk.reopen()
    if how == "new folder":
        desk.sync()
        desk.folder = desk.folder.with_name("other")
    desk.join()
    laptop = network.add("laptop")
    assert laptop.sync().state.problems == ()
    assert laptop.holds("Quillfeather", "acme") == []
    assert laptop.texts() == ["I swim on Fridays.", "I work for Hooli."]
    save_profile_setting(desk.ws, "memory.exclude", [])
    desk.reopen()
    network.settle()
    assert "Quillfeather pays late." in laptop.texts()
    assert laptop.texts("pending") == []


@pytest.mark.parametrize("was_met", [False, True])
def test_a_held_fact_that_was_corrected_arrives_as_history(network, pair, was_met, tmp_path):
    desk, laptop = pair
    desk.reopen(project=repository(tmp_path / "clients" / "acme", "example.org:acme/app"))
    fact = desk.learn(desk.say("I work for Quillfeather.", session="acme"))
    editing.correct(desk.reopen(), fact, "I work for Hooli.")
    if was_met:
        sync.take_in_first(desk.ws)
    save_profile_setting(desk.ws, "memory.exclude", [str(tmp_path / "clients")])
    desk.reopen()
    desk.sync()
    laptop.fetch().sync()
    laptop.edit(lambda text: text + "- I swim.\n")
    assert laptop.holds("Quillfeather") == []
    save_profile_setting(desk.ws, "memory.exclude", [])
    desk.reopen()
    network.settle()
    network.add("new")
    network.settle()
    assert (laptop.texts(), laptop.texts("pending")) == (["I swim.", "I work for Hooli."], [])
    assert laptop.texts("superseded") == ["I work for Quillfeather."]
    laptop.assert_sound()


@pytest.mark.parametrize("what", [{"fact": 1}, {"matching": "Quillfeather"}, {"session": "acme"}])
def test_erasing_held_rows_reaches_a_computer_that_got_them_earlier(network, pair, what, tmp_path):
    desk, laptop = pair
    desk.reopen(project=repository(tmp_path / "clients" / "acme", "example.org:acme/app"))
    desk.learn(desk.say("I work for Quillfeather.", session="acme"))
    desk.say("Quillfeather it is.", session="acme", role="assistant")
    desk.say("The build is red.", session="build")
    desk.edit(lambda text: text + "- I swim on Fridays.\n")
    network.settle()
    save_profile_setting(desk.ws, "memory.exclude", [str(tmp_path / "clients")])
    desk.reopen()
    for computer in pair:
        computer.folder = computer.folder.with_name("other")
    desk.join()
    desk.carried(erasure.erase, **what)
    laptop.fetch().join()
    for computer in (desk, laptop, desk):
        assert computer.fetch().sync().state.problems == ()
    for computer in pair:
        assert computer.holds("Quillfeather") == []
        assert computer.texts() == ["I swim on Fridays."]
        assert "The build is red." in computer.said()
        computer.assert_sound()


def test_both_numbers_lead_to_a_fact_that_was_two(network, pair, tmp_path):
    desk, laptop = pair
    text, project = "Tests run with tox.", repository(tmp_path / "shop", "example.org:ada/shop")
    for computer in pair:
        computer.reopen(project=project)
        computer.remember(text, target="memory")
    moving.move(desk.ws, [1], "global")
    laptop.sync()
    desk.fetch().sync()
    seen = [fact.id for fact in find_facts(desk.ws.db)]
    network.settle()
    assert (seen, desk.texts()) == ([1, 2], [text])
    assert editing.find_fact(desk.ws, "#2").id == 1
    assert list_changes(desk.ws.db, fact=2) == list_changes(desk.ws.db, fact=1)
    editing.forget(desk.ws, 2)
    undo.undo(desk.ws, list_changes(desk.ws.db)[-1].id, fact=2)
    assert desk.texts() == [text]
    desk.carried(erasure.erase, fact=2)
    network.settle()
    assert laptop.holds("with tox") == desk.holds("with tox") == []


def test_rejoining_after_an_exclusion_loses_and_doubles_nothing(network, pair, tmp_path):
    desk, _ = pair
    desk.reopen(project=repository(tmp_path / "clients" / "acme", "example.org:acme/app"))
    fact = desk.learn(desk.say("I work for Quillfeather.", session="acme"))
    network.settle()
    save_profile_setting(desk.ws, "memory.exclude", [str(tmp_path / "clients")])
    sync.leave(desk.reopen())
    editing.forget(desk.ws, fact)
    desk.join()
    network.settle()


@pytest.mark.parametrize("is_joined", [False, True])
@pytest.mark.parametrize("how", ["copy", "backup"])
def test_a_second_computer_made_from_the_first_doubles_nothing(network, how, is_joined, tmp_path):
    desk = network.add("desk", join=is_joined)
    editing.correct(desk.ws, desk.learn(desk.say("I live in Leeds.")), "I live in York.")
    if is_joined:
        desk.sync()
    desk.say("Not yet sent.")
    if how == "copy":
        second = network.copy(desk, "second")
    else:
        backup.export(desk.ws, tmp_path / "backup.jsonl")
        second = network.add("second", join=False)
        backup.restore(second.ws, tmp_path / "backup.jsonl")
    for computer in (desk, second):
        computer.say(f"Said on {computer.name}.")
        editing.set_level(computer.ws, 2, "vivid")
        computer.join()
    network.settle()
    assert len(second.said()) == len(find_ops(second.ws.db)) == 4
    assert second.texts("pending") == []
    assert [each.name for each in desk.sync().state.computers] == ["desk", "second"]


def test_a_synced_profile_is_not_forked(pair):
    with pytest.raises(ConflictError, match="--leave"):
        fork(pair[0].ws)
