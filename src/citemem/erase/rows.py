"""The part of an erasure that is one transaction: every row that held the words."""

import json

from citemem.erase.columns import blank_declared
from citemem.erase.spans import blank, overlaps
from citemem.erase.targets import Targets
from citemem.gate.conflicts.ending import RETRACTION
from citemem.gate.conflicts.subjects import subject_marks
from citemem.learn import runs
from citemem.learn.runs import BATCHES, VERDICTS
from citemem.ledger import cache
from citemem.ledger.draft import Draft
from citemem.ledger.facts import FACTS, fact_row
from citemem.ledger.ops import OPS, empty_texts, find_ops, relabel, set_texts
from citemem.store.database import Database
from citemem.store.metadata import remove_entries
from citemem.store.workspace import Workspace
from citemem.text.sentences import sentences
from citemem.text.words import BLANK, Span
from citemem.transcript import turn_rows
from citemem.transcript.erased import note_erased
from citemem.transcript.live import forget_sessions
from citemem.transcript.sessions import erase_names, rewind_compacted
from citemem.transcript.summaries import SUMMARIES, remove_summaries
from citemem.transcript.turn_rows import TURNS


def blank_rows(draft: Draft, found: Targets) -> None:
    db = draft.ws.db
    draft.logged()
    _blank_turns(draft.ws, found)
    _remove_summaries(db, found.summaries)
    set_texts(db, found.texts)
    with draft.in_bulk():
        for fact in found.facts:
            if fact.status != "erased":
                draft.act("erase", fact)
    empty_texts(db, fact=[fact.id for fact in found.facts])
    draft.switch_off(op for op in found.withdrawn if op.live)
    # A withdrawn assertion takes the wording that stays, in case it is switched on again.
    set_texts(db, {op.id: fact_row(db, op.fact).text for op in found.withdrawn if op.fact})
    _blank_labels(db, found)
    _mark_subjects(db, found)
    remove_entries(db, found.metadata)
    erase_names(db, found.session_names)
    forget_sessions(db, found.session_names)
    cache.rebuild(db)
    _blank_traces(db, found)
    blank_declared(db, found.matcher)


def _remove_summaries(db: Database, ids: list[int]) -> None:
    """Remove summaries.

    If they were a session's latest, compaction makes them again from what is left.
    """
    remove_summaries(db, ids)
    rewind_compacted(db, list(SUMMARIES.distinct(db, "session", id=ids)))


def _blank_turns(ws: Workspace, found: Targets) -> None:
    gone = list(found.wordings)
    chosen = {pick.id for pick in found.request.picked("turn")}
    for number, spans in found.turns.items():
        text = TURNS.value(ws.db, "text", id=number)
        left = blank(text, spans)
        turn_rows.rewrite(ws.db, number, left)
        for span in sentences(text):
            sentence = text[slice(*span)]
            # All of a session goes, but its "Thanks!" says nothing about any other.
            if overlaps(span, spans) and (
                len(sentence) >= 30 or number in chosen or _echoes_in(found, sentence)
            ):
                gone.append(sentence)
    turn_rows.mark_sessions_read(ws.db, found.sessions)
    note_erased(ws, gone)


def _echoes_in(found: Targets, text: str) -> list[Span]:
    return [*found.matcher.copies(text), *found.echoes.in_reply(text)]


def _blank_traces(db: Database, found: Targets) -> None:
    """Blank Dream's traces.

    A reply about a blanked turn goes whole, as it may say the same in any words.
    """
    matcher, erased = found.matcher, {fact.id for fact in found.facts}
    tainted = set()
    for row in BATCHES.rows(db, ["run", "id", "turns", "error", "reply"]):
        read = not found.turns.keys().isdisjoint(json.loads(row["turns"]))
        if read:
            tainted.add((row["run"], row["id"]))
        said = f"{row['reply']}\n{row['error']}"
        if read or matcher.giveaways(said) or matcher.quotations(said):
            runs.empty_reply(db, row)
            if error := row["error"]:
                runs.set_error(db, row, blank(error, _echoes_in(found, error)))
    standing = FACTS.distinct(db, "text")
    for row in VERDICTS.rows(db, ["run", "batch", "id", "fact", "text", "message"]):
        unstored = (row["run"], row["batch"]) in tainted and row["text"] not in standing
        if row["fact"] in erased or unstored or matcher.copies(f"{row['text']}\n{row['message']}"):
            runs.empty_verdict(db, row)


def _mark_subjects(db: Database, found: Targets) -> None:
    """Leave the marks by which an erased fact still outranks an older value."""
    held = {fact.id: fact for fact in found.facts if fact.status in ("active", "forgotten")}
    for op in find_ops(db, lineage=[fact.lineage for fact in held.values()], kind="assert"):
        if op.fact in held and held[op.fact].kind != "skill":
            relabel(db, op, {"slot": " ".join(subject_marks(held[op.fact].text))})


def _blank_labels(db: Database, found: Targets) -> None:
    """Blank topics and speakers, which come from headings, skills' names and transcripts."""
    matcher, erased = found.matcher, {fact.id for fact in found.facts}
    for op in find_ops(db):
        if op.fact is None or op.data.get("kind") == RETRACTION:
            continue
        labels = {
            name: blank(op.data[name], spans)
            for name in OPS.labels["data"]
            if op.data.get(name) and (spans := matcher.copies(op.data[name]))
        }
        if op.fact in erased and op.kind != "off":
            labels |= {name: BLANK for name in ("topic", "files") if name in op.data}
        relabel(db, op, labels)
