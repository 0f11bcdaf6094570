"""Which sentences of a very long turn get the full reading, which takes a millisecond each."""

import re
from collections.abc import Iterator

from citemem.gate.statements.framing import unframe
from citemem.text.words import Span

_EDGE = 200
_GOVERNED = 30
"""How many sentences a request such as "Remember these:" may stand over."""
_MAY_LAST = re.compile(
    r"(?i)\b(?:I|im|ive|me|my|we|our|you|always|never|please|forget|stop|from now|going forward"
    r"|don['’]?t|do not|steps|procedure)\b"
)


def worth_reading(text: str, spans: list[Span]) -> Iterator[tuple[int, Span]]:
    """Every sentence near either end, with its index. Between, repeats and impersonal ones go."""
    seen: set[str] = set()
    read_until = _EDGE
    for index, (start, end) in enumerate(spans):
        sentence = text[start:end]
        is_new = sentence not in seen
        seen.add(sentence)
        if is_new and len(spans) > 2 * _EDGE and unframe(text, start, end).explicit:
            read_until = max(read_until, index + _GOVERNED)
        at_edge = index < read_until or index >= len(spans) - _EDGE
        if at_edge or (is_new and _MAY_LAST.search(sentence)):
            yield index, (start, end)
