"""The statements that the user asks us to remember or forget."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from citemem.gate.extract import requests
from citemem.gate.extract.lasting import tagged_statements
from citemem.gate.extract.sentences import own_words
from citemem.gate.extract.statement import Statement
from citemem.gate.extract.wording import in_users_voice, standing_alone
from citemem.models import multilingual
from citemem.text.machine import strip_machine
from citemem.text.sentences import sentences
from citemem.text.terms import terms
from citemem.text.words import Span

_LIST_ITEM = re.compile(r"\n\s{0,8}(?:[-*+•]|\d{1,3}[.)]) +$")
_MOST_OF_IT = 0.75
_SHORT_REPLY, _MOST_ENDORSED, _FEW_WORDS = 2, 3, 3


def with_remembered(
    text: str, spans: Sequence[Span], found: list[Statement], previous: str | None
) -> list[Statement]:
    """Add whatever the user asks us to remember, which need not look as if it would last."""
    for index, sentence in enumerate(spans):
        request = requests.to_remember(text, sentence)
        if not request:
            continue
        meant = [request.words] if request.words else spans[max(0, index - 1) : index]
        meant = list(_listed(text, spans[index + 1 :])) if request.after else meant
        if not meant and _has_words(text[sentence[1] :] if request.after else text[: sentence[0]]):
            # The request is about pasted or quoted words, which are never the user's own.
            continue
        if all(requests.only_agrees(text[start:end]) for start, end in meant):
            start = meant[0][0] if meant else sentence[0]
            found = [one for one in found if not start <= one.start < sentence[1]]
            found += _endorsed(previous or "", (start, sentence[1]), agrees=bool(meant))
        else:
            for span in meant:
                is_reply = bool(previous) and span[0] <= sentence[0]
                found = _with_explicit(text, span, found, is_reply)
    return found


def _has_words(text: str) -> bool:
    return any(map(str.isalnum, strip_machine(text)))


def _listed(text: str, spans: Sequence[Span]) -> Iterator[Span]:
    """The next sentence, or every item of the list that follows."""
    for index, (start, end) in enumerate(spans):
        is_item = _LIST_ITEM.search(text[max(0, start - 16) : start])
        if is_item or not index:
            yield start, end
        if not is_item:
            return


def _with_explicit(
    text: str, span: Span, found: list[Statement], is_reply: bool
) -> list[Statement]:
    """Mark the words in a span as asked for. `is_reply` says that they may answer the assistant.

    The tagger's own cuts are kept if they leave out only a little, or a question.
    """
    start, end = span
    inside = [one for one in found if one.start < end and one.end > start]
    outside = [one for one in found if one.start >= end or one.end <= start]
    doubtful = is_reply and not inside and _may_be_a_remark(text[start:end])
    if doubtful and not terms(text[start:end]):
        return found
    covered = sum(one.end - one.start for one in inside)
    is_cut = covered >= _MOST_OF_IT * (end - start) or (inside and text[end : end + 1] == "?")
    if not is_cut or inside[0].start < start:
        words = standing_alone(text[start:end], text[max(0, start - 300) : start])
        words = words or text[start:end]
        like = inside[0] if inside else Statement(start, end, words)
        inside = [replace(like, start=start, end=end, text=words)]
    return outside + [
        replace(one, action="assert", explicit=True, doubtful=doubtful, dependent=False)
        if one.action != "retract"
        else replace(one, explicit=True, doubtful=False, dependent=False)
        for one in inside
    ]


def _may_be_a_remark(words: str) -> bool:
    """Whether words may only comment on the assistant's turn: "spot on", "that's a fine idea"."""
    if not words.isascii() or any(map(str.isdigit, words)):
        return False
    return len(words.split()) <= _FEW_WORDS or standing_alone(words, "") is None


def _endorsed(reply: str, request: Span, agrees: bool) -> list[Statement]:
    """The lasting parts of the assistant's reply, or else all of it.

    A reply with no lasting part waits for review, unless it is short and the user agreed to it.
    """
    said = [(span, in_users_voice(reply[slice(*span)])) for span in sentences(reply)[-20:]]
    said = [
        (span, words) for span, words in said if len(terms(words)) > 1 and words[-1] not in "?:"
    ]
    lasting = [(span, words) for span, words in said if tagged_statements(own_words(words))]
    chosen = lasting or [(span, words) for span, words in said if len(words.split()) > _FEW_WORDS]
    is_clear = len(chosen) <= _MOST_ENDORSED if lasting else agrees and len(chosen) <= _SHORT_REPLY
    return [
        Statement(*request, words, explicit=True, doubtful=not is_clear, endorses=span)
        for span, words in chosen[:_MOST_ENDORSED]
    ]


def with_forgotten(
    text: str,
    spans: Sequence[Span],
    found: list[Statement],
    said_last: Callable[[], list[Statement]],
) -> list[Statement]:
    """Apply "please forget that" to the words before it, in this turn or the last."""
    for index, (start, end) in enumerate(spans):
        sentence = text[start:end]
        points_back = any(one.start == start and not one.text for one in found)
        if not points_back and (thing := requests.to_forget_abroad(sentence)):
            if multilingual.encoder_for(text):
                continue  # `foreign.py` has judged whether it is about memory or about the task.
            things = [thing]
        elif (offset := 0 if points_back else requests.forget_that(sentence)) is None or any(
            one.action == "forget" and start <= one.start < start + offset for one in found
        ):
            continue
        else:
            start, stop = (start, start + offset) if offset or not index else spans[index - 1]
            before = text[start:stop]
            said = tagged_statements(own_words(before)) if before else said_last()
            things = [one.text for one in said if not one.dependent] or [before[:160]]
        found = [one for one in found if not start <= one.start < end]
        found += [
            Statement(start, end, thing, "forget", correction=True, dependent=True)
            for thing in things
            if thing
        ]
    return found
