from datetime import UTC, datetime

import pytest

from citemem.text.dates.periods import find_periods
from citemem.text.times import to_micros

pytestmark = pytest.mark.no_database

WEDNESDAY = datetime(2026, 6, 17, 15, tzinfo=UTC)


def covers(query, day):
    at = to_micros(datetime.fromisoformat(f"{day}T12:00+00:00"))
    return any(period.fit(at) == 1 for period in find_periods(query, WEDNESDAY)[0])


@pytest.mark.parametrize(
    ("query", "inside", "outside"),
    [
        ("what did I cook yesterday", "2026-06-16", "2026-06-17"),
        ("last May", "2026-05-20", "2025-05-20"),
        ("last October", "2025-10-20", "2026-06-01"),
        ("in March", "2024-03-05", "2026-04-05"),
        ("on 3rd of Feb, 2025", "2025-02-03", "2025-02-04"),
        ("May 7, 2023", "2023-05-07", "2026-05-07"),
        ("August 2023", "2023-08-30", "2023-09-02"),
        ("2024-02-29", "2024-02-29", "2024-03-01"),
        ("29.12.2023", "2023-12-29", "2023-12-12"),
        ("two weeks ago", "2026-06-03", "2026-06-12"),
        ("a couple of days ago", "2026-06-15", "2026-06-10"),
        ("last Saturday", "2026-06-13", "2026-06-06"),
        ("last week", "2026-06-08", "2026-06-05"),
        ("the past three months", "2026-04-01", "2026-03-01"),
        ("last summer", "2025-07-20", "2026-06-10"),
        ("in 2021", "2021-11-11", "2022-01-05"),
    ],
)
def test_a_query_names_a_period(query, inside, outside):
    assert covers(query, inside)
    assert not covers(query, outside)


@pytest.mark.parametrize(
    "query", ["May I ask", "march on", "port 2020", "2023-13-45", "version 1.2.3", "00/00/2020"]
)
def test_what_only_looks_like_a_date_is_left_alone(query):
    assert find_periods(query, WEDNESDAY) == ([], query.lower())
