import pytest

from citemem.gate.statements.traits import describe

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
    assert traits.about_project == (traits.target == "memory")
