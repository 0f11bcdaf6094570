"""What a statement is about, apart from the value that it gives: "I live in" without "Lille"."""

import re
import zlib
from typing import NamedTuple

from citemem.gate.conflicts.nearness import PARTICULAR, as_said, particulars, statement_spans, words

NOW = re.compile(r"(?i)^now,? | (?:now|nowadays|these days)\b(?! on)")
_NAME = re.compile(rf"(?:{PARTICULAR})(?:\W(?:{PARTICULAR}))*")
_LAST_WORD = re.compile(r"(?<!\S)\S*$")
_MARKS = 4096
"""So few that several common words share each mark, and a mark does not give its subject away."""


class Divided(NamedTuple):
    lead: str
    value: str
    rest: str

    @property
    def subject(self) -> frozenset[str]:
        return words(self.lead) - particulars(self.lead)


def divided(statement: str) -> Divided:
    """Divide a statement at its value: its last name or number, or else its last word."""
    said = NOW.sub("", as_said(statement[:400])).rstrip(".!")
    *_, value = *_LAST_WORD.finditer(said), *_NAME.finditer(said)
    return Divided(said[: value.start()].strip(), value[0], said[value.end() :])


def subject_marks(entry: str) -> dict[str, Divided]:
    """A short hash of each statement's subject. It is all that an erased fact keeps of that."""
    statements = (divided(entry[start:end]) for start, end in statement_spans(entry))
    return {_mark(one.subject): one for one in statements if one.subject}


def _mark(subject: frozenset[str]) -> str:
    return f"{zlib.crc32(' '.join(sorted(subject)).encode()) % _MARKS:03x}"
