"""The parts of a claim that comparing two of them turns on."""

import re

from citemem.gate.statements.wording import (
    ASSOCIATE,
    KIN,
    WEEKDAYS,
    content_sequence,
    content_words,
    first_person,
    plain,
    stem,
    stems,
)

STANCE = stems("like dislike prefer want avoid stop use keep stand need give include big huge")
CHANGE = stems(
    "start switch change move new make meant mean went gone back rather migrate reschedule"
)
SWITCHES = stems("switch change move migrate upgrade replace transfer")
ADDS_UP = stems("like dislike allergic play speak own learn study know watch read collect want")
"""Verbs that can be true of many things at once."""

_DENIAL = r"\b(?:not|no|never|stop|avoid|dislike|hate|loathe|detest|despise)s?\b"
_SIDE_CLAUSE = r"(?<=\w{3}), (?:not|never|no)\b| (?:but|so|because|that|which|and|with) "


def whose(text: str) -> str:
    """The relative or associate whom a claim is about, or nothing for the user."""
    pattern = rf"(?:my|our) (?:\w+ )?({KIN}|{ASSOCIATE})(?! and i\b)"
    other = re.match(pattern, plain(first_person(text)))
    return stem(other[1].replace("boss", "manager")) if other else ""


def subject_matter(text: str) -> frozenset[str]:
    return content_words(text) - STANCE


def is_denial(text: str) -> bool:
    """The polarity of the main clause: "use pnpm, never npm" is not a denial."""
    return bool(re.search(_DENIAL, re.split(_SIDE_CLAUSE, plain(text))[0]))


def verb(text: str) -> str:
    """The first word that carries meaning, which after "I" or "always" is the verb."""
    return "".join(content_sequence(first_person(text).removeprefix("Stop "))[:1])


def purpose(text: str) -> frozenset[str]:
    """What a thing is used for: "for notes", "to work"."""
    phrase = re.search(r"\b(?:for|(?<!ed )to|as|at) (?:my |our |the |all )*([^\W\d]+)", plain(text))
    return content_words(phrase[1]) - stems(" ".join(WEEKDAYS)) if phrase else frozenset()
