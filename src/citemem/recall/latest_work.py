"""A project's latest work, read from its turns with no model: what was asked, done and left."""

import os
import sys
from collections.abc import Iterable
from itertools import islice

from citemem.gate.planted import planted_instruction
from citemem.recall.ended import endings
from citemem.records.work import Handover, Work
from citemem.store.database import Row
from citemem.store.projects import Place, branch_of, has_worktrees
from citemem.store.workspace import Workspace
from citemem.text.machine import strip_machine
from citemem.text.open_items import read_report
from citemem.text.private import is_off_the_record, without_private
from citemem.text.terms import terms
from citemem.text.times import from_micros
from citemem.text.words import BLANK, one_line
from citemem.transcript import live, turn_rows
from citemem.transcript.turn_rows import TURNS

_MOST_SESSIONS = 5
_MOST_TURNS = 40
_MOST_SENTENCES = 12
_MOST_READ = 4000
_SLIGHT = 80
"""A reply shorter than this, such as "You're welcome", tells too little by itself."""
_AT_THE_SAME_TIME = 86_400_000_000


def sessions_here(ws: Workspace, besides: str | None = None) -> tuple[list[Row], list[Row]]:
    """The project's latest sessions, newest first: those of this worktree, and the others."""
    rows = live.latest_sessions(ws.db, ws.project) if ws.project else []
    split: tuple[list[Row], list[Row]] = ([], [])
    for row in rows:
        if row["name"] != besides:
            split[ws.place is not None and not _worked_in(ws.place, row)].append(row)
    return split


def _worked_in(place: Place, session: Row) -> bool:
    """Work in a folder that has since been renamed or removed follows its branch."""
    worktree = session["worktree"]
    if worktree is None:
        return not has_worktrees(place)
    is_gone = not os.path.isdir(worktree)
    return worktree == str(place.worktree) or (is_gone and session["branch"] == branch_of(place))


def find_handover(ws: Workspace, besides: str | None = None) -> Handover:
    """`besides` is the conversation that asks."""
    here, others = sessions_here(ws, besides)
    found = filter(None, (_read_work(ws, row) for row in here[: 2 * _MOST_SESSIONS]))
    latest = next(found, None)
    earlier = _worth_adding(latest, islice(found, _MOST_SESSIONS - 1)) if latest else None
    since = ws.now() - _AT_THE_SAME_TIME
    parallel = {
        row["worktree"]: _wordless(row)
        for row in reversed(others)
        if row["last_at"] > since and os.path.isdir(row["worktree"] or "")
    }
    elsewhere = sorted(parallel.values(), key=lambda work: work.at, reverse=True)
    return Handover(latest, earlier, tuple(elsewhere), branch_of(ws.place) if ws.place else None)


def _worth_adding(latest: Work, before: Iterable[Work]) -> Work | None:
    """The last conversation that left something open, or else the one before the latest.

    A quick question must not push out yesterday's task, and "go on" does not say what that was.
    """
    said_since, previous = [*latest.done, *latest.open], None
    for work in before:
        if left := _not_taken_up(work.open, said_since):
            return work._replace(open=left)
        previous = previous or work._replace(open=())
        said_since += [*work.done, *work.open]
    return previous


def _not_taken_up(items: Iterable[str], said_since: Iterable[str]) -> tuple[str, ...]:
    """The open items that later replies have not spoken of, whether to close or to repeat them."""
    later = set(terms(" ".join(said_since)))
    own = {item: set(terms(item.partition(": ")[2] or item)) for item in items}
    return tuple(item for item, words in own.items() if 3 * len(words & later) < 2 * len(words))


def _wordless(session: Row) -> Work:
    at = from_micros(session["last_at"])
    return Work(session["name"], session["host"] or None, at, session["branch"])


def _read_work(ws: Workspace, session: Row) -> Work | None:
    visible = {"session": session["id"], "project": ws.project, "hidden": 0}
    ids = turn_rows.ids_before(
        ws.db, sys.maxsize, _MOST_TURNS, role=["user", "assistant"], **visible
    )
    turns = sorted(TURNS.rows(ws.db, ["id", "role", "text"], id=ids), key=lambda t: t[0])
    first = TURNS.page(ws.db, ["text"], 0, 3, role="user", **visible)
    prompts = {row["id"]: row["text"] for row in first}
    prompts |= {row["id"]: row["text"] for row in turns if row["role"] == "user"}
    # An earlier release stored private words, and replies that may repeat them.
    if any(is_off_the_record(text) or without_private(text) != text for text in prompts.values()):
        return None
    done, left = _read_replies(turns)
    if len(done) > _MOST_SENTENCES:
        done = done[: _MOST_SENTENCES - 2] + done[-2:]
    asked = _fit_to_show(ws, _requests(prompts.values()))
    done, left = _fit_to_show(ws, done), _fit_to_show(ws, left[:_MOST_SENTENCES])
    if not (asked or done or left):
        return None
    cut_short = turn_rows.awaits_reply(ws.db, ids[0])
    return _wordless(session)._replace(
        asked=tuple(asked), done=tuple(done), open=tuple(left), cut_short=cut_short
    )


def _requests(prompts: Iterable[str]) -> list[str]:
    """The first and the last prompt that say more than "yes" or "go on"."""
    own = list(filter(None, (one_line(strip_machine(text)) for text in prompts)))
    telling = [text for text in own if len(text.encode()) >= 15] or own
    return list(dict.fromkeys(telling[:1] + telling[-1:]))


def _read_replies(turns: list[Row]) -> tuple[list[str], list[str]]:
    """What the last replies say was done, and what was last said to be open."""
    done: list[str] = []
    said_since: list[str] = []
    closes_exchange = True
    for turn in reversed(turns):
        has_enough = len("".join(done)) >= _SLIGHT
        if turn["role"] == "assistant" and (closes_exchange or not has_enough):
            text = turn["text"]
            if len(text) > 2 * _MOST_READ:
                text = f"{text[:_MOST_READ]}\n{text[-_MOST_READ:]}"
            report = read_report(text)
            done = done if has_enough else report.done + done
            # "Next I'll run the tests", in the middle of a turn, is no open item once it ends.
            if closes_exchange and report.open:
                return done, list(_not_taken_up(report.open, said_since))
            said_since += report.done
        closes_exchange = turn["role"] == "user"
    return done, []


def _fit_to_show(ws: Workspace, said: list[str]) -> list[str]:
    """Leave out what was erased, forgotten or corrected, and what would attack an agent."""
    ended = endings(ws)
    return [
        text
        for text in said
        if not (BLANK in text or ended.echoed(text, loosely=True) or planted_instruction(text))
    ]
