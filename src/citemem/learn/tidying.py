"""Dream's housekeeping: merging duplicates and archiving old proposals."""

from datetime import timedelta

from citemem.documents.sync import changing
from citemem.gate.conflicts.ending import TRAITS
from citemem.gate.conflicts.known import Known
from citemem.gate.conflicts.nearness import overlap
from citemem.gate.conflicts.relations import says_the_same
from citemem.ledger.draft import Assertion, Draft
from citemem.ledger.evidence import evidence_of
from citemem.ledger.facts import FACTS, fact_row, find_facts, proposals_untouched_since
from citemem.ledger.ops import Citation
from citemem.ledger.replay import FactRow
from citemem.records import BASES
from citemem.store.workspace import Workspace
from citemem.text.headings import qualifier
from citemem.text.times import to_micros


def tidy(ws: Workspace) -> None:
    """Merge new duplicates and archive old proposals.

    A merge that a person undoes is not made again.
    """
    seen = int(ws.db.mark("dream.tidied") or 0)
    last = FACTS.largest(ws.db, "id") or 0
    pairs = duplicates(ws, after=seen) if last > seen else []
    if last == seen and not _unreviewed(ws):
        return
    with changing(ws, "dream", "upkeep") as draft:
        for kept, extra in pairs:
            mergeable = extra.basis != "written" and "seared" not in (extra.level, kept.level)
            unchanged = all(fact_row(ws.db, fact.id) == fact for fact in (kept, extra))
            if mergeable and unchanged and not ws.config["dream.review_all"]:
                merge(draft, kept, extra)
        for fact in _unreviewed(ws):
            draft.act("archive", fact)
        ws.db.set_mark("dream.tidied", last)


def duplicates(ws: Workspace, *, after: int = 0) -> list[tuple[FactRow, FactRow]]:
    """Pairs of active facts that say the same: the one to keep, then the extra one."""
    known = Known(ws.db)
    known.catch_up()
    pairs, extras = [], set()
    for fact in (row for row in find_facts(ws.db, status="active") if row.id > after):
        if fact.basis == "reported" and fact.said is None:
            continue  # An import has compared it already, and may have brought thousands.
        for other in known.facts.near(fact.text, fact.hash, most=4):
            if (
                other.id < fact.id
                and other.status == "active"
                and other.id not in extras
                and _place(other) == _place(fact)
                and overlap(fact.text, other.text) >= 0.5
                and says_the_same(fact.text, other.text)
            ):
                kept, extra = sorted((other, fact), key=_standing, reverse=True)
                pairs.append((kept, extra))
                extras.add(extra.id)
                break
    return pairs


def merge(draft: Draft, kept: FactRow, extra: FactRow) -> None:
    """Move the extra fact's evidence to the one that is kept, and retire it."""
    for cited in evidence_of(draft.ws.db, [extra]).get(extra.id, ()):
        said = min(to_micros(cited.at), extra.said or 0) if cited.at else None
        traits = {name: getattr(kept, name) for name in (*TRAITS, "slot_value")}
        evidence = [Citation(cited.turn, cited.start, cited.end)]
        draft.assert_again(
            kept, Assertion(extra.text, extra.basis, said, evidence=evidence, **traits)
        )
    draft.act("retire", extra, by=kept.id)


def _place(fact: FactRow) -> tuple[object, ...]:
    heading = qualifier(fact.topic, fact.text)
    return (fact.project, fact.persona, fact.speaker, heading, fact.kind == "skill" and fact.id)


def _standing(fact: FactRow) -> tuple[bool, int, int]:
    return (fact.level == "seared", BASES.index(fact.basis), -fact.id)


def _unreviewed(ws: Workspace) -> list[FactRow]:
    """Proposals that nothing has touched for `dream.archive_days`."""
    age = timedelta(days=min(ws.config["dream.archive_days"], 100_000))
    return proposals_untouched_since(ws.db, to_micros(ws.clock() - age))
