"""Writing the end of a fact: what of it stays, and the requests that ask a person to end one."""

import re
from collections.abc import Sequence

from citemem.gate.conflicts.entries import ended_parts, without
from citemem.gate.conflicts.nearness import words
from citemem.ledger.draft import Assertion, Draft
from citemem.ledger.evidence import evidence_of
from citemem.ledger.fact_metadata import sets_of
from citemem.ledger.facts import FACTS, chosen_end
from citemem.ledger.ops import Citation
from citemem.ledger.replay import NOTE_KINDS, FactRow
from citemem.store.workspace import Workspace
from citemem.text.words import Span

RETRACTION = "retraction"
"""The kind of a pending fact that asks for others to end. Its topic is the operation."""

TRAITS = ("target", "kind", "topic", "project", "persona", "speaker")

_REQUEST = re.compile(r"(?:Forget|Retire) #[\d, #]+(?:\.|: (?P<part>.+))", re.DOTALL)


def gist(ws: Workspace, text: str) -> str:
    """A hash of its terms, by which an erased fact is known again in other grammar."""
    return ws.digest(" ".join(sorted(words(text))) or text)


def left_by(request: str, entry: str) -> str:
    """What would stay of an entry if a request were applied. This consults no model."""
    parsed = _REQUEST.fullmatch(request)
    start = entry.find(part := (parsed and parsed["part"]) or entry)
    return without(entry, [(start, start + len(part))]) if start >= 0 else entry


def keep_the_rest(draft: Draft, ended: FactRow, news: str, piece: str | None = None) -> int | None:
    """Make a new fact of the statements that the news leaves standing, and give its number."""
    if ended.kind in (*NOTE_KINDS, "skill"):
        return None
    if _REQUEST.fullmatch(news):
        text = left_by(news, ended.text)
    else:
        text = without(ended.text, ended_parts(news, ended.text, piece))
    if not text:
        return None
    cited = evidence_of(draft.ws.db, [ended]).get(ended.id, [])
    rest = Assertion(
        text,
        ended.basis,
        ended.said,
        evidence=[Citation(one.turn, one.start, one.end) for one in cited],
        level=ended.level,
        valid_until=chosen_end(ended, draft.ws.now()),
        metadata=sets_of(draft.ws.db, ended),
        slot_value=gist(draft.ws, text),
        **{name: getattr(ended, name) for name in TRAITS},
    )
    return draft.new_fact(rest)


def request_text(operation: str, fact: FactRow, parts: Sequence[Span]) -> str:
    """The text of a request to end a fact. It quotes the fact only if just a part is to end."""
    opening = f"{operation.capitalize()} #{fact.id}"
    start, end = min(parts)[0], max(parts)[1]
    is_partial = without(fact.text, [(start, end)])
    return f"{opening}: {fact.text[start:end]}" if is_partial else f"{opening}."


def ask_to_end(
    draft: Draft, operation: str, fact: FactRow, parts: Sequence[Span], why: Assertion
) -> None:
    """Leave the fact standing, and ask in review. `why` gives the reason, time and evidence."""
    text = request_text(operation, fact, parts)
    digest = draft.ws.digest(text)
    if not FACTS.exists(draft.ws.db, status="pending", hash=digest, reason=why.pending):
        place = {name: getattr(fact, name) for name in TRAITS}
        place |= {"kind": RETRACTION, "topic": operation}
        draft.new_fact(why._replace(text=text, replaces=(fact.id,), slot_value=None, **place))
