"""Finding the user's own sentences in a turn, and choosing those that the tagger reads."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise
from operator import itemgetter
from typing import NamedTuple

from citemem.text.ownwords import own_spans
from citemem.text.sentences import sentences
from citemem.text.words import Span, latin_share

_COMMAND = re.compile(r"\s*/(?!remember\b)[a-z][\w:-]*(?=\s|$).*")
_QUOTATION = re.compile(r" ?[\"“‘'`][^\n]{1,160}[\"”’'`][.!?]? ?")
_IN_JEST = re.compile(r"(?i)\W*(?:(?:just|only|I'?m) )*(?:kidding|joking|jk)\W*")
_EDGE = 6
_MAY_LAST = re.compile(
    r"(?i)\b(?:I|im|ive|me|my|we|our|always|never|forget|from now|going forward)\b"
)
_LONGEST_SENTENCE = 2000


class OwnWords(NamedTuple):
    """A turn, and where in it the user speaks for themselves. A host's command is no such place."""

    text: str
    spans: tuple[Span, ...]
    """What is left without code, quotations and pasted text."""
    sentences: tuple[Span, ...]
    """Each sentence, with any short quotation inside it."""
    unquoted: tuple[Span, ...]
    """The same sentences, divided at their quotations."""
    jokes: tuple[Span, ...]
    """Each "just kidding", and the sentence that it takes back."""


@lru_cache(maxsize=64)
def own_words(text: str) -> OwnWords:
    """Divide a turn. The result is kept, as the turns after it are read in its light."""
    command = _COMMAND.match(text)
    done = command.end() if command else 0
    own = own_spans(text)
    spans = [(max(start, done), end) for start, end in own if end > done]
    masked, joined = _over_quotations(text, spans)
    unquoted = _sentences_in(text, spans)
    whole = unquoted if joined == spans else _sentences_in(masked, joined)
    jokes = {one for pair in pairwise(whole) if _IN_JEST.fullmatch(text, *pair[1]) for one in pair}
    return OwnWords(text, tuple(own), whole, unquoted, tuple(sorted(jokes)))


def is_within(span: Span, spans: Sequence[Span]) -> bool:
    """Whether these ordered spans cover a quarter of it. The rest may be a quoted name."""
    start, end = span
    first = bisect_right(spans, start, key=itemgetter(1))
    touched = spans[first : bisect_left(spans, end, key=itemgetter(0))]
    return 4 * sum(min(end, b) - max(start, a) for a, b in touched) >= end - start


def _sentences_in(text: str, spans: list[Span]) -> tuple[Span, ...]:
    return tuple(
        (offset + start, offset + end)
        for offset, stop in spans
        for start, end in sentences(text[offset:stop])
    )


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


def worth_reading(turn: OwnWords) -> list[Span]:
    """The sentences in Latin letters near either end, and between them the personal ones, once."""
    spans = [span for span in turn.sentences if _is_prose(turn.text, span)]
    chosen = []
    seen: set[str] = set()
    for index, (start, end) in enumerate(spans):
        sentence = turn.text[start:end]
        at_edge = index < _EDGE or index >= len(spans) - _EDGE
        if at_edge or (sentence not in seen and _MAY_LAST.search(sentence)):
            chosen.append((start, end))
        seen.add(sentence)
    return chosen


def _is_prose(text: str, span: Span) -> bool:
    """A sentence with a gap to fill in is an exercise."""
    if span[1] - span[0] > _LONGEST_SENTENCE or " ___" in text[span[0] : span[1]]:
        return False
    return latin_share(text[span[0] : span[1]]) > 0.5
