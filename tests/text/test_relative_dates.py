from datetime import UTC, datetime

import pytest

from citemem.text.dates.relative import absolute_dates, valid_until

pytestmark = pytest.mark.no_database
WEDNESDAY = datetime(2025, 1, 15, 9, tzinfo=UTC)


@pytest.mark.parametrize(
    ("text", "dated"),
    [
        ("I moved yesterday.", "I moved on 14 January 2025."),
        ("Last month I joined Acme.", "In December 2024 I joined Acme."),
        ("I start next Friday.", "I start on 17 January 2025."),
        ("Vegan since last year.", "Vegan since 2024."),
        ("I quit two weeks ago.", "I quit in the week of 30 December 2024."),
        (
            "I owe Mia the forms by Friday.",
            "I owe Mia the forms by Friday 17 January 2025.",
        ),
        ("My exam is in 3 months.", "My exam is in April 2025."),
    ],
)
def test_a_relative_date_is_fixed_at_the_precision_said(text, dated):
    assert absolute_dates(text, WEDNESDAY) == dated


@pytest.mark.parametrize(
    "text",
    [
        "I always plan tomorrow in the evening.",
        "I learned Rust in two weeks.",
        "It is my last year at school.",
        "My notes are in today.md",
        "Timesheets are due by Friday.",
        "I read USA Today.",
    ],
)
def test_habits_durations_and_names_are_left_alone(text):
    assert absolute_dates(text, WEDNESDAY) == text


@pytest.mark.parametrize(
    ("text", "end"),
    [
        ("I'm based in Lisbon until March.", datetime(2025, 4, 1, tzinfo=UTC)),
        ("I'm on leave until 3 January.", datetime(2026, 1, 4, tzinfo=UTC)),
        ("I'm away until next Friday.", datetime(2025, 1, 18, tzinfo=UTC)),
        ("I lived there until March.", None),
        ("I work Monday through Friday.", None),
        ("I'm away until 31 February.", None),
    ],
)
def test_a_fact_that_names_its_end_expires_after_it(text, end):
    assert valid_until(text, WEDNESDAY) == end
