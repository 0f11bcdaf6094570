"""What a statement is about, apart from the value that it gives: "I live in" without "Lille"."""

import re
import zlib
from typing import NamedTuple

from citemem.gate.conflicts.nearness import PARTICULAR, as_said, particulars, statement_spans, words

NOW = re.compile(r"(?i)^now,? | (?:now|nowadays|these days)\b(?! on)")
_NAME = re.compile(rf"(?:{PARTICULAR})(?:\W(?:{PARTICULAR}))*")
_LAST_WORD = re.compile(r"(?<!\S)\S*$")
_HOME = words("live"), words("based"), words("moved")
_HARMLESS = words("""
    live home address city timezone work job employer title team manager name call age birthday born
    phone number email drive car favourite favorite colour color food editor language meeting
    standup staging production database server port branch version run deploy""")
"""The only words of which a mark is made. Any hash of others would let a guess be checked: trying
drugs' names in "I take … daily" would find the one that was erased."""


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
    """A short hash of each harmless subject. It is all that an erased fact keeps of that."""
    statements = (divided(entry[start:end]) for start, end in statement_spans(entry))
    return {_mark(one.subject): one for one in statements if one.subject and _is_harmless(one)}


def _is_harmless(statement: Divided) -> bool:
    return statement.subject in _HOME or statement.subject <= _HARMLESS


def _mark(subject: frozenset[str]) -> str:
    terms = sorted(_HOME[0] if subject in _HOME else subject)
    return f"{zlib.crc32(' '.join(terms).encode()) % 4096:03x}"
