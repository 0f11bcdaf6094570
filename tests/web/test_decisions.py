"""A form does what it showed, within the chosen project, and can be taken back."""

import html
import re
from datetime import UTC, datetime, timedelta, timezone

import pytest
from databases import SERVER
from residue import holders
from talking import facts, say, texts

from citemem.actions import recall
from citemem.actions.editing import correct, forget, remember
from citemem.actions.facts import get_fact
from citemem.actions.review import apply
from citemem.documents.sync import changing
from citemem.ledger.changes import list_changes
from citemem.ledger.draft import Assertion
from citemem.ledger.facts import find_facts
from citemem.ledger.ops import Citation
from citemem.records.search import Hit
from citemem.store.personas import add_persona
from citemem.store.workspace import Workspace
from citemem.transcript.summaries import add_summary
from citemem.web.pages import visits

ALPHA, BETA = "alpha-0a1b2c3d", "beta-4e5f6a7b"
OUTDATED = "had changed since you saw it"


@pytest.fixture
def ws(home):
    """On the real clock, as the server is. On PostgreSQL the server keeps no files."""
    with Workspace(home, files=not SERVER) as workspace:
        yield workspace


def choose(visitor, **view):
    return visitor.post("settings/view", **{"profile": "default", **view})


def everything(ws, status="active"):
    return [row.text for row in find_facts(ws.db, status=status)]


def test_clear_takes_what_it_listed_whatever_another_tab_chose(visitor, ws, dreamt):
    dreamt("Alpha ships on Mondays.", target="memory", project=ALPHA)
    dreamt("Beta ships on Fridays.", target="memory", project=BETA)
    dreamt("I sail.")
    dreamt("1. Untie the boat.", kind="skill", topic="launch")
    choose(visitor, project=ALPHA)
    stale = visitor.get("reset", scope="project")
    dreamt("Alpha uses pnpm.", target="memory", project=ALPHA)
    choose(visitor, project=BETA)

    fresh = visitor.press(stale, "Clear")
    assert OUTDATED in fresh and "Clear alpha?" in fresh and len(everything(ws)) == 5
    assert "Cleared 2 facts from alpha." in visitor.press(fresh, "Clear")
    visitor.press(visitor.get("reset", scope="global"), "Clear")
    assert everything(ws) == ["Beta ships on Fridays.", "1. Untie the boat."]


def test_a_form_is_refused_once_what_it_showed_has_changed(visitor, ws, dreamt):
    dreamt("I sail.")
    dreamt("I row.", "I swim.", pending="doubtful")
    queue, wipe = visitor.get("dreams"), visitor.get("reset", scope="everything")
    settings, panel = visitor.get("settings"), visitor.get("memory", fact=1)
    apply(ws, [2])
    remember(ws, "I keep bees.")
    visitor.post("settings/guidance", text="Keep recipes.")
    editor = visitor.get("editor")
    source = re.search(r"(?s)<textarea.*?>\n(.*)</textarea>", editor)[1]
    visitor.press(editor, "Save", text=html.unescape(source).replace("I sail.", "I sail often."))

    assert OUTDATED in visitor.press(queue, "Apply these 2", verdict="apply")
    assert OUTDATED in visitor.press(wipe, "Delete everything", name="default")
    assert OUTDATED in visitor.press(settings, "Save the guidance", text="Skip sport.")
    assert OUTDATED in visitor.press(panel, "Correct", text="I surf.")
    assert texts(ws) == ["I sail often.", "I row.", "I keep bees."]


def test_the_pages_keep_to_the_chosen_project_and_persona(visitor, ws, dreamt):
    add_persona(ws.db, "pilot")
    for project, word in ((ALPHA, "apples"), (BETA, "berries"), (None, "grapes")):
        ws.project = project
        say(ws, f"We sell {word}.", session=word)
        dreamt(f"We sell {word}.", target="memory", project=project)
        dreamt(f"We may sell more {word}.", target="memory", project=project, pending="doubtful")
    dreamt("Speak of apples.", target="soul", persona="cook")
    choose(visitor, project=BETA, persona="pilot")

    for address, query in (
        ("timeline", {}),
        ("dreams", {}),
        ("search", {}),
        ("search", {"q": "sell"}),
    ):
        page = visitor.get(address, **query)
        assert "berries" in page and "grapes" in page and "apples" not in page, address
        assert "apples" in visitor.get(address, all_projects=True, **query)
    assert '<span class="tag project">alpha</span>' in visitor.get("dreams", all_projects=True)
    assert "in every project" in visitor.get("rollback")
    assert BETA not in re.sub("<[^>]*>", "", visitor.get("settings") + visitor.get("memory"))


def test_a_profile_and_a_persona_are_chosen_together_and_remembered(visitor, served, home):
    with Workspace(home, profile="work") as other:
        add_persona(other.db, "pilot")
    assert "· pilot</small>" in choose(visitor, profile="work", persona="pilot")
    assert visitor.client.get(served.url + "/").url.path == "/ui/work/memory"
    assert "no such persona" in choose(visitor, persona="pilot")


def test_undo_and_redo_say_what_they_did_and_a_forgotten_fact_is_restored(visitor, ws, dreamt):
    change = dreamt("I sail.")
    undone = visitor.press(visitor.get(f"changes/{change.id}/undo"), "Undo this change")
    assert "Undone." in undone and f"changes/{change.id}/redo" in undone
    redone = visitor.press(undone, "Redo")
    assert "Redone." in redone and texts(ws) == ["I sail."]
    visitor.press(redone, "Undo")
    visitor.press(visitor.get(f"changes/{change.id}/redo"), "Redo this change")
    forget(ws, 1)
    visitor.press(visitor.get("memory", fact=1), "Restore")
    assert texts(ws) == ["I sail."]


def test_typed_times_are_in_the_browsers_zone(visitor, ws, dreamt):
    dreamt("I sail.")
    visitor.post("facts/1/end", day="2099-03-01", offset="-300")
    assert get_fact(ws, 1).valid_until == datetime(2099, 3, 2, 4, 59, 59, tzinfo=UTC)
    shown = list_changes(ws.db)[-1].at.astimezone(timezone(timedelta(hours=-5)))
    typed = f"{shown:%Y-%m-%d %H:%M:%S}"
    assert "Nothing has happened since" in visitor.get("rollback", to=typed, offset=-300)
    assert "takes back 2 changes" in visitor.get("rollback", to=f"{typed} UTC", offset=-300)


def test_an_erasure_takes_the_ticked_matches_and_no_others(visitor, ws, dreamt):
    dreamt("My vet is Quillfeather.")
    correct(ws, 1, "My vet is Zorblax.")
    correct(ws, 2, "My vet is Marchbanks.")
    preview = visitor.get("erase", fact=3)
    assert re.findall(r'name="also" value="(\w+)"', preview) == ["f1", "f2"]
    report = visitor.press(preview, "Erase for good", also="f2")
    assert [get_fact(ws, number).text for number in (1, 2, 3)] == [
        "My vet is Quillfeather.",
        "",
        "",
    ]
    assert "is erased" in report and "Nothing to erase" in visitor.get("erase", fact=2)


def test_a_word_a_turn_and_a_conversation_are_erased(visitor, ws, home):
    first = say(ws, "My vet is Quillfeather.")
    say(ws, "Zorblax lives next door.")
    say(ws, "Marchbanks mends boats.", session="other")
    with changing(ws, "dream", "dream 1") as draft:
        cited = [Citation(first.id, 0, len(first.text))]
        draft.new_fact(Assertion("Sees a vet.", "stated", ws.now(), evidence=cited))

    preview = visitor.press(visitor.get("search", q="zorblax"), "Erase these words everywhere…")
    visitor.press(preview, "Erase for good")
    assert "Nothing to erase" in visitor.press(preview, "Erase for good", 409)
    visitor.press(visitor.get("erase", turn=first.id), "Erase for good")
    visitor.press(visitor.get("erase", session="other"), "Erase for good")
    assert not any(holders(home, word) for word in ("zorblax", "quillfeather", "marchbanks"))
    assert facts(ws) == [] and "lives next door" in visitor.get("session", name="chat")


def test_a_hit_opens_at_its_words(visitor, ws):
    for number in range(41):
        say(ws, f"Remark {number}.")
    say(ws, "Nothing to see. " * 300 + "The  spare\nkey is under the pot. " + "Nor here. " * 50)
    add_summary(ws, "They spoke of a spare key.", None)
    for source in ("turn", "session", "summary"):
        found = visitor.get("search", q="spare key", source=source)
        address = html.unescape(re.search(r'class="item" href="/ui/default/([^"#]*)', found)[1])
        assert re.search(r'id="cited"><mark>spare\skey</mark>', visitor.get(address)), source


def test_search_says_when_no_hit_holds_the_words(visitor, ws, monkeypatch):
    remember(ws, "I sail.")
    assert "Nothing matches" not in visitor.get("search", q="sail")
    # A search by meaning finds something for any query.
    nearest = Hit("fact", 1, "I sail.", None, None, 0.1, excerpt="I sail.")
    monkeypatch.setattr(recall, "search", lambda *given, **filters: [nearest])
    assert "Nothing matches these words." in visitor.get("search", q="qqqzzz")


def test_memory_opens_on_what_changed_since_the_last_visit(visitor, ws, dreamt, monkeypatch):
    def news(page):
        return [int(number) for number in re.findall(r'id="changed-\d+-(\d+)"', page)]

    dreamt("I sail.", "I row.", "I swim.")
    dreamt("I may ski.", pending="doubtful")
    remember(ws, "I keep bees.")
    page = visitor.get("memory")
    assert news(page) == [1, 2, 3]
    page = visitor.press(page, "Keep")
    assert news(visitor.press(page, "Undo")) == [3]
    assert texts(ws) == ["I sail.", "I swim.", "I keep bees."]

    dreamt("I dive.")
    monkeypatch.setattr(visits, "_PAUSE_SECONDS", -1)
    assert news(visitor.get("memory")) == [6]


def test_an_erasure_reaches_the_files_that_commands_keep_in_the_same_home(visitor, home, cli):
    cli("remember", "My locker code is quillfeather.")
    cli("remember", "I sail.")
    file = home / "profiles/default/USER.md"
    assert "quillfeather" in file.read_text("utf-8")
    visitor.press(visitor.get("facts/1/erase"), "Erase for good")
    assert "I sail." in file.read_text("utf-8")
    assert not holders(home, "quillfeather")
