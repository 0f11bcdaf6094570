"""Making relative dates absolute, from the day on which they were said."""

import calendar
import re
from datetime import date, datetime, time, timedelta

from citemem.text.dates import COUNT, MONTHS, WEEKDAYS, count

_DAYS = {
    "the day before yesterday": -2,
    "the day after tomorrow": 2,
    "yesterday": -1,
    "last night": -1,
    "tomorrow": 1,
    "today": 0,
    "tonight": 0,
}
_STEPS = {"last": -1, "this": 0, "next": 1}
_WEEKDAY = "|".join(WEEKDAYS)
_MONTH = "|".join(MONTHS)
_UNIT = "day|week|month|year"
_RELATIVE = re.compile(
    r"(?i)(?<![\w/.-])(?:(?P<before>since|until|till|by|from|before|after|for|of|starting|on) )?(?:"
    rf"(?P<day>{'|'.join(_DAYS)})"
    r"|(?<!the )(?<!my )(?<!our )(?P<step>last|this|next) "
    rf"(?P<period>week|month|year|{_WEEKDAY}|(?-i:{_MONTH.title()}))"
    rf"|(?P<ago>{COUNT}) (?P<ago_unit>{_UNIT})s? ago"
    rf"|in (?P<ahead>{COUNT}) (?P<ahead_unit>{_UNIT})s?(?:['’]? time)?"
    r")(?![\w'’/-]|\.\w)"
)
_HABITUAL = re.compile(
    r"(?i)\b(?:always|never|every|each|whenever|when|usually|prefer|only|at least|more than)\b"
)
_FUTURE = re.compile(
    r"(?i)\b(?:will|going to|due|starts?|is|are|am \w+ing)\b|['’](?:ll|m \w+ing)\b"
)
_DEADLINE = re.compile(rf"(?i)\b(?:by|before|due|due on) ({_WEEKDAY})(?![\w'’]|,? \d)")
_COMMITS = re.compile(r"(?i)\b(?:promised|owe|agreed|told|said|remind me|(?:need|have) to)\b")
_NOT_AN_END = r"(?i)\b(?:was|were|I \w{3,}ed) .*until|day (?:through|till|until)"
_UNTIL = re.compile(
    r"(?i)\b(?:until|till|through) (?:the end of )?(?:the week of |the )?"
    rf"(?:(?P<weekday>{_WEEKDAY})|(?P<iso>\d{{4}}-\d\d-\d\d)"
    rf"|(?:(?P<day>\d\d?)(?:st|nd|rd|th)? (?:of )?)?(?P<month>{_MONTH})"
    r"(?: (?P<day_after>\d\d?)(?:st|nd|rd|th)?\b)?(?:,? (?P<year>\d{4}))?"
    r"|(?P<whole_year>\d{4})|(?P<period>week|month|year))\b"
)


def absolute_dates(text: str, said: datetime) -> str:
    """Write "yesterday" or "last month" as a date, no more precisely than it was said."""
    if _HABITUAL.search(text):
        return text

    def rewrite(found: re.Match[str]) -> str:
        if found.start() and found[0][0].isupper() and text[found.start() - 2].isalpha():
            return found[0]  # Part of a name, as in "USA Today".
        if found["ahead"] and not _FUTURE.search(text):
            return found[0]  # "I learned Rust in two weeks" is a duration.
        try:
            preposition, when = _resolve(found, said.date())
        except (ValueError, OverflowError):
            return found[0]
        words = f"{found['before'] or preposition} {when}"
        return words[0].upper() + words[1:] if found[0][0].isupper() else words

    def with_date(found: re.Match[str]) -> str:
        ahead = _distance(said.weekday(), WEEKDAYS.index(found[1].lower()), 7, 0)
        return f"{found[0]} {_spelled(said.date() + timedelta(ahead))}"

    dated = _RELATIVE.sub(rewrite, text)
    # "Timesheets are due by Friday" means every Friday, and a promise only the coming one.
    return _DEADLINE.sub(with_date, dated) if _COMMITS.search(text) else dated


def valid_until(text: str, said: datetime) -> datetime | None:
    """When a fact that names its own end, such as "in Lisbon until March", stops holding."""
    dated = absolute_dates(text, said)
    found = _UNTIL.search(dated)
    if not found or _HABITUAL.search(text) or re.search(_NOT_AN_END, text):
        return None
    try:
        last = _last_day(found, said.date())
        last += timedelta(days=6 if "the week of" in found[0] else 0)
        return datetime.combine(last + timedelta(days=1), time(), said.tzinfo)
    except (ValueError, OverflowError):
        return None


def _resolve(found: re.Match[str], today: date) -> tuple[str, str]:
    if found["day"]:
        return _shifted(today, "day", _DAYS[found["day"].lower()])
    if found["ago"]:
        return _shifted(today, found["ago_unit"].lower(), -count(found["ago"]))
    if found["ahead"]:
        return _shifted(today, found["ahead_unit"].lower(), count(found["ahead"]))
    step, period = _STEPS[found["step"].lower()], found["period"].lower()
    if period in WEEKDAYS:
        return _shifted(today, "day", _distance(today.weekday(), WEEKDAYS.index(period), 7, step))
    if period in MONTHS:
        months = MONTHS.index(period) + 1 - today.month
        return _shifted(today, "month", _distance(0, months, 12, step) if step else months)
    return _shifted(today, period, step)


def _distance(now: int, then: int, cycle: int, step: int) -> int:
    """How far to the last, this or the next such weekday or month."""
    ahead = (then - now) % cycle
    return ahead - cycle if step < 0 else ahead or cycle * step


def _shifted(today: date, unit: str, steps: int) -> tuple[str, str]:
    if unit == "year":
        return "in", str(today.year + steps)
    if unit == "month":
        year, month = divmod(today.year * 12 + today.month - 1 + steps, 12)
        return "in", f"{MONTHS[month].title()} {year}"
    if unit == "week":
        return "in", f"the week of {_spelled(today + timedelta(7 * steps - today.weekday()))}"
    return "on", _spelled(today + timedelta(steps))


def _spelled(day: date) -> str:
    return f"{day.day} {MONTHS[day.month - 1].title()} {day.year}"


def _last_day(found: re.Match[str], today: date) -> date:
    period = (found["period"] or "").lower()
    if found["iso"]:
        return date.fromisoformat(found["iso"])
    if found["weekday"] or period == "week":
        weekday = WEEKDAYS.index((found["weekday"] or "sunday").lower())
        return today + timedelta((weekday - today.weekday()) % 7)
    if found["whole_year"] or period == "year":
        return date(int(found["whole_year"] or today.year), 12, 31)
    month = today.month if period else MONTHS.index(found["month"].lower()) + 1
    day = int(found["day"] or found["day_after"] or 0)
    year = int(found["year"] or today.year + ((month, day or 31) < (today.month, today.day)))
    return date(year, month, day or calendar.monthrange(year, month)[1])
