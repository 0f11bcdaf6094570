"""The judge: the entailment model, tuned to read new words beside a known statement."""

from __future__ import annotations

from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from citemem.gate.conflicts.foreign import compare
from citemem.models import entailment
from citemem.text.words import Span, latin_share

if TYPE_CHECKING:
    from citemem.models.entailment_onnx import EntailmentModel

ADAPTER = Path(__file__).with_name("judge.npz")
ENDS, SAYS, ENDED_PART, VALUE = range(4)
_MOST_TOKENS = 96

Marks = tuple[tuple[Span, float], ...]
"""Each token's place in its text, with its log-odds."""


class Reading(NamedTuple):
    """Log-odds. The defaults say no, and are given when the model is missing or cannot read."""

    ends: float = -99
    """The old statement no longer holds, once the new words have been said."""
    says: float = -99
    """The new words say all that the old statement does."""
    ended_part: Marks = ()
    """The tokens of the old statement that end, when others stand."""
    new_value: Marks = ()
    old_value: Marks = ()
    """For an order such as "make that Friday": the value that it gives, and the one that goes."""


def read(new: str, old: str) -> Reading:
    if foreign := compare(new, old):
        return Reading(foreign.ends, foreign.says)
    is_latin = min(latin_share(new), latin_share(old)) >= 0.5
    model = entailment.entailment_model() if is_latin else None
    return _read(new.rstrip(".!"), old.rstrip(".!"), model) if model else Reading()


@lru_cache(maxsize=2048)
def _read(new: str, old: str, model: EntailmentModel) -> Reading:
    from citemem.models.entailment_onnx import SEPARATOR, START

    first, second = (model.tokens(text)[:_MOST_TOKENS] for text in (new, old))
    row = [START, *(id for id, _ in first), SEPARATOR, *(id for id, _ in second), SEPARATOR]
    scores = model.scores(ADAPTER, row).tolist()

    def marks(tokens: list[tuple[int, Span]], offset: int, label: int) -> Marks:
        return tuple((span, scores[at][label]) for at, (_, span) in enumerate(tokens, offset))

    after = len(first) + 2
    return Reading(
        scores[0][ENDS],
        scores[0][SAYS],
        marks(second, after, ENDED_PART),
        marks(first, 1, VALUE),
        marks(second, after, VALUE),
    )


def marked(marks: Marks) -> Span | None:
    """From the first token that is more likely marked than not, to the last."""
    spans = [span for span, odds in marks if odds > 0]
    return (spans[0][0], spans[-1][1]) if spans else None
