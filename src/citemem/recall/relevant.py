"""The part of a prompt that depends on the query: only what matches well, and still holds."""

from collections.abc import Collection, Iterator, Sequence
from itertools import chain, islice

from citemem.ledger.evidence import is_cited_in_doubt
from citemem.ledger.facts import FACTS, find_facts
from citemem.recall.ended import endings
from citemem.recall.entries import PASSAGE
from citemem.recall.excerpts import excerpt
from citemem.recall.find import Found, find, foreign_facts, groups, understand
from citemem.recall.private import is_private
from citemem.recall.query import Query, read_query
from citemem.recall.ranking import Scored
from citemem.recall.retold import without_retellings
from citemem.recall.standing import LOW_AUTHORITY, holds, is_guess
from citemem.recall.state import read_state
from citemem.recall.wording import Line, day, fact_line
from citemem.records import MAX_TURN_BYTES
from citemem.store.search import Scope
from citemem.store.workspace import Workspace
from citemem.text.injected import inert
from citemem.text.machine import machine_spans
from citemem.text.terms import terms
from citemem.text.words import BLANK
from citemem.transcript import turn_rows
from citemem.transcript.sessions import sessions_not_to_recall
from citemem.transcript.summaries import SUMMARIES, summaries_elsewhere

_FACTS = "Facts that bear on this message:"
_PASSAGES = "From earlier conversations (what was said then, which may have changed):"
HEADINGS = (_FACTS, LOW_AUTHORITY, _PASSAGES)

_MOST = 8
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
        pages = find(ws, query, understood, within, now=now, limit=_MOST, accept=_matches_well)
        lines = chain.from_iterable(_lines(ws, query, page, session) for page in islice(pages, 4))
        distinct: dict[str, Line] = {}
        for line, wording in lines:
            distinct.setdefault(wording, line)
            if len(distinct) == _MOST:
                break
    return [line for line in distinct.values() if line.key not in shown]


def fit_for_a_prompt(ws: Workspace, found: Found) -> bool:
    """Whether `context` could show this, given a good enough match."""
    if found.source == "fact":
        return bool(found.row["status"] == "active")
    return _belongs(ws, found, None) and bool(_passage(ws, found))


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


def _matches_well(scored: Scored) -> bool:
    signals = scored.signals
    by_words = max(signals.words, signals.answers)
    if signals.cosine:
        return signals.cosine + 0.25 * signals.nearby >= 0.42 or by_words >= 0.65
    # A long passage holds half of a short query by chance.
    return by_words >= 0.43 + 0.25 * (scored.entry.stop - scored.entry.start) / PASSAGE


def _barred(ws: Workspace, session: str | None) -> frozenset[int]:
    """Other projects' memory, automated sessions, and the session that the host has already."""
    sessions = sessions_not_to_recall(ws.db, ws.project, session)
    summaries = summaries_elsewhere(ws.db, ws.project)
    return groups("turn", sessions) | groups("summary", summaries) | foreign_facts(ws)


def _lines(
    ws: Workspace, query: Query, page: Sequence[Found], session: str | None
) -> Iterator[tuple[Line, str]]:
    """Each line that may be shown, with its bare wording, by which repeats are known."""
    fact_ids = [found.row["id"] for found in page if found.source == "fact"]
    rows = find_facts(ws.db, id=fact_ids)
    facts = {fact.id: fact for fact in without_retellings(ws.db, rows)}
    for found in page:
        if found.source == "fact":
            if (fact := facts.get(found.row["id"])) and holds(fact, ws.now()):
                yield fact_line(fact, LOW_AUTHORITY if is_guess(fact) else _FACTS), fact.hash
        elif _belongs(ws, found, session) and (passage := _passage(ws, found)):
            quoted = " ".join(passage.split())
            if len(quoted) > _PASSAGE_WIDTH:
                quoted = excerpt(quoted, (0, len(quoted)), query.terms, _PASSAGE_WIDTH)[0]
            yield _passage_line(found, quoted), ws.digest(quoted)


def _belongs(ws: Workspace, found: Found, session: str | None) -> bool:
    row = found.row
    if row["project"] not in (None, ws.project):
        return False
    if found.source == "summary":
        return True
    in_prompt = row["session"] == session and row["id"] > row["compacted"]
    return row["role"] in ("user", "assistant") and not in_prompt


def _passage(ws: Workspace, found: Found) -> str:
    """The passage, or nothing if any of it must stay out of prompts."""
    from citemem.gate.planted import planted_instruction

    text, entry = found.row["text"], found.scored.entry
    passage: str = text[entry.start : entry.stop]
    if found.source == "turn" and found.row["role"] == "user":
        for start, stop in reversed(machine_spans(text)):
            if start < entry.stop and stop > entry.start:
                passage = passage[: max(start - entry.start, 0)] + passage[stop - entry.start :]
    if BLANK in passage or endings(ws).echoed(passage, loosely=True):
        return ""
    if _rests_on_doubt(ws, found) or planted_instruction(passage) or is_private(ws, found, passage):
        return ""
    return passage.strip()


def _rests_on_doubt(ws: Workspace, found: Found) -> bool:
    """Whether the text is the source of a fact that has ended or awaits review.

    A summary of that source, or the reply to it, may say the same in any words, so goes too.
    """
    row, entry = found.row, found.scored.entry
    start, stop = 0, MAX_TURN_BYTES
    if found.source == "summary":
        first, last = row["first_turn"], row["last_turn"]
    elif row["role"] == "user":
        first, last, start, stop = row["id"], row["id"], entry.start, entry.stop
    else:
        asked = turn_rows.ids_before(ws.db, row["id"], 1, session=row["session_id"], role="user")
        first = last = next(iter(asked), None)
    return first is not None and is_cited_in_doubt(
        ws.db, row["session_id"], (first, last), (start, stop)
    )


def _passage_line(found: Found, quoted: str) -> Line:
    row = dict(found.row)
    when = "Undated" if row["at"] is None else day(row["at"], row.get("utc_offset", 0))
    if found.source == "summary":
        return Line(f"s{row['id']}", _PASSAGES, f"- {when}, a summary: {inert(quoted)}")
    who = row["speaker"] if row["speaker"] and row["role"] == "user" else f"the {row['role']}"
    return Line(f"t{row['id']}", _PASSAGES, f"- {when}, {inert(who)} said: {inert(quoted)}")
