"""Which words of a turn the user means, and says for themselves."""

import re
from collections.abc import Sequence

from citemem.gate.extract.foreign import tag_foreign
from citemem.gate.extract.sentences import own_sentences
from citemem.gate.extract.spans import stretches
from citemem.gate.extract.tagger import Tag, Tagged, tag
from citemem.text.private import is_off_the_record
from citemem.text.sentences import trimmed
from citemem.text.words import Span

_LIKELY = 0.5
_IN_JEST = re.compile(r"(?i)\W*(?:(?:just|only|I'?m) )*(?:kidding|joking|jk)\W*")


def sincere_spans(text: str, earlier: Sequence[str] = ()) -> list[Span]:
    """The user's own sentences, less words pasted, acted, supposed, or said in jest or in private.

    `earlier` holds the user's turns before this one, in which a role play may have begun.
    """
    if is_off_the_record(text):
        return []
    tagged = {sentence.start: sentence for sentence in _tagged(text)}
    left_out = [span for sentence in tagged.values() for span in _someone_elses(sentence)]
    playing = _is_playing(earlier)
    found: list[Span] = []
    for start, end in own_sentences(text):
        playing = _still_playing(tagged[start], playing) if start in tagged else playing
        if takes_back_as_a_joke(text[start:end]):
            del found[-1:]
        elif not playing:
            found += _without(text, (start, end), left_out)
    return found


def takes_back_as_a_joke(sentence: str) -> bool:
    """Whether the sentence says that the one before it was not meant."""
    return bool(_IN_JEST.fullmatch(sentence))


def _tagged(text: str) -> list[Tagged]:
    return sorted(tag(text) + tag_foreign(text), key=lambda sentence: sentence.start)


def _someone_elses(sentence: Tagged) -> list[Span]:
    if sentence.chance(Tag.OTHERS) >= 0.8:
        return [(sentence.start, sentence.end)]
    return [
        span
        for span in stretches(sentence, Tag.OTHERS)
        if sentence.chance(Tag.OTHERS, span) >= _LIKELY
    ]


def _without(text: str, span: Span, holes: list[Span]) -> list[Span]:
    start, end = span
    parts = []
    for first, last in holes:
        if first < end and last > start:
            parts.append((start, first))
            start = last
    parts.append((start, end))
    return [trimmed(text, a, b) for a, b in parts if any(map(str.isalnum, text[a:b]))]


def _is_playing(earlier: Sequence[str]) -> bool:
    playing = False
    for sentence in (sentence for turn in earlier for sentence in _tagged(turn)):
        playing = _still_playing(sentence, playing)
    return playing


def _still_playing(sentence: Tagged, playing: bool) -> bool:
    begins, ends = (sentence.peak(one) for one in (Tag.PLAY, Tag.STOP))
    return playing if max(begins, ends) < _LIKELY else begins > ends
