"""An erasure on its way to the other computers, and one that has come from there."""

import json
from collections.abc import Collection, Iterable, Iterator
from dataclasses import asdict, replace
from typing import Any, NamedTuple

from citemem.erase import job
from citemem.erase.clues import make_clues
from citemem.erase.matching import Matcher
from citemem.erase.preview import for_archives
from citemem.erase.rows import blank_rows
from citemem.erase.spans import merged
from citemem.erase.targets import Pick, Request, Spans, Targets, find_targets, summaries_touched
from citemem.erase.words import Word
from citemem.ledger.draft import Draft
from citemem.ledger.evidence import EVIDENCE, facts_citing
from citemem.ledger.facts import find_facts
from citemem.ledger.ops import OPS, TEXTS, find_ops
from citemem.store.database import Database
from citemem.store.metadata import METADATA
from citemem.store.synced import SYNCED, is_joined
from citemem.store.workspace import Workspace
from citemem.transcript import turn_rows
from citemem.transcript.sessions import SESSIONS, hashed_name
from citemem.transcript.summaries import SUMMARIES
from citemem.transcript.turn_rows import TURNS


class Erased(NamedTuple):
    """What an erasure took, by this computer's numbers. `kept` facts cite its turns and stay."""

    facts: list[int]
    kept: list[int]
    turns: Spans
    session: str | None
    """The hash of its name."""


class Reach(NamedTuple):
    """The only rows that an erasure may change, as the others were written after it."""

    turns: Collection[int]
    summaries: Collection[int]
    ops: Collection[int]


def tell_others(ws: Workspace, found: Targets, since: int) -> None:
    """Queue the erasure for other computers. Call it in its transaction, begun at `since`."""
    db, matcher = ws.db, found.matcher
    if not is_joined(db) and not SYNCED.exists(db):
        return
    facts, session = [fact.id for fact in found.facts], found.request.session
    kept = sorted(set(facts_citing(db, list(found.turns))) - set(facts))
    secrets = [
        *((text, ["wording", text]) for text in found.wordings),
        *((text, ["literal", text]) for text in matcher.literals),
        *((text, ["phrase", text]) for text in matcher.phrases),
        *((word.spelling, ["word", word]) for word in matcher.distinctive),
    ]
    erased = Erased(facts, kept, found.turns, session and hashed_name(session))
    note = erased._asdict() | {"at": since, "words": make_clues(secrets)}
    db.set_mark(job.OUTGOING, json.dumps([*json.loads(db.mark(job.OUTGOING) or "[]"), note]))


def all_texts(db: Database) -> Iterator[str]:
    """Every text in which an erasure's words may stand."""
    yield from (row["text"] for row in turn_rows.in_order(db, ["text"]))
    yield from TEXTS.column(db, "body")
    yield from SUMMARIES.column(db, "text")
    yield from METADATA.column(db, "value")
    yield from SESSIONS.column(db, "name")
    yield from _labels(db)


def _labels(db: Database, reach: Reach | None = None) -> set[str]:
    """Speakers, topics and findings' files, which may hold a name that no text has."""
    turns, ops = ({"id": list(reach.turns)}, {"id": list(reach.ops)}) if reach else ({}, {})
    labels = {op.data.get(name) for op in find_ops(db, **ops) for name in OPS.labels["data"]}
    return set(filter(None, labels | TURNS.distinct(db, "speaker", **turns)))


def repeat(ws: Workspace, erased: Erased, words: list[Any], reach: Reach | None) -> bool:
    """Erase here what another computer erased, and whatever echoes it, in the open transaction.

    `words` are the opened clues. Gives whether anything went.
    """
    db = ws.db

    def of(kind: str) -> list[Any]:
        return [content for named, content in words if named == kind]

    names = (name for name in SESSIONS.distinct(db, "name") if hashed_name(name) == erased.session)
    facts = {*erased.facts, *_groundless(db, erased)}
    request = Request(
        session=next(names, None) if erased.session else None,
        matching=next(iter(of("literal")), None),
        wordings=of("wording"),
        picks=[
            *(Pick("fact", number) for number in facts),
            *(Pick("turn", turn, span) for turn, spans in erased.turns.items() for span in spans),
        ],
        known=asdict(Matcher([Word(*word) for word in of("word")], (), of("phrase"))),
    )
    found = find_targets(db, request)
    # The turns may have arrived blanked, and their summaries from a computer that had them whole.
    covering = summaries_touched(db, replace(found, turns=erased.turns))
    found.summaries = sorted({*found.summaries, *covering})
    if reach is not None:
        found = _within(db, found, reach)
    in_labels = any(map(found.matcher.copies, _labels(db, reach)))
    if found or in_labels or (words and reach is None):
        commit(ws, found, everywhere=reach is None, in_labels=in_labels)
    return bool(found) or in_labels


def commit(
    ws: Workspace, found: Targets, *, everywhere: bool = False, in_labels: bool = False
) -> None:
    """Blank the rows, and leave the files and the index to the job that every erasure ends with.

    Unless the words go `everywhere`, some rows may rightly keep them, so they are not looked for.
    """
    if found or in_labels:
        blank_rows(Draft(ws, "user", "erase from another computer"), found)
    words = {"sieve": asdict(found.matcher), "archives": for_archives(found)._asdict()}
    job.add_job(ws.db, words if everywhere else job.NO_WORDS)


def _groundless(db: Database, erased: Erased) -> Iterable[int]:
    """The facts that were learned elsewhere from nothing but the erased spans."""
    spans = {turn: merged(own) for turn, own in erased.turns.items()}
    for fact in find_facts(db, id=list(set(facts_citing(db, list(spans))) - set(erased.kept))):
        ops = find_ops(db, lineage=fact.lineage, fact=fact.id, kind="assert")
        cited = EVIDENCE.rows(db, ["op", "turn", "start", "stop"], op=[op.id for op in ops])
        if len({row["op"] for row in cited}) == len(ops) and all(
            any(low <= start and stop <= high for low, high in spans.get(turn, ()))
            for _, turn, start, stop in cited
        ):
            yield fact.id


def _within(db: Database, found: Targets, reach: Reach) -> Targets:
    ops = find_ops(db, id=list(reach.ops))
    facts = {op.fact for op in ops if op.text is not None}
    sets = {number for op in ops for number in op.data.get("metadata", ())}
    sets |= TURNS.distinct(db, "metadata", id=list(reach.turns))
    sessions = list(TURNS.distinct(db, "session", id=list(reach.turns)))
    names = SESSIONS.distinct(db, "name", id=sessions)
    return replace(
        found,
        sessions=[],
        facts=[fact for fact in found.facts if fact.id in facts],
        withdrawn=[op for op in found.withdrawn if op.id in reach.ops],
        turns={turn: spans for turn, spans in found.turns.items() if turn in reach.turns},
        texts={op: text for op, text in found.texts.items() if op in reach.ops},
        summaries=[number for number in found.summaries if number in reach.summaries],
        session_names=[name for name in found.session_names if name in names],
        metadata=[entry for entry in found.metadata if entry[0] in sets],
    )
