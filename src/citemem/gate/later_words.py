"""Turns that took something back, kept in mind for older turns that are read after them."""

from functools import cached_property

from citemem.gate.neighbours import said_before
from citemem.gate.source import Source
from citemem.gate.statements.relate import content_words, relate
from citemem.gate.statements.types import Relation, Statement
from citemem.gate.verify import Claim, Verifier
from citemem.store.workspace import Workspace

_MARK = "takes_back."


class LaterWords:
    """A correction that finds nothing to correct leaves no tombstone, so its turn is noted.

    Only the turn's number and time are kept. Its words are read afresh, so erasure and rollback
    need not know of this.
    """

    def __init__(self, ws: Workspace) -> None:
        self._db = ws.db
        self._verifier = Verifier(ws)
        self._words: dict[int, frozenset[str]] = {}

    @cached_property
    def _said(self) -> dict[int, int]:
        ask = "SELECT name, value FROM marks WHERE profile = :p AND name LIKE :names"
        rows = self._db.all(ask, names=f"{_MARK}%")
        return {int(name.removeprefix(_MARK)): int(said) for name, said in rows}

    def note(self, claim: Claim) -> None:
        said = claim.assertion.said
        if claim.statement and _takes_back(claim.statement) and said is not None:
            for citation in claim.assertion.evidence:
                self._db.set_mark(f"{_MARK}{citation.turn}", said)
                self._said[citation.turn] = said

    def take_back(self, claim: Claim) -> bool:
        """Whether the user has since said what would have ended this, had it been known then."""
        new = claim.assertion
        later = (turn for turn, said in self._said.items() if said_before(new.said, said))
        return any(
            relate(statement, new.text) is Relation.REPLACES
            for source in filter(None, map(self._verifier.source, later))
            if self._bears_on(source, claim)
            for statement in filter(_takes_back, source.statements)
        )

    def _bears_on(self, source: Source, claim: Claim) -> bool:
        turn, new = source.turn, claim.assertion
        if turn.id not in self._words:
            self._words[turn.id] = content_words(turn.text)
        return (
            not self._words[turn.id].isdisjoint(content_words(new.text))
            and new.project in (None, turn.project)
            and new.persona in (None, turn.persona)
            and (None in (new.speaker, turn.speaker) or new.speaker == turn.speaker)
        )


def _takes_back(statement: Statement) -> bool:
    return (statement.action != "assert" or bool(statement.old_value)) and not statement.vague
