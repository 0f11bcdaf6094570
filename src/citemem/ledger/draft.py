"""A change being written: operations appended inside one transaction."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

from citemem import records
from citemem.ledger import cache
from citemem.ledger.evidence import add_evidence
from citemem.ledger.ops import OPS, Citation, Op, append_op
from citemem.ledger.replay import FactRow
from citemem.store.log import log_change
from citemem.store.workspace import Workspace


class Assertion(NamedTuple):
    """One saying of a fact. `pending` is the reason why it awaits review."""

    text: str
    basis: str
    said: int | None
    target: str = "user"
    kind: str = "fact"
    topic: str = "Notes"
    project: str | None = None
    persona: str | None = None
    speaker: str | None = None
    level: str | None = None
    evidence: Sequence[Citation] = ()
    valid_from: int | None = None
    valid_until: int | None = None
    slot: str | None = None
    slot_value: str | None = None
    pending: str | None = None
    replaces: Sequence[int] = ()
    rewords: bool = False
    """A person's new wording of the fact, which turns its earlier evidence into history."""
    session: int | None = None
    """The session that an agent's tool spoke in, when there is no turn to cite."""
    metadata: Sequence[int] = ()
    """The numbers of its own sets of metadata, beside those of the turns that it cites."""
    files: str = ""
    """The files that a finding names and that were there when it was saved, one to a line."""
    origin: str | None = None
    """For an import, a keyed hash of the path of the file that said it."""


class Draft:
    """Rows are up to date after each call. Nothing is logged until there is an operation."""

    def __init__(self, ws: Workspace, actor: str, cause: str) -> None:
        self.ws = ws
        self.actor = actor
        self.cause = cause
        self.change: records.Change | None = None
        self._stale: tuple[set[int], set[int]] | None = None

    def logged(self) -> "records.Change":
        """This change's entry in the log, made now if it has none."""
        if self.change is None:
            self.change = log_change(self.ws, self.actor, self.cause)
        return self.change

    def new_fact(self, assertion: Assertion, *, lineage: int | None = None) -> int:
        """Assert a new fact, alone or as a contender in a lineage, and give its number."""
        fact_id = self.ws.db.next_id("fact")
        self._assert(fact_id, lineage or fact_id, assertion)
        return fact_id

    def assert_again(self, fact: FactRow, assertion: Assertion) -> None:
        self._assert(fact.id, fact.lineage, assertion)

    def _assert(self, fact_id: int, lineage: int, assertion: Assertion) -> None:
        data = assertion._asdict()
        text, said, evidence = data.pop("text"), data.pop("said"), data.pop("evidence")
        data = {name: value for name, value in data.items() if value}
        self._append("assert", data, text, said, evidence, lineage=lineage, fact=fact_id)
        self._refresh([lineage])

    def act(
        self,
        kind: str,
        fact: FactRow,
        /,
        *,
        text: str | None = None,
        evidence: Sequence[Citation] = (),
        **data: Any,
    ) -> None:
        """Any other operation on a fact. It is said now, unless `said` gives a time or None."""
        said = data.pop("said") if "said" in data else self.now_in(fact.lineage)
        self._append(kind, data, text, said, evidence, lineage=fact.lineage, fact=fact.id)
        self._refresh([fact.lineage])

    def now_in(self, lineage: int) -> int:
        """A time that outranks all that a lineage holds, even if the clock has gone back."""
        latest = OPS.largest(self.ws.db, "said", lineage=lineage)
        return max(self.ws.now(), latest or 0)

    def place(self, block: int | None, source: str | None, **data: Any) -> int:
        """Put a block, new or not, at a `position` in a `doc`, perhaps for a `lineage`."""
        block = block or self.ws.db.next_id("block")
        self._append("place", data, source, self.ws.now(), block=block)
        self._refresh(blocks=[block])
        return block

    def remove(self, block: int) -> None:
        self._append("remove", {}, None, self.ws.now(), block=block)
        self._refresh(blocks=[block])

    def hide_turns(self, first: int, last: int, **only: Any) -> None:
        """Keep a range of turns out of Dream and prompts, or only a `project`'s or `session`'s."""
        self._append("hide", {"first": first, "last": last, **only}, None, self.ws.now())
        cache.refresh_hidden(self.ws.db)

    def switch_off(self, targets: Iterable[Op]) -> None:
        """Undo operations. An erasure stays."""
        chosen = [op for op in targets if op.kind != "erase"]
        for op in chosen:
            subject = {"lineage": op.lineage, "block": op.block, "fact": op.fact}
            self._append("off", {}, None, self.ws.now(), (), target=op.id, **subject)
        lineages = {op.lineage for op in chosen if op.lineage is not None}
        self._refresh(lineages, {op.block for op in chosen if op.block is not None})
        if any(op.lineage is None and op.block is None for op in chosen):
            cache.refresh_hidden(self.ws.db)

    @contextmanager
    def in_bulk(self) -> Iterator[None]:
        """Leave the rows stale until the end, for many operations that do not read them."""
        stale: tuple[set[int], set[int]] = (set(), set())
        self._stale = stale
        try:
            yield
        finally:
            self._stale = None
        self._refresh(*stale)

    def _refresh(self, lineages: Collection[int] = (), blocks: Collection[int] = ()) -> None:
        if self._stale is None:
            cache.refresh(self.ws.db, lineages, blocks)
        else:
            self._stale[0].update(lineages)
            self._stale[1].update(blocks)

    def _append(
        self,
        kind: str,
        data: dict[str, Any],
        text: str | None,
        said: int | None,
        evidence: Sequence[Citation] = (),
        **subject: int | None,
    ) -> None:
        seq = self.logged().seq
        op_id = append_op(self.ws, text, data, seq=seq, kind=kind, said=said, **subject)
        add_evidence(self.ws.db, op_id, evidence)


@contextmanager
def drafting(ws: Workspace, actor: str, cause: str, *, repair: bool = False) -> Iterator[Draft]:
    """One change in one transaction. Layers above the documents use `documents.sync.changing`."""
    with ws.writing(repair=repair):
        yield Draft(ws, actor, cause)
