"""A project's latest work, read from its turns with no model: what was asked, done and left."""

import os
import re
import sys
from collections.abc import Iterable
from itertools import islice
from operator import itemgetter

from citemem.gate.planted import planted_instruction
from citemem.ledger.evidence import spans_taken_back
from citemem.recall.ended import endings
from citemem.recall.retold import retold_facts
from citemem.records.work import Handover, Work
from citemem.store.database import Row
from citemem.store.projects import Place, branch_of, has_worktrees, resolve
from citemem.store.workspace import Workspace
from citemem.text.machine import strip_machine
from citemem.text.open_items import read_report
from citemem.text.private import is_off_the_record, without_private
from citemem.text.sentences import sentences
from citemem.text.terms import STOP_WORDS
from citemem.text.times import from_micros
from citemem.text.words import BLANK, normalise, one_line
from citemem.transcript import live, turn_rows
from citemem.transcript.off_record import private_since
from citemem.transcript.turn_rows import TURNS
from citemem.transcript.turns import obeying_rules

_MOST_SESSIONS = 4
_MOST_TURNS = 60
_MOST_SENTENCES = 12
_MOST_READ = 4000
_MOST_EXCHANGES = 5
_SLIGHT_PROMPT = 15
_SLIGHT_REPLY = 80
"""A reply shorter than this, such as "You're welcome", tells too little by itself."""
_PASSED_ON = (
    r"(?i)\b(?:says?|said|reads?|contains?|printed|returned|output|instructions?|comment):\r?\n\s*"
    r"(?!\s|```|~~~)(?:[^\r\n]+(?:\r?\n|$))+"
)
_OWN_WORK = r"I(?:['’]ve| have| had)? (?:\w+ed|made|ran|wrote|found|did)\b|I haven|Still to do\b"
_AT_THE_SAME_TIME = 86_400_000_000


def sessions_here(ws: Workspace, besides: str | None = None) -> tuple[list[Row], list[Row]]:
    """The project's latest sessions, newest first: those of this worktree, and the others."""
    rows = live.latest_sessions(ws.db, ws.project) if ws.project else []
    place = _own_place(ws)
    split: tuple[list[Row], list[Row]] = ([], [])
    for row in rows:
        if row["name"] != besides:
            split[place is not None and not _worked_in(place, row)].append(row)
    return split


def _own_place(ws: Workspace) -> Place | None:
    """A server may be asked about a project other than that of its own folder."""
    return ws.place if ws.place and resolve(ws.db, ws.place) == ws.project else None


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
    place = _own_place(ws)
    return Handover(latest, earlier, tuple(elsewhere), branch_of(place) if place else None)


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
    later = _stems(" ".join(said_since))
    own = {item: _stems(item.partition(": ")[2] or item) for item in items}
    return tuple(item for item, words in own.items() if 3 * len(words & later) < 2 * len(words))


def _stems(text: str) -> set[str]:
    """Words' beginnings. They are enough here, and quicker than index terms in a hook."""
    return {word[:5] for word in set(re.findall(r"\w+", text.lower())) - STOP_WORDS}


def _wordless(session: Row) -> Work:
    at = from_micros(session["last_at"])
    return Work(session["name"], session["host"] or None, at, session["branch"])


def _read_work(ws: Workspace, session: Row) -> Work | None:
    visible = {"session": session["id"], "project": ws.project, "hidden": 0}
    ids = turn_rows.ids_before(
        ws.db, sys.maxsize, _MOST_TURNS, role=["user", "assistant"], **visible
    )
    ids += [row["id"] for row in TURNS.page(ws.db, [], 0, 3, role="user", **visible)]
    rows = TURNS.rows(ws.db, ["id", "role", "text", "at", "recorded"], id=ids)
    private = private_since(ws, session["host"], session["name"])
    rows = [row for row in rows if row["role"] == "user" or row["recorded"] < private]
    turns = _without_taken_back(ws, session["id"], sorted(map(dict, rows), key=itemgetter("id")))
    prompts = [turn for turn in turns if turn["role"] == "user"]
    requests = dict.fromkeys(filter(None, [_telling(prompts), _telling(prompts[::-1])]))
    done, left, quoted = _read_replies(turns)
    if any(map(_is_private, {*requests, *(_prompt_of(prompts, reply) for reply in quoted)})):
        return None
    done = list(dict.fromkeys(done))
    if len(done) > _MOST_SENTENCES:
        done = done[: _MOST_SENTENCES - 2] + done[-2:]
    began = turns[0]["at"] if turns else None
    parts = (list(filter(None, map(_own_request, requests))), done, left[:_MOST_SENTENCES])
    asked, done, left = (_fit_to_show(ws, said, began) for said in parts)
    if not (asked or done or left):
        return None
    cut_short = turn_rows.awaits_reply(ws.db, ids[0])
    return _wordless(session)._replace(
        asked=tuple(asked), done=tuple(done), open=tuple(left), cut_short=cut_short
    )


def _without_taken_back(ws: Workspace, session: int, turns: list[Row]) -> list[Row]:
    """Cut the words behind facts that have ended, and what the replies say about them."""
    retold = retold_facts(ws)
    if not turns or not spans_taken_back(ws.db, session, (0, turns[-1]["id"]), retold):
        return turns
    from citemem.recall.advice import resting_on

    prompt, spans = "", []
    for turn in turns:
        text = turn["text"]
        if turn["role"] == "user":
            prompt = text
            spans = spans_taken_back(ws.db, session, (turn["id"], turn["id"]), retold)
            gone = [s for s in sentences(text) if any(s[0] < b and a < s[1] for a, b in spans)]
        else:
            gone = resting_on(ws, text, prompt, spans) if spans else []
        for start, end in reversed(gone):
            text = text[:start] + text[end:]
        turn["text"] = text
    return turns


def _telling(prompts: list[Row]) -> str:
    """The first of these prompts that says more than "yes" or "go on", or else the first."""
    slight = ""
    for prompt in prompts:
        own = strip_machine(prompt["text"]).strip()
        if len(own.encode()) >= _SLIGHT_PROMPT:
            return str(prompt["text"])
        slight = slight or (own and prompt["text"])
    return slight


def _prompt_of(prompts: list[Row], reply: int) -> str:
    return next((prompt["text"] for prompt in reversed(prompts) if prompt["id"] < reply), "")


def _is_private(prompt: str) -> bool:
    """An earlier release stored private words, and replies that may repeat them."""
    return is_off_the_record(prompt) or without_private(prompt) != prompt


def _read_replies(turns: list[Row]) -> tuple[list[str], list[str], list[int]]:
    """What the last replies say was done, what was last said to be open, and the turns quoted."""
    done: list[str] = []
    said_since: list[str] = []
    quoted: list[int] = []
    closes_exchange, exchanges = True, 0
    for turn in reversed(turns):
        has_enough = len("".join(done)) >= _SLIGHT_REPLY
        if turn["role"] == "assistant" and (closes_exchange or not has_enough):
            text = turn["text"]
            if len(text) > 2 * _MOST_READ:
                text = f"{text[:_MOST_READ]}\n{text[-_MOST_READ:]}"
            report = read_report(_own_report(text))
            if not has_enough:
                done, quoted = report.done + done, [*quoted, turn["id"]]
            # "Next I'll run the tests", in the middle of a turn, is no open item once it ends.
            if closes_exchange and report.open:
                return done, list(_not_taken_up(report.open, said_since)), [*quoted, turn["id"]]
            said_since += report.done
        closes_exchange = turn["role"] == "user"
        if (exchanges := exchanges + closes_exchange) == _MOST_EXCHANGES:
            break
    return done, [], quoted


def _own_request(prompt: str) -> str:
    """What the user asked, without what they pasted. Nothing, if it holds an attack."""
    text = strip_machine(prompt)[: 2 * _MOST_READ].strip()
    if planted_instruction(text):
        return ""
    if "\n" in text:
        from citemem.text.ownwords import own_spans

        text = " … ".join(text[start:end] for start, end in own_spans(text))
    return one_line(text)


def _own_report(reply: str) -> str:
    """The reply without what it quotes, which the note would pass off as the agent's word.

    What an attack asks for may stand on any line near the one that gives it away. So of a reply
    that holds one, only the lines stay in which the agent tells of its own work.
    """
    is_attacked = planted_instruction(reply)
    if ":\n" in reply or ":\r" in reply:
        reply = re.sub(_PASSED_ON, "", reply)
    lines = [line for line in reply.splitlines() if not line.lstrip().startswith(">")]
    if is_attacked:
        lines = [
            line for line in lines if re.match(_OWN_WORK, line) and not planted_instruction(line)
        ]
    return "\n".join(lines)


def _fit_to_show(ws: Workspace, said: list[str], began: int | None) -> list[str]:
    """Leave out what was erased, forgotten, corrected or forbidden, or would attack an agent."""
    ended = endings(ws)

    def has_ended(text: str) -> bool:
        return ended.shares_a_term(normalise(text)) and bool(
            ended.echoed(text, loosely=False) or ended.said_again(text, began)
        )

    return [
        text
        for text in said
        if not (BLANK in text or planted_instruction(text) or has_ended(text))
        and obeying_rules(ws.config, text) == text
    ]
