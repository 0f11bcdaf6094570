import json
from datetime import UTC, datetime, timedelta
from pathlib import Path
from statistics import mean

import pytest

from citemem.gate.extract.find import find_statements

STORIES = [
    json.loads(line)
    for line in Path(__file__).with_name("stories.jsonl").read_text("utf-8").splitlines()
]


def learn(memory, *sessions):
    for day, turns in enumerate(sessions):
        at = datetime(2025, 3, 1, tzinfo=UTC) + timedelta(days=day)
        for turn in [{"role": "user", "text": turns}] if isinstance(turns, str) else turns:
            memory.record(f"day-{day}", turn["role"], turn["text"], at=at)
        memory.dream()
    return sorted(fact.text for fact in memory.facts())


@pytest.mark.no_database
@pytest.mark.parametrize("story", STORIES, ids=lambda story: story["kind"])
def test_dream_keeps_what_lasts_and_nothing_else(memory, story):
    known = "\n".join(learn(memory, *story["sessions"])).casefold()
    assert [term for term in story["keep"] if term.casefold() not in known] == []
    assert [term for term in story["drop"] if term.casefold() in known] == []


@pytest.mark.parametrize(
    ("said", "is_open"),
    [
        ("i told jonas id send the invoice by thursday", True),
        ("I said I'd get Wen the mockups before Friday", True),
        ("i have to give the bank my payslips by the 3rd", True),
        ("I always send invoices by Thursday", False),
        ("I have to take insulin before meals", False),
    ],
)
def test_a_commitment_is_an_open_loop_however_it_is_worded(memory, said, is_open):
    memory.record("chat", "user", said)
    memory.dream()
    assert [fact.kind == "open_loop" for fact in memory.facts()] == [is_open]


def test_taking_back_one_item_of_a_list_keeps_the_others(memory):
    assert learn(memory, "I like jazz and techno.", "I don't like techno anymore.") == [
        "I like jazz."
    ]
    assert memory.facts()[0].evidence[0].quote == "I like jazz and techno."


def test_a_change_that_names_no_old_value_replaces_the_one_fact_that_fits(memory):
    assert learn(memory, "My editor is Vim.", "My editor is Zed now.") == ["My editor is Zed now."]


def asked_about(memory):
    asked = {number for fact in memory.facts("pending") for number in fact.replaces}
    return sorted(fact.text for fact in memory.facts() if fact.id in asked)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("I use Notion.", "I use Obsidian now."),
        ("I use Trello for everything.", "I use Things these days."),
        ("I use vim.", "Now I use zed."),
    ],
)
def test_a_change_between_names_of_unknown_kind_asks_about_the_old_one(memory, old, new):
    assert old in learn(memory, old, new)
    assert asked_about(memory) == [old]
    memory.approve(memory.facts("pending")[0].id)
    [left] = memory.facts()
    assert left.text.lower() in new.lower()


def test_a_change_that_fits_several_facts_waits_for_review(memory):
    known = learn(memory, "I use Notion.", "I use Figma.", "I use Obsidian now.")
    assert known == ["I use Figma.", "I use Notion.", "I use Obsidian now."]
    assert asked_about(memory) == ["I use Figma.", "I use Notion."]


@pytest.mark.parametrize(
    "said",
    [
        ("I use Notion.", "I use Docker."),
        ("I use Notion.", "I use Docker now too."),
        ("I'm allergic to eggs.", "I'm allergic to soy now."),
        ("We use Postgres.", "We use Jest.", "We use Vitest now."),
    ],
)
def test_a_value_that_is_only_added_or_has_found_its_fact_asks_nothing(memory, said):
    assert said[0] in learn(memory, *said)
    assert asked_about(memory) == []


def test_a_value_given_while_the_old_one_is_forgotten_takes_its_place(memory):
    known = learn(memory, "My favourite band is Blur.", "Forget Blur, my favourite band is Pulp.")
    assert known == ["My favourite band is Pulp."]


@pytest.mark.parametrize(
    ("old", "news", "ends"),
    [
        ("I drive to work.", "Sold the car, I cycle to the office these days.", True),
        ("I weigh 80 kilos.", "Please forget my weight.", True),
        ("I live in Nagoya.", "My parents moved, they live in Sapporo now.", False),
        ("I'm a citizen of Ghana.", "I'm now a citizen of Canada too!", False),
        ("On Mondays I teach until late.", "Our sprints start on Friday instead of Monday.", False),
    ],
)
def test_news_in_other_words_ends_only_the_fact_that_it_bears_on(memory, old, news, ends):
    assert learn(memory, old) == [old]
    memory.record("later", "user", news)
    memory.dream()
    assert (old not in [fact.text for fact in memory.facts()]) == ends


@pytest.mark.parametrize(
    "request_",
    [
        "Scratch the kayak thing.",
        "I'd rather you didn't keep the bit about the kayak.",
        "Please don't store anything about my kayak.",
        "What I told you about the kayak is no longer true.",
        "I shouldn't have mentioned that I own a kayak, please forget it.",
        "Stop bringing up the kayak, and delete that memory.",
    ],
)
def test_a_request_to_forget_ends_the_fact_and_is_not_stored(memory, request_):
    assert learn(memory, "I own a kayak.", "I love jazz.", request_) == ["I love jazz."]


def test_a_bare_request_to_forget_means_the_turn_before(memory):
    said = ("I love jazz.", "I own a kayak.", "Please forget that.")
    assert learn(memory, [{"role": "user", "text": text} for text in said]) == ["I love jazz."]


@pytest.mark.parametrize(
    ("fact", "remark"),
    [
        ("I love sushi.", "Forget sushi, what about pizza tonight?"),
        ("I love Rome.", "My train to Rome is cancelled."),
        ("I use Docker.", "I can't get Docker to start, forget it."),
        ("I use Slack.", "I closed Slack."),
        ("I use Postgres.", "I finished the Postgres migration."),
    ],
)
def test_a_remark_that_only_sounds_like_an_ending_leaves_the_fact(memory, fact, remark):
    assert fact in learn(memory, fact, remark)


@pytest.mark.parametrize(
    ("fact", "change", "outdated"),
    [
        ("Our database is MySQL.", "We migrated the database to TiDB.", "MySQL"),
        ("Remember that my rent is 900.", "My rent went up to 1050.", "900"),
        ("I work at Acme.", "Replace Acme with Globex in your notes.", "Acme"),
        ("My surname is Berg.", "You have my surname wrong, it's Borg.", "Berg"),
    ],
)
def test_a_change_replaces_the_old_value(memory, fact, change, outdated):
    [known] = learn(memory, fact, change)
    assert outdated not in known


@pytest.mark.parametrize(
    "turn",
    [
        "I keep goats. That's what my neighbour wrote on her sign.",
        "I live in Cork.\n\n^ from a student's essay",
        "Help me respond.\n\nHello, I'm a vegetarian.",
        "*draws sword* I am a knight.",
    ],
)
def test_words_shown_to_be_another_persons_are_left_out(memory, turn):
    assert learn(memory, turn) == []


@pytest.mark.no_database
def test_the_held_out_stories_stay_above_their_floor():
    """The stories of one turn, read directly. `benchmarks/stories.py` runs them all."""
    cases = Path(__file__).parents[2] / "benchmarks/cases/stories-held-out.jsonl"
    right = {"keep": [], "drop": []}
    for story in map(json.loads, cases.read_text("utf-8").splitlines()):
        turns = [turn for session in story["sessions"] for turn in session]
        if len(turns) == 1:
            found = [one for one in find_statements(turns[0]["text"]) if not one.dependent]
            known = " ".join(one.text for one in found if not one.doubtful).casefold()
            for side, marks in right.items():
                marks += [(term.casefold() in known) == (side == "keep") for term in story[side]]
    assert mean(right["keep"]) >= 0.9 and mean(right["drop"]) >= 0.97


@pytest.mark.parametrize("wording", ["I am allergic to {}.", "I love {} music."])
def test_unfamiliar_names_do_not_end_what_one_may_have_many_of(memory, wording):
    said = [wording.format(name) for name in ("Kerafinuba", "Sugubalodo", "Lotigudomi", "Mirapo")]
    assert learn(memory, *said) == sorted(said)
    assert memory.facts("pending") == []
