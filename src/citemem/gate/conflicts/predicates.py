"""Dividing a statement that says several things of one subject."""

import re

from citemem.gate.conflicts.judge import read
from citemem.gate.conflicts.nearness import words
from citemem.gate.support.claims import lacks_subject
from citemem.text.words import Span

SUBJECT = re.compile(r"(?:I|[Ww]e) ")
BARE_WORD = re.compile(r"[a-z]+\b(?<![^s]s)")
"""A word that could be a verb after "I", as one with a final s could not."""
_SINGULAR = re.compile(r"[a-z]+(?:(?<!s)s|sn['’]t|(?<!e)ed) ")
_SINGULAR_VERB = re.compile(r"(?<= )[a-z]+(?<!s)s ")
_PLURAL_VERB = re.compile(r"(?<=\ws )[a-z]+(?<!s) ")
_PLAINLY_SAYS = 4.0


def predicates_of(news: str, statement: str, clauses: list[Span]) -> list[Span]:
    """What "My sister lives in Ghent and has a boat" says of its subject. Empty for other forms."""
    first, *others = (statement[start:end] for start, end in clauses)
    # If the news names "cars" of "loves cars and trains of wood", that is a list.
    may_be_list = words(first.rpartition(" ")[2]) <= words(news)
    are_verbs = (
        _is_verb(one)
        or (not may_be_list and (_SINGULAR.match(one) or is_said_of_the_speaker(statement, one)))
        for one in others
    )
    if not others or lacks_subject(statement) or not all(are_verbs):
        return []
    if subject := SUBJECT.match(statement):
        starts = [] if any(re.match(r"\w+[^as]s ", one) for one in others) else [subject.end()]
    else:
        verbs = _SINGULAR_VERB if _SINGULAR.match(others[0]) else _PLURAL_VERB
        starts = [found.start() for found in verbs.finditer(first)][:2]
    # A plural noun looks like a verb, so only a reading that the statement says will do.
    readings = {at: read(statement, first[:at] + others[0]).says for at in starts}
    verb = max(readings, key=readings.__getitem__, default=None)
    return [(verb, clauses[0][1]), *clauses[1:]] if verb and readings[verb] > 0 else []


def is_said_of_the_speaker(statement: str, clause: str) -> bool:
    """Whether "I coach rugby" follows from "… and coach rugby", as "I dark chocolate" does not."""
    subject = SUBJECT.match(statement)
    if not subject or not BARE_WORD.match(clause):
        return False
    return _is_verb(clause) or read(statement, subject[0] + clause).says >= _PLAINLY_SAYS


def _is_verb(clause: str) -> bool:
    """Whether a clause is known to open with a verb, of either number."""
    word = clause.partition(" ")[0]
    is_plural = word in ("am", "are", "have", "don't") or lacks_subject(f"{word}s it")
    return word.islower() and (is_plural or lacks_subject(clause))
