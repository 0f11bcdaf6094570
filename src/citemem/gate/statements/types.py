"""What the language judgement hands to the gate."""

from dataclasses import dataclass
from enum import Enum
from typing import Literal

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


@dataclass(frozen=True)
class Slot:
    """Something that has one value at a time, such as `home` or `brother's employer`."""

    name: str
    value: str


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
