"""Working out what an erasure touches in one store, without changing anything."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from operator import itemgetter
from typing import Any, NamedTuple

from citemem.erase.distinctive import build_matcher
from citemem.erase.echoes import Echoes
from citemem.erase.matching import Matcher
from citemem.erase.metadata import entries_to_erase
from citemem.erase.spans import blank, merged, overlaps
from citemem.ledger.changes import ops_resting_on
from citemem.ledger.evidence import EVIDENCE
from citemem.ledger.facts import find_facts
from citemem.ledger.ops import Op, find_ops, grouped, ops_with_text
from citemem.ledger.replay import FactRow
from citemem.records.work import FINDING
from citemem.store.database import Database, Row
from citemem.store.log import last_seq
from citemem.text.words import BLANK, Span, normalise
from citemem.transcript import turn_rows
from citemem.transcript.sessions import SESSIONS, session_ids
from citemem.transcript.summaries import summary_rows
from citemem.transcript.turn_rows import TURNS

Spans = dict[int, list[Span]]
"""By turn."""

_FOLLOW_UP = 3
"""A conversation has moved on from a fact once this many turns have not mentioned it."""


class Pick(NamedTuple):
    """A doubtful match that the user chose: a fact, a summary, or a span of a turn."""

    source: str
    id: int
    span: Span = (0, 0)


class Request(NamedTuple):
    """What to erase: a `fact`, a `session` or text `matching`.

    An archive is asked for the `wordings` that its profile erased.
    """

    fact: int | None = None
    session: str | None = None
    matching: str | None = None
    wordings: Sequence[str] = ()
    picks: Sequence[Pick] = ()
    known: dict[str, Any] | None = None
    """A matcher, as JSON, for the words that another computer looked for."""

    def picked(self, source: str) -> list[Pick]:
        return [pick for pick in self.picks if pick.source == source]


@dataclass
class Targets:
    request: Request
    version: tuple[int, int]
    """The log's length and the last turn, when this was worked out."""
    sessions: list[int] = field(default_factory=list)
    facts: list[FactRow] = field(default_factory=list)
    staying: list[FactRow] = field(default_factory=list)
    cited: dict[int, Spans] = field(default_factory=dict)
    """The evidence of each fact that stays."""
    wordings: list[str] = field(default_factory=list)
    withdrawn: list[Op] = field(default_factory=list)
    """What an erased session added to facts that also stand without it."""
    matcher: Matcher = field(default_factory=Matcher)
    echoes: Echoes = field(default_factory=lambda: Echoes(()))
    turns: Spans = field(default_factory=dict)
    texts: dict[int, str] = field(default_factory=dict)
    """New bodies, by operation, for texts that quote the words and stay."""
    altered: list[int] = field(default_factory=list)
    summaries: list[int] = field(default_factory=list)
    replies: set[int] = field(default_factory=set)
    """The answers to turns that said the fact, which may retell it in any words."""
    session_names: list[str] = field(default_factory=list)
    metadata: list[tuple[int, str]] = field(default_factory=list)
    """The set and the key of each entry that goes."""

    def __bool__(self) -> bool:
        rows = self.turns, self.texts, self.summaries, self.session_names, self.metadata
        return any((self.facts, self.withdrawn, *rows))


def version(db: Database) -> tuple[int, int]:
    return last_seq(db), int(db.mark("last.turn") or 0) + int(db.mark("last.summary") or 0)


def find_targets(db: Database, request: Request) -> Targets:
    with db.snapshot():
        found = Targets(request, version(db))
        ops = grouped(ops_with_text(db), "fact")
        evidence = _evidence(db)
        _choose_facts(db, found, ops, evidence)
        gone = {op.id for op in found.withdrawn}
        for fact in found.staying:
            standing = [op for op in ops[fact.id] if op.live and op.id not in gone]
            found.cited[fact.id] = _spans_of(evidence, standing)
        sources = _spans_of(evidence, [op for fact in found.facts for op in ops[fact.id]])
        guards = _guards(found)
        _describe_words(db, found, sources, guards)
        found.turns = _in_turns(db, found, sources, guards)
        _in_texts(db, found)
        found.summaries = summaries_touched(db, found)
        erased = [fact.id for fact in found.facts]
        found.metadata = entries_to_erase(db, erased, found.sessions, found.matcher, found.echoes)
        found.session_names = list(filter(found.matcher.copies, SESSIONS.distinct(db, "name")))
    return found


def all_turns(db: Database) -> Iterator[Row]:
    return turn_rows.in_order(db, ["session", "role", "speaker", "text"])


def _choose_facts(
    db: Database, found: Targets, ops: dict[int, list[Op]], evidence: dict[int, list[Row]]
) -> None:
    """The facts asked for, their copies, and what is not active and came from the same words."""
    request, facts = found.request, [fact for fact in find_facts(db) if fact.status != "erased"]
    chosen = {pick.id for pick in request.picked("fact")}
    if request.fact is not None:
        chosen.add(request.fact)
    if request.matching is not None:
        asked = Matcher(literals=[request.matching.strip()])
        chosen |= {fact.id for fact in facts if asked.giveaways(fact.text)}
    if request.session is not None:
        found.sessions = session_ids(db, request.session)
        chosen |= _resting_wholly(db, found, ops)
    wordings = {*request.wordings, *(op.text for n in chosen for op in ops.get(n, ()) if op.text)}
    spellings = set(map(normalise, wordings))
    # The same words from someone else's mouth are another fact.
    speakers = {fact.speaker for fact in facts if fact.id in chosen}
    copies = [fact for fact in facts if normalise(fact.text) in spellings]
    chosen |= {fact.id for fact in copies if _may_be_one_of(fact.speaker, speakers)}
    sources = _spans_of(evidence, [op for number in chosen for op in ops.get(number, ())])
    for fact in facts:
        spans = [span for op in ops[fact.id] for span in evidence.get(op.id, ())]
        inside = [overlaps((s["start"], s["stop"]), sources.get(s["turn"], ())) for s in spans]
        if fact.status != "active" and inside and all(inside):
            chosen.add(fact.id)
    found.facts = [fact for fact in facts if fact.id in chosen]
    found.staying = [fact for fact in facts if fact.id not in chosen]
    found.withdrawn = [op for op in found.withdrawn if op.fact not in chosen]
    wordings |= {op.text for fact in found.facts for op in ops[fact.id] if op.text}
    found.wordings = sorted(text for text in wordings if text.strip(BLANK + " "))


def _may_be_one_of(speaker: str | None, speakers: set[str | None]) -> bool:
    return speaker is None or not speakers or not speakers.isdisjoint({None, speaker})


def _resting_wholly(db: Database, found: Targets, ops: dict[int, list[Op]]) -> set[int]:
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


def _evidence(db: Database) -> dict[int, list[Row]]:
    by_op: dict[int, list[Row]] = {}
    for row in EVIDENCE.rows(db, ["op", "turn", "start", "stop"]):
        by_op.setdefault(row["op"], []).append(row)
    return by_op


def _spans_of(evidence: dict[int, list[Row]], ops: list[Op]) -> Spans:
    spans: Spans = {}
    for row in (row for op in ops for row in evidence.get(op.id, ())):
        spans.setdefault(row["turn"], []).append((row["start"], row["stop"]))
    return spans


_Guards = dict[int, dict[Span, list[str]]]
"""By turn, the spans that other facts cite, with those facts' texts."""


def _guards(found: Targets) -> _Guards:
    guards: _Guards = defaultdict(dict)
    for fact in found.staying:
        for turn, spans in found.cited[fact.id].items():
            for span in spans:
                guards[turn].setdefault(span, []).append(fact.text)
    return guards


def _describe_words(db: Database, found: Targets, sources: Spans, guards: _Guards) -> None:
    rows = TURNS.rows(db, ["id", "session", "text"], id=list(sources))
    quotes = [
        row["text"][start:end]
        for row in rows
        for start, end in sources[row["id"]]
        if not overlaps((start, end), guards[row["id"]])
    ]
    active = [fact.text for fact in found.staying if fact.status == "active"]
    found.echoes = Echoes(found.wordings, active)
    found.matcher = build_matcher(
        found.wordings,
        quotes,
        literal=found.request.matching,
        other_facts=active,
        turns=all_turns(db),
        own_sessions=[*found.sessions, *(row["session"] for row in rows)],
    )
    if found.request.known:
        found.matcher = Matcher.joining([found.matcher, Matcher.from_json(found.request.known)])


def _in_turns(db: Database, found: Targets, sources: Spans, guards: _Guards) -> Spans:
    """The spans to blank in each turn.

    Ordinary words go only from a conversation that said the fact, and only from there on.
    """
    matcher, echoes, changed = found.matcher, found.echoes, {}
    speakers = {fact.speaker for fact in found.facts}
    findings = [fact.id for fact in found.facts if fact.kind == FINDING]
    # A finding cites no turn. The agent said it in the session that saved it.
    finders = {op.data.get("session") for op in find_ops(db, fact=findings)} if findings else set()
    picked: Spans = defaultdict(list)
    for pick in found.request.picked("turn"):
        picked[pick.id].append(pick.span)
    answering: set[int] = set()
    quiet: dict[int, int] = {}
    """For each session that has said the fact, how many turns have not mentioned it since."""
    for number, session, role, speaker, text in all_turns(db):
        cited = guards.get(number, {})
        # A fact that was written by hand cites no turn, but may have been said in one.
        said = matcher.statements(text) if _may_be_one_of(speaker, speakers) else []
        if role == "assistant" and session not in quiet and session not in finders:
            # Elsewhere an assistant's "I like tea." is an example, unless it names names.
            said = [span for span in said if matcher.giveaways(text[slice(*span)])]
        said = [span for span in said if not overlaps(span, cited)]
        if role == "user":
            answering.discard(session)
        if number in sources or (role == "user" and said):
            answering.add(session)
            quiet[session] = 0
        echoed = []
        if session in quiet and role in ("user", "assistant"):
            if session in answering and role == "assistant":
                echoed = echoes.in_reply(text)
                found.replies.add(number)
            elif quiet[session] < _FOLLOW_UP:
                echoed = echoes.in_follow_up(text)
            quiet[session] = 0 if echoed or said else quiet[session] + 1
            echoed += echoes.named(text)
        elif session in answering:
            echoed = echoes.restated(text)
        spans = [*matcher.giveaways(text), *said, *picked[number]]
        spans += [span for span in echoed if not overlaps(span, cited)]
        for source in sources.get(number, ()):
            spans += _in_source(echoes, text, source, cited)
        if session in found.sessions:
            spans = [(0, len(text))]
        if spans and blank(text, spans) != text:
            changed[number] = merged(spans)
    return changed


def _in_source(echoes: Echoes, text: str, source: Span, cited: dict[Span, list[str]]) -> list[Span]:
    """The spans to blank in a quote: all of it, unless a fact that stays also rests on it."""
    others = [fact for span in cited if overlaps(span, [source]) for fact in cited[span]]
    if not others:
        return [source]
    start, end = source
    return [(start + a, start + b) for a, b in echoes.apart_from(text[start:end], others)]


def _in_texts(db: Database, found: Targets) -> None:
    """Find what to blank in other facts (distinctive words) and in blocks (whole copies too)."""
    matcher, staying = found.matcher, {fact.id: normalise(fact.text) for fact in found.staying}
    lineages = {fact.lineage for fact in found.facts} | {op.lineage for op in found.withdrawn}
    spellings = {normalise(text) for text in found.wordings}
    shown = spellings | {normalise(op.text) for op in found.withdrawn if op.text}
    for op in ops_with_text(db):
        if not op.text or (op.fact is not None and op.fact not in staying):
            continue
        plain = normalise(op.text)
        if op.fact is not None and plain in spellings and plain != staying[op.fact]:
            found.texts[op.id] = blank(op.text, [(0, len(op.text))])
        elif op.data.get("lineage") in lineages and any(each in plain for each in shown):
            found.texts[op.id] = ""
        elif op.fact is None and op.data.get("lineage") is None:
            if spans := matcher.copies(op.text):
                found.texts[op.id] = blank(op.text, spans)
        elif spans := matcher.giveaways(op.text):
            spans += [span for span in matcher.statements(op.text) if overlaps(span, spans)]
            found.texts[op.id] = blank(op.text, spans)
    found.altered = [fact.id for fact in found.staying if matcher.giveaways(fact.text)]


def summaries_touched(db: Database, found: Targets) -> list[int]:
    """The summaries that copy the words, or were made from a turn that is to be blanked."""
    picked = {pick.id for pick in found.request.picked("summary")}
    blanked: dict[int, list[int]] = {}
    for number, session in TURNS.rows(db, ["id", "session"], id=list(found.turns)):
        blanked.setdefault(session, []).append(number)
    fields = itemgetter("id", "session", "first_turn", "last_turn", "text")
    return [
        number
        for number, session, first, last, text in map(fields, summary_rows(db))
        if session in found.sessions
        or number in picked
        or (first and any(first <= turn <= last for turn in blanked.get(session, ())))
        or found.matcher.copies(text)
    ]
