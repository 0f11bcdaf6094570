"""Times that a person types. They are in the browser's zone, as the pages show them."""

import re
from datetime import datetime, timedelta, timezone

from citemem.errors import InputError
from citemem.text.times import parse_moment

_DAY_MINUTES = 24 * 60
_CLOCK = re.compile(r"[ T]\d\d:\d\d(:\d\d)?( UTC)?$", re.IGNORECASE)


def read_moment(typed: str, offset: str, now: datetime) -> datetime:
    """Read an age or a time. A time includes all of its last minute or second, as it was shown."""
    moment = parse_moment(typed, now, _zone(offset))
    if clock := _CLOCK.search(typed.strip()):
        return moment.replace(second=moment.second if clock[1] else 59, microsecond=999_999)
    return moment


def end_of_day(typed: str, offset: str, now: datetime) -> datetime:
    return parse_moment(typed, now, _zone(offset)).replace(hour=23, minute=59, second=59)


def _zone(offset: str) -> timezone:
    """`offset` is in minutes east of UTC. A browser without scripts shows UTC, and sends none."""
    if not re.fullmatch(r"-?\d{1,4}", offset or "0") or abs(int(offset or 0)) >= _DAY_MINUTES:
        raise InputError("The time zone cannot be read. Reload the page and try again.")
    return timezone(timedelta(minutes=int(offset or 0)))
