"""Reading memory files, before the gate sees them."""

from pathlib import PurePosixPath

import pytest

from citemem.importers.notes.layout import kind_of, project_folder
from citemem.importers.notes.read import read_log, read_notes
from citemem.importers.source import Source

pytestmark = pytest.mark.no_database


def source(path):
    return Source(path, PurePosixPath(path), 0, open=None)


def notes(text, path="/agent/USER.md", beside=()):
    places = {PurePosixPath(path).with_name(name) for name in beside}
    return [note.text for note in read_notes(source(path), text, places)]


def test_a_half_filled_template_gives_only_what_was_filled_in():
    text = """# About you

_Fill this in as you learn._

This file tells the agent who it works for.

- **Name**: Ada (she/her)
- **City**: (your city, e.g. Oslo (Norway))
- **Pronouns:** _(optional)_
- **Team:**
- Editor: TBD
-

## Tone

- [x] Casual
- [ ] Formal

## Hobbies

(What you do for fun)

---

*Written by the agent.*
"""
    assert notes(text) == ["Name: Ada (she/her)", "Tone: Casual"]


def test_a_fragment_takes_the_label_that_it_stands_under():
    text = """## Interests
- Bees
- Tools:
  - vim
- **Shop**
  - Runs on port 8080
- Allergic to peanuts.
  - Carries an EpiPen.

Never touch:

1. the billing tables

| Setting | Value |
|---|---|
| Shell | fish |
| Font | |
"""
    assert notes(text) == [
        "Interests: Bees",
        "Tools: vim",
        "Shop: Runs on port 8080",
        "Allergic to peanuts.",
        "Carries an EpiPen.",
        "Never touch: the billing tables",
        "Shell: fish",
    ]


def test_wrapped_lines_are_joined_and_separate_lines_are_not():
    text = "Name: Ada\nCity: Oslo\nShe keeps bees,\nmostly for wax.\nShe cycles to work."
    assert notes(text) == [
        "Name: Ada",
        "City: Oslo",
        "She keeps bees, mostly for wax.",
        "She cycles to work.",
    ]


def test_hermes_entries_may_span_lines_and_hold_the_separator():
    text = "Reads § 12 often\n§\nDeploys:\n- build\n- ship\n§\n"
    assert notes(text) == ["Reads § 12 often", "Deploys: - build - ship"]


def test_openclaws_markers_and_scores_are_stripped():
    text = "<!-- promotion:a.md:1:2 -->\n- Backups run nightly. [score=0.86 recalls=0 source=a.md]"
    assert notes(text, "/w/MEMORY.md") == ["Backups run nightly."]


def test_a_heading_with_no_body_may_be_a_note():
    text = "## Always use pnpm here\n## Important Notes\n## Open questions\n## Build\n"
    text += "- Run make first."
    assert notes(text, "/w/MEMORY.md") == ["Always use pnpm here", "Run make first."]


def test_a_fact_in_its_own_file_is_whole_and_its_index_line_is_dropped():
    fact = (
        "---\nname: tests\ntype: feedback\n---\n\nUse a real database.\n\n**Why:** mocks hid a bug."
    )
    index = "- [Tests](tests.md) — no mocks\n- [Gone](gone.md) — Releases are on Fridays"
    assert notes(fact, "/memory/tests.md") == ["Use a real database. Why: mocks hid a bug."]
    assert notes(index, "/memory/MEMORY.md", ["tests.md"]) == ["Releases are on Fridays"]


def test_an_entry_too_long_for_one_fact_is_split_and_not_clipped():
    text = " ".join(f"Shelf {number} holds the jars." for number in range(200))
    assert " ".join(notes(text)) == text
    assert len(notes(text)) == 200


def test_a_history_file_has_an_entry_for_each_time_stamp():
    text = "# History\n[2026-03-01 09:30] Fixed it.\n\nTwice.\n[2026-03-02 10:00] [RAW] 2 messages"
    (entry,) = read_log(source("/memory/HISTORY.md"), text)
    assert (entry.text, entry.at.hour, entry.line) == ("Fixed it.\n\nTwice.", 9, 2)


@pytest.mark.parametrize(
    ("path", "kind"),
    [
        ("/w/user.MD", "facts"),
        ("/w/memory/topic.md", "facts"),
        ("/w/memory/2026-03-01.md", "log"),
        ("/w/memory/shop-0123abcd/sessions/a.md", "log"),
        ("/w/memory/history.jsonl", "history"),
        ("/w/memory/DREAMS.md", None),
        ("/w/AGENTS.md", None),
        ("/w/HISTORY.md", None),
    ],
)
def test_a_files_place_tells_what_it_is(path, kind):
    assert kind_of(PurePosixPath(path), {PurePosixPath(path), PurePosixPath("/other")}) == kind


def test_a_projects_folder_is_told_from_the_path_or_the_title(tmp_path):
    shop = tmp_path / "my.shop-2"
    shop.mkdir()
    flat = "".join(letter if letter.isalnum() else "-" for letter in str(shop))
    assert project_folder(PurePosixPath(f"/c/projects/{flat}/memory/MEMORY.md")) == str(shop)
    assert project_folder(PurePosixPath("/code/shop/.craft/memory/MEMORY.md")) == "/code/shop"
    assert (
        project_folder(PurePosixPath("/m/MEMORY.md"), "# Project Memory — /code/a\n") == "/code/a"
    )


def test_an_entry_about_someone_else_keeps_its_subject():
    text = """## Habits
- Walks with Mira on Sundays.
## Mira
- Is allergic to wasps.
## People
### Tomas
- Lost his job in May.
- I owe him a call.
"""
    assert notes(text) == [
        "Walks with Mira on Sundays.",
        "Mira: Is allergic to wasps.",
        "Tomas: Lost his job in May.",
        "I owe him a call.",
    ]


def test_one_label_under_two_headings_is_told_apart():
    text = "## Staging\n- Port: 8080\n- Owner: me\n## Live\n- Port: 443"
    assert notes(text) == ["Staging: Port: 8080", "Owner: me", "Live: Port: 443"]
