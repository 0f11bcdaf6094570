import pytest
from hypothesis import given
from hypothesis import strategies as st

from citemem.gate.support.claims import first_person

pytestmark = pytest.mark.no_database


@pytest.mark.parametrize(
    ("claim", "expected"),
    [
        ("The user lives in Oslo.", "I live in Oslo."),
        ("User prefers tabs", "I prefer tabs"),
        ("Works at Acme and is vegan.", "I work at Acme and am vegan."),
        ("No longer studies law.", "I no longer study law."),
        ("Doesn't eat meat.", "I don't eat meat."),
        ("Moved to Ghent.", "I moved to Ghent."),
        ("Coaches a football team.", "I coach a football team."),
        ("The user's sister loves her job.", "My sister loves her job."),
        ("Drives his wife to her office.", "I drive my wife to her office."),
        ("Wants the assistant to ask first.", "I want you to ask first."),
        ("Marek covers for the user on Fridays.", "Marek covers for me on Fridays."),
        ("Ines teaches her son herself.", "I teach my son myself."),
        ("The user is called Ines.", "I am called Ines."),
    ],
)
def test_a_claim_is_put_as_the_user_would_say_it(claim, expected):
    assert first_person(claim, "Ines Duarte") == expected


@pytest.mark.parametrize(
    "claim",
    [
        "I live in Oslo.",
        "Never push to main.",
        "Tests run with pytest.",
        "Plans are kept in docs/.",
        "User accounts are stored in LDAP.",
        "Emily lives in Oslo.",
        "Is it raining?",
        "我住在上海",
    ],
)
def test_other_words_are_left_alone(claim):
    assert first_person(claim) == claim


@given(st.text(), st.text())
def test_any_claim_and_name_can_be_read(claim, speaker):
    assert bool(first_person(claim, speaker)) == bool(claim.split())
