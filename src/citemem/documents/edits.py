"""Turning an edited file into operations: only the real difference, so that it can be undone."""

from collections.abc import Sequence
from functools import cached_property

from citemem.documents import paths, positions
from citemem.documents.contents import contents_of
from citemem.documents.layout import (
    Piece,
    are_filed_without,
    has_own_title,
    lead_ins,
    title_of,
    topics_of,
)
from citemem.documents.markdown import heading_of, line_end
from citemem.documents.merging import key_of
from citemem.documents.pairing import MAX_BLOCK_CHARS, is_fact, pair_up
from citemem.errors import InputError, RefusedError
from citemem.gate.written import written_assertion
from citemem.ledger.draft import Assertion, Draft
from citemem.ledger.facts import chosen_end, facts_deleted_by_hand, find_facts
from citemem.ledger.ops import find_ops
from citemem.ledger.replay import NOTE_KINDS, BlockRow, FactRow
from citemem.records import MAX_FACT_CHARS
from citemem.text.headings import is_users_name, qualified


def record_edit(draft: Draft, path: str, pieces: Sequence[Piece], blocks: Sequence[str]) -> None:
    """Make the file that shows `pieces` show `blocks`. Seared facts alone stay as they are."""
    if [piece.text for piece in pieces] != list(blocks):
        with draft.in_bulk():
            _Edit(draft, path, pieces, blocks).record()


class _Edit:
    def __init__(
        self, draft: Draft, path: str, pieces: Sequence[Piece], blocks: Sequence[str]
    ) -> None:
        self.draft, self.ws, self.path = draft, draft.ws, path
        self.pieces, self.blocks = pieces, blocks
        self.keys = [key_of(block) for block in blocks]
        self.lead_ins = lead_ins(blocks)
        rows = find_facts(self.ws.db, status="active", doc=path)
        self.rows = {row.lineage: row for row in rows}
        self.seared = {row.lineage for row in rows if row.level == "seared"}
        self.pairing = pair_up(pieces, self.keys, self.seared)
        self.origin = self.pairing.same | self.pairing.reworded
        self.old_topics = topics_of([piece.text for piece in pieces], has_own_title(pieces))
        self.topics = topics_of(blocks, self._has_own_title())
        self.old_positions = positions.fill([p.block and p.block.position for p in pieces])
        self.lineages: dict[str, int] = {}
        """Of what the file says so far, so that a line typed twice is one fact."""

    def _has_own_title(self) -> bool:
        """Whether the saved title is only the file's own, and so no part of any fact's topic.

        Facts that were known before decide: a new title on USER.md does not make them another's.
        """
        title, headed = title_of(self.blocks)
        if not title or (1, "User") in map(heading_of, self.blocks):
            return False
        old_title, _ = title_of([piece.text for piece in self.pieces])
        kept = [self.pieces[self.origin[j]] for j in headed if j in self.origin]
        is_users = self.path == "USER.md"
        if any(piece.entry for piece in kept):
            return (is_users or title == old_title) and are_filed_without(old_title, kept)
        return is_users and is_users_name(title, "".join(self.blocks[j] for j in headed))

    def record(self) -> None:
        kept = set(self.origin.values())
        shown = {entry.lineage for i in kept if (entry := self.pieces[i].entry)}
        new_positions = positions.fill(
            [
                self.old_positions[self.origin[j]] if j in self.pairing.in_order else None
                for j in range(len(self.blocks))
            ]
        )
        for j, i in sorted(self.origin.items()):
            self._carry_over(i, j, new_positions[j])
        for j, position in enumerate(new_positions):
            if j not in self.origin:
                self._place(None, self.blocks[j], position, self._lineage_for(j))
        for i in range(len(self.pieces)):
            if i not in kept:
                self._delete(i, shown)

    @cached_property
    def _pinned(self) -> list[BlockRow]:
        """Give each old piece a block, to fix the layout as the person saw it before editing."""
        return list(map(self._pin, self.pieces, self.old_positions))

    def _pin(self, piece: Piece, position: str) -> BlockRow:
        if piece.block and piece.block.position == position:
            return piece.block
        lineage = piece.entry.lineage if piece.entry else None
        where = {"doc": self.path, "position": position, "lineage": lineage}
        block = self.draft.place(piece.block and piece.block.id, piece.text, pin=True, **where)
        return BlockRow(block, self.path, position, lineage, piece.text)

    def _place(self, i: int | None, source: str, position: str, lineage: int | None) -> None:
        pinned = self._pinned
        block = None if i is None else pinned[i].id
        self.draft.place(block, source, doc=self.path, position=position, lineage=lineage)

    def _carry_over(self, i: int, j: int, position: str) -> None:
        piece, source = self.pieces[i], self.blocks[j]
        row = self.rows[piece.entry.lineage] if piece.entry else None
        topic = None if self.topics[j] == self.old_topics[i] else self.topics[j] or "Notes"
        if row and j in self.pairing.reworded:
            if row.lineage in self.seared:
                self._hold_for_review(row, j)
                return
            until = chosen_end(row, self.ws.now())
            new = self._rewording(row, j, topic)._replace(rewords=True, valid_until=until)
            self.draft.assert_again(row, new)
        elif row and topic and topic != row.topic and row.lineage not in self.seared:
            self.draft.act("move", row, topic=topic)
        if row:
            self.lineages.setdefault(self._meaning(j), row.lineage)
        stored = piece.block.source or "" if piece.block else piece.text
        # The layout ends a line that was once the last, so a piece may differ from its source.
        same_text = source == piece.text and (source == stored or line_end(stored) or not stored)
        if not same_text or position != self.old_positions[i]:
            self._place(i, source, position, row.lineage if row else None)

    def _meaning(self, j: int) -> str:
        """The same line under "Sister" and under "Brother" is two facts."""
        return qualified(self.topics[j] or "", self.keys[j][1])

    def _lineage_for(self, j: int) -> int | None:
        says_something, text = self.keys[j]
        if j in self.lead_ins:
            return None
        if not is_fact(self.keys[j]):
            if says_something:
                self.ws.notify(
                    f"A block of {self.path} is over {MAX_BLOCK_CHARS:,} characters, so it is kept "
                    "but is in no prompt. Split it with blank lines."
                )
            return None
        if (meaning := self._meaning(j)) not in self.lineages:
            assertion = self._assertion(text, self.ws.now())
            assertion = assertion._replace(topic=self.topics[j] or assertion.topic)
            self.lineages[meaning] = self._pasted(assertion) or self.draft.new_fact(assertion)
        return self.lineages[meaning]

    def _pasted(self, line: Assertion) -> int | None:
        """Restore the old fact, with its evidence, for a line that was cut and pasted here."""
        row = self._cut.get(line.text)
        if row is None:
            return None
        self.draft.assert_again(row, line._replace(said=self.draft.now_in(row.lineage)))
        place = {name: getattr(line, name) for name in ("target", "topic", "project", "persona")}
        self.draft.act("move", row, **place)
        return row.lineage

    @cached_property
    def _cut(self) -> dict[str, FactRow]:
        """By text, the facts whose lines were deleted by hand, and whose place is still empty."""
        rows = facts_deleted_by_hand(self.ws.db)
        latest = {row.lineage: row for row in rows}
        return {row.text: row for row in latest.values()}

    def _delete(self, i: int, shown: set[int]) -> None:
        entry = self.pieces[i].entry
        if entry and entry.lineage not in shown:
            shown.add(entry.lineage)
            if entry.lineage in self.seared:
                self.ws.notify(
                    f"#{entry.fact} is pinned, so its line was put back in {self.path}. "
                    f"`citemem forget {entry.fact}` removes it."
                )
                return
            if not self._followed_its_copy(self.rows[entry.lineage]):
                self.draft.act("forget", self.rows[entry.lineage])
        self.draft.remove(self._pinned[i].id)

    def _followed_its_copy(self, row: FactRow) -> bool:
        """A line that was pasted into another file before it was cut takes the copy's place."""
        same = find_facts(self.ws.db, hash=row.hash, text=row.text, status="active")
        later = (each for each in same if each.lineage > row.id and each.doc != self.path)
        copy = next((each for each in later if each.basis == "written"), None)
        history = find_ops(self.ws.db, lineage=copy.lineage) if copy else []
        if copy is None or len(history) > 1:
            return False
        with contents_of(self.ws) as contents:
            pieces = contents.pieces(copy.doc)
        block = next((p.block for p in pieces if p.entry and p.entry.fact == copy.id), None)
        if block is None:
            return False
        self.draft.switch_off(history)
        place = {name: getattr(copy, name) for name in ("target", "topic", "project", "persona")}
        self.draft.act("move", row, **place)
        self.draft.place(
            block.id, block.source, doc=block.doc, position=block.position, lineage=row.lineage
        )
        return True

    def _hold_for_review(self, row: FactRow, j: int) -> None:
        assertion = self._rewording(row, j, None)._replace(
            level=row.level,
            pending="seared",
            replaces=[row.id],
        )
        waiting = find_facts(self.ws.db, lineage=row.lineage, status="pending")
        if all(other.text != assertion.text for other in waiting):
            self.draft.new_fact(assertion, lineage=row.lineage)
        self.ws.notify(
            f"#{row.id} is pinned, so your edit to it in {self.path} waits in `citemem review`."
        )

    def _rewording(self, row: FactRow, j: int, topic: str | None) -> Assertion:
        assertion = self._assertion(self.keys[j][1], self.draft.now_in(row.lineage))
        return assertion._replace(kind=row.kind, topic=topic or row.topic, speaker=row.speaker)

    def _assertion(self, text: str, said: int) -> Assertion:
        """The assertion for a typed text.

        It was screened already, so only its traits are worked out.
        """
        target, project, persona = paths.owner_of(self.path)
        try:
            found = written_assertion(self.ws, text[:MAX_FACT_CHARS], said=said, target=target)
        except (InputError, RefusedError):
            found = Assertion(text, "written", said)
        kind = "fact" if found.kind in (*NOTE_KINDS, "skill") else found.kind
        return found._replace(
            text=text, target=target, project=project, persona=persona, kind=kind, level=None
        )
