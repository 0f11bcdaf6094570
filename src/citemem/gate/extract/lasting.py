"""The statements that the tagger finds in a turn."""

import re
from collections.abc import Iterator
from dataclasses import replace

from citemem.gate.extract.foreign import foreign_statements
from citemem.gate.extract.second_look import reconsidered
from citemem.gate.extract.sentences import OwnWords
from citemem.gate.extract.spans import lasting_spans, stretches
from citemem.gate.extract.statement import Statement
from citemem.gate.extract.tagger import Tag, Tagged, tag
from citemem.gate.extract.wording import leans_on_context, shares_subject, standing_alone
from citemem.text.english import is_foreign
from citemem.text.terms import terms
from citemem.text.words import Span

_WORTH_A_SECOND_LOOK, _POSSIBLE, _LIKELY = 0.12, 0.55, 0.5
_SURE_OF_A_PERSON, _SURE_OF_WORK = 0.62, 0.7
"""Most junk is a one-off order that sounds like a project's rule, so work must be surer."""
_PLAINLY_ENGLISH = 0.97
"""Below this, the tagger may be guessing at another language, so the language is checked."""
_MAY_BE_WORK = 0.3
"""Low, because a project's rule does more harm in every prompt than a person's does in one."""
_MAY_BE_OPEN = 0.25
_CORRECTS = re.compile(
    r"(?i)\b(?:actually|correction|sorry|oops|my bad|wrong|I meant|out of date)\b|^no,"
)
_WHEREABOUTS = re.compile(
    r"(?i:I['’]?m|I am|we['’]re|we are) (?:at|in(?= [A-Z]))(?: [\w'’-]+){1,3} now[.!]*"
)
_LISTS = re.compile(r"(?i)[,;&]|\b(?:and|n?or)\b")
_GIVEN_UP = re.compile(r"(?i)\b(?:no longer|any ?more|(?:quit|stopped|gave up) \w+ing)\b")


def tagged_statements(turn: OwnWords) -> list[Statement]:
    text = turn.text
    found: list[Statement] = []
    sentences = tag(turn)
    for sentence in sentences:
        here = list(_to_forget(text, sentence))
        for span in _whole(text, lasting_spans(text, sentence)):
            if not any(one.start < span[1] and span[0] < one.end for one in here):
                here += filter(None, [_statement(text, sentence, span)])
        for statement in sorted(here or _news(text, sentence), key=lambda one: one.start):
            if _may_be_passing_through(text, statement, sentences):
                statement = replace(statement, doubtful=True)
            _add(found, statement, text)
    return sorted(found + foreign_statements(turn), key=lambda one: one.start)


def _whole(text: str, spans: list[Span]) -> list[Span]:
    """A statement that borrows its subject stays with the one that has it."""
    joined: list[Span] = []
    for start, end in spans:
        if joined and shares_subject(text[joined[-1][1] : start], text[start:end]):
            start = joined.pop()[0]
        joined.append((start, end))
    return joined


def _statement(text: str, sentence: Tagged, span: Span) -> Statement | None:
    start, end = span
    # A long number is many tokens, none of which tells whether the statement lasts.
    worded = re.sub(r"(?<= )\+?\d[\d -]{6,}$", "", text[start:end])
    lasts = sentence.chance(Tag.KEEP, (start, start + len(worded)))
    if lasts < _WORTH_A_SECOND_LOOK or not terms(text[start:end]):
        return None
    if not text[end : sentence.end].strip(".!"):
        end = sentence.end
    ended, amends, news = (
        sentence.chance(one, span) >= _LIKELY for one in (Tag.ENDED, Tag.AMENDS, Tag.NEWS)
    )
    on_reflection = lasts if ended or amends else reconsidered(lasts, text[start:end])
    if on_reflection < _POSSIBLE or not (amends or " " in text[start:end]):
        return None
    news = news or ended or amends
    about_work = sentence.chance(Tag.WORK, span) >= _MAY_BE_WORK
    # The second look may bring a statement to review, but never makes it active by itself.
    is_sure = min(lasts, on_reflection) >= (_SURE_OF_WORK if about_work else _SURE_OF_A_PERSON)
    if is_sure and lasts < _PLAINLY_ENGLISH:
        is_sure = not is_foreign(text[sentence.start : sentence.end])
    return Statement(
        start,
        end,
        text[start:end],
        "retract" if ended and not amends else "assert",
        correction=news or bool(_CORRECTS.search(text[sentence.start : start])),
        doubtful=not is_sure or (not news and leans_on_context(text[start:end])),
        dependent=amends or (ended and not _GIVEN_UP.search(text[start:end])),
        news=text[sentence.start : sentence.end] if news else "",
        about_work=about_work,
        is_open=sentence.chance(Tag.OPEN, span) >= _MAY_BE_OPEN,
    )


def _may_be_passing_through(text: str, statement: Statement, sentences: list[Tagged]) -> bool:
    """Whether only a bare "I'm at Stansted now" is said, which reads like "I'm at Google now"."""
    around = (0, statement.start), (statement.end, len(text))
    return bool(
        _WHEREABOUTS.fullmatch(statement.text)
        and not _CORRECTS.search(text[: statement.start])
        and all(one.chance(Tag.NEWS, part) < _LIKELY for one in sentences for part in around)
    )


def _add(found: list[Statement], statement: Statement, text: str) -> None:
    """A statement that opens with "it" joins the one just before it, or else is no fact alone."""
    if statement.action == "forget":
        found.append(statement)
    elif alone := standing_alone(statement.text, text[: statement.start]):
        found.append(replace(statement, text=alone))
    elif statement.correction:
        found.append(replace(statement, dependent=True))
    elif found and found[-1].action == "assert" and statement.start - found[-1].end < 8:
        last = found.pop()
        words = last.text + text[last.end : statement.end]
        found.append(replace(last, end=statement.end, text=words))


def _to_forget(text: str, sentence: Tagged) -> Iterator[Statement]:
    """Only a list names several things. Half of "Acme as my employer" would forget too much."""
    topics: list[Span] = []
    for start, end in stretches(sentence, Tag.FORGET):
        start = max(text.rfind(" ", 0, start + 1) + 1, sentence.start)
        end += len(re.split(r"\W", text[end : sentence.end], maxsplit=1)[0])
        gap = text[topics[-1][1] : start] if topics else ","
        topics.append((start if terms(gap) or _LISTS.search(gap) else topics.pop()[0], end))
    for start, end in topics:
        if sentence.chance(Tag.FORGET, (start, end)) >= _LIKELY and terms(text[start:end]):
            yield Statement(start, end, text[start:end], "forget", correction=True, dependent=True)


def _news(text: str, sentence: Tagged) -> list[Statement]:
    """A change that is not worth keeping may still end a fact: "I handed in my notice"."""
    if sentence.chance(Tag.NEWS) < _LIKELY:
        return []
    words = text[sentence.start : sentence.end]
    span = (sentence.start, sentence.end)
    return [Statement(*span, words, "retract", correction=True, dependent=True, news=words)]
