"""A fact keeps the headings that it was written under."""

import pytest

from citemem.gate.extract import traits
from citemem.text.headings import AUTOMATIC_TOPICS, heading_paths


def edit(memory, change):
    memory.facts()
    path = memory.path("USER.md")
    path.write_text(change(path.read_text()))
    return [line.rpartition(" [")[0] for line in memory.context().splitlines() if "[#" in line]


def test_the_prompt_shows_every_heading_and_the_line_that_introduces_a_list(memory):
    text = """
## Familie
### Schwester
-\xa0Hat eine Nussallergie.
### Bruder
- Hat eine Nussallergie.
## Shop
Never touch:

- the billing tables
## Health
- Runs daily.
"""
    assert edit(memory, lambda old: old + text) == [
        "- Familie › Schwester: Hat eine Nussallergie.",
        "- Familie › Bruder: Hat eine Nussallergie.",
        "- Shop › Never touch: the billing tables",
        "- Runs daily.",
    ]


def test_a_fact_loses_a_heading_that_is_deleted(memory):
    edit(memory, lambda old: old + "\n## Never do\n- Push to main\n")
    assert edit(memory, lambda old: old.replace("## Never do\n", "")) == ["- Push to main"]


def test_the_users_own_fact_is_kept_apart_from_a_relatives(memory):
    edit(memory, lambda old: old + "\n## Sister\n### Health\n- Has asthma.\n")
    memory.remember("Has asthma.", target="user")
    assert edit(memory, str) == ["- Sister › Health: Has asthma.", "- Has asthma."]
    assert memory.path("USER.md").read_text().endswith("\n## Health\n\n- Has asthma.\n")


def test_a_typed_title_heads_its_lines_and_none_that_are_learned_later(memory):
    typed = "# Schwester\n\n## Gesundheit\n\n- Hat Asthma.\n"
    hers = "- Schwester › Gesundheit: Hat Asthma."
    assert edit(memory, lambda old: old.replace("# User\n", typed)) == [hers]
    memory.remember("I have hay fever.", target="user")
    assert f"{typed}\n# User\n\n## " in memory.path("USER.md").read_text()
    shown = edit(memory, lambda old: old + "- Needs glasses.\n")
    assert sorted(shown) == ["- I have hay fever.", "- Needs glasses.", hers]
    assert memory.path("USER.md").read_text().count("# User") == 1


def test_a_new_title_leaves_the_users_facts_their_own(memory):
    memory.remember("Has asthma.", target="user")
    assert edit(memory, lambda old: old.replace("# User", "# Rosa")) == ["- Has asthma."]
    memory.remember("Is allergic to wasps.", target="user")
    memory.remember("Drinks oolong.", target="user")
    text = memory.path("USER.md").read_text()
    assert "# User" not in text and text.count("## Health") == 1
    shown = edit(memory, lambda old: old + "- Hates dill.\n\n# Sister\n- Hates figs.\n")
    assert [line for line in shown if ":" in line] == ["- Sister: Hates figs."]


@pytest.mark.sqlite_only
def test_the_users_name_typed_with_the_first_lines_heads_none(memory):
    typed = "# Rosa\n- Name: Rosa Lind\n- Has asthma.\n"
    shown = edit(memory, lambda old: old.replace("# User\n", typed))
    assert sorted(shown) == ["- Has asthma.", "- Name: Rosa Lind"]


@pytest.mark.sqlite_only
def test_a_line_that_is_moved_under_a_relatives_title_is_hers(memory):
    edit(memory, lambda old: old.replace("# User\n", "# Sister\n\n# User\n- Has asthma.\n"))
    moved = edit(memory, lambda old: old.replace("# User\n", "") + "\n# User\n")
    assert moved == ["- Sister: Has asthma."]


@pytest.mark.no_database
@pytest.mark.parametrize(
    ("headings", "path"),
    [
        ([(1, "Nutzer"), (2, "Schwester")], ("Schwester",)),
        ([(1, "Memory"), (1, "Never do")], ("Never do",)),
        ([(1, "Never do")], ("Never do",)),
        ([(1, "User Profile")], ()),
        ([(1, "Schwester"), (2, "Gesundheit")], ("Schwester", "Gesundheit")),
        ([(1, "Profile of my sister")], ("Profile of my sister",)),
        ([(1, "Memories of Oma")], ("Memories of Oma",)),
        ([(1, "用户的妹妹")], ("用户的妹妹",)),
        ([(1, "Never keep in memory")], ("Never keep in memory",)),
        ([(1, "Memory: Oma")], ("Oma",)),
        ([(1, "Memory: shop-0a1b2c3d")], ()),
        ([(1, "🧠 Project Memory — /srv/shop")], ()),
        ([(1, "USER.md - About Your Human")], ()),
        ([(1, "MEMORY.md - Your Long-Term Memory")], ()),
        ([(1, "Sister"), (1, "User"), (2, "Sport")], ("Sport",)),
    ],
)
def test_only_a_title_is_left_out(headings, path):
    assert heading_paths([*headings, None])[-1] == path


@pytest.mark.no_database
def test_the_topics_that_we_choose_are_known_as_ours():
    assert set(traits._TOPICS) <= AUTOMATIC_TOPICS
