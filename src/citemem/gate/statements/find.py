"""Picking out the user's own sentences that state something lasting."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from citemem.gate.extract.answers import answered
from citemem.gate.statements import forgetting, scenes
from citemem.gate.statements.context import in_context
from citemem.gate.statements.framing import Framed, points_back, unframe
from citemem.gate.statements.lasting import worth
from citemem.gate.statements.reading import read_sentence
from citemem.gate.statements.referents import corrected
from citemem.gate.statements.skimming import worth_reading
from citemem.gate.statements.surroundings import Surroundings
from citemem.gate.statements.tagged import with_tags
from citemem.gate.statements.types import Setting, Statement, Worth
from citemem.gate.statements.wording import first_person
from citemem.text.ownwords import own_spans
from citemem.text.sentences import sentences
from citemem.text.words import BLANK, Span, normalise

_LIST_ITEM = re.compile(r"\n\s{0,8}(?:[-*+•]|\d{1,3}[.)]) +$")
_PLAIN_OPENING = re.compile(
    r"(?:i|im|now|give|my|we|our|the|always|never|use|stop|call|keep|do|don|please)\b"
)
_SHORT_TURN = 160
_GOES_ON = re.compile(r"\s*(?:\w|[\"“'‘`])")


def find_statements(
    text: str, *, previous: str | None = None, earlier: Sequence[str] = ()
) -> list[Statement]:
    """Find what a user's turn asserts, retracts or asks us to forget, in the order said.

    `previous` is the assistant's turn before it and `earlier` the user's turns before that, which
    show whether it is a short answer or part of a role play.
    """
    spans = _sincere(text, scenes.in_play(previous, earlier))
    turn = Surroundings(text, spans)
    found = in_context(turn, spans, list(_read(turn, spans)))
    found = _with_bare_forgetting(text, spans, found, earlier)
    found = _with_bare_corrections(found, earlier)
    if previous and spans and not any(statement.start < spans[0][1] for statement in found):
        found[:0] = _short_answer(text, spans[0], previous)
    if turn.setting is not Setting.DOCUMENT:
        found = list(with_tags(turn, spans, found))
    distinct: dict[tuple[str, str], Statement] = {}
    for statement in found:
        quote = text[statement.start : statement.end]
        if BLANK not in quote and "[redacted" not in quote:
            distinct.setdefault((statement.action, normalise(statement.text)), statement)
    return [replace(one, text=_capitalised(one.text)) for one in distinct.values()]


def is_lasting(text: str) -> bool:
    """Whether a claim, in the first or third person, is more than a passing state or a task."""
    found = find_statements(first_person(text))
    return any(not statement.dependent and not statement.doubtful for statement in found)


def _sincere(text: str, playing: bool) -> list[Span]:
    """The user's own sentences, less those said in play, in jest or off the record."""
    spans: list[Span] = []
    for offset, limit in own_spans(text):
        for start, end in sentences(text[offset:limit]):
            sentence = text[offset + start : offset + end]
            if scenes.off_the_record(sentence):
                return []
            playing = scenes.still_playing(sentence, playing)
            if scenes.takes_it_back(sentence):
                del spans[-1:]
            elif not playing or _is_request_to_remember(sentence, offset + start):
                spans.append((offset + start, offset + end))
    return spans


def _is_request_to_remember(sentence: str, start: int) -> bool:
    """Such a request is meant even during a game, if the turn opens with it."""
    return (
        start == 0
        and unframe(sentence, 0, len(sentence)).explicit
        and not scenes.still_playing(sentence, False)
    )


def _read(turn: Surroundings, spans: list[Span]) -> Iterator[Statement]:
    text, carried = turn.text, Framed(0, 0)
    for index, (start, end) in worth_reading(text, spans):
        framed = unframe(text, start, end)
        if framed.start >= framed.end:
            # In Japanese the same words of request may stand before the fact or after it.
            is_spent = points_back(text[start:end]) and (index or not framed.foreign)
            carried = Framed(0, 0) if is_spent else framed
            continue
        following = text[slice(*spans[index + 1])] if index + 1 < len(spans) else ""
        framed = replace(
            framed,
            explicit=framed.explicit or carried.explicit or points_back(following),
            correction=framed.correction or carried.correction,
            foreign=framed.foreign or carried.foreign,
        )
        found = read_sentence(turn, framed)
        yield from (one for one in found if not _is_cut_short(text, one, end))
        if not (carried.explicit and _LIST_ITEM.search(text[max(0, start - 16) : start])):
            took_back = any(one.action != "assert" for one in found)
            carried = Framed(0, 0, correction=took_back or (framed.correction and not found))


def _with_bare_forgetting(
    text: str, spans: list[Span], found: list[Statement], earlier: Sequence[str]
) -> list[Statement]:
    """Apply "please forget that" to the words before it, in this turn or the last."""
    requests = [
        (index, offset)
        for index, (start, end) in worth_reading(text, spans)
        if (offset := forgetting.forget_that(text[start:end])) is not None
    ]
    if not requests:
        return found
    withdrawn: set[int] = set()
    forgotten = []
    for index, offset in requests:
        start, end = spans[index]
        if offset or index:
            start, stop = (start, start + offset) if offset else spans[index - 1]
            framed = unframe(text, start, stop)
            words = text[framed.start : framed.end][:_SHORT_TURN]
            things = [forgetting.to_forget(words) or forgetting.topic(words) or words]
        else:
            before = find_statements("".join(earlier[-1:]))
            things = [one.text for one in before if one.action == "assert"]
        withdrawn.update(range(start, end))
        forgotten += [
            Statement(start, end, thing, "forget", correction=True, dependent=True)
            for thing in things
            if thing
        ]
    kept = [one for one in found if one.start not in withdrawn]
    return sorted(kept + forgotten, key=lambda one: one.start)


def _with_bare_corrections(found: list[Statement], earlier: Sequence[str]) -> list[Statement]:
    """Apply "sorry, I meant Trieste" to what the user said just before."""
    result: list[Statement] = []
    for one in found:
        if one.action == "assert" and one.dependent and one.correction:
            before = result[-1:] or find_statements("".join(earlier[-1:]))[-1:]
            lasting = [
                last.text for last in before if last.action == "assert" and not last.dependent
            ]
            if lasting and (claim := corrected(lasting[0], one.text, one.old_value)):
                outdated = " ".join(w for w in lasting[0].split() if w not in claim.split())
                one = replace(one, text=claim, dependent=False, old_value=outdated)
        result.append(one)
    return result


def _is_cut_short(text: str, statement: Statement, sentence_end: int) -> bool:
    """The sentence runs on into words that are not the user's: "My boss keeps saying"."""
    if statement.end < sentence_end or text[sentence_end - 1] in ".!?。":
        return False
    rest = text[sentence_end : sentence_end + 3]
    return "\n" not in rest and bool(_GOES_ON.match(rest))


def _short_answer(text: str, span: Span, previous: str) -> list[Statement]:
    claim = answered(previous, text[slice(*span)])
    judged = worth(claim) if claim else Worth.PASSING
    if not claim or judged is Worth.PASSING:
        return []
    return [Statement(*span, claim, doubtful=judged is Worth.DOUBTFUL)]


def _capitalised(text: str) -> str:
    """Only common words, since names such as pnpm keep their case."""
    text = " ".join(text.split())
    return text[0].upper() + text[1:] if _PLAIN_OPENING.match(text) else text
