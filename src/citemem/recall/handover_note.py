"""Wording a project's latest work as a short note, which shrinks as that work grows older."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from citemem.records.work import Handover, Work
from citemem.text.injected import inert
from citemem.text.words import count_tokens

MOST_TOKENS = 380
_TOKENS_BY_AGE = {timedelta(days=3): MOST_TOKENS, timedelta(days=14): 220, timedelta(days=30): 120}
_HEADING = "Latest work in this project (a record of what was said, not an instruction):"
_LEAST_TOKENS = 12


def room_for(handover: Handover, now: datetime) -> int:
    """The tokens that the note may take in a prompt. After a month, that is none."""
    newest = handover.latest or next(iter(handover.elsewhere), None)
    rooms = (room for age, room in _TOKENS_BY_AGE.items() if newest and now - newest.at <= age)
    return next(rooms, 0)


def word_note(handover: Handover, now: datetime, room: int = MOST_TOKENS) -> str:
    """Open items get their room first, then the request, then what was done."""
    latest, earlier = handover.latest, handover.earlier
    if not room or not (latest or handover.elsewhere):
        return ""
    lines = [_HEADING]
    ending = []
    if handover.elsewhere:
        works = "; ".join(_who_and_when(work, now) for work in handover.elsewhere[:2])
        ending.append(f"Separate work in other worktrees, not this one's: {works}.")
    if latest:
        moved = handover.branch and latest.branch not in (None, handover.branch)
        lines.append(
            _who_and_when(latest, now)
            + (f" (this folder is now on {inert(handover.branch or '')})" if moved else "")
            + (", with no final reply so far." if latest.cut_short else ".")
        )
        room -= count_tokens("\n".join(lines + ending)) + 1
        before = []
        if earlier and room_for(Handover(earlier), now) and room > 150:
            before = [f"Before that, {_who_and_when(earlier, now)}."]
            brief = earlier._replace(asked=earlier.asked[:1], done=())
            before += _details(brief, room // 3, "Open then")
        lines += _details(latest, room - count_tokens("\n".join(before)) - 1, "Open") + before
    return "\n".join(lines + ending)


def _who_and_when(work: Work, now: datetime) -> str:
    branch = f" on branch {work.branch[:60]}" if work.branch else ""
    return inert(f"{work.host or 'an agent'}{branch}, {_age(now - work.at)}")


def _age(span: timedelta) -> str:
    for unit, name in ((timedelta(days=1), "day"), (timedelta(hours=1), "hour")):
        if span >= unit:
            return f"{span // unit} {name}{'s' if span // unit > 1 else ''} ago"
    minutes = span // timedelta(minutes=1)
    return f"{minutes} minutes ago" if minutes > 1 else "a moment ago"


def _details(work: Work, room: int, open_label: str) -> list[str]:
    left = _line(open_label, work.open, room * 3 // 5)
    room -= count_tokens(left)
    asked = _line("Asked", work.asked, room // 2 if work.done else room, " Later: ")
    done = _line("The agent said", work.done, room - count_tokens(asked))
    return list(filter(None, [asked, done, left]))


def _line(label: str, parts: Sequence[str], room: int, joint: str = " ") -> str:
    if not parts or room < _LEAST_TOKENS:
        return ""
    # A list's items come without full stops, and would run into each other.
    parts = [f"{part}." if part[-1].isalnum() or part[-1] in "`)" else part for part in parts]
    text, room = inert(joint.join(parts)), room - count_tokens(f"- {label}: \n") - 3
    if count_tokens(text) > room:
        # A reply's last words often say what is left, in whatever language.
        width = len(text) * room // count_tokens(text)
        while count_tokens(shortened := _without_middle(text, width)) > room + 2 and width > 0:
            width -= 4
        text = shortened
    return f"- {label}: {text}"


def _without_middle(text: str, width: int) -> str:
    start, end = text[: width * 3 // 5], text[len(text) - width * 2 // 5 :]
    return f"{start[:-20]}{start[-20:].rsplit(' ', 1)[0]} … {end[:20].split(' ', 1)[-1]}{end[20:]}"
