"""Finding the user's own sentences in a turn, and choosing those that the tagger reads."""

import re

from citemem.text.ownwords import own_spans
from citemem.text.sentences import sentences
from citemem.text.words import Span

_COMMAND = re.compile(r"\s*/(?!remember\b)[a-z][\w:-]*(?=\s|$).*")
_QUOTATION = re.compile(r" ?[\"“‘'`][^\n]{1,160}[\"”’'`][.!?]? ?")
_EDGE = 6
_MAY_LAST = re.compile(
    r"(?i)\b(?:I|im|ive|me|my|we|our|always|never|forget|from now|going forward)\b"
)
_LONGEST_SENTENCE = 2000


def own_sentences(text: str, *, with_quotations: bool = False) -> list[Span]:
    """The sentences in which the user speaks for themselves. A host's command is none.

    A quotation divides its sentence, unless `with_quotations` keeps short ones inside it.
    """
    command = _COMMAND.match(text)
    done = command.end() if command else 0
    spans = [(max(start, done), end) for start, end in own_spans(text) if end > done]
    if with_quotations:
        text, spans = _over_quotations(text, spans)
    return [
        (offset + start, offset + end)
        for offset, stop in spans
        for start, end in sentences(text[offset:stop])
    ]


def _over_quotations(text: str, spans: list[Span]) -> tuple[str, list[Span]]:
    """Join spans across quotations, which are masked so that no sentence ends inside one."""
    joined: list[Span] = []
    masked = list(text)
    for (start, end), (following, _) in zip(spans, [*spans[1:], (len(text), 0)], strict=False):
        if joined and joined[-1][1] == start:
            start = joined.pop()[0]
        quoted = _QUOTATION.match(text, end, following)
        if quoted and text[end - 1] not in ".!?:":
            words = quoted[0].rstrip(" .!?")
            masked[end : end + len(words)] = "x" * len(words)
            end = quoted.end()
        joined.append((start, end))
    return "".join(masked), joined


def worth_reading(text: str) -> list[Span]:
    """The sentences in Latin letters near either end, and between them the personal ones, once."""
    spans = [span for span in own_sentences(text, with_quotations=True) if _is_prose(text, span)]
    chosen = []
    seen: set[str] = set()
    for index, (start, end) in enumerate(spans):
        sentence = text[start:end]
        at_edge = index < _EDGE or index >= len(spans) - _EDGE
        if at_edge or (sentence not in seen and _MAY_LAST.search(sentence)):
            chosen.append((start, end))
        seen.add(sentence)
    return chosen


def _is_prose(text: str, span: Span) -> bool:
    """A sentence with a gap to fill in is an exercise."""
    if span[1] - span[0] > _LONGEST_SENTENCE or " ___" in text[span[0] : span[1]]:
        return False
    letters = [letter for letter in text[span[0] : span[1]] if letter.isalpha()]
    return 2 * sum(letter < "\u0250" for letter in letters) > len(letters)
