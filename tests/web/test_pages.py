import gzip
import html
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from residue import holders
from serving import Visitor, form_of, serving
from talking import facts, teach, texts

from citemem.actions.documents import read_document, save_document
from citemem.actions.drafts import with_line_ends_of
from citemem.actions.editing import remember
from citemem.documents.diffs import unified
from citemem.documents.sync import changing
from citemem.learn.compaction import compact
from citemem.learn.guidance import own_guidance
from citemem.ledger.changes import list_changes
from citemem.ledger.draft import Assertion
from citemem.models.usage import record_usage
from citemem.store.personas import add_persona, set_archived
from citemem.store.workspace import Workspace
from citemem.web.pages.markup import as_typed, diff_lines

MARKUP = "<img src=x onerror=go()><b id=mine>"


@pytest.fixture
def ws(home):
    """On the real clock, as the server is."""
    with Workspace(home) as workspace:
        yield workspace


def crawl(visitor):
    """Every page that links lead to."""
    pages, waiting = {}, ["/ui/default/memory", "/ui/default/search?q=boat"]
    while waiting:
        address = waiting.pop()
        if address not in pages:
            pages[address] = visitor.get(address.removeprefix("/ui/default/"))
            waiting += map(html.unescape, re.findall(r'href="(/ui/[^"#]*)', pages[address]))
    return pages


def test_every_page_of_an_empty_profile_says_what_to_do(visitor):
    pages = crawl(visitor)
    for name in ("memory", "work", "timeline", "dreams", "search", "context", "skills", "usage"):
        assert 'class="empty"' in pages[f"/ui/default/{name}"]


def test_every_link_works_and_markup_stays_text_on_every_page(visitor, ws):
    teach(ws, f"I live in Izmir. {MARKUP}", session=MARKUP, host=MARKUP)
    teach(ws, "Here is how to launch:\n1. Untie the boat.\n2. Start the engine.\n3. Steer out.")
    remember(ws, f"My boat is called {MARKUP} ![it](http://pictures.test/boat.png)")
    compact(ws, MARKUP)
    record_usage(ws, "dream", MARKUP, 100, 10, None)

    pages = crawl(visitor)

    assert len(pages) > 30
    for address, page in pages.items():
        assert not re.search(r"<img src=x|<b id=mine|(src|href)=\"http| style=", page), address
    assert html.escape(MARKUP) in pages["/ui/default/memory"]


def test_long_files_are_paged_and_a_fact_is_found_on_its_page(visitor, ws):
    with changing(ws, "user", "remember") as draft, draft.in_bulk():
        for number in range(1, 251):
            draft.new_fact(Assertion(f"I own boat {number}.", "written", ws.now()))
    shown = [re.findall(r'id="fact-(\d+)"', visitor.get("memory", page=n)) for n in (1, 2, 3)]
    assert max(map(len, shown)) <= 100
    assert [int(number) for page in shown for number in page] == list(range(1, 251))
    assert 'id="fact-250"' in visitor.get("memory", fact=250)


def test_a_fact_is_added_seared_forgotten_and_erased(visitor, ws):
    visitor.post("facts", file="SOUL.md", text="Answer like a quartermaster.")
    visitor.post("facts/1/level", level="seared")
    assert [(fact.target, fact.level) for fact in facts(ws)] == [("soul", "seared")]
    visitor.post("facts/1/forget")
    assert texts(ws) == []
    assert "quartermaster" in visitor.get("facts/1/erase")
    assert "is erased" in visitor.post("facts/1/erase")
    assert not any("quartermaster" in visitor.get(page) for page in ("timeline", "memory?fact=1"))


def test_the_editor_keeps_line_ends_and_a_refused_draft(visitor, ws):
    original = "\ufeff# Me\n\n- I sail.\r\n- I row.\n"
    save_document(ws, "USER.md", original, read_document(ws, "USER.md").revision)
    form = {"file": "USER.md", "revision": read_document(ws, "USER.md").revision}

    assert "taken for an accident" in visitor.post("editor", 422, text="\r\n", **form)
    draft = "- I swim.\r\n- My key is sk-" + "aB3" * 16
    assert draft in visitor.post("editor", 422, text=draft, **form)

    visitor.post("editor", text="# Me\r\n\r\n- I sail.\r\n- I row.\r\n- I swim.\r\n", **form)
    assert read_document(ws, "USER.md").text == original + "- I swim.\n"


def test_an_old_draft_gains_what_was_learned_and_loses_what_was_erased(visitor, ws):
    remember(ws, "My dog is Zorblax.")
    opened = read_document(ws, "USER.md")
    visitor.post("facts/1/erase")
    remember(ws, "I keep bees.")
    form = {"file": "USER.md", "revision": opened.revision, "version": opened.version}
    page = visitor.post("editor", 409, text=opened.text + "- I swim.\n", **form)
    assert "Zorblax" not in page
    form |= dict(re.findall(r'name="(revision|version)" value="([^"]*)"', page))
    visitor.post("editor", text=re.search(r"(?s)<textarea.*?>\n(.*)</textarea>", page)[1], **form)
    assert texts(ws) == ["I keep bees.", "I swim."]


def test_a_rollback_is_previewed_and_needs_a_freeze(visitor, ws):
    remember(ws, "I sail.")
    moment = list_changes(ws.db)[-1].at.isoformat()
    remember(ws, "I row.")
    assert "<del>- I row.</del>" in visitor.get("rollback", to=moment)
    visitor.post("rollback", 409, to=moment)
    assert "Memory is frozen" in visitor.post("freeze")
    visitor.post("rollback", to=moment)
    visitor.post("unfreeze")
    assert (texts(ws), ws.frozen) == (["I sail."], False)


@pytest.mark.sqlite_only
def test_the_pages_work_on_an_encrypted_profile(cli, home, monkeypatch):
    cli("remember", "My boat is called Zorblax.")
    monkeypatch.setenv("CITEMEM_KEY", cli("profile", "encrypt", "--print-key").stdout)
    with serving(home) as served:
        visitor = Visitor(served)
        visitor.press(visitor.get("memory", fact=1), "Correct", text="My boat is called Quillon.")
        visitor.post("settings/guidance", text="Keep what concerns Quillon.")
        pages = crawl(visitor)
        assert "no file on disk" in pages["/ui/default/memory"]
        assert "Quillon" in pages["/ui/default/memory"]
        assert b"Quillon" in gzip.decompress(download(visitor))
        assert holders(home, "quillon") == []


def download(visitor):
    action, fields = form_of(visitor.get("reset", scope="everything"), "Download a backup")
    return visitor.client.post(action, data=fields).content


def test_a_fact_is_shown_as_it_was_typed(visitor):
    for text in ("Never edit __init__.py", "Skip *.log and *.tmp", "# of kids: 3", "> 5 years"):
        page = visitor.post("facts", file="USER.md", text=text)
        assert f'<span class="typed" dir="auto">{html.escape(text)}</span>' in page
        assert html.escape(text) in visitor.get("memory", file="HISTORY.md")


def test_the_agents_view_follows_the_chosen_project_and_persona(visitor, ws):
    ws.project = "shop"
    remember(ws, "We ship on Tuesdays.", target="memory")
    add_persona(ws.db, "pilot")
    assert '<option value="shop">' in visitor.get("settings")
    assert "Tuesdays" not in visitor.post("context", prompt="Hello")
    visitor.post("settings/view", profile="default", project="shop", persona="pilot")
    assert "Tuesdays" in visitor.post("context", prompt="Hello")

    set_archived(ws.db, "pilot", True)
    assert "pilot" not in visitor.get("settings")


def test_settings_are_saved_and_only_the_switches_can_be(visitor, ws, monkeypatch):
    visitor.post("settings/switch", key="dream.enabled", value="off")
    assert "switched off" in visitor.post("dreams")
    visitor.post("settings/switch", 422, key="base_url", value="http://elsewhere.test")
    monkeypatch.setenv("CITEMEM_COMPACTION_IDLE", "1")
    visitor.post("settings/switch", 409, key="compaction.idle", value="off")

    visitor.post("settings/guidance", text="Keep recipes.\r\nSkip sport.")
    assert own_guidance(ws) == "Keep recipes.\nSkip sport.\n"
    visitor.post("settings/guidance", text="Keep recipes.", defaults="yes")
    assert own_guidance(ws) == ""


def test_a_reset_can_be_undone_and_deleting_everything_asks_for_the_name(visitor, ws):
    teach(ws, "I live in Izmir.")
    visitor.post("reset", scope="global")
    assert texts(ws) == []
    visitor.post(f"changes/{list_changes(ws.db)[-1].id}/undo")
    visitor.post("delete-all", 422, name="yes")
    assert texts(ws) == ["I live in Izmir."]
    assert b"Izmir" in gzip.decompress(download(visitor))
    visitor.post("delete-all", name="default")
    assert (texts(ws, None), ws.frozen) == ([], False)


@pytest.mark.parametrize(
    "page",
    [
        "memory?fact=99999999999999999999999",
        "memory?file=../../config.toml",
        "memory?fact=abc",
        "summaries/7",
        "erase?turn=7",
        "rollback?to=1h&offset=9999",
        "editor?file=HISTORY.md",
        "changes/zz",
        "dreams/0",
        "session?name=%00",
        "rollback?to=soon",
        "rollback?to=0001-01-01T00:00%2B05:00",
        "search?q=a&source=%00",
        "reset?scope=project",
    ],
)
def test_a_bad_address_is_explained(visitor, page):
    answer = visitor.client.get(page)
    assert answer.status_code in (404, 422)
    assert 'role="alert"' in answer.text
    assert "openapi" not in answer.text


LINES = st.lists(st.sampled_from(["a", "b", "-- a/x", "++ b/x", "@@ -1,1 +1,1 @@", ""]), max_size=8)


@pytest.mark.no_database
@given(LINES, LINES)
def test_a_diff_shows_text_that_looks_like_its_headers(old, new):
    before, after = ("".join(f"{line}\n" for line in lines) for lines in (old, new))
    shown = diff_lines(unified("USER.md", before, after))
    kinds = [line.kind for line in shown]
    assert [line.text for line in shown if line.kind == "file"] == ["USER.md"] * (old != new)
    assert kinds.count("added") - kinds.count("removed") == len(new) - len(old)


@pytest.mark.no_database
@given(st.text("ab \r\n"), st.sampled_from(["", "\ufeff"]))
def test_saving_what_a_browser_sends_back_changes_nothing(text, mark):
    assert with_line_ends_of(mark + text, re.sub(r"\r\n|\r|\n", "\r\n", text)) == mark + text


@pytest.mark.no_database
def test_markdown_hides_no_words():
    source = "[a](javascript:go()) <!-- note --> &amp;\n\n[b]: http://pictures.test"
    shown = html.unescape(re.sub("</?p[^>]*>", "", as_typed(source)))
    assert shown.split() == source.split()
