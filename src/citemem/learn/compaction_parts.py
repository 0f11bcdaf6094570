"""A stretch of a session, cut down to what a summary may rest on."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import NamedTuple

from citemem.recall.ended import Endings, endings
from citemem.records import Turn
from citemem.store.database import Database
from citemem.store.workspace import Workspace
from citemem.text.machine import strip_machine
from citemem.text.sentences import sentences
from citemem.text.words import BLANK, Span, count_tokens
from citemem.transcript.turn_rows import rows_after
from citemem.transcript.turns import turn_from

_PAGE = 50
_FRAME_TOKENS = 8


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


def read_part(ws: Workspace, session: int, after: int, until: int, budget: int) -> Part | None:
    """As many whole turns of one project as fit the budget, and at least one."""
    covered: list[Turn] = []
    shown: list[Turn] = []
    used = 0
    for turn, hidden in _turns(ws.db, session, after, until):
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
        tuple(_said(shown, endings(ws))),
    )


def _turns(db: Database, session: int, after: int, until: int) -> Iterator[tuple[Turn, bool]]:
    while after < until:
        page = rows_after(db, after, _PAGE, session=session)
        rows = [row for row in page if row["id"] <= until]
        yield from ((turn_from(row), bool(row["hidden"])) for row in rows)
        after = rows[-1]["id"] if rows else until


def _said(turns: Sequence[Turn], ended: Endings) -> Iterator[Said]:
    cited = ended.cited([turn.id for turn in turns])
    for turn in turns:
        text = _without_ended(turn, [span for span, _ in cited.get(turn.id, ())], ended)
        text = strip_machine(text) if turn.role == "user" else text
        if text.strip():
            yield Said(turn.role, turn.speaker, text.strip())


def _without_ended(turn: Turn, spans: Sequence[Span], ended: Endings) -> str:
    """The turn without ended statements.

    Whole sentences go, since half of one could mean the opposite.
    """
    text = turn.text
    may_echo = turn.role == "assistant" and ended.echoed(text, loosely=False) is not None
    if not spans and not may_echo and BLANK not in text:
        return text
    kept, position = [], 0
    for start, end in sentences(text):
        sentence = text[start:end]
        is_cited = any(start < stop and begin < end for begin, stop in spans)
        if is_cited or BLANK in sentence or (may_echo and ended.echoed(sentence, loosely=False)):
            kept.append(text[position:start])
            position = end
    return "".join([*kept, text[position:]])
