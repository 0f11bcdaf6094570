"""Reading memory files, before the gate sees them."""

from pathlib import PurePosixPath

import pytest

from citemem.actions.importing import import_path
from citemem.importers.notes.layout import kind_of
from citemem.importers.notes.logs import read_log
from citemem.importers.notes.read import read_notes
from citemem.importers.source import Source
from citemem.text.headings import with_heading

pytestmark = pytest.mark.no_database


def source(path):
    return Source(path, PurePosixPath(path), 0, open=None)


def notes(text, path="/agent/USER.md", beside=()):
    places = {PurePosixPath(path).with_name(name) for name in beside}
    return [note.text for note in read_notes(source(path), text, places)]


def shown(text, path="/agent/USER.md"):
    return [with_heading(n.topic, n.text) for n in read_notes(source(path), text, ())]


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
        "Allergic to peanuts: Carries an EpiPen.",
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
        ("/w/AGENTS.md", "facts"),
        ("/w/.cursor/rules/api/style.mdc", "facts"),
        ("/w/memories/raw_memories.md", None),
        ("/w/HISTORY.md", None),
    ],
)
def test_a_files_place_tells_what_it_is(path, kind):
    assert kind_of(PurePosixPath(path), {PurePosixPath(path), PurePosixPath("/other")}) == kind


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("# Nutzer\n## Familie\n### Ida\n- Ist in Kassel.", ["Familie › Ida: Ist in Kassel."]),
        ("Never do\n--------\n\n• Push to main", ["Never do: Push to main"]),
        ("**Jamais**\n\n-\xa0pousser sur main", ["Jamais: pousser sur main"]),
        ("# User Profile\n- 每周去游泳\n## 姐姐\n- 对花生过敏", ["每周去游泳", "姐姐: 对花生过敏"]),
        ("## A\n- Port: 80\n## B\n- Port: 80", ["A: Port: 80", "B: Port: 80"]),
        ("| Do | Avoid |\n|-|-|\n| const | var |", ["Do: const; Avoid: var"]),
        ("- [ ] Move to Oslo\n  - Rents a flat there", []),
        (
            "- Report (ID: 7)\n  - Runs:\n    - at six",
            ["Report (ID: 7)", "Report (ID: 7): Runs: at six"],
        ),
    ],
)
def test_an_entry_keeps_its_headings_and_parents(text, expected):
    assert shown(text) == expected


@pytest.mark.parametrize(
    ("title", "path", "kept"),
    [
        ("Schwester", "/agent/MEMORY.md", "Schwester › "),
        ("Schwester", "/agent/USER.md", "Schwester › "),
        ("Mit Kunden", "/agent/SOUL.md", "Mit Kunden › "),
        ("SOUL.md - Who You Are", "/agent/SOUL.md", ""),
        ("Long-term Memory", "/agent/MEMORY.md", ""),
        ("Agents", "/r/AGENTS.md", ""),
    ],
)
def test_a_title_over_sections_goes_only_if_it_names_the_file(title, path, kept):
    text = f"# {title}\n## Gesundheit\n- Hat Asthma."
    assert shown(text, path) == [f"{kept}Gesundheit: Hat Asthma."]


@pytest.mark.parametrize(
    ("title", "name", "is_kept"),
    [
        ("Jane Okafor", "", False),
        ("Rosa's Profile", "- **Name:** Rosa", False),
        ("Über mich", "", False),
        ("Meine Schwester", "", True),
        ("Sister Ida", "- Name: Ida", True),
        ("Ida", "- My daughter's name is Ida.", True),
    ],
)
def test_the_users_own_name_is_no_heading(title, name, is_kept):
    entry = shown(f"# {title}\n{name}\n- Has asthma.", "/agent/USER.md")[-1]
    assert entry == f"{title}: " * is_kept + "Has asthma."


def test_a_file_on_one_subject_lends_its_title_or_its_name():
    assert shown("- Has asthma.", "/memory/ida.md") == ["ida: Has asthma."]
    assert shown("# Ida\n## Sport\n- Rows.", "/memory/a.md") == ["Ida › Sport: Rows."]


def test_a_rule_keeps_the_files_that_it_applies_to():
    rule = (
        "---\ndescription: Python\nglobs: *.py\nalwaysApply: false\n---\n- Prefer plain functions."
    )
    assert shown(rule, "/r/.cursor/rules/a.mdc") == ["For *.py: Prefer plain functions."]
    listed = '---\npaths:\n  - "api/**"\n  - "db/**"\n---\n@base.md\n\nLog each call.'
    assert shown(listed, "/r/.claude/rules/a.md") == ["For api/**, db/**: Log each call."]
    assert shown("## Gemini Added Memories\n- Is left-handed.", "/GEMINI.md") == ["Is left-handed."]


def test_what_openclaws_dreaming_promoted_is_left_out():
    text = """## Rules
- Ask before sending.
## Promoted From Short-Term Memory (2026-05-03)
- tail -f the.log [score=0.8 source=a.md]
## Promoted From Short-Term Memory (2026-05-04)
<!-- openclaw-memory-promotion:memory:memory/2026-04-26.md:3:5 -->
- Inbox was clear at noon. [score=0.8 source=a.md]
  And at one.
- Was added by hand.
"""
    assert shown(text, "/w/MEMORY.md") == ["Rules: Ask before sending.", "Was added by hand."]


def test_codex_groups_keep_their_folder_and_lose_their_bookkeeping():
    text = """# Task Group: Shop billing

scope: Billing work.
applies_to: cwd=/code/my shop (and /code/docs); reuse_rule=this checkout

## Task 1: Fix the rounding of totals, success

### rollout_summary_files

- rollout_summaries/a.md (cwd=/code/my shop, thread_id=1)

### keywords

- cents, rounding

## User preferences

- Wants one commit for each fix [Task 1][Task 2]

# Task Group: Mail
applies_to: cwd=any; reuse_rule=always
- Drafts are never sent.
"""
    found = read_notes(source("/memories/MEMORY.md"), text, ())
    assert [(note.topic, note.text, note.folder, note.line) for note in found] == [
        ("Shop billing › User preferences", "Wants one commit for each fix", "/code/my shop", 18),
        ("Mail", "Drafts are never sent.", None, 22),
    ]
    summary = (
        "v1\n\n## Tips\n- Keep diffs small.\n## What's in Memory\n### shop\n- desc: Billing work"
    )
    assert shown(summary, "/memories/memory_summary.md") == ["Tips: Keep diffs small."]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("# Things you must never do\n- Push to main", ["Things you must never do: Push to main"]),
        ("# Never do\n## Git\n- Push to main", ["Never do › Git: Push to main"]),
        ("# Notes on my sister\n- Has bad asthma.", ["Notes on my sister: Has bad asthma."]),
        ("**Never:**\n\nPush it.\n\nEdit it.", ["Never: Push it.", "Never: Edit it."]),
        ("## Tasks\n- [x] Migrate orders", ["Tasks: Migrate orders (ticked)"]),
        (
            "- Open it with `<!--`\n- End it with `-->`",
            ["Open it with `<!--`", "End it with `-->`"],
        ),
    ],
)
def test_an_entry_keeps_what_turns_its_meaning(text, expected):
    assert shown(text, "/agent/MEMORY.md") == expected


def test_each_line_that_is_taken_for_a_templates_is_reported(ws, tmp_path):
    file = tmp_path / "MEMORY.md"
    file.write_text("- [ ] Rotate the key\n\n*No deploys on Friday.*\n\n- Owner: unknown\n")
    assert [skip.line for skip in import_path(ws, file, dry_run=True).skipped] == [1, 3, 5]
