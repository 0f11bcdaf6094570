import json

import click


def changes(cli, *filters):
    return json.loads(cli("log", "--json", *filters).stdout)


def test_a_wrong_fact_is_corrected_shown_undone_and_redone(cli):
    cli("remember", "I live in Berlin.")
    cli("remember", "I like \x1b[31mtea.")
    change = json.loads(cli("correct", "berlin", "I live in Izmir.", "--json").stdout)["change"]
    assert "-- I live in Berlin.\n+- I live in Izmir.\n" in cli("show").stdout
    assert "\x1b" not in cli("log", "--since", "6h").stdout
    assert changes(cli, "--fact", "3")[0]["effects"] == [
        {"action": "added", "fact": 3, "text": "I live in Izmir."},
        {"action": "superseded", "fact": 1, "text": "I live in Berlin."},
    ]
    assert "dry run" in cli("undo", change["id"], "--dry-run").stdout
    assert "+- I live in Berlin." in cli("undo", change["id"]).stdout
    assert "+- I live in Izmir." in cli("redo").stdout
    assert (len(changes(cli)), changes(cli, "--actor", "dream")) == (5, [])


def test_a_facts_history_holds_the_changes_that_superseded_and_restored_it(cli):
    cli("remember", "I live in Berlin.")
    cli("correct", 1, "I live in Izmir.")
    cli("correct", 2, "I live in Oslo.")
    for change in reversed(changes(cli)[1:]):
        cli("undo", change["id"])
    assert [change["seq"] for change in changes(cli, "--fact", "1")] == [1, 2, 5]
    history = json.loads(cli("why", 1, "--json").stdout)["history"]
    assert [event["what"] for event in history] == ["written", "superseded by #2", "restored"]
    assert [effect["action"] for effect in changes(cli)[-1]["effects"]] == ["took back", "restored"]


def test_an_ambiguous_piece_of_text_lists_the_candidates_and_changes_nothing(cli):
    cli("remember", "I like tea.")
    cli("remember", "I like rowing.")
    assert "#2  I like rowing." in cli("forget", "I like", status=1).stderr
    assert len(changes(cli)) == 2


def test_sear_level_resolve_and_forget_report_the_fact(cli):
    cli("remember", "I must call the bank.")
    assert "(pinned)" in cli("sear", 1).stdout
    assert "(faint)" in cli("level", "bank", "faint").stdout
    assert "resolved" in cli("resolve", 1).stdout
    assert "forgotten" in cli("forget", 1).stdout


def test_what_is_learned_while_the_editor_is_open_is_kept(cli, memory, monkeypatch):
    memory.remember("I like green tea.")

    def editor(filename):
        memory.remember("I row.")
        with open(filename, "r+") as file:
            text = file.read().replace("green", "black")
            file.seek(0)
            file.write(text)

    monkeypatch.setattr(click, "edit", editor)
    assert "+- I like black tea." in cli("edit").stdout
    assert {fact.id: fact.text for fact in memory.facts()} == {1: "I like black tea.", 2: "I row."}
    assert not list(memory.path("USER.md").parent.glob(".*.md"))


def test_generated_files_and_vague_undos_are_refused(cli):
    assert "generated" in cli("edit", "HISTORY.md", status=1).stderr
    assert "citemem log" in cli("undo", status=1).stderr
