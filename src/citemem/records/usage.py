"""What calls to language models have cost."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Spend:
    """`dollars` covers the calls that have a price, and is None if calls were made and none has."""

    calls: int
    input_tokens: int
    output_tokens: int
    dollars: float | None
    unpriced_calls: int


@dataclass(frozen=True)
class Entry:
    day: str
    source: str
    model: str
    spend: Spend
