"""The one reading of a user's turn, which Dream, a model's proposals and the tool all share."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from citemem.gate.extract import requests
from citemem.gate.extract.answers import answered
from citemem.gate.extract.asked import with_forgotten, with_remembered
from citemem.gate.extract.lasting import tagged_statements
from citemem.gate.extract.sentences import is_within, own_words
from citemem.gate.extract.sincere import sincere_spans
from citemem.gate.extract.statement import Statement
from citemem.gate.extract.wording import tidy
from citemem.text.private import is_off_the_record
from citemem.text.words import BLANK, Span, normalise


def find_statements(
    text: str,
    *,
    previous: str | None = None,
    earlier: Sequence[str] = (),
    prompt_of_last: Callable[[], str | None] = lambda: None,
) -> list[Statement]:
    """Find what a user's turn asserts, retracts or asks us to forget, in the order said.

    `previous` is the assistant's turn before it and `earlier` the user's turns before that, which
    show whether it is a short answer or part of a role play. `prompt_of_last` gives what the last
    of those answered, in case "forget that" means words that the user only agreed to.
    """

    def said_last() -> list[Statement]:
        return find_statements(earlier[-1], previous=prompt_of_last()) if earlier else []

    turn = own_words(text)
    spans = turn.sentences
    if not spans or is_off_the_record(text):
        return []
    found = tagged_statements(turn)
    if previous and not any(one.start < spans[0][1] for one in found):
        found += _short_answer(text, spans[0], previous)
    found = with_remembered(text, spans, found, previous)
    found = with_forgotten(text, spans, found, said_last)
    sincere = sincere_spans(turn, earlier) if found else []
    # A request to remember is meant even during a game, if the turn opens with it.
    opens_with_request = spans[0][0] == 0 and requests.to_remember(text, spans[0])
    distinct: dict[tuple[str, str], Statement] = {}
    for one in sorted(found, key=lambda one: one.start):
        span, quote = (one.start, one.end), text[one.start : one.end]
        is_asked_for = opens_with_request and one.explicit and not is_within(span, turn.jokes)
        is_meant = is_asked_for or is_within(span, sincere)
        if is_meant and BLANK not in quote and "[redacted" not in quote:
            distinct.setdefault(
                (one.action, normalise(one.text)), replace(one, text=tidy(one.text))
            )
    return list(distinct.values())


def _short_answer(text: str, span: Span, previous: str) -> list[Statement]:
    claim = answered(previous, text[slice(*span)])
    return [
        replace(one, start=span[0], end=span[1], text=claim)
        for one in (tagged_statements(own_words(claim))[:1] if claim else ())
        if claim and not one.dependent
    ]
