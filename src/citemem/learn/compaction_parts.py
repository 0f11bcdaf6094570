"""A stretch of a session, cut down to what a summary may rest on."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import NamedTuple

from citemem.ledger.tombstones import withheld_spans
from citemem.recall.terms import terms
from citemem.records import Turn
from citemem.store.database import Database
from citemem.text.machine import strip_machine
from citemem.text.sentences import sentences
from citemem.text.words import BLANK, Span, count_tokens
from citemem.transcript.turns import SELECT_TURNS, turn_from

_PAGE = 50
_FRAME_TOKENS = 8
_ECHO_SHARE = 0.5


class Said(NamedTuple):
    role: str
    speaker: str | None
    text: str


class Part(NamedTuple):
    """The turns that follow `after`, from `first` to `last`. `tokens` counts all of their text."""

    session: int
    after: int
    first: int
    last: int
    tokens: int
    at: datetime | None
    project: str | None
    said: tuple[Said, ...]


def read_part(db: Database, session: int, after: int, until: int, budget: int) -> Part | None:
    """As many whole turns of one project as fit the budget, and at least one."""
    covered: list[Turn] = []
    shown: list[Turn] = []
    used = 0
    for turn, hidden in _turns(db, session, after, until):
        is_shown = not hidden and turn.role in ("user", "assistant")
        used += count_tokens(turn.text) + _FRAME_TOKENS if is_shown else 0
        if shown and is_shown and (used > budget or turn.project != shown[0].project):
            break
        covered.append(turn)
        shown += [turn] if is_shown else []
    if not covered:
        return None
    return Part(
        session,
        after,
        covered[0].id,
        covered[-1].id,
        sum(count_tokens(turn.text) for turn in covered),
        max((turn.at for turn in covered if turn.at), default=None),
        (shown or covered)[0].project,
        tuple(_said(db, shown, after)),
    )


def _turns(db: Database, session: int, after: int, until: int) -> Iterator[tuple[Turn, bool]]:
    while after < until:
        rows = db.all(
            f"{SELECT_TURNS} AND t.session = :session AND t.id > :after AND t.id <= :until "
            f"ORDER BY t.id LIMIT {_PAGE}",
            session=session,
            after=after,
            until=until,
        )
        yield from ((turn_from(row), bool(row["hidden"])) for row in rows)
        after = rows[-1]["id"] if rows else until


def _said(db: Database, turns: Sequence[Turn], after: int) -> Iterator[Said]:
    # The turn before the part counts too, since the part may open with its echo.
    withheld = withheld_spans(db, [after, *(turn.id for turn in turns)])
    ended: list[set[str]] = []
    if after in withheld:
        before = db.value("SELECT text FROM turns WHERE profile = :p AND id = :id", id=after)
        ended += [set(terms(before[start:end])) for (start, end), _ in withheld[after]]
    for turn in turns:
        spans = [span for span, _ in withheld.get(turn.id, ())]
        text = _without(turn.text, spans, ended if turn.role == "assistant" else [])
        ended += [set(terms(turn.text[start:end])) for start, end in spans]
        text = strip_machine(text) if turn.role == "user" else text
        if text.strip():
            yield Said(turn.role, turn.speaker, text.strip())


def _without(text: str, spans: Sequence[Span], ended: Sequence[set[str]]) -> str:
    """Take out whole sentences: half of one could mean the opposite."""
    if not spans and not ended and BLANK not in text:
        return text
    kept, position = [], 0
    for start, end in sentences(text):
        sentence = text[start:end]
        overlaps = any(start < stop and begin < end for begin, stop in spans)
        if overlaps or BLANK in sentence or _echoes(sentence, ended):
            kept.append(text[position:start])
            position = end
    return "".join([*kept, text[position:]])


def _echoes(sentence: str, ended: Sequence[set[str]]) -> bool:
    found = set(terms(sentence)) if ended else set()
    return any(words and len(words & found) >= _ECHO_SHARE * len(words) for words in ended)
