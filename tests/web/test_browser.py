"""The dashboard in a real Chromium."""

import shutil

import pytest
from playwright.sync_api import expect, sync_playwright
from talking import say, teach, texts

from citemem.actions.editing import remember
from citemem.store.workspace import Workspace

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="needs Chromium on PATH: apt install chromium")

PAGES = ("memory?fact=1", "files", "editor", "timeline", "dreams", "dreams/1", "search?q=live")
PAGES += ("context", "skills", "usage", "settings", "rollback?to=1h", "facts/1/erase")


@pytest.fixture(scope="module")
def browser():
    offline = [
        "--disable-background-networking",
        "--host-resolver-rules=MAP * ^NOTFOUND, EXCLUDE 127.0.0.1",
    ]
    expect.set_options(timeout=20_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=offline)


@pytest.fixture
def ws(home):
    with Workspace(home) as workspace:
        teach(workspace, "Hello there! I live in Berlin. Which museums are open?")
        yield workspace


@pytest.fixture
def page(browser, served, ws):
    """Signed in. A script's error, a breach of the policy or a request elsewhere fails the test."""
    page, faults = browser.new_page(), []
    page.on("pageerror", faults.append)
    page.on("console", lambda line: "Content Security" in line.text and faults.append(line.text))
    page.on("request", lambda sent: sent.url.startswith(served.url) or faults.append(sent.url))
    page.goto(served.link())
    yield page
    page.context.close()
    assert faults == []


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def follow(link):
    """Until the next page has loaded, a field may be half read and htmx has not started."""
    with link.page.expect_event("load"):
        link.click()


def test_a_wrong_fact_is_found_traced_corrected_and_restored(page, ws):
    assert "key=" not in page.url
    with page.expect_event("load"):
        page.keyboard.press("/")
    page.get_by_role("searchbox").fill("berlin")
    follow(page.locator("#results a", has=page.locator(".tag.fact")))
    expect(page.locator("#panel mark")).to_have_text("I live in Berlin.")
    expect(page.locator("#panel .turn")).to_contain_text("Which museums are open?")

    page.get_by_label("Not right?").fill("I live in Izmir.")
    button(page, "Correct").click()
    expect(page.locator(".line")).to_contain_text("I live in Izmir.")
    assert texts(ws) == ["I live in Izmir."]

    follow(page.get_by_role("link", name="Timeline"))
    follow(page.get_by_role("link", name="Undo…").first)
    expect(page.locator(".diff ins")).to_have_text("- I live in Berlin.")
    button(page, "Undo this change").click()
    expect(page.get_by_role("status")).to_contain_text("Undone.")
    assert page.url.endswith("/timeline")
    assert texts(ws) == ["I live in Berlin."]


def test_the_keyboard_opens_a_line_and_a_refusal_keeps_what_was_typed(page, ws):
    page.keyboard.press("j")
    page.keyboard.press("Enter")
    expect(page.locator("#panel")).to_be_focused()
    page.keyboard.press("Escape")
    expect(page.locator("#panel.idle")).to_be_visible()
    expect(page.locator("#fact-1")).to_be_focused()

    page.keyboard.press("Enter")
    typed = "My key is sk-" + "aB3" * 16
    page.get_by_label("Not right?").fill(typed)
    page.keyboard.press("Control+Enter")
    expect(page.get_by_role("alert")).to_contain_text("secret")
    expect(page.get_by_label("Not right?")).to_have_value(typed)
    assert page.url.endswith("fact=1")

    button(page, "Forget").click()
    expect(page.locator(".line")).to_have_count(0)
    button(page, "Undo").click()
    expect(page.locator(".line")).to_have_count(1)


def test_keys_work_the_moment_a_page_has_loaded(page):
    page.add_init_script("window.setTimeout = () => 0")  # A busy browser serves keys before timers.
    page.reload()
    page.keyboard.press("j")
    page.keyboard.press("Enter")
    expect(page.locator("#panel")).to_be_focused()
    page.keyboard.press("Escape")
    expect(page.locator("#fact-1")).to_be_focused()


def test_a_dream_is_run_and_reviewed(page, ws):
    say(ws, "I am allergic to peanuts. I work as a nurse.")
    follow(page.get_by_role("link", name="Settings"))
    page.get_by_role("switch", name="Review everything").click()
    expect(page.get_by_role("switch", name="Review everything")).to_be_checked()

    follow(page.get_by_role("link", name="Dreams"))
    button(page, "Dream now").click()
    expect(page.locator(".toast")).to_contain_text("Dream")
    with ws.db.lock("dream", 60):
        pass  # On a slow machine the run outlives the request.
    page.goto(page.url.partition("/dreams")[0] + "/dreams/2")
    expect(page.locator(".proposal")).to_have_count(2)
    expect(page.locator(".trace")).to_contain_text("Every write is held for review.")
    button(page.locator(".proposal", has_text="peanuts"), "Apply").click()
    expect(page.locator(".proposal")).to_have_count(1)
    button(page, "Discard").click()
    expect(page.locator(".proposal")).to_have_count(0)
    assert texts(ws) == ["I live in Berlin.", "I am allergic to peanuts."]


def test_a_stale_save_is_merged_and_shown_before_it_is_saved(page, ws):
    follow(page.get_by_role("link", name="Edit"))
    source = page.get_by_role("textbox")
    draft = source.input_value() + "- I sail.\n"
    source.fill(draft)
    remember(ws, "I row.")

    button(page, "Save").click()
    expect(page.locator(".conflict ins", has_text="I sail.")).to_be_visible()
    assert all(line in source.input_value() for line in ("- I sail.\n", "- I row.\n"))
    assert "I sail." not in texts(ws)

    button(page, "Save").click()
    expect(page.get_by_role("status")).to_contain_text("Saved USER.md.")
    assert sorted(texts(ws)) == ["I live in Berlin.", "I row.", "I sail."]


def test_markup_stays_text_and_every_page_fits_a_phone(page, ws, served):
    markup = "<script>window.ran=1</script><img src=x onerror='window.ran=1'>" + "x" * 200
    page.get_by_label("A new fact").fill(f"I like {markup} ![a](http://127.0.0.1:1/a.png)")
    button(page, "Remember").click()
    expect(page.locator(".line[aria-current]")).to_contain_text(markup)

    page.set_viewport_size({"width": 360, "height": 740})
    for address in PAGES:
        assert page.goto(f"{served.url}/ui/default/{address}").ok
        assert page.locator("main img, main script").count() == 0
        assert page.evaluate("[window.ran, document.documentElement.scrollWidth]") == [None, 360]
