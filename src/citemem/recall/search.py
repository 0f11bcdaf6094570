"""Search over facts, turns, sessions and summaries."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from functools import partial
from typing import Any

from citemem.errors import InputError
from citemem.ledger.facts import IN_SCOPE, scope
from citemem.recall.ended import Ended, endings
from citemem.recall.excerpts import excerpt
from citemem.recall.find import Found, find, foreign_facts, groups, item_rows, understand
from citemem.recall.index import SEARCHED_STATUSES, catch_up
from citemem.recall.query import Query, read_query
from citemem.recall.relevant import fit_for_a_prompt
from citemem.records.search import MAX_LIMIT, SOURCES, Hit
from citemem.store.database import Row
from citemem.store.search import PLACE_BITS, SOURCE_BITS, Scope, first_key
from citemem.store.workspace import Workspace
from citemem.text.times import maybe_from_micros, to_micros
from citemem.text.words import Span
from citemem.transcript.sessions import session_ids

_ENDED_PENALTY = 1.5
_STEP = 0.001
_OWNED = ("sessions", "summaries", "facts")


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
    project: str | None = None,
    everywhere: bool = False,
    for_prompt: bool = False,
) -> list[Hit]:
    """The best hits first. With no `source`: facts, turns and summaries together.

    Only this project and global memory are searched, unless `everywhere`. `project`, a project's
    name, keeps to what belongs to that one.
    `for_prompt` keeps to what `context` could show.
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
        found: list[Found] = []
        by_session = source == "session"
        pages = find(ws, asked, understood, within, now=now, limit=limit, sessions=by_session)
        for page in pages if limit else ():
            here = [one for one in page if everywhere or one.row["project"] in (None, ws.project)]
            found += filter(partial(fit_for_a_prompt, ws) if for_prompt else _searchable, here)
            if len(found) >= limit:
                break
        hits = _marked(ws, asked, found[: limit + 2], within, by_session=by_session)
    if for_prompt:
        hits = [hit for hit in hits if hit.status == "active"]
    return sorted(hits, key=lambda hit: -hit.score)[:limit]


def count_elsewhere(ws: Workspace, query: str, **filters: Any) -> int:
    """How many hits of other projects the same search would give with `everywhere`."""
    others = (f"SELECT 1 FROM {name} WHERE profile = :p AND project <> :here" for name in _OWNED)
    if not ws.db.one(f"{' UNION ALL '.join(others)} LIMIT 1", here=ws.project or ""):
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
    foreign, here = "profile = :p AND project <> :project", ws.project or ""
    sessions = ws.db.column(
        f"SELECT id FROM sessions s WHERE {foreign} AND NOT EXISTS (SELECT 1 FROM turns t WHERE "
        "t.profile = :p AND t.id = s.last_turn AND COALESCE(t.project, :project) = :project)",
        project=here,
    )
    summaries = ws.db.column(f"SELECT id FROM summaries WHERE {foreign}", project=here)
    return groups("turn", sessions) | groups("summary", summaries)


def _filtered(
    ws: Workspace,
    session: str | None,
    since: datetime | None,
    until: datetime | None,
    project: str | None,
) -> frozenset[int] | None:
    """The keys that pass every filter. A fact belongs to the sessions that it cites."""
    tests, own = [], "profile = :p AND project = :project"
    if since is not None:
        tests.append("at >= :since")
    if until is not None:
        tests.append("at < :until")
    if project is not None:
        tests.append(_by_source(*(f"SELECT id FROM {name} WHERE {own}" for name in _TABLES)))
    if session is not None:
        tests.append(_by_source(*_IN_SESSIONS))
    if not tests:
        return None
    keys = ws.db.column(
        f"SELECT key FROM entries WHERE profile = :p AND {' AND '.join(tests)}",
        since=since and to_micros(since),
        until=until and to_micros(until),
        project=project,
        sessions=[] if session is None else session_ids(ws.db, session),
    )
    return frozenset(keys)


_TABLES = ("turns", "summaries", "facts")
_IN_SESSIONS = (
    "SELECT id FROM turns WHERE profile = :p AND session IN (:sessions)",
    "SELECT id FROM summaries WHERE profile = :p AND session IN (:sessions)",
    "SELECT o.fact FROM turns t JOIN evidence e ON e.profile = t.profile AND e.turn = t.id "
    "JOIN ops o ON o.profile = e.profile AND o.id = e.op "
    "WHERE t.profile = :p AND t.session IN (:sessions)",
)


def _by_source(*selections: str) -> str:
    tests = (
        f"key >> {SOURCE_BITS} = {number} AND item IN ({ids})"
        for number, ids in enumerate(selections)
    )
    return f"({' OR '.join(tests)})"


def _marked(
    ws: Workspace, query: Query, found: Sequence[Found], within: Scope, *, by_session: bool
) -> list[Hit]:
    """Hits, those that no longer hold being marked, and put below what replaced them."""
    ended = endings(ws)
    cited = ended.cited([each.row["id"] for each in found if each.source == "turn"])
    hits: dict[tuple[str, int], Hit] = {}
    replaced: dict[tuple[str, int], int] = {}
    for source, scored, row in found:
        span, name = (scored.entry.start, scored.entry.stop), (source, row["id"])
        hit = _hit(query, source, row, span, scored.score)
        if source == "fact":
            status, successor = row["status"], _successor(ws, row)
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
    return list(hits.values())


def _ending_in(passage: Span, cited: Sequence[tuple[Span, Ended]]) -> Ended | None:
    overlapping = (end for (start, stop), end in cited if start < passage[1] and stop > passage[0])
    return next(overlapping, None)


def _successor(ws: Workspace, row: Row) -> int | None:
    if row["status"] == "active":
        return None
    found: int | None = ws.db.value(
        "SELECT id FROM facts WHERE profile = :p AND status = 'active' AND (lineage = :lineage "
        "OR id IN (SELECT superseded_by FROM facts WHERE profile = :p AND id = :id)) "
        f"AND {IN_SCOPE}",
        lineage=row["lineage"],
        id=row["id"],
        **scope(ws),
    )
    return found


def _raise_successor(
    ws: Workspace,
    query: Query,
    hits: dict[tuple[str, int], Hit],
    least: float,
    fact: int,
    within: Scope,
) -> None:
    """Whoever finds the old statement should see the new one, though it matches less well."""
    turns = ws.db.column(
        "SELECT e.turn FROM facts f JOIN ops o ON o.profile = f.profile AND o.lineage = f.lineage "
        "JOIN evidence e ON e.profile = o.profile AND e.op = o.id "
        "WHERE f.profile = :p AND f.id = :fact AND o.fact = f.id AND o.live = 1",
        fact=fact,
    )
    key = ws.db.value(
        "SELECT key FROM entries WHERE profile = :p AND key >= :low AND key < :high",
        low=first_key("fact", fact),
        high=first_key("fact", fact) + (1 << PLACE_BITS),
    )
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
