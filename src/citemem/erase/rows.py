"""The part of an erasure that is one transaction: every row that held the words."""

import json

from citemem.erase.spans import blank, overlaps
from citemem.erase.targets import Targets
from citemem.gate.conflicts.ending import RETRACTION
from citemem.ledger import cache
from citemem.ledger.draft import Draft
from citemem.ledger.facts import fact_row
from citemem.ledger.ops import Op, load_ops
from citemem.store.database import Database
from citemem.store.workspace import Workspace
from citemem.text.sentences import sentences
from citemem.text.words import BLANK, Span
from citemem.transcript.erased import note_erased
from citemem.transcript.sessions import erase_names
from citemem.transcript.summaries import remove_summaries

LABELS = ("topic", "speaker")


def blank_rows(draft: Draft, found: Targets) -> None:
    db = draft.ws.db
    draft.logged()
    _blank_turns(draft.ws, found)
    _remove_summaries(db, found.summaries)
    set_bodies(db, found.texts)
    with draft.in_bulk():
        for fact in found.facts:
            draft.act("erase", fact)
    db.run(
        "UPDATE texts SET body = '' WHERE profile = :p AND id IN "
        "(SELECT text FROM ops WHERE profile = :p AND fact IN (:facts))",
        facts=[fact.id for fact in found.facts],
    )
    draft.switch_off(op for op in found.withdrawn if op.live)
    # Should one ever be switched on again, it says what the other sessions say.
    set_bodies(db, {op.id: fact_row(db, op.fact).text for op in found.withdrawn if op.fact})
    _blank_labels(db, found)
    erase_names(db, found.session_names)
    ask = "DELETE FROM host_sessions WHERE profile = :p AND name IN (:names)"
    db.run(ask, names=found.session_names)
    cache.rebuild(db)
    _blank_traces(db, found)


def set_bodies(db: Database, bodies: dict[int, str]) -> None:
    """The hashes stay, so that a stale copy of a file cannot pass an old line off as new."""
    db.many(
        "UPDATE texts SET body = :body WHERE profile = :p AND id = :id",
        [{"id": number, "body": body} for number, body in bodies.items()],
    )


def _remove_summaries(db: Database, ids: list[int]) -> None:
    """Where a session's latest summaries go, compaction makes them again from what is left."""
    remove_summaries(db, ids)
    db.run(
        "UPDATE sessions SET compacted = COALESCE((SELECT MAX(m.last_turn) FROM summaries m "
        "WHERE m.profile = :p AND m.session = sessions.id AND m.text <> ''), 0) "
        "WHERE profile = :p AND id IN "
        "(SELECT session FROM summaries WHERE profile = :p AND id IN (:ids))",
        ids=ids,
    )


def _blank_turns(ws: Workspace, found: Targets) -> None:
    gone = list(found.wordings)
    chosen = {pick.id for pick in found.request.picked("turn")}
    for number, spans in found.turns.items():
        text = ws.db.value("SELECT text FROM turns WHERE profile = :p AND id = :id", id=number)
        left = blank(text, spans)
        ws.db.run(
            "UPDATE turns SET text = :text WHERE profile = :p AND id = :id", id=number, text=left
        )
        for span in sentences(text):
            sentence = text[slice(*span)]
            # All of a session goes, but its "Thanks!" says nothing about any other.
            if overlaps(span, spans) and (
                len(sentence) >= 30 or number in chosen or _echoes_in(found, sentence)
            ):
                gone.append(sentence)
    ws.db.run(
        "UPDATE turns SET dream = 'read' WHERE profile = :p AND dream IS NOT NULL "
        "AND session IN (:sessions)",
        sessions=found.sessions,
    )
    note_erased(ws, gone)


def _echoes_in(found: Targets, text: str) -> list[Span]:
    return [*found.matcher.copies(text), *found.echoes.in_reply(text)]


def _blank_traces(db: Database, found: Targets) -> None:
    """A model's reply about a blanked turn goes whole: it may say the same in any words."""
    matcher, erased = found.matcher, {fact.id for fact in found.facts}
    tainted = set()
    for row in db.all("SELECT run, id, turns, error, reply FROM batches WHERE profile = :p"):
        read = not found.turns.keys().isdisjoint(json.loads(row["turns"]))
        if read:
            tainted.add((row["run"], row["id"]))
        said = f"{row['reply']}\n{row['error']}"
        if read or matcher.giveaways(said) or matcher.quotations(said):
            db.run(
                "UPDATE batches SET reply = '', error = :error "
                "WHERE profile = :p AND run = :run AND id = :id",
                run=row["run"],
                id=row["id"],
                error=row["error"] and blank(row["error"], _echoes_in(found, row["error"])),
            )
    standing = set(db.column("SELECT text FROM facts WHERE profile = :p"))
    for row in db.all("SELECT * FROM verdicts WHERE profile = :p"):
        unstored = (row["run"], row["batch"]) in tainted and row["text"] not in standing
        if row["fact"] in erased or unstored or matcher.copies(f"{row['text']}\n{row['message']}"):
            db.run(
                "UPDATE verdicts SET text = '', message = '' "
                "WHERE profile = :p AND run = :run AND batch = :batch AND id = :id",
                **{name: row[name] for name in ("run", "batch", "id")},
            )
    for number, error in db.all("SELECT id, error FROM runs WHERE profile = :p AND error <> ''"):
        if (left := matcher.blanked(error)) != error:
            db.run(
                "UPDATE runs SET error = :left WHERE profile = :p AND id = :id",
                id=number,
                left=left,
            )


def _blank_labels(db: Database, found: Targets) -> None:
    """A topic comes from a heading or a skill's name, and a speaker from a transcript."""
    matcher, erased = found.matcher, {fact.id for fact in found.facts}
    for op in load_ops(db, "o.fact IS NOT NULL"):
        if op.data.get("kind") == RETRACTION:
            continue
        labels = {
            name: blank(op.data[name], spans)
            for name in LABELS
            if op.data.get(name) and (spans := matcher.copies(op.data[name]))
        }
        if op.fact in erased and op.kind != "off" and "topic" in op.data:
            labels["topic"] = BLANK
        relabel(db, op, labels)
    for speaker in db.column("SELECT DISTINCT speaker FROM turns WHERE profile = :p"):
        if speaker and (spans := matcher.copies(speaker)):
            db.run(
                "UPDATE turns SET speaker = :left WHERE profile = :p AND speaker = :speaker",
                speaker=speaker,
                left=blank(speaker, spans),
            )


def relabel(db: Database, op: Op, labels: dict[str, str]) -> None:
    if op.data | labels != op.data:
        data = json.dumps(op.data | labels, separators=(",", ":"))
        db.run("UPDATE ops SET data = :data WHERE profile = :p AND id = :id", id=op.id, data=data)
