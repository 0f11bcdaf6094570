"""Other facts that retell one which a person forgets or corrects."""

from citemem.gate.conflicts.ending import RETRACTION, ask_to_end
from citemem.gate.conflicts.entries import ended_parts
from citemem.gate.conflicts.judge import read
from citemem.gate.conflicts.known import Known
from citemem.gate.conflicts.nearness import as_said, nearest, overlap, statement_spans
from citemem.gate.conflicts.relations import UNSURE, as_request, retells, says
from citemem.ledger.draft import Assertion, Draft
from citemem.ledger.facts import fact_row
from citemem.ledger.replay import FactRow
from citemem.store.workspace import Workspace
from citemem.text.words import Span

_MOST_JUDGED = 12

Retellings = dict[FactRow, list[Span]]


def find_retellings(ws: Workspace, old: FactRow, correction: str | None = None) -> Retellings:
    """Find the facts that retell an old one, each with the parts that do.

    Call it outside a transaction, as it may load the models.
    """
    if old.kind in ("skill", RETRACTION) or old.status not in ("active", "pending"):
        return {}
    known = Known(ws.db)
    known.catch_up()
    others = {
        fact
        for fact in (*known.facts.near(old.text, old.hash), *known.facts.latest())
        if fact.status == "active" and fact.id != old.id and _may_retell(fact, old)
    }
    likely = sorted(others, key=lambda fact: (nearest(old.text, fact.text), fact.id))
    found: Retellings = {}
    for start, end in statement_spans(old.text) if others else ():
        gone = old.text[start:end]
        if correction and says(correction, gone):
            continue
        for fact in likely[-_MOST_JUDGED:]:
            retold = nearest(gone, fact.text).old
            if _retells(gone, retold) and not (correction and says(correction, retold)):
                parts = ended_parts(as_request(f"that {gone}"), fact.text, retold)
                found.setdefault(fact, []).extend(parts)
    return found


def _retells(gone: str, other: str) -> bool:
    """Whether the other text retells the fact or gives it away. A person reviews the result."""
    if retells(gone, other):
        return True
    request = as_request(f"that {as_said(gone)}")
    return overlap(gone, other) > 0 and read(request, as_said(other)).ends >= UNSURE


def _may_retell(fact: FactRow, old: FactRow) -> bool:
    """Whether the two facts can have the same project, persona and speaker. Skills never count."""
    return fact.kind != "skill" and all(
        None in pair or pair[0] == pair[1]
        for pair in (
            (fact.project, old.project),
            (fact.persona, old.persona),
            (fact.speaker, old.speaker),
        )
    )


def hold_back(draft: Draft, retellings: Retellings) -> None:
    """Ask in review whether to forget them too. Until the answer, prompts leave them out."""
    for fact, parts in sorted(retellings.items()):
        if fact_row(draft.ws.db, fact.id) == fact:
            why = Assertion("", "inferred", draft.now_in(fact.lineage), pending="retelling")
            ask_to_end(draft, "forget", fact, parts, why)
