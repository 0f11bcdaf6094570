"""The headings that an entry stands under, which are part of what it means.

"Push to main" under "Never do" is a prohibition, and an allergy under "Sister" is not the user's.
A fact keeps the whole path as its topic, and a prompt always shows it.
"""

import re
from collections.abc import Sequence

SEPARATOR = " › "
MAX_TOPIC_CHARS = 500
AUTOMATIC_TOPICS = frozenset(
    {
        *("About", "Conventions", "Decisions", "Facts", "Food and drink", "Health", "Interests"),
        *("Language and formats", "Notes", "Open loops", "People and pets", "Preferences"),
        *("Found by agents", "Routine", "Tools", "Voice", "Work and study"),
    }
)
"""The topics that citemem chooses itself. They add nothing to a fact's own words."""

_NAMES_THE_FILE = r"(?i)\b(?:user|memory|memories|soul|profile|md)\b|用户|记忆|記憶"
_FORBIDS = r"(?i)^(?!.*\b(?:md|memory)\b).*\b(?:never|not|don['’]?ts?|avoid|forbidden)\b"
_FILING_WORDS = frozenset(
    """about additional and background basic basics career context current details facts general
    identity important info information key knowledge location long me memories memory misc my notes
    other personal preferences profile project reusable s term the user work you""".split()  # noqa: SIM905
)
_OWN_SUBJECT = re.compile(r"(?:I|[Mm]y|(?:[Tt]he )?[Uu]ser)\b")

Heading = tuple[int, str]
"""A level, from 1, and the heading's words."""


def heading_paths(
    headings: Sequence[Heading | None], *, keep_title: bool = False, name: str | None = None
) -> list[tuple[str, ...]]:
    """For each block of a file, the headings above it, outermost first. Other blocks are None.

    The file's title is left out, unless `keep_title`. Give the file's `name` if its subject is not
    known: then a title may be that subject, and goes only if it says no more than the name does.
    """
    skip_first = not keep_title and _has_title([heading for heading in headings if heading], name)
    above: list[Heading] = []
    paths = []
    for heading in headings:
        if heading and skip_first:
            skip_first = False
        elif heading:
            above = [*(outer for outer in above if outer[0] < heading[0]), heading]
        paths.append(tuple(words for _, words in above if words))
    return paths


def _has_title(headings: Sequence[Heading], name: str | None) -> bool:
    """A first-level heading is a title if it names the kind of file, or heads all the others.

    One that forbids is never taken for a title, since its entries would then read as orders.
    """
    if not headings or headings[0][0] != 1 or re.search(_FORBIDS, first := headings[0][1]):
        return False
    heads_the_rest = len(headings) > 1 and all(level > 1 for level, _ in headings[1:])
    is_title = heads_the_rest if name is None else first.casefold() == name.casefold()
    return is_title or is_label(first) or bool(re.search(_NAMES_THE_FILE, first))


def with_heading(topic: str, text: str) -> str:
    """A fact's text after the headings that a person or another agent put it under."""
    if not topic or topic in AUTOMATIC_TOPICS:
        return text
    outer, _, innermost = topic.rpartition(SEPARATOR)
    if text.startswith(f"{innermost}:"):
        return f"{outer}{SEPARATOR}{text}" if outer else text
    return f"{topic}: {text}"


def qualifier(topic: str, text: str) -> str:
    """The headings that may make a text mean something else than it does alone.

    Every heading may, in any language, unless it is a plain label such as "Basic information", or
    the text names its own subject. This decides only whether two facts can be the same fact.
    """
    if topic in AUTOMATIC_TOPICS or _OWN_SUBJECT.match(text):
        return ""
    return SEPARATOR.join(
        step for step in topic.split(SEPARATOR) if not (is_label(step) or text.startswith(step))
    )


def qualified(topic: str, text: str) -> str:
    """The text as it must be read when it is compared with other words."""
    return with_heading(qualifier(topic, text), text)


def is_label(heading: str) -> bool:
    """Whether a heading only files things away, and says nothing about them."""
    words = re.findall(r"\w+", heading.lower())
    return heading in AUTOMATIC_TOPICS or (bool(words) and _FILING_WORDS.issuperset(words))
