"""The dashboard in a real Chromium."""

import shutil

import pytest
from playwright.sync_api import expect, sync_playwright
from talking import say, teach, texts

from citemem.actions.editing import correct, remember
from citemem.learn.guidance import own_guidance
from citemem.store.workspace import Workspace
from citemem.web.pages import dreaming

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
pytestmark = [
    pytest.mark.skipif(not CHROMIUM, reason="needs Chromium on PATH: apt install chromium"),
    # The other files here cover the pages on both databases.
    pytest.mark.sqlite_only,
]

PAGES = ("memory?fact=1", "files", "editor", "timeline", "dreams", "dreams/1", "search?q=live")
PAGES += ("context", "skills", "usage", "settings", "rollback?to=1h", "facts/1/erase")
PAGES += ("session?name=chat", "work")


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
    page, faults = browser.new_page(timezone_id="Asia/Kolkata", has_touch=True), []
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


def visit(page, address):
    page.goto(f"{page.url.partition('/ui/')[0]}/ui/default/{address}")


def declining(page):
    """Answer no to every question, and give the list that they are added to."""
    asked = []
    page.on("dialog", lambda question: (asked.append(question.message), question.dismiss()))
    return asked


def test_a_wrong_fact_is_found_traced_corrected_and_restored(page, ws):
    assert "key=" not in page.url
    with page.expect_event("load"):
        page.keyboard.press("/")
    page.get_by_role("searchbox").fill("berlin")
    follow(page.locator("#results a.item", has=page.locator(".tag.fact")))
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

    page.once("dialog", lambda question: question.accept())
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


def test_a_dream_is_run_followed_and_reviewed(page, ws, monkeypatch):
    monkeypatch.setattr(dreaming, "_WAIT_SECONDS", 0)
    say(ws, "I am allergic to peanuts. I work as a nurse.")
    follow(page.get_by_role("link", name="Settings"))
    page.get_by_role("switch", name="Review everything").click()
    expect(page.get_by_role("switch", name="Review everything")).to_be_checked()

    follow(page.get_by_role("link", name="Dreams"))
    button(page, "Dream now").click()
    expect(page.locator(".proposal")).to_have_count(2, timeout=60_000)
    expect(page.locator("[data-poll]")).to_have_count(0)
    visit(page, "dreams/2")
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


def test_review_takes_one_decision_for_a_double_tap_and_keeps_focus_and_wording(page, ws, dreamt):
    dreamt(
        *(f"I {verb}." for verb in ("sail", "row", "swim", "ski", "knit", "bake", "sing")),
        pending="doubtful",
    )
    visit(page, "dreams")
    asked, cards = declining(page), page.locator(".proposal")
    box = button(cards.first, "Apply").bounding_box()
    page.evaluate("window.setTimeout = () => 0")  # However slow the machine, the taps are quick.
    page.touchscreen.tap(box["x"] + 9, box["y"] + 9)
    expect(cards).to_have_count(6)
    page.touchscreen.tap(box["x"] + 9, box["y"] + 9)

    expect(page.locator("#proposal-3")).to_be_focused()
    page.keyboard.type("eSurely: ")
    page.keyboard.press("Escape")
    page.keyboard.type("d")
    page.keyboard.type("jxja")
    expect(cards).to_have_count(5)
    expect(page.locator("#proposal-6")).to_be_focused()
    page.keyboard.type("xD")
    expect(cards).to_have_count(3)
    expect(page.locator("#wording-3")).to_have_value("Surely: I row.")
    assert asked == ["Discard what you typed?"]
    assert texts(ws)[1:] == ["I sail.", "I ski."]
    assert texts(ws, "discarded") == ["I swim.", "I knit."]


def test_a_correction_is_not_closed_without_a_question(page):
    page.set_viewport_size({"width": 360, "height": 740})
    visit(page, "memory?fact=1")
    asked, correction = declining(page), page.get_by_label("Not right?")
    correction.fill("I live in 東")
    correction.dispatch_event("keydown", {"key": "Escape", "isComposing": True})
    button(page, "Vivid").click()
    expect(button(page, "Vivid")).to_have_attribute("aria-pressed", "true")
    assert asked == []
    for close in (lambda: correction.press("Escape"), lambda: page.touchscreen.tap(60, 70)):
        with page.expect_event("dialog"):
            close()
    expect(correction).to_have_value("I live in 東")


def test_guidance_survives_a_switch_a_new_sign_in_and_a_slip(page, ws, served):
    visit(page, "settings")
    asked, guidance = declining(page), page.get_by_label("Dream’s guidance")
    guidance.fill("Keep recipes.")
    page.get_by_role("switch", name="Review everything").click()
    expect(page.get_by_role("switch", name="Review everything")).to_be_checked()

    served.site.tokens.sign_out_browsers()
    button(page, "Save the guidance").click()
    expect(page.get_by_role("alert")).to_contain_text("signed out")
    page.context.request.get(served.link())
    button(page, "Save the guidance").click()
    button(page, "Bring back the default").click()
    assert (len(asked), own_guidance(ws)) == (1, "Keep recipes.\n")


def test_the_timelines_time_is_the_one_that_rollback_reads(page):
    visit(page, "timeline")
    shown = page.locator(".change time").first.inner_text()
    visit(page, "rollback")
    page.get_by_role("textbox").fill(shown)
    button(page, "Preview").click()
    expect(page.get_by_role("heading", name=f"Back to {shown}")).to_be_visible()
    expect(page.locator("main")).to_contain_text("Nothing has happened since then.")


def test_the_agents_view_drops_its_error_once_the_value_is_mended(page):
    visit(page, "context")
    page.get_by_role("spinbutton").fill("1e3")
    expect(page.get_by_role("alert")).to_contain_text("whole number")
    page.get_by_role("spinbutton").fill("1000")
    expect(page.get_by_role("alert")).to_have_count(0)


def test_a_ticked_match_joins_the_preview_and_a_reload_offers_no_second_erasure(page, ws):
    correct(ws, 1, "I live in Quillfeather.")
    visit(page, "erase?fact=2")
    page.locator("[name=also][value=f1]").check()
    expect(page.locator("#going del")).to_have_count(2)
    button(page, "Erase for good").click()
    expect(page.get_by_role("heading", name="#2 is erased")).to_be_visible()
    page.reload()
    expect(button(page, "Erase for good")).to_have_count(0)
    assert "/changes/" in page.url and texts(ws, None) == []
