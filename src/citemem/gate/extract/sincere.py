"""Which words of a turn the user means, and says for themselves."""

from collections.abc import Sequence

from citemem.gate.extract.foreign import tag_foreign
from citemem.gate.extract.sentences import OwnWords, is_within, own_words
from citemem.gate.extract.spans import stretches
from citemem.gate.extract.tagger import Tag, Tagged, tag
from citemem.text.private import is_off_the_record
from citemem.text.sentences import trimmed
from citemem.text.words import Span

_LIKELY = 0.5


def sincere_spans(turn: OwnWords, earlier: Sequence[str] = ()) -> list[Span]:
    """The user's own sentences, less words pasted, acted, supposed, or said in jest or in private.

    `earlier` holds the user's turns before this one, in which a role play may have begun.
    """
    if is_off_the_record(turn.text):
        return []
    tagged = {sentence.start: sentence for sentence in _tagged(turn)}
    left_out = [span for sentence in tagged.values() for span in _someone_elses(sentence)]
    playing = _is_playing(earlier)
    found: list[Span] = []
    for start, end in turn.unquoted:
        playing = _still_playing(tagged[start], playing) if start in tagged else playing
        if not playing and not is_within((start, end), turn.jokes):
            found += _without(turn.text, (start, end), left_out)
    return found


def _tagged(turn: OwnWords) -> list[Tagged]:
    return sorted(tag(turn) + tag_foreign(turn), key=lambda sentence: sentence.start)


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
    for sentence in (sentence for text in earlier for sentence in _tagged(own_words(text))):
        playing = _still_playing(sentence, playing)
    return playing


def _still_playing(sentence: Tagged, playing: bool) -> bool:
    begins, ends = (sentence.peak(one) for one in (Tag.PLAY, Tag.STOP))
    return playing if max(begins, ends) < _LIKELY else begins > ends
