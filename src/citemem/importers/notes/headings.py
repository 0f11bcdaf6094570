"""What a heading is: a mere label, a note in itself, or the subject of the entries under it."""

import re

from citemem.importers.notes.placeholders import is_placeholder

_SECTION_WORDS = re.compile(
    r"(?i)^(?:how|what|who|when|where|why|about|things|promoted|\d{4}-\d\d)\b"
    r"|\b(?:notes?|preferences|context|information|info|facts|memory|memories|questions|decisions"
    r"|projects|learned|interests?|instructions|conventions|history|profile)\W*$"
)
_SOMEONE_ELSE = re.compile(
    r"(?i)\b(?:wife|husband|partner|spouse|son|daughter|mother|father|mum|mom|dad|sister|brother"
    r"|\w*friend|boss|manager|colleague|client|dog|cat)\b|^project:"
)
_LIST_OF_SUBJECTS = re.compile(
    r"(?i)\b(?:people|family|contacts|team|friends|clients|pets|projects)\b"
)


def says_something(heading: str, is_bare: bool, notes_as_headings: bool) -> bool:
    words = heading.split()
    is_title = heading.isascii() and all(word[0].isupper() for word in words[1:] if len(word) > 3)
    is_label = len(words) < 5 and _SECTION_WORDS.search(heading)
    if is_placeholder(heading) or is_label:
        return False
    if is_bare and notes_as_headings:
        return len(words) > 1 or not heading.isascii()
    if is_bare:
        return len(words) > 1 and (not is_title or heading[0].islower() or words[0] == "I")
    return (
        notes_as_headings and len(words) > 3 and not is_title and not _SECTION_WORDS.match(heading)
    )


def names_in(text: str) -> set[str]:
    """Words that are capitalised within a sentence, and never in lower case."""
    body = re.sub(r"(?m)^#.*|\*\*[^*\n]{0,80}\*\*", "", text)
    lower = set(re.findall(r"\b[a-z]+\b", body))
    return {
        word for word in re.findall(r"(?<=[a-z,:] )[A-Z][a-z]+", body) if word.lower() not in lower
    }


def names_a_subject(heading: str, above: str, names: set[str]) -> bool:
    """Whether entries need this heading.

    Without it, "Lost her job" would be read as the user's own news.
    """
    if len(heading) > 80 or re.search(r"(?i)\buser\b", heading):
        return False
    is_listed = heading != above and _LIST_OF_SUBJECTS.search(above)
    is_named = not names.isdisjoint(re.findall(r"\w+", heading)) or re.search(r"\w['’]s ", heading)
    return bool(_SOMEONE_ELSE.search(heading)) or (
        bool(is_listed or is_named) and not _SECTION_WORDS.search(heading)
    )


def has_subject(text: str, heading: str) -> bool:
    return text.startswith(heading) or bool(re.match(r"(?i)(?:i|my|we|our|(?:the )?user)\b", text))
