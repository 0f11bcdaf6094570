"""Recognising statements that no longer hold, in the turns that made them and in their echoes."""

import re
from collections.abc import Iterator, Sequence
from functools import cache

from citemem.ledger.evidence import EVIDENCE
from citemem.ledger.tombstones import ended_statements
from citemem.quick_typing import NamedTuple
from citemem.recall.state import read_state
from citemem.store.log import last_seq
from citemem.store.workspace import Workspace
from citemem.text.terms import terms
from citemem.text.words import Span

FRAME = frozenset(
    terms("user like love prefer live work use name call want need always never usually now get go")
)
"""Words that frame a statement, and so do not tell one from another."""
_FIRST_PERSON = r"(?i)\b(?:i|me|my|mine|we|us|our)\b"
_BY_A_PERSON = ("forgotten", "reworded")


class Ended(NamedTuple):
    """`successor` is the active fact that stands in its place, if any."""

    reason: str
    successor: int | None
    text: str
    current: str | None
    """The successor's text."""
    at: int | None


class Endings:
    """Every ended statement of a profile. An echo may be in any project, so all of them count."""

    def __init__(self, ws: Workspace) -> None:
        self._ws, self._db = ws, ws.db
        self._by_op: dict[int, Ended] = {}
        self._by_term: dict[str, list[Ended]] = {}
        self._distinguish = cache(_distinguish)
        self._terms = cache(self._telling_terms)
        for op, *row in ended_statements(ws.db):
            self._by_op[op] = Ended(*row)
        for ended in dict.fromkeys(self._by_op.values()):
            for term in set(terms(ended.text)):
                self._by_term.setdefault(term, []).append(ended)

    def cited(self, turn_ids: Sequence[int]) -> dict[int, list[tuple[Span, Ended]]]:
        """For each of these turns, the spans on which ended statements rested."""
        found: dict[int, list[tuple[Span, Ended]]] = {}
        if self._by_op:
            columns = ["turn", "start", "stop", "op"]
            for turn, start, stop, op in EVIDENCE.rows(self._db, columns, turn=list(turn_ids)):
                if op in self._by_op:
                    found.setdefault(turn, []).append(((start, stop), self._by_op[op]))
        return found

    def shares_a_term(self, text: str) -> bool:
        return bool(self._by_term) and not self._by_term.keys().isdisjoint(terms(text))

    def echoed(self, text: str, *, loosely: bool) -> Ended | None:
        """An ended statement that a reply or a summary repeats.

        For a prompt, where a miss costs more than a false alarm, go `loosely`: half of the
        statement's distinctive words, or one of its names, is then enough.
        """
        overlaps = self._overlaps(frozenset(terms(text)))
        return next(
            (ended for ended, close, loose in overlaps if close or (loosely and loose)), None
        )

    def said_again(self, sentence: str, at: int | None) -> bool:
        """Whether a user's sentence retells a statement that has ended since.

        What a person forgot or corrected is matched loosely. For the rest, the sentence must be
        about the user or have all of the statement's words, and not just name the same thing.
        """
        present = frozenset(terms(sentence))
        for ended, close, loose in self._overlaps(present):
            if at is not None and ended.at is not None and at > ended.at:
                continue
            if ended.reason in _BY_A_PERSON and loose:
                return True
            if close and (re.search(_FIRST_PERSON, sentence) or present >= self._terms(ended.text)):
                return True
        return False

    def _overlaps(self, present: frozenset[str]) -> Iterator[tuple[Ended, bool, bool]]:
        """The statements that share a term, and whether each matches closely, and loosely."""
        for term in sorted(present & self._by_term.keys()):
            for ended in self._by_term[term]:
                distinctive, names = self._distinguish(
                    ended.text, self._terms(ended.text), ended.current or ""
                )
                share = len(distinctive & present) / len(distinctive)
                yield ended, share > 0.75, share >= 0.5 or term in names

    def _telling_terms(self, text: str) -> frozenset[str]:
        """Without this, "Ich bin" would be two thirds of "Ich bin insolvent"."""
        if (state := read_state(self._ws)).languages:
            from citemem.recall.foreign_query import telling_terms

            return telling_terms(text, state) or frozenset(terms(text))
        return frozenset(terms(text))


def endings(ws: Workspace) -> Endings:
    """The profile's ended statements, read again only when the ledger has changed."""
    version = (last_seq(ws.db), ws.epoch)
    if ws.cache.get("endings.version") != version:
        ws.cache["endings"] = Endings(ws)
        ws.cache["endings.version"] = version
    found: Endings = ws.cache["endings"]
    return found


def _distinguish(
    text: str, every: frozenset[str], current: str
) -> tuple[frozenset[str], frozenset[str]]:
    """The terms that set a statement apart from what replaced it, and the names among them."""
    own = every - set(terms(current))
    distinctive = own - FRAME or own or every - FRAME or every
    names = terms(" ".join(re.findall(r"(?<=[^.!?:] )[A-Z]\w+|\b\d{3,}\w*", text)))
    return distinctive, distinctive.intersection(names)
