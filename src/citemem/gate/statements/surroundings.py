"""A turn, and what the tagger makes of any part of it."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from statistics import fmean

from citemem.gate.statements.types import Setting, Tags
from citemem.models import embedding
from citemem.text.words import Span

_SHORT_TURN, _LONG_TURN = 160, 10_000
_IN_QUOTES = re.compile(r'["“][^"“”]+["”]')
_STEP, _MARGIN = 360, 120
"""A long turn is read in steps, each with a margin on either side and with the turn's opening."""


class Surroundings:
    def __init__(self, text: str, sentences: Sequence[Span] | None = None) -> None:
        self.text = text
        # Where a whole turn stands in quotation marks, they hand nothing over.
        self._seen = f" {text[1:-1]} " if _IN_QUOTES.fullmatch(text) else text
        spans = sentences or [(0, len(text))]
        self._first = spans[0][0] if spans[0][0] > _MARGIN else 0
        length = sum(end - start for start, end in spans)
        self.setting = Setting.TALK if length > _SHORT_TURN and len(spans) > 1 else Setting.REMARK
        if length > _LONG_TURN:
            self.setting = Setting.DOCUMENT
        self._lead = spans[0] if spans[0][1] - spans[0][0] <= _STEP else (0, 0)

    def tags(self, start: int, end: int) -> Tags | None:
        """The mean over the words of a span. None without the model, or in another script."""
        words = self.words(start, end).values()
        return Tags(*map(fmean, zip(*words, strict=True))) if words else None

    def runs(self, start: int, end: int, label: str) -> list[Span]:
        """The unbroken stretches of words that more likely than not have this tag."""
        words = self.words(start, end)
        grouped = groupby(words, key=lambda span: getattr(words[span], label) >= 0.5)
        return [(run[0][0], run[-1][1]) for run in (list(run) for has, run in grouped if has)]

    def words(self, start: int, end: int) -> dict[Span, Tags]:
        embedder = embedding.default_embedder()
        if embedder is None or not embedder.reads(self.text[start:end]):
            return {}
        from citemem.gate.statements.tagger import tag

        found = {}
        for opening, seen, wanted in self._windows(start, end):
            shift = seen[0] - len(opening)
            for (first, last), tags in tag(opening + self._seen[slice(*seen)], embedder).items():
                if first + shift in wanted:
                    found[first + shift, last + shift] = tags
        return found

    def _windows(self, start: int, end: int) -> Iterator[tuple[str, Span, range]]:
        """For each reading: the turn's opening, the part that follows it, and the words to tag."""
        if self.setting is Setting.DOCUMENT:
            # What lies around a clause here is a log or the like, and would only mislead.
            lead = self._seen[self._lead[0] : min(start, self._lead[1])]
            yield f"{lead} ", (start, end), range(start, end)
            return
        for step in range(start - (start - self._first) % _STEP, end, _STEP):
            left = max(self._first, step - _MARGIN)
            opening = self._seen[self._first : min(left, self._first + _MARGIN)]
            wanted = range(max(start, step), min(end, step + _STEP))
            yield opening, (left, step + _STEP + _MARGIN), wanted
