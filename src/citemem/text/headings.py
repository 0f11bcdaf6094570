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

_SUBTITLE = r"\s+[-–—|]\s+|\s*[:：]\s*"
_DECORATION = r"^\W+|\W+$|\s*\([^()]{0,100}\)\s*$"
_NAMES_ITS_OWNER = (
    r"(?i)(?:the )?(?:user|soul)(?:\.md| profile)?|(?:be)?nutzer(?:profil)?"
    r"|(?:perfil d[eo]l? |profilo? )?(?:usu[aá]rio|utilisateur|utente)|用户(?:画像|档案|资料|信息)?"
    r"|who (?:I am|you are)|about your human|über mich|sobre m[ií]m?|关于我"
)
_NAMES_THE_FILE = (
    r"(?i)(?!.*\b(?:never|not|avoid|no)\b)(?:[\w-]+ ){0,3}(?:memory(?: index| summary)?|soul)"
    r"|[\w.-]+\.md|(?:长期|長期)?(?:记忆|記憶)"
)
_NAMES_A_PROJECT = r"(?:~|\w:)?[/\\].*|\S+-[0-9a-f]{8}"
_FILING_WORDS = frozenset(
    """about additional and background basic basics career context current details facts general
    identity important info information key knowledge location long me memories memory misc my notes
    other personal preferences profile project reusable s term the user work you
    your""".split()  # noqa: SIM905
)
_GIVES_A_NAME = (
    r"(?im)^[-*+• \t]*(?:(?:my|full|preferred) )?(?:name|nom(?:bre|e)?|(?:what to )?call)\b(.*)"
)
_OWN_SUBJECT = r"(?:I|[Mm]y|(?:[Tt]he )?[Uu]ser)\b"

Heading = tuple[int, str]
"""A level, from 1, and the heading's words."""


def heading_paths(
    headings: Sequence[Heading | None], *, keep_title: bool = False, name: str = ""
) -> list[tuple[str, ...]]:
    """For each block of a file, the headings above it, outermost first. Other blocks are None.

    Unless `keep_title`, a title is left out if it says no more than the file's `name` or kind do.
    Any other may tell whom the whole file is about, so it stays.
    """
    above: list[Heading] = []
    paths = []
    for heading in headings:
        if heading:
            level, words = heading
            if level == 1 and not keep_title:
                words = "" if not above and is_label(words) else _subject_of(words, name)
            above = [*(outer for outer in above if outer[0] < level), (level, words)]
        paths.append(tuple(words for _, words in above if words))
    return paths


def _subject_of(title: str, name: str) -> str:
    """What a title says besides naming its file: "Garden" of "Memory: Garden"."""
    opening, subtitle, *_ = *re.split(_SUBTITLE, title, maxsplit=1), ""
    opening = re.sub(_DECORATION, "", opening)
    if re.fullmatch(_NAMES_ITS_OWNER, opening):
        return ""
    is_the_name = bool(name) and opening.casefold() == name.casefold()
    if not is_the_name and not re.fullmatch(_NAMES_THE_FILE, opening):
        return title
    return "" if is_label(subtitle) or re.fullmatch(_NAMES_A_PROJECT, subtitle) else subtitle


def is_users_name(title: str, text: str) -> bool:
    """Whether the title of a file about the user is their name, and not one such as "Sister".

    It is if the file's `text` gives it as the name, or if it reads as a full name.
    """
    from citemem.text.frequency import belongs_to_a_language

    names = [word for word in re.findall(r"\w+", title) if word.lower() not in _FILING_WORDS]
    given = re.findall(r"\w+", " ".join(re.findall(_GIVES_A_NAME, text)))
    if names and names[0] in given:
        return True
    is_full = len(names) in (2, 3) and all(name[0].isupper() for name in names)
    return is_full and not any(map(belongs_to_a_language, names))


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
    if topic in AUTOMATIC_TOPICS or re.match(_OWN_SUBJECT, text):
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
