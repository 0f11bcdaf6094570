"""What the language judgement hands to the gate."""

from dataclasses import dataclass
from enum import Enum
from typing import Literal, NamedTuple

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
    old_value: str = ""
    """The words that name what it replaces: "Vim" in "I switched from Vim to Helix"."""
    news: str = ""
    """If it may tell of a change: the words to weigh against what is known."""
    vague: bool = False
    """No rule knows its wording, so only the learned judge can say what it ends."""


@dataclass(frozen=True)
class Slot:
    """Something that has one value at a time, such as `home` or `brother's employer`."""

    name: str
    value: str


class Tags(NamedTuple):
    """What the tagger makes of some words: chances, from 0 to 1."""

    lasting: float
    """The words are the user's own, and will still matter in a later conversation."""
    handed_over: float
    """They are pasted, acted or made up."""
    news: float
    """They say that something has changed."""
    to_forget: float
    """They name something that the user asks us to forget."""


class Relation(Enum):
    SAME = "same"
    REPLACES = "replaces"
    MAY_REPLACE = "may_replace"
    """Replaces it if no other fact fits as well; otherwise the user must say which."""
    MAY_CONFLICT = "may_conflict"
    UNRELATED = "unrelated"


class Setting(Enum):
    """The size of the turn that a clause stands in. The longer it is, the more of it passes."""

    REMARK = "remark"
    TALK = "talk"
    DOCUMENT = "document"


class Worth(Enum):
    LASTING = "lasting"
    DOUBTFUL = "doubtful"
    PASSING = "passing"
