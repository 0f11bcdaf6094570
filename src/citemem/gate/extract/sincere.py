"""Which sentences of a turn the user means."""

from collections.abc import Sequence

from citemem.gate.statements import scenes
from citemem.gate.statements.find import _sincere
from citemem.text.words import Span


def sincere_spans(
    text: str, previous: str | None = None, earlier: Sequence[str] = ()
) -> list[Span]:
    """The user's own sentences, less those pasted, said in play, in jest or off the record."""
    return _sincere(text, scenes.in_play(previous, earlier))
