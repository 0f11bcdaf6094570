import pytest

from citemem.gate.extract.traits import describe

pytestmark = pytest.mark.no_database


@pytest.mark.parametrize(
    ("text", "place"),
    [
        ("I'm allergic to peanuts.", ("user", "fact", "Health")),
        ("I live in Oslo.", ("user", "fact", "About")),
        ("We live in Oslo.", ("user", "fact", "About")),
        ("Use British spelling.", ("user", "preference", "Language and formats")),
        ("Stop using emoji in your replies.", ("soul", "preference", "Voice")),
        ("We always use pnpm in this repo.", ("memory", "fact", "Conventions")),
        ("We always use pnpm.", ("memory", "fact", "Conventions")),
        ("We use Python at work.", ("memory", "fact", "Facts")),
        ("We decided to keep billing on Postgres.", ("memory", "decision", "Decisions")),
        ("我是素食主义者。", ("user", "fact", "About")),
    ],
)
def test_a_fact_is_placed_by_what_it_is_about(text, place):
    traits = describe(text)
    assert (traits.target, traits.kind, traits.topic) == place


@pytest.mark.parametrize(
    ("text", "target"),
    [
        ("the db is on port 6543", "memory"),
        ("Use uv, not pip.", "memory"),
        ("I prefer tabs in this repo.", "memory"),
        ("I use Helix.", "user"),
        ("Prefers metric units.", "user"),
        ("Allergic to peanuts.", "user"),
        ("Keep your answers brief.", "soul"),
    ],
)
def test_in_a_project_only_what_is_about_the_person_leaves_it(text, target):
    assert describe(text, in_project=True).target == target


def test_a_rule_may_say_that_it_holds_everywhere():
    assert describe("In any repo, never force-push.").everywhere
    assert not describe("Use snake_case everywhere.").everywhere


def test_a_promise_is_an_open_loop():
    assert describe("I promised to send Mia the tax forms by Friday.").kind == "open_loop"
