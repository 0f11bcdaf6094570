"""What the API takes and gives, where the library's own records do not serve."""

from datetime import datetime
from typing import Annotated, Any, Generic, Literal, TypeVar

from pydantic import AfterValidator, AwareDatetime, BaseModel, ConfigDict, Field

from citemem.records import Change

Item = TypeVar("Item")
Level = Literal["faint", "normal", "vivid", "seared"]


def _plausible(moment: datetime) -> datetime:
    # At the calendar's ends, a change of time zone overflows.
    if not 1000 <= moment.year <= 9000:
        raise ValueError("the year must be from 1000 to 9000")
    return moment


Moment = Annotated[AwareDatetime, AfterValidator(_plausible)]


class Problem(BaseModel):
    code: str = Field(description="Stable, though later releases may add codes.")
    message: str = Field(description="The cause and the remedy.")


class Failure(BaseModel):
    error: Problem


class Page(BaseModel, Generic[Item]):
    items: list[Item]
    next: str | None = Field(None, description="Pass it as `cursor` for the next page.")


class Body(BaseModel):
    """A misspelt field is an error, never a value lost in silence."""

    model_config = ConfigDict(extra="forbid")


class Text(Body):
    text: str


class Wording(Text):
    session: str | None = Field(
        None, description="For an agent's token: the recorded session that bears this out."
    )


class NewFact(Wording):
    target: Literal["user", "memory", "soul"] = "user"
    level: Level = "normal"
    until: Moment | None = Field(None, description="When it stops reaching prompts.")
    metadata: dict[str, Any] | None = None


class NewLevel(Body):
    level: Level


class NewTurn(Text):
    session: str
    role: Literal["user", "assistant", "tool", "system"]
    speaker: str | None = None
    at: Moment | None = None
    ref: str | None = Field(None, description="Sending a session's ref again adds nothing.")
    host: str | None = None


class Message(BaseModel):
    """A chat message. The other fields that model clients add, such as `tool_calls`, are unused."""

    role: Literal["user", "assistant", "tool", "system", "developer"]
    content: str | list[dict[str, Any]] | None
    name: str | None = Field(None, description="The speaker.")
    at: Moment | None = None
    ref: str | None = Field(None, description="Sending a session's ref again adds nothing.")


class Exchange(Body):
    messages: list[Message] | Message | str
    session: str
    metadata: dict[str, Any] | None = None
    learn: bool = Field(True, description="If false, the turns wait for the next Dream.")


class SessionName(Body):
    session: str


class Prompt(Body):
    q: str | None = None
    session: str | None = None
    max_tokens: int = Field(2000, ge=0, le=1_000_000)


class Rollback(Body):
    to: Moment


class Context(BaseModel):
    text: str
    tokens: int


class ChangeWithDiff(BaseModel):
    id: str
    seq: int
    at: datetime
    actor: str
    cause: str
    diff: str


class Freeze(BaseModel):
    frozen: bool
    change: Change | None = Field(description="Null if the profile was so already.")


class Profile(BaseModel):
    name: str


class Status(BaseModel):
    profile: str
    frozen: bool
    sessions: int
    turns: int
    facts: int
    pending: int = Field(description="Facts that await review.")
    waiting: int = Field(description="Turns that Dream has yet to read.")


class Listing(BaseModel):
    path: str
    kind: str
    size: int
    tokens: int
    entries: int
    updated: datetime | None


class Document(BaseModel):
    path: str
    text: str
    editable: bool
