"""A fact's ordinary words: where they echo it, and where they only may."""

from collections.abc import Iterator, Sequence
from functools import cached_property

from citemem.erase.matching import Matcher, WordFinder
from citemem.erase.words import RARE_NAME, UNLISTED, Word, content_words
from citemem.text.frequency import EVERYDAY
from citemem.text.sentences import sentences
from citemem.text.words import Span

Hit = tuple[Word, Span]

_REACH = 150
"""Words further apart than this are no one statement, even in a line of minified JSON."""


class Echoes:
    """`other_facts` stay, and so do the words with which a sentence repeats one of them."""

    def __init__(self, wordings: Sequence[str], other_facts: Sequence[str] = ()) -> None:
        self._wordings = [own for text in wordings if (own := set(content_words(text)))]
        self._other_facts = other_facts
        words = set[Word]().union(*self._wordings)
        self._finder = WordFinder(words)
        rarest = [(min(own, key=_rarity), len(own)) for own in self._wordings]
        self.names = {word for word in words if word.is_name or word.zipf < RARE_NAME}
        self.telling = self.names | {word for word, size in rarest if size <= 3 or word.zipf < 4}
        """The words that hint at the fact even where they stand alone."""
        self._key = self.telling | {word for word in words if word.zipf < EVERYDAY}

    def in_reply(self, text: str) -> list[Span]:
        """In the answer to the turn that said the fact, all but its everyday words echo it."""
        return self._echoed(text, self._key, share=1 / 2)

    def in_follow_up(self, text: str) -> list[Span]:
        return self._echoed(text, self.telling, share=2 / 3)

    def restated(self, text: str) -> list[Span]:
        return self._echoed(text, set(), share=2 / 3)

    def named(self, text: str) -> list[Span]:
        """Only as the fact spells them: "Rose", and not "a rose"."""
        return [
            span
            for span in self._echoed(text, self.names, share=2)
            if not text[slice(*span)].islower() or any(w.spelling.islower() for w in self.names)
        ]

    def apart_from(self, text: str, facts: Sequence[str]) -> list[Span]:
        """The words that none of these facts has, for a sentence that they cite too."""
        shared = {word for fact in facts for word, _ in self._finder.find(fact)}
        return [span for word, span in self._finder.find(text) if word not in shared]

    def doubtful(self, text: str, matcher: Matcher) -> Iterator[tuple[Span, list[Hit], float]]:
        """Each sentence that may say the fact, its words there, and how much of it they are."""
        quoted = matcher.quotations(text)
        for sentence, hits in self._by_sentence(text):
            present = {word for word, _ in hits}
            # Where rarity is unknown, any shared word may be a name.
            unknown = any(word.language == UNLISTED for word in present)
            if unknown or present & self.telling or self._restating(present, 2 / 3):
                yield sentence, hits, max(len(own & present) / len(own) for own in self._wordings)
                quoted = [span for span in quoted if not sentence[0] <= span[0] < sentence[1]]
        yield from ((span, [], 1.0) for span in quoted)

    def _echoed(self, text: str, alone: set[Word], *, share: float) -> list[Span]:
        spans = []
        for (start, end), hits in self._by_sentence(text):
            present = {word for word, _ in hits}
            echoed = (present & alone) | self._restating(present, share)
            for shared, finder, size in self._neighbours if echoed else ():
                if shared <= present and len({w for w, _ in finder.find(text[start:end])}) == size:
                    echoed -= shared
            spans += [span for word, span in hits if word in echoed]
        return spans

    def _restating(self, present: set[Word], share: float) -> set[Word]:
        """The words that are there of each wording that mostly is."""
        found = [(own & present, len(own)) for own in self._wordings]
        return {word for hits, size in found if len(hits) >= max(2, share * size) for word in hits}

    def _by_sentence(self, text: str) -> Iterator[tuple[Span, list[Hit]]]:
        hits = sorted(self._finder.find(text), key=lambda hit: hit[1], reverse=True)
        for start, end in sentences(text) if hits else ():
            while hits and hits[-1][1][0] < end:
                near = [hits.pop()]
                while hits and hits[-1][1][0] < min(end, near[-1][1][1] + _REACH):
                    near.append(hits.pop())
                first, last = near[0][1][0], max(span[1] for _, span in near)
                around = max(start, first - _REACH), min(end, last + _REACH)
                yield (min(first, around[0]), max(last, around[1])), near

    @cached_property
    def _neighbours(self) -> list[tuple[set[Word], WordFinder, int]]:
        """For each other fact that shares words: those words, and a finder for its further ones."""
        found = []
        for text in self._other_facts:
            hits = list(self._finder.find(text))
            shared = {text[slice(*span)] for _, span in hits}
            if hits and (own := [w for w in content_words(text) if w.spelling not in shared]):
                found.append(({word for word, _ in hits}, WordFinder(own), len(own)))
        return found


def _rarity(word: Word) -> tuple[float, str]:
    return word.zipf, word.spelling
