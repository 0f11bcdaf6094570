"""The part of a prompt that depends on the query: only what matches well, and still holds."""

from collections.abc import Collection, Iterator, Sequence
from functools import partial
from itertools import chain, count, islice, takewhile

from citemem.ledger.facts import FACTS, find_facts
from citemem.quick_typing import Any
from citemem.recall.entries import passages
from citemem.recall.find import Found, find, foreign_facts, groups, understand
from citemem.recall.findings import marked_if_stale
from citemem.recall.query import Query, read_query
from citemem.recall.retold import without_retellings
from citemem.recall.standing import LOW_AUTHORITY, holds, is_guess
from citemem.recall.state import read_state
from citemem.recall.wording import Line, day, fact_line
from citemem.recall.worth import worth_showing
from citemem.store.search import Scope
from citemem.store.workspace import Workspace
from citemem.text.headings import qualified, with_heading
from citemem.text.injected import inert
from citemem.text.terms import term_set, terms
from citemem.text.words import normalise
from citemem.transcript import turn_rows
from citemem.transcript.sessions import sessions_not_to_recall
from citemem.transcript.summaries import SUMMARIES, summaries_elsewhere
from citemem.transcript.turn_rows import TURNS

_FACTS = "Facts that bear on this message:"
_PASSAGES = "From earlier conversations (what was said then, which may have changed):"
HEADINGS = (_FACTS, LOW_AUTHORITY, _PASSAGES)

_MOST_PASSAGES, _MOST_FACTS = 10, 5
_ANSWERED = 3
"""So many of the best passages come with the reply that they got."""
_LONGEST_REPLY = 100
_PASSAGE_WIDTH = 500
_SMALL_TALK = frozenset(
    terms("hi hello hey ok okay yes yeah sure please thanks good great looks go ahead continue try")
)
"""A prompt of only these matches many old turns perfectly, and needs none of them."""


def relevant_lines(
    ws: Workspace, text: str, *, session: str | None, shown: Collection[str]
) -> list[Line]:
    """The lines that match, best first.

    One in `shown` uses up its place, so weaker ones do not move up.
    """
    now = ws.clock()
    query = read_query(ws, text, now)
    if _SMALL_TALK.issuperset(query.terms):
        return []
    if not ws.light or _is_behind(ws, session):
        from citemem.recall.index import catch_up

        catch_up(ws)
    understood = understand(ws, query)
    with ws.db.snapshot():
        within = Scope(barred=_barred(ws, session))
        pages = find(
            ws, query, understood, within, now=now, limit=_MOST_PASSAGES, choose=worth_showing
        )
        lines = map(partial(_lines, ws, query, session=session, places=count()), islice(pages, 4))
        return _first_distinct(chain.from_iterable(lines), shown)


def _first_distinct(lines: Iterator[tuple[Line, str]], shown: Collection[str]) -> list[Line]:
    """Facts and passages have places of their own, so that learning crowds out nothing.

    A passage that states a fact in the same words is shown in that fact's place.
    """
    kept: dict[Line, str] = {}
    facts: list[str] = []
    quoted: list[str] = []
    for line, wording in lines:
        if line.heading != _PASSAGES:
            if len(facts) < _MOST_FACTS:
                kept[line] = wording
                facts.append(wording)
        elif wording not in quoted:
            kept[line] = wording
            quoted.append(wording)
            if len(quoted) - sum(_is_stated(fact, quoted) for fact in facts) >= _MOST_PASSAGES:
                break
    return [
        line
        for line, wording in kept.items()
        if line.key not in shown and (line.heading == _PASSAGES or not _is_stated(wording, quoted))
    ]


def _is_stated(fact: str, quoted: Sequence[str]) -> bool:
    return any(fact in passage for passage in quoted)


def as_in_a_prompt(ws: Workspace, query: Query, found: Found) -> Found | None:
    """The item with only the text that `context` could show, or None if there is none."""
    if found.source == "fact":
        facts = without_retellings(ws.db, find_facts(ws.db, id=found.row["id"], status="active"))
        text = "".join(with_heading(fact.topic, fact.text) for fact in marked_if_stale(ws, facts))
    else:
        text = _passage(ws, query, found, None)
    return _over(found, dict(found.row) | {"text": text}, len(text)) if text else None


def _over(found: Found, row: Any, stop: int) -> Found:
    """The same match, standing for the start of another row's text."""
    entry = found.scored.entry._replace(start=0, stop=stop)
    return Found(found.source, found.scored._replace(entry=entry), row)


def _is_behind(ws: Workspace, session: str | None) -> bool:
    """Whether the index lacks anything that could be recalled.

    The session's own last turns do not count.
    """
    state = read_state(ws)
    return (
        (FACTS.largest(ws.db, "changed") or 0) > state.change
        or (SUMMARIES.largest(ws.db, "id") or 0) > state.summary
        or turn_rows.has_more_after(ws.db, state.turn, session or "", allowed=20)
    )


def _barred(ws: Workspace, session: str | None) -> frozenset[int]:
    """Other projects' memory, automated sessions, and the session that the host has already."""
    sessions = sessions_not_to_recall(ws.db, ws.project, session)
    summaries = summaries_elsewhere(ws.db, ws.project)
    return groups("turn", sessions) | groups("summary", summaries) | foreign_facts(ws)


def _lines(
    ws: Workspace, query: Query, page: Sequence[Found], session: str | None, places: Iterator[int]
) -> Iterator[tuple[Line, str]]:
    """Each line that may be shown, with its bare wording, by which repeats are known."""
    fact_ids = [found.row["id"] for found in page if found.source == "fact"]
    rows = find_facts(ws.db, id=fact_ids)
    facts = {fact.id: fact for fact in marked_if_stale(ws, without_retellings(ws.db, rows))}
    for found in page:
        if found.source == "fact":
            if (fact := facts.get(found.row["id"])) and holds(fact, ws.now()):
                heading = LOW_AUTHORITY if is_guess(fact) else _FACTS
                yield fact_line(fact, heading), normalise(qualified(fact.topic, fact.text))
        elif passage := _passage(ws, query, found, session):
            yield _passage_line(found, passage, query.terms)
            if next(places) < _ANSWERED:
                yield from _reply(ws, found, passage, session)


def _reply(
    ws: Workspace, found: Found, said: str, session: str | None
) -> Iterator[tuple[Line, str]]:
    """The opening of the answer to a user's turn, if it adds anything."""
    if found.source != "turn" or found.row["role"] != "user":
        return
    talk = {"session": found.row["session_id"], "role": ["user", "assistant"]}
    later = TURNS.page(ws.db, ["role"], found.row["id"], _LONGEST_REPLY, **talk)
    # An agent's earlier turns tell of its steps, and the last of the outcome.
    ids = [row["id"] for row in takewhile(lambda row: row["role"] != "user", later)][-1:]
    for row in turn_rows.visible_rows(ws.db, ids) if ids else ():
        reply = _over(found, row, next(passages(row["text"]), (0, 0))[1])
        passage = _passage(ws, None, reply, session)
        if len(term_set(passage) - term_set(said) - _SMALL_TALK) >= 2:
            yield _passage_line(reply, passage, ())


def _belongs(ws: Workspace, found: Found, session: str | None) -> bool:
    row = found.row
    if row["project"] not in (None, ws.project):
        return False
    if found.source == "summary":
        return True
    in_prompt = row["session"] == session and row["id"] > row["compacted"]
    return row["role"] in ("user", "assistant") and not in_prompt


def _passage(ws: Workspace, query: Query | None, found: Found, session: str | None) -> str:
    # Most prompts recall nothing, and are spared this import.
    from citemem.recall.quotable import quotable

    if not _belongs(ws, found, session):
        return ""
    return quotable(ws, found, frozenset(query.terms if query else ()))


def _passage_line(found: Found, passage: str, wanted: Collection[str]) -> tuple[Line, str]:
    quoted = " ".join(passage.split())
    if len(quoted) > _PASSAGE_WIDTH:
        from citemem.recall.excerpts import excerpt

        quoted = excerpt(quoted, (0, len(quoted)), wanted, _PASSAGE_WIDTH)[0]
    return _worded(found, quoted), normalise(quoted)


def _worded(found: Found, quoted: str) -> Line:
    row = dict(found.row)
    when = "Undated" if row["at"] is None else day(row["at"], row.get("utc_offset", 0))
    if found.source == "summary":
        return Line(f"s{row['id']}", _PASSAGES, f"- {when}, a summary: {inert(quoted)}")
    who = row["speaker"] if row["speaker"] and row["role"] == "user" else f"the {row['role']}"
    return Line(f"t{row['id']}", _PASSAGES, f"- {when}, {inert(who)} said: {inert(quoted)}")
