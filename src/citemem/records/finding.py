"""An agent's finding, with what led to it."""

from typing import NamedTuple

from citemem.records import Fact, Turn
from citemem.records.work import stale_mark
from citemem.text.times import stamp


class Finding(NamedTuple):
    """`behind` holds the command and the agent's words that led to it. `gone` are its files."""

    fact: Fact
    session: str | None
    host: str | None
    behind: tuple[Turn, ...]
    gone: tuple[str, ...]

    def told(self) -> list[str]:
        """Its source, in the lines that `why` shows."""
        where = f", session {self.session}" if self.session else ""
        return [
            "An agent found this out. It is not the user's word.",
            *(f"  $ {t.text}" if t.role == "tool" else f"  “{t.text}”" for t in self.behind),
            f"  {self.host or 'an agent'}, {stamp(self.fact.said)}{where}",
            *([f"It is {stale_mark(self.gone)}."] if self.gone else []),
        ]
