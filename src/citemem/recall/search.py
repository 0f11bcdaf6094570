"""Search over facts, turns, sessions and summaries."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from functools import partial
from typing import Any

from citemem.errors import InputError
from citemem.ledger.evidence import turns_cited_by
from citemem.ledger.facts import FACTS, find_facts, successor_of
from citemem.recall.ended import Ended, endings
from citemem.recall.entries import keys_passing, last_key
from citemem.recall.excerpts import excerpt
from citemem.recall.find import Found, find, foreign_facts, groups, item_rows, understand
from citemem.recall.index import SEARCHED_STATUSES, catch_up
from citemem.recall.metadata import metadata_of, narrowed
from citemem.recall.query import Query, read_query
from citemem.recall.relevant import as_in_a_prompt
from citemem.recall.standing import holds
from citemem.records import Metadata
from citemem.records.search import MAX_LIMIT, SOURCES, Hit
from citemem.store.database import Row
from citemem.store.search import SOURCE_BITS, Scope, first_key
from citemem.store.workspace import Workspace
from citemem.text.times import maybe_from_micros, to_micros
from citemem.text.words import Span
from citemem.transcript.sessions import SESSIONS, session_ids, sessions_elsewhere
from citemem.transcript.summaries import SUMMARIES, summaries_elsewhere

_ENDED_PENALTY = 1.5
_STEP = 0.001


def search(
    ws: Workspace,
    query: str,
    *,
    limit: int = 10,
    source: str | None = None,
    now: datetime | None = None,
    session: str | None = None,
    since: datetime | None = None,
    until: datetime | None = None,
    where: Metadata | None = None,
    active: bool = False,
    project: str | None = None,
    everywhere: bool = False,
    for_prompt: bool = False,
) -> list[Hit]:
    """The best hits first. With no `source`: facts, turns and summaries together.

    Only this project and global memory are searched, unless `everywhere`. `project`, a project's
    name, keeps to what belongs to that one.
    `active` leaves out what no longer holds, and `for_prompt` all that `context` could not show.
    """
    _check(limit, source)
    now = ws.clock() if now is None else now
    to_micros(now)
    catch_up(ws)
    asked = read_query(ws, query, now)
    understood = understand(ws, asked)
    everywhere = everywhere or project is not None
    with ws.db.snapshot():
        within = _scope(ws, source, everywhere)
        within = within._replace(among=_filtered(ws, session, since, until, project))
        within = narrowed(ws.db, within, where)
        found: list[Found] = []
        by_session = source == "session"
        marked = partial(
            _marked, ws, asked, within=within, now=now, by_session=by_session, cut=for_prompt
        )
        pages = find(ws, asked, understood, within, now=now, limit=limit, sessions=by_session)
        for page in pages if limit else ():
            here = [one for one in page if everywhere or one.row["project"] in (None, ws.project)]
            if for_prompt:
                found += filter(None, (as_in_a_prompt(ws, asked, one) for one in here))
            else:
                found += filter(_searchable, here)
            if len(_holding(marked(found)) if active else found) >= limit:
                break
        hits = marked(found if active else found[: limit + 2])
    if active or for_prompt:
        hits = _holding(hits)
    return sorted(hits, key=lambda hit: -hit.score)[:limit]


def _holding(hits: list[Hit]) -> list[Hit]:
    return [hit for hit in hits if hit.status == "active"]


def count_elsewhere(ws: Workspace, query: str, **filters: Any) -> int:
    """How many hits of other projects the same search would give with `everywhere`."""
    projects = (table.distinct(ws.db, "project") for table in (SESSIONS, SUMMARIES, FACTS))
    if not any(names - {ws.project} for names in projects):
        return 0
    hits = search(ws, query, everywhere=True, **filters)
    return sum(hit.project not in (None, ws.project) for hit in hits)


def _check(limit: int, source: str | None) -> None:
    if source is not None and source not in SOURCES:
        raise InputError(f"{source!r} is not a source. Use one of {', '.join(SOURCES)}.")
    if isinstance(limit, bool) or not isinstance(limit, int) or not 0 <= limit <= MAX_LIMIT:
        raise InputError(f"The limit cannot be {limit!r}. Give a whole number up to {MAX_LIMIT}.")


def _searchable(found: Found) -> bool:
    return found.source != "fact" or found.row["status"] in SEARCHED_STATUSES


def _scope(ws: Workspace, source: str | None, everywhere: bool) -> Scope:
    barred = frozenset() if everywhere else foreign_facts(ws) | _foreign_conversations(ws)
    if source is None:
        return Scope(barred=barred)
    low = first_key("turn" if source == "session" else source)
    return Scope(low, low + (1 << SOURCE_BITS), barred=barred)


def _foreign_conversations(ws: Workspace) -> frozenset[int]:
    """The sessions and summaries of other projects. A session that moved here is not one."""
    sessions = sessions_elsewhere(ws.db, ws.project)
    summaries = summaries_elsewhere(ws.db, ws.project)
    return groups("turn", sessions) | groups("summary", summaries)


def _filtered(
    ws: Workspace,
    session: str | None,
    since: datetime | None,
    until: datetime | None,
    project: str | None,
) -> frozenset[int] | None:
    """The keys that pass every filter. A fact belongs to the sessions that it cites."""
    return keys_passing(
        ws.db,
        sessions=None if session is None else session_ids(ws.db, session),
        since=None if since is None else to_micros(since),
        until=None if until is None else to_micros(until),
        project=project,
    )


def _marked(
    ws: Workspace,
    query: Query,
    found: Sequence[Found],
    *,
    within: Scope,
    now: datetime,
    by_session: bool,
    cut: bool,
) -> list[Hit]:
    """The hits, with those that no longer hold marked and placed below what replaced them.

    With `cut`, what has ended is already gone from the passages.
    """
    ended = endings(ws)
    cited = ended.cited([each.row["id"] for each in found if each.source == "turn"])
    hits: dict[tuple[str, int], Hit] = {}
    replaced: dict[tuple[str, int], int] = {}
    for source, scored, row in found:
        span, name = (scored.entry.start, scored.entry.stop), (source, row["id"])
        hit = _hit(query, source, row, span, scored.score)
        if source == "fact":
            status, successor = row["status"], _successor(ws, row)
        elif cut:
            status, successor = "active", None
        else:
            ending = _ending_in(span, cited.get(row["id"], []) if source == "turn" else [])
            if ending is None and hit.role != "user":
                ending = ended.echoed(hit.excerpt, loosely=False)
            status, successor = (ending.reason, ending.successor) if ending else ("active", None)
        if status != "active":
            hit = replace(hit, status=status, score=round(hit.score - _ENDED_PENALTY, 3))
        if successor is not None:
            replaced[name] = successor
        hits[name] = replace(hit, source="session", id=row["session_id"]) if by_session else hit
    for name, successor in replaced.items():
        _raise_successor(ws, query, hits, hits[name].score + _STEP, successor, within)
    labels = metadata_of(ws.db, list(hits))
    for name in hits.keys() & labels:
        hits[name] = replace(hits[name], metadata=dict(labels[name]))
    facts = [number for source, number in hits if source == "fact"]
    for row in find_facts(ws.db, id=facts, status="active") if facts else ():
        if not holds(row, to_micros(now)):
            hits["fact", row.id] = replace(hits["fact", row.id], status="expired")
    return list(hits.values())


def _ending_in(passage: Span, cited: Sequence[tuple[Span, Ended]]) -> Ended | None:
    overlapping = (end for (start, stop), end in cited if start < passage[1] and stop > passage[0])
    return next(overlapping, None)


def _successor(ws: Workspace, row: Row) -> int | None:
    if row["status"] == "active":
        return None
    return successor_of(ws, row["id"], row["lineage"])


def _raise_successor(
    ws: Workspace,
    query: Query,
    hits: dict[tuple[str, int], Hit],
    least: float,
    fact: int,
    within: Scope,
) -> None:
    """Add or raise the fact that replaced a hit, even if it matches the query less well."""
    turns = turns_cited_by(ws.db, fact)
    key = last_key(ws.db, "fact", fact)
    if ("fact", fact) not in hits and key is not None and within.keep([key]):
        for row in item_rows(ws, "fact", [fact]):
            hits["fact", fact] = _hit(query, "fact", row, (0, len(row["text"])), least)
    for name in [("fact", fact), *(("turn", turn) for turn in turns)]:
        if name in hits and hits[name].status == "active":
            hits[name] = replace(hits[name], score=round(max(hits[name].score, least), 3))


def _hit(query: Query, source: str, row: Row, passage: Span, score: float) -> Hit:
    known = dict(row)
    shown, highlights = excerpt(row["text"], passage, query.terms)
    return Hit(
        source=source,
        id=row["id"],
        text=row["text"],
        session=known.get("session"),
        ref=known.get("ref"),
        score=round(score, 3),
        at=maybe_from_micros(row["at"], known.get("utc_offset", 0)),
        role=known.get("role"),
        speaker=known.get("speaker"),
        project=row["project"],
        excerpt=shown,
        highlights=highlights,
    )
