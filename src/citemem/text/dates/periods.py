"""The dates that a query names, in English or in figures: "last May", "two weeks ago"."""

import re
from collections.abc import Callable, Collection
from datetime import datetime, timedelta
from math import exp2

from citemem.quick_typing import NamedTuple
from citemem.text.dates import COUNT, MONTHS, WEEKDAYS, count, month_number
from citemem.text.times import to_micros

DAY = 86_400_000_000
_UNIT_DAYS = {"day": 1, "week": 7, "month": 30.4, "year": 365}
_SEASONS = {"spring": 3, "summer": 6, "autumn": 9, "fall": 9, "winter": 12}
_MONTH_NAMES = [*MONTHS, "sept", *(name[:3] for name in MONTHS)]

_MONTH = rf"(?P<month>{'|'.join(_MONTH_NAMES)})\b\.?"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?\b"
_YEAR = r"(?P<year>(?:19|20)\d\d)\b"
_COUNT = rf"(?P<count>(?:a )?couple(?: of)?|(?:a )?few|{COUNT})"
_UNIT = r"(?P<unit>day|week|month|year)s?\b"


class Period(NamedTuple):
    """Microseconds. `slack` is how far outside it a turn may still be meant."""

    start: int
    end: int
    slack: int

    def fit(self, at: int | None) -> float:
        """How well a time fits, from 0 to 1. After beats before, as people tell of things later."""
        if at is None:
            return 0.0
        if at < self.start:
            return 0.4 * exp2(3 * (at - self.start) / self.slack)
        return 1.0 if at < self.end else 0.7 * exp2((self.end - at) / self.slack)

    def sureness(self) -> float:
        """How much the period counts in ranking: a day or a month more than a season or a year."""
        days = (self.end - self.start) / DAY
        return 1.0 if days < 45 else 0.6


_Parts = dict[str, str | None]
_Reader = Callable[[_Parts, datetime], list[Period]]


def find_periods(query: str, now: datetime) -> tuple[list[Period], str]:
    """The periods named, and the query in lower case without their words."""
    text, periods = query.lower(), []
    words = set(re.findall(r"[a-z]+", text))
    words.update("0" * min(len(run), 4) for run in re.findall(r"\d+", text))
    for cues, pattern, reader in _FORMS:
        # Compiling every pattern would take a hook longer than the search does.
        if any(map(words.isdisjoint, cues)):
            continue
        for found in list(re.finditer(rf"\b{pattern}", text)):
            try:
                periods += reader(found.groupdict(), now)
            except (ValueError, OverflowError):
                continue  # Such as 31 February: its words are searched for like any others.
            text = text.replace(found[0], " ", 1)
    return periods, text


def _period(start: datetime, days: float, slack: float = 7) -> Period:
    return Period(to_micros(start), to_micros(start + timedelta(days)), int(slack * DAY))


def _midnight(now: datetime) -> datetime:
    return now.replace(hour=0, minute=0, second=0, microsecond=0)


def _calendar(parts: _Parts, now: datetime) -> list[Period]:
    """A day, month, season or year. With no year: the latest, unless it could be any."""
    name, day = parts.get("month") or "", parts.get("day")
    if name in _SEASONS:
        month, days = _SEASONS[name], 92.0
    elif name:
        month = int(name) if name.isdigit() else month_number(name) or 1
        days = 1 if day else 30.5
    else:
        month, days = 1, 365
    if year := parts.get("year"):
        years = [int(year)]
    elif which := parts.get("which"):
        years = [now.year - (which == "last" and month >= now.month)]
    else:
        years = [now.year - back for back in range(4)]
    first = _midnight(now).replace(day=1)
    return [_period(first.replace(year, month, int(day or 1)), days) for year in years]


def _figures(parts: _Parts, now: datetime) -> list[Period]:
    """03/04/2026 is read both ways, where both are dates."""
    first, second = int(parts["first"] or 0), int(parts["second"] or 0)
    orders = {(day, month) for day, month in ((first, second), (second, first)) if month <= 12}
    return [
        period
        for day, month in sorted(orders)
        for period in _calendar({**parts, "day": str(day), "month": str(month)}, now)
    ]


def _count(words: str | None) -> int:
    return 1 if not words else 2 if "couple" in words else 3 if "few" in words else count(words)


def _ago(parts: _Parts, now: datetime) -> list[Period]:
    unit = _UNIT_DAYS[parts["unit"] or "day"]
    spread = unit // 5
    then = _midnight(now) - timedelta(round(_count(parts["count"]) * unit) + spread)
    return [_period(then, 2 * spread + 1, max(unit / 3, 1))]


def _recent(parts: _Parts, now: datetime) -> list[Period]:
    """The period of a phrase such as "last week": both the past seven days and the calendar's."""
    unit = _UNIT_DAYS[parts["unit"] or "day"]
    elapsed = {7: now.weekday(), 30.4: now.day - 1, 365: now.timetuple().tm_yday - 1}.get(unit, 0)
    if parts["which"] == "this":
        days = float(elapsed)
    else:
        days = _count(parts["count"]) * unit + (0 if parts["count"] else elapsed)
    return [_period(_midnight(now) - timedelta(days), days + 1, max(unit / 2, 1))]


def _named_day(parts: _Parts, now: datetime) -> list[Period]:
    name = parts["name"] or ""
    if name in ("today", "yesterday"):
        return [_period(_midnight(now) - timedelta(name == "yesterday"), 1, 1)]
    weekday = 5 if name == "weekend" else WEEKDAYS.index(name)
    back = (now.weekday() - weekday - 1) % 7 + 1
    return [_period(_midnight(now) - timedelta(back), 2 if name == "weekend" else 1, 2)]


_SEASON = rf"(?P<month>{'|'.join(_SEASONS)})\b"
_WEEKDAY = rf"(?P<name>weekend|{'|'.join(WEEKDAYS)})\b"
_YEARS = ("0000",)
_DAYS = ("0", "00")
_UNITS = [unit + plural for unit in _UNIT_DAYS for plural in ("", "s")]
_WITHIN = ("last", "this", "in", "of", "during", "early", "mid", "late")
# A form is tried only if the query has a word of each of its groups. Figures are read as zeros.
_FORMS: tuple[tuple[list[Collection[str]], str, _Reader], ...] = (
    ([_YEARS, _DAYS], rf"{_YEAR}[-/.](?P<month>\d\d?)(?:[-/.]{_DAY})?", _calendar),
    ([_YEARS, _DAYS], rf"(?P<first>\d\d?)[-/.](?P<second>\d\d?)[-/.]{_YEAR}", _figures),
    ([_MONTH_NAMES, _DAYS], rf"{_DAY} (?:of )?{_MONTH}(?:,? ?{_YEAR})?", _calendar),
    ([_MONTH_NAMES, _DAYS], rf"{_MONTH} {_DAY}(?:,? ?{_YEAR})?", _calendar),
    ([_MONTH_NAMES, _YEARS], rf"{_MONTH},? (?:of )?{_YEAR}", _calendar),
    (
        [_MONTH_NAMES, _WITHIN],
        rf"(?:(?P<which>last|this)|in|of|during|early|mid|late)[ -]{_MONTH}",
        _calendar,
    ),
    ([_SEASONS, _YEARS], rf"{_SEASON} (?:of )?{_YEAR}", _calendar),
    ([_SEASONS, ("last", "this")], rf"(?P<which>last|this) {_SEASON}", _calendar),
    ([_YEARS], rf"(?:in|of|during) {_YEAR}", _calendar),
    ([("ago",)], rf"{_COUNT} {_UNIT} ago", _ago),
    (
        [("last", "past", "this"), _UNITS],
        rf"(?P<which>last|past|this) (?:{_COUNT} )?{_UNIT}",
        _recent,
    ),
    ([("weekend", *WEEKDAYS), ("last", "past")], rf"(?:last|past) {_WEEKDAY}", _named_day),
    ([("today", "yesterday")], r"(?<!before )(?P<name>today|yesterday)\b", _named_day),
)
