"""What the tagger finds in wordings that no rule knows: requests to forget, and news."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from citemem.gate.statements.cues import cues
from citemem.gate.statements.surroundings import Surroundings
from citemem.gate.statements.types import Statement
from citemem.gate.statements.wording import content_words
from citemem.text.words import Span

_SURE_REQUEST = 0.75
_NEWS, _NEWS_ALONE = 0.5, 0.8
_LONGEST_NEWS = 240


def with_tags(
    turn: Surroundings, sentences: Sequence[Span], found: list[Statement]
) -> Iterator[Statement]:
    """The statements that the rules found, and those that only the tagger sees."""
    for start, end in sentences:
        own = _with_requests(turn, (start, end), [one for one in found if start <= one.start < end])
        yield from (_with_news(turn, (start, end), one, len(own) == 1) for one in own)
        if not own and _is_only_news(turn, (start, end)):
            words = turn.text[start:end]
            yield Statement(start, end, words, "retract", dependent=True, news=words, vague=True)


def _with_requests(turn: Surroundings, sentence: Span, own: list[Statement]) -> list[Statement]:
    if any(one.action != "assert" or one.explicit for one in own):
        return own
    for start, end in turn.runs(*sentence, "to_forget"):
        tags, thing = turn.tags(start, end), turn.text[start:end]
        if tags and content_words(thing):
            request = Statement(*sentence, thing, "forget", correction=True, dependent=True)
            own = [one for one in own if one.dependent or one.end <= start or one.start >= end]
            own.append(replace(request, doubtful=tags.to_forget < _SURE_REQUEST))
    return own


def _with_news(turn: Surroundings, sentence: Span, one: Statement, is_alone: bool) -> Statement:
    tags = turn.tags(one.start, one.end)
    if tags and one.action == "forget":
        return replace(one, news=f"Forget {one.text}")
    if not tags or not (tags.news >= _NEWS or (one.correction and one.action == "assert")):
        return one
    # Beside another statement, the rest of the sentence would speak for both.
    is_all = is_alone and sentence[1] - sentence[0] <= _LONGEST_NEWS
    return replace(one, news=turn.text[slice(*sentence)] if is_all else one.text)


def _is_only_news(turn: Surroundings, sentence: Span) -> bool:
    """ "Handed the keys back on Friday" is no fact, but may end one."""
    words = turn.text[slice(*sentence)]
    if len(words) > _LONGEST_NEWS or cues(words) & {"question", "unreal", "hedge"}:
        return False
    tags = turn.tags(*sentence)
    return bool(tags and tags.news >= _NEWS_ALONE and tags.handed_over < 0.5)
