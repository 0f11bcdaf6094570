"""Turns that took something back, kept in mind for older turns that are read after them."""

from functools import cached_property

from citemem.gate.conflicts.nearness import nearest, words
from citemem.gate.conflicts.neighbours import said_before
from citemem.gate.conflicts.relations import ending, forgetting
from citemem.gate.source import Source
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

    @cached_property
    def _said(self) -> dict[int, int]:
        rows = self._db.marks(_MARK).items()
        return {int(name.removeprefix(_MARK)): int(said) for name, said in rows}

    def note(self, claim: Claim) -> None:
        said = claim.assertion.said
        if claim.statement and _takes_back(claim.action, claim.statement.dependent) and said:
            for citation in claim.assertion.evidence:
                self._db.set_mark(f"{_MARK}{citation.turn}", said)
                self._said[citation.turn] = said

    def take_back(self, claim: Claim) -> bool:
        """Whether the user has since said what would have ended this, had it been known then."""
        new = claim.assertion
        later = (turn for turn, said in self._said.items() if said_before(new.said, said))
        return any(
            forgetting(one.text, old) if one.action == "forget" else ending(one.text, old, True)
            for source in filter(None, map(self._verifier.source, later))
            if self._bears_on(source, claim)
            for one in source.statements
            if _takes_back(one.action, one.dependent) and words(one.text) & words(new.text)
            for old in [nearest(one.text, new.text).old]
        )

    def _bears_on(self, source: Source, claim: Claim) -> bool:
        turn, new = source.turn, claim.assertion
        return (
            not words(turn.text).isdisjoint(words(new.text))
            and new.project in (None, turn.project)
            and new.persona in (None, turn.persona)
            and (None in (new.speaker, turn.speaker) or new.speaker == turn.speaker)
        )


def _takes_back(action: str, dependent: bool) -> bool:
    return action != "assert" or dependent
