"""Working out what an erasure touches in one store, without changing anything."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from citemem.erase.distinctive import build_sieve
from citemem.erase.matching import Sieve, blank, merged, overlaps, words_of
from citemem.ledger.changes import last_seq, ops_resting_on
from citemem.ledger.facts import fact_rows
from citemem.ledger.ops import Op, grouped, load_ops
from citemem.ledger.replay import FactRow
from citemem.store.database import Database, Row
from citemem.text.words import BLANK, Span, normalise
from citemem.transcript.sessions import session_ids

Spans = dict[int, list[Span]]
"""By turn."""


class Request(NamedTuple):
    """One of the first three. An archive is asked for the `wordings` that its profile erased."""

    fact: int | None = None
    session: str | None = None
    matching: str | None = None
    wordings: Sequence[str] = ()


@dataclass
class Survey:
    request: Request
    version: tuple[int, int]
    """The log's length and the last turn, when this was worked out."""
    sessions: list[int] = field(default_factory=list)
    facts: list[FactRow] = field(default_factory=list)
    wordings: list[str] = field(default_factory=list)
    withdrawn: list[Op] = field(default_factory=list)
    """What an erased session added to facts that also stand without it."""
    sieve: Sieve = field(default_factory=Sieve)
    words_left: dict[str, int] = field(default_factory=dict)
    turns: Spans = field(default_factory=dict)
    texts: dict[int, str] = field(default_factory=dict)
    """New bodies, by operation, for texts that quote the words and stay."""
    altered: list[int] = field(default_factory=list)
    summaries: list[int] = field(default_factory=list)

    def __bool__(self) -> bool:
        return any((self.facts, self.withdrawn, self.turns, self.texts, self.summaries))


def version(db: Database) -> tuple[int, int]:
    return last_seq(db), int(db.mark("last.turn") or 0) + int(db.mark("last.summary") or 0)


def survey(db: Database, request: Request) -> Survey:
    with db.snapshot():
        found = Survey(request, version(db))
        facts = fact_rows(db, "status <> 'erased' ORDER BY id")
        ops = grouped(load_ops(db, "o.fact IS NOT NULL AND o.text IS NOT NULL"), "fact")
        cited = _citations(db)
        _choose_facts(db, found, facts, ops, cited)
        doomed = {fact.id for fact in found.facts}
        staying = [fact for fact in facts if fact.id not in doomed]
        gone = {op.id for op in found.withdrawn}
        sources = _spans_of(cited, [op for fact in found.facts for op in ops[fact.id]])
        standing = [op for fact in staying if fact.status == "active" for op in ops[fact.id]]
        guarded = _spans_of(cited, [op for op in standing if op.live and op.id not in gone])
        _build_sieve(db, found, staying, sources, guarded)
        found.turns = _in_turns(db, found, sources, guarded)
        _in_texts(db, found, staying)
        found.summaries = _summaries(db, found)
    return found


def _choose_facts(
    db: Database,
    found: Survey,
    facts: list[FactRow],
    ops: dict[int, list[Op]],
    cited: dict[int, list[Row]],
) -> None:
    """The facts asked for, their copies, and what is not active and came from the same words."""
    request, chosen = found.request, set()
    if request.fact is not None:
        chosen.add(request.fact)
    if request.matching is not None:
        asked = build_sieve([], [], active=(), ended=(), talk=(), matching=request.matching)[0]
        chosen |= {fact.id for fact in facts if asked.holds_phrase(fact.text)}
    if request.session is not None:
        found.sessions = session_ids(db, request.session)
        chosen |= _resting_wholly(db, found, ops)
    wordings = {*request.wordings, *(op.text for n in chosen for op in ops.get(n, ()) if op.text)}
    spellings = set(map(normalise, wordings))
    chosen |= {fact.id for fact in facts if normalise(fact.text) in spellings}
    sources = _spans_of(cited, [op for number in chosen for op in ops.get(number, ())])
    for fact in facts:
        spans = [span for op in ops[fact.id] for span in cited.get(op.id, ())]
        inside = [overlaps((s["start"], s["stop"]), sources.get(s["turn"], ())) for s in spans]
        if fact.status != "active" and inside and all(inside):
            chosen.add(fact.id)
    found.facts = [fact for fact in facts if fact.id in chosen]
    found.withdrawn = [op for op in found.withdrawn if op.fact not in chosen]
    wordings |= {op.text for fact in found.facts for op in ops[fact.id] if op.text}
    found.wordings = sorted(text for text in wordings if text.strip(BLANK + " "))


def _resting_wholly(db: Database, found: Survey, ops: dict[int, list[Op]]) -> set[int]:
    """The facts that have nothing but these sessions to stand on."""
    found.withdrawn = ops_resting_on(db, found.sessions)
    resting = {op.id for op in found.withdrawn}
    wholly = set()
    for number, own in grouped(found.withdrawn, "fact").items():
        others = [op for op in ops[number] if op.kind == "assert" and op.id not in resting]
        asserted = any(op.kind == "assert" for op in own)
        if asserted and not any(op.live for op in others):
            wholly.add(number)
    # What the session ended stays ended: erasing it must not bring old facts back.
    found.withdrawn = [op for op in found.withdrawn if op.text is not None]
    return wholly


def _citations(db: Database) -> dict[int, list[Row]]:
    cited: dict[int, list[Row]] = {}
    for row in db.all("SELECT op, turn, start, stop FROM evidence WHERE profile = :p"):
        cited.setdefault(row["op"], []).append(row)
    return cited


def _spans_of(cited: dict[int, list[Row]], ops: list[Op]) -> Spans:
    spans: Spans = {}
    for row in (row for op in ops for row in cited.get(op.id, ())):
        spans.setdefault(row["turn"], []).append((row["start"], row["stop"]))
    return spans


def _build_sieve(
    db: Database, found: Survey, staying: list[FactRow], sources: Spans, guarded: Spans
) -> None:
    rows = db.all(
        "SELECT id, session, text FROM turns WHERE profile = :p AND id IN (:ids)", ids=list(sources)
    )
    quotes = [
        row["text"][start:end]
        for row in rows
        for start, end in sources[row["id"]]
        if not overlaps((start, end), guarded.get(row["id"], ()))
    ]
    own = {*found.sessions, *(row["session"] for row in rows)}
    # A fact that repeats the words in full is about to lose them, so it cannot vouch for them.
    phrases = build_sieve(found.wordings, quotes, active=(), ended=(), talk=())[0].phrases
    exact = Sieve(phrases=phrases)
    found.sieve, found.words_left = build_sieve(
        found.wordings,
        quotes,
        active=[exact.blanked(fact.text) for fact in staying if fact.status == "active"],
        ended=[fact.text for fact in staying if fact.status != "active"],
        talk=(turn["text"] for turn in _turns(db) if turn["session"] not in own),
        matching=found.request.matching,
    )


def _turns(db: Database) -> Iterator[Row]:
    ask = "SELECT id, session, role, text FROM turns WHERE profile = :p AND id > :after"
    after = 0
    while rows := db.all(f"{ask} ORDER BY id LIMIT 500", after=after):
        yield from rows
        after = rows[-1]["id"]


def _in_turns(db: Database, found: Survey, sources: Spans, guarded: Spans) -> Spans:
    changed: Spans = {}
    answering: set[int] = set()
    said_in: set[int] = set()
    local = replace(found.sieve, marks=[*found.sieve.marks, *found.sieve.local_marks])
    for number, session, role, text in _turns(db):
        guards = guarded.get(number, [])
        if session in found.sessions:
            spans = [(0, len(text))]
        else:
            # A fact that was written by hand cites no turn, but may have been said in one.
            if number in sources or (role == "user" and found.sieve.holds_phrase(text)):
                said_in.add(session)
            sieve = local if session in said_in else found.sieve
            spans = sieve.spans(text, reply=role != "user" and session in answering, guarded=guards)
            for source in sources.get(number, ()):
                spans += _source_spans(found.sieve, text, source, guards)
        if role == "user":
            (answering.add if spans else answering.discard)(session)
        if spans and blank(text, spans) != text:
            changed[number] = merged(spans)
    return changed


def _source_spans(sieve: Sieve, text: str, source: Span, guards: list[Span]) -> list[Span]:
    """All of a quote, or only the fact's own words if a fact that stays rests on it too."""
    if not overlaps(source, guards):
        return [source]
    start, end = source
    staying = {term for kept in sieve.kept for term in kept}
    found = [(start + a, start + b) for a, b in sieve.spans(text[start:end], reply=True)]
    return [(a, b) for a, b in found if not words_of(text[a:b]) <= staying]


def _in_texts(db: Database, found: Survey, staying: list[FactRow]) -> None:
    """Other facts and the files' blocks lose only what is beyond doubt."""
    doomed = {fact.id for fact in found.facts}
    lineages = {fact.lineage for fact in found.facts} | {op.lineage for op in found.withdrawn}
    spellings = {normalise(text) for text in found.wordings}
    shown = spellings | {normalise(op.text) for op in found.withdrawn if op.text}
    for op in load_ops(db, "o.text IS NOT NULL"):
        if not op.text or op.fact in doomed:
            continue
        plain = normalise(op.text)
        if plain in spellings and op.fact is not None:
            found.texts[op.id] = blank(op.text, [(0, len(op.text))])
        elif op.data.get("lineage") in lineages and any(each in plain for each in shown):
            found.texts[op.id] = ""
        elif spans := found.sieve.copies(op.text):
            found.texts[op.id] = blank(op.text, spans)
    found.altered = [fact.id for fact in staying if found.sieve.copies(fact.text)]


def _summaries(db: Database, found: Survey) -> list[int]:
    """Those that echo the words, and those made from a blanked turn, in whatever words."""
    blanked: dict[int, list[int]] = {}
    for number, session in db.all(
        "SELECT id, session FROM turns WHERE profile = :p AND id IN (:ids)", ids=list(found.turns)
    ):
        blanked.setdefault(session, []).append(number)
    return [
        number
        for number, session, first, last, text in db.all(
            "SELECT id, session, first_turn, last_turn, text FROM summaries "
            "WHERE profile = :p AND text <> '' ORDER BY id"
        )
        if session in found.sessions
        or (first and any(first <= turn <= last for turn in blanked.get(session, ())))
        or found.sieve.spans(text)
    ]
