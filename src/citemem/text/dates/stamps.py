"""Times, however a file spells them."""

import re
from contextlib import suppress
from datetime import UTC, datetime, timedelta

from citemem.errors import InputError
from citemem.text.dates import month_number

_CLOCK = re.compile(
    r"(?i)(?:[ ,T]|\bat)+(\d{1,2}):(\d\d)(:\d\d(?:[.,]\d+)?)? ?(?:([AP])\.?M\.?)?"
    r" ?(Z|UTC|GMT)? ?([+-]\d\d(?::?\d\d)?)?$"
)


def read_time(value: object, *, local: bool = False) -> datetime | None:
    """A date, or a count since 1970. With no zone it is in UTC or, if `local`, this machine's."""
    if value is None or (isinstance(value, str) and not value.strip()):
        return None
    try:
        moment = _from_text(" ".join(value.split())) if isinstance(value, str) else _count(value)
        if moment.tzinfo is None:
            moment = moment.astimezone() if local else moment.replace(tzinfo=UTC)
        if 1900 < moment.year < 9000:
            return moment
    except (ValueError, OverflowError, OSError):
        pass
    raise InputError(f"cannot read the time {_shown(value)}; write it as 2026-03-01T14:00:00Z")


def _shown(value: object) -> str:
    return repr(value[:40]) if isinstance(value, str) else f"given as {type(value).__name__}"


def _count(value: object) -> datetime:
    if isinstance(value, bool) or not isinstance(value, int | float):
        raise ValueError(value)
    seconds = float(value)
    for _ in ("milliseconds", "microseconds", "nanoseconds"):
        if seconds > 1e11:
            seconds /= 1000
    # On Windows, `fromtimestamp` refuses times before 1970.
    return datetime(1970, 1, 1, tzinfo=UTC) + timedelta(seconds=seconds)


def _from_text(text: str) -> datetime:
    if len(text) > 60:
        raise ValueError(text)
    if re.fullmatch(r"\d{9,}(?:\.\d+)?", text):
        return _count(float(text))
    with suppress(ValueError):
        return datetime.fromisoformat(text.upper())
    clock = _CLOCK.search(text)
    year, month, day = _day(text[: clock.start()] if clock else text)
    time = _iso_clock(clock) if clock else "00:00"
    return datetime.fromisoformat(f"{year:04}-{month:02}-{day:02}T{time}")


def _iso_clock(clock: re.Match[str]) -> str:
    hour, minute, seconds, half, zone, offset = clock.groups("")
    hours = int(hour) % 12 + (12 if half.upper() == "P" else 0) if half else int(hour)
    return f"{hours:02}:{minute}{seconds}{offset or ('Z' if zone else '')}"


def _day(text: str) -> tuple[int, int, int]:
    numbers = [int(number) for number in re.findall(r"\d+", text)]
    if months := list(filter(None, map(month_number, re.findall(r"(?i)[a-z]{3,}", text)))):
        day, year = sorted(numbers)
        return year, months[0], day
    first, second, third = numbers
    if first > 31:
        return first, second, third
    if first > 12 or first == second or re.match(r"\d+\.\d+\.", text):
        return third, second, first
    if second > 12:
        return third, first, second
    raise InputError(f"{text!r} could be day first or month first; write it as 2026-03-01")
