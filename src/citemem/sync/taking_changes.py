"""Taking in a change's operations, and making one fact of the same fact learned twice."""

from collections.abc import Iterator, Sequence
from typing import Any

from citemem.documents import paths
from citemem.gate.conflicts.ending import RETRACTION, gist
from citemem.ledger import cache
from citemem.ledger.evidence import add_evidence
from citemem.ledger.facts import find_facts
from citemem.ledger.ops import (
    OPS,
    Citation,
    Op,
    append_op,
    find_ops,
    relabel,
    set_texts,
)
from citemem.ledger.replay import FactRow
from citemem.store import synced
from citemem.store.log import last_seq, log_received_change
from citemem.store.synced import SYNCED, Link
from citemem.sync.carried import FACT_KEYS, Record, uid_of
from citemem.sync.encoding import with_numbers, without_numbers
from citemem.sync.gathering import add_op_link
from citemem.sync.intake import Intake, name_left
from citemem.sync.notices import names_words
from citemem.sync.order import put_in_order
from citemem.sync.settling import UNSETTLED
from citemem.sync.uniting import unite
from citemem.text.times import maybe_from_micros
from citemem.text.words import BLANK, normalise
from citemem.transcript.turn_rows import TURNS

_PLACE = ("target", "project", "persona", "speaker")


def take_change(intake: Intake, record: Record) -> None:
    """All of its new operations go in, or none."""
    db, entries = intake.db, record["ops"]
    uids = [entry["uid"] for entry in entries]
    known = {link.uid for link in synced.find_links(db, uid=uids)}
    new = [entry for entry in entries if entry["uid"] not in known]
    intake.require({uid for entry in new for uid in _references(entry)} - set(uids))
    if new:
        _add_change(intake, record, new)
    for entry in entries:
        if entry["uid"] in known or entry["row"]["data"].get("session"):
            _merge(intake, entry)


def _references(entry: Record) -> Iterator[str]:
    row, ties = entry["row"], entry["ties"]
    yield from (ties.get("on"), *ties.get("after", ()), *ties.get("apart", ()), row["target"])
    yield from (turn for turn, _, _ in row["evidence"])
    for key in (*FACT_KEYS, "lineage", "turns"):
        value = row["data"].get(key)
        yield from value if isinstance(value, list) else [value]


def _add_change(intake: Intake, record: Record, entries: Sequence[Record]) -> None:
    db, change = intake.db, record["change"]
    _check_times(change["at"])
    seq = last_seq(db) + 1
    if db.mark(UNSETTLED) is None:
        db.set_mark(UNSETTLED, seq - 1)
    for entry in entries:
        _add_op(intake, entry, seq, int(record["stamp"]))
    cause = with_numbers(change["cause"], [_fact(intake, uid) for uid in change["about"]])
    log_received_change(intake.ws, change["id"], change["at"], change["actor"], cause)
    ops = find_ops(db, seq=seq)
    lineages = {op.lineage for op in ops if op.lineage}
    put_in_order(db, lineages, {op.block for op in ops if op.block})
    if any(op.lineage is None and op.block is None for op in ops):
        cache.refresh_hidden(db)
    _keep_erased(intake, lineages, ops)
    intake.tally.changes += 1


def _add_op(intake: Intake, entry: Record, seq: int, stamp: int) -> None:
    db, row, ties = intake.db, entry["row"], entry["ties"]
    data = _data_here(intake, row)
    _check_times(row["said"], data.get("valid_from"), data.get("valid_until"))
    text = row["text"] and with_numbers(row["text"], data.get("replaces", ()))
    if data.pop("slot_value", None) and text:
        data["slot_value"] = gist(intake.ws, text)
    _check_ties(ties)
    subject: dict[str, int | None] = {}
    if ties.get("on"):
        on = _op(intake, ties["on"])
        subject = {"lineage": on.lineage, "fact": on.fact, "block": on.block}
    elif row["kind"] == "assert":
        subject = _open_fact(intake, entry, text, data)
    elif row["kind"] == "place":
        subject = {"block": db.next_id("block")}
    plain = {name: row[name] for name in ("kind", "version", "said")}
    target = intake.number(row["target"])
    number = append_op(intake.ws, text, data, seq=seq, target=target, **plain, **subject)
    cited = [
        Citation(intake.number(turn) or 0, start, stop) for turn, start, stop in row["evidence"]
    ]
    add_evidence(db, number, [span for span in cited if TURNS.exists(db, id=span.turn)])
    doc = None
    if subject.get("block"):
        doc = data.get("doc") or SYNCED.value(db, "doc", uid=ties["on"])
    link = intake.new_link("ops", entry, number, stamp=stamp, doc=doc, head=1, extra=ties)
    add_op_link(intake.ws, link)
    intake.new.append(link.uid)


def _check_times(*times: int | None) -> None:
    """One that is out of range would break every later listing, so its file is refused."""
    for time in times:
        maybe_from_micros(time)


def _check_ties(ties: dict[str, Any]) -> None:
    """These are read only later, when the file could no longer be refused."""
    behind = ties.get("behind", [])
    are_uids = isinstance(behind, list) and all(isinstance(uid, str) for uid in behind)
    if not are_uids or not isinstance(ties.get("seen", 0), int):
        raise ValueError("an operation's ties are malformed")


def _data_here(intake: Intake, row: dict[str, Any]) -> dict[str, Any]:
    if row["kind"] == "hide":
        ids = SYNCED.column(intake.db, "id", uid=row["data"]["turns"])
        return {"first": min(ids, default=0), "last": max(ids, default=0), "id": sorted(set(ids))}
    data = intake.scoped(row["data"])
    for key in FACT_KEYS:
        if isinstance(data.get(key), list):
            data[key] = [_fact(intake, uid) or 0 for uid in data[key]]
        elif key in data:
            data[key] = _fact(intake, data[key])
    if data.get("lineage"):
        data["lineage"] = _op(intake, data["lineage"]).lineage
    if session := intake.session(data.pop("session", None)):
        data["session"] = session
    if "metadata" in data:
        data["metadata"] = intake.replace_sets([], data["metadata"])
    if "doc" in data:
        if not paths.is_two_way(data["doc"]):
            raise ValueError("a block is in none of the memory files")
        if project := paths.owner_of(data["doc"])[1]:
            data["doc"] = paths.project_memory(intake.scoped({"project": project})["project"])
    return data


def _op(intake: Intake, uid: str) -> Op:
    return find_ops(intake.db, id=intake.number(uid) or 0)[0]


def _fact(intake: Intake, uid: str | None) -> int | None:
    found: int | None = OPS.value(intake.db, "fact", id=intake.number(uid) or 0)
    return found


def _open_fact(
    intake: Intake, entry: Record, text: str, data: dict[str, Any]
) -> dict[str, int | None]:
    """The fact of an assertion that was new to its computer: its twin here, or a new one."""
    ties = entry["ties"]
    lineage = _op(intake, ties["after"][0]).lineage if ties.get("after") else None
    if found := _twin(intake, ties, text, data):
        twin, uid = found
        pair = sorted((uid, entry["uid"]))
        # Other computers may have the two in another state, so they are told that they are one.
        if intake.link(uid_of("same", *pair)) is None:
            synced.add_links(intake.db, [Link(uid_of("same", *pair), "same", extra={"ops": pair})])
        own = _op(intake, uid)
        joined = unite(intake.db, "lineage", own.lineage or twin.lineage, lineage)
        return {"lineage": joined, "fact": own.fact}
    fact = intake.db.next_id("fact")
    return {"lineage": lineage or fact, "fact": fact}


def _twin(
    intake: Intake, ties: dict[str, Any], text: str, data: dict[str, Any]
) -> tuple[FactRow, str] | None:
    if not text.strip(BLANK + " "):
        return None
    apart = {_fact(intake, uid) for uid in ties.get("apart", ())}
    place = {name: data.get(name) for name in _PLACE}
    twins = [
        (fact, uid)
        for fact in find_facts(intake.db, hash=intake.ws.digest(text))
        if fact.id not in apart
        and fact.status != "erased"
        and all(getattr(fact, name) == value for name, value in place.items())
        and _role(fact.kind) == _role(data.get("kind"))
        and (uid := synced.first_shared_op(intake.db, lineage=fact.lineage, fact=fact.id))
    ]
    # What was said again after an erasure must not share the fate of a copy from before it.
    if not twins or names_words(intake.late, text):
        return None
    return min(twins, key=lambda pair: (SYNCED.value(intake.db, "stamp", uid=pair[1]), pair[1]))


def _role(kind: str | None) -> str | None:
    return kind if kind in ("skill", RETRACTION) else None


def take_same(intake: Intake, row: dict[str, Any]) -> None:
    """Another computer found that two operations are on one fact."""
    intake.require(row["ops"])
    one, other = (_op(intake, uid) for uid in row["ops"])
    if one.fact != other.fact and one.lineage and one.fact:
        lineage = unite(intake.db, "lineage", one.lineage, other.lineage)
        unite(intake.db, "fact", one.fact, other.fact)
        put_in_order(intake.db, [lineage])
        _keep_erased(intake, {lineage}, [])
        # The index must lose the number that has gone.
        intake.lost_words = True


def _keep_erased(intake: Intake, lineages: set[int], ops: Sequence[Op]) -> None:
    """An erased fact has no words, even in what a computer added before it heard of the erasure."""
    db = intake.db
    erased = find_facts(db, lineage=list(lineages), status="erased") if lineages else []
    own = find_ops(db, lineage=[fact.lineage for fact in erased]) if erased else []
    worded = {op.fact for op in own if op.text} & {fact.id for fact in erased}
    intake.emptied_facts |= {fact for fact in worded if fact}
    lines = [op for op in ops if intake.late and op.text and op.data.get("lineage")]
    if worded:
        shown = {fact.lineage for fact in erased if fact.id in worded}
        lines += [op for op in find_ops(db, kind="place") if op.data.get("lineage") in shown]
    for op in lines:
        facts = find_facts(db, lineage=op.data["lineage"])
        stands = [normalise(fact.text) for fact in facts if fact.status == "active"]
        is_of_another = any(text in normalise(op.text or "") for text in stands)
        if op.text and not is_of_another and any(fact.status == "erased" for fact in facts):
            set_texts(db, {op.id: ""})
            cache.refresh(db, blocks=[op.block or 0])
            intake.lost_words = True
    intake.lost_words |= bool(worded)


def _merge(intake: Intake, entry: Record) -> None:
    db, link, sent = intake.db, intake.link(entry["uid"]), entry["row"]
    assert link is not None
    (op,) = find_ops(db, id=link.id)
    replaces, sets = op.data.get("replaces", ()), op.data.get("metadata", [])
    ours = {name: op.data.get(name) for name in OPS.labels["data"]}
    theirs = {name: sent["data"].get(name) for name in ours}
    ours |= {"text": without_numbers(op.text, replaces), "metadata": intake.encoder.sets(sets)}
    theirs |= {"text": sent["text"], "metadata": sent["data"].get("metadata", [])}
    if op.kind != "hide":
        ours["session"] = name_left(intake.encoder.session(op.data.get("session")))
        theirs["session"] = name_left(sent["data"].get("session"))
    changes = intake.merge(link, entry, ours, theirs)
    if not changes:
        return
    if "text" in changes:
        set_texts(db, {op.id: with_numbers(changes.pop("text"), replaces)})
    if changes.pop("session", None) is not None:
        intake.lose_session_name(op.data.get("session"))
    if "metadata" in changes:
        changes["metadata"] = intake.replace_sets(sets, changes["metadata"])
    relabel(db, op, changes)
    cache.refresh(db, [op.lineage] if op.lineage else [], [op.block] if op.block else [])
