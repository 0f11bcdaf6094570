"""What the reading of a turn hands to the gate."""

from dataclasses import dataclass
from typing import Literal

from citemem.text.words import Span

Action = Literal["assert", "retract", "forget"]


@dataclass(frozen=True)
class Statement:
    """Something lasting that the user said. `start` and `end` place its evidence in the turn."""

    start: int
    end: int
    text: str
    action: Action = "assert"
    explicit: bool = False
    """The user asked for it to be remembered."""
    correction: bool = False
    """The words say that it changes something said earlier."""
    doubtful: bool = False
    dependent: bool = False
    """Worth storing only in place of an earlier fact: "Change my review to Friday"."""
    news: str = ""
    """If it tells of a change: the whole sentence, to weigh against what is known."""
    about_work: bool | None = None
    """It is about the work in hand, rather than the person. None if that was not judged."""
    is_open: bool = False
    """It is an open loop: something owed, awaited or still to be decided."""
    endorses: Span | None = None
    """The place of its words in the assistant's turn, if the user only agreed to them."""

    @property
    def only_ends(self) -> bool:
        """It is news that may end a fact, and says nothing worth keeping: "I sold the van"."""
        return self.action == "retract" and self.dependent
