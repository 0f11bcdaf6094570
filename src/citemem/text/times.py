"""Moments: aware datetimes in code, whole microseconds since 1970 in the store."""

import re
from datetime import UTC, datetime, timedelta, timezone

from citemem.errors import InputError

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_UNITS = {"s": "seconds", "m": "minutes", "h": "hours", "d": "days", "w": "weeks"}


def utc_now() -> datetime:
    return datetime.now(UTC)


def to_micros(moment: datetime) -> int:
    if not isinstance(moment, datetime) or moment.utcoffset() is None:
        raise InputError(
            f"{moment!r} is not a datetime with a time zone. "
            "Pass an aware one, such as datetime.now(UTC)."
        )
    if not 1 < moment.year < 9999:
        raise InputError(f"The year {moment.year} is out of range. Check the time.")
    return (moment - _EPOCH) // timedelta(microseconds=1)


def from_micros(micros: int, offset_seconds: int = 0) -> datetime:
    moment = _EPOCH + timedelta(microseconds=micros)
    return moment.astimezone(timezone(timedelta(seconds=offset_seconds)))


def maybe_from_micros(micros: int | None, offset_seconds: int = 0) -> datetime | None:
    return None if micros is None else from_micros(micros, offset_seconds)


def stamp(moment: datetime | None) -> str:
    """A moment as people read it, always in UTC."""
    return f"{moment.astimezone(UTC):%Y-%m-%d %H:%M} UTC" if moment else "undated"


def parse_moment(text: str, now: datetime, zone: timezone = UTC) -> datetime:
    """Read an age such as `6h`, or an ISO time, which is in `zone` unless it names its own."""
    zone = UTC if text.strip().upper().endswith("UTC") else zone
    cleaned = text.strip().upper().removesuffix("AGO").removesuffix("UTC").strip()
    try:
        if age := re.fullmatch(r"(\d+(?:\.\d+)?) ?([SMHDW])", cleaned):
            return now - timedelta(**{_UNITS[age[2].lower()]: float(age[1])})
        moment = datetime.fromisoformat(cleaned.replace("/", "-"))
    except (ValueError, OverflowError):
        raise InputError(
            f"Cannot read the time {text!r}. Give an age such as 30m, 6h or 2d, "
            "or a time such as 2026-03-01T14:00."
        ) from None
    return moment if moment.tzinfo else moment.replace(tzinfo=zone)
