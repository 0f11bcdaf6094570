"""Choosing by words alone the few notes and turns that are worth a model's time."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from itertools import product

from citemem.gate.conflicts.nearness import are_worded_alike, particulars, statement_spans, words
from citemem.ledger.draft import Assertion
from citemem.ledger.facts import find_facts
from citemem.ledger.replay import FactRow
from citemem.ledger.tombstones import tombstones
from citemem.store.database import Database
from citemem.text.headings import qualifier
from citemem.text.sentences import sentences
from citemem.text.terms import term_set
from citemem.transcript import turn_rows

_TURNS_TRIED = 3
_MOST_HOLDERS = 200
"""A word that more facts hold than this singles none of them out."""
_MOST_DIFFERING = 3
_SHORT_STATEMENT = 6
_TAKEN_BACK = ("forgotten", "discarded", "reworded", "erased")


class Prefilter:
    """Tells whether a claim may repeat or contradict anything that memory holds or has ended."""

    def __init__(self, db: Database, ignored: Collection[int]) -> None:
        self.unmet = set(ignored)
        """The lineages that the gate need not look at: other reports that no claim is near."""
        stones = [stone for stone in tombstones(db) if stone.lineage not in ignored]
        self._gists = {stone.slot_value for stone in stones} - {None}
        self._reports: dict[tuple[str, str], list[tuple[frozenset[str], FactRow]]]
        self._reports = defaultdict(list)
        self._others: dict[str, list[tuple[str, str | None, bool]]] = defaultdict(list)
        contested = {stone.lineage for stone in stones}
        for fact in find_facts(db):
            if fact.lineage in ignored:
                continue
            if (fact.basis, fact.status) == ("reported", "active"):
                heading, terms = qualifier(fact.topic, fact.text), words(fact.text)
                for word in terms:
                    self._reports[heading, word].append((terms, fact))
                self.unmet.update({fact.lineage} - contested)
            else:
                self._add(fact.text, fact.project)
        for stone in stones:
            self._add(stone.text, stone.project, is_taken_back=stone.reason in _TAKEN_BACK)

    def _add(self, text: str, project: str | None, is_taken_back: bool = False) -> None:
        for word in words(text):
            self._others[word].append((text, project, is_taken_back))

    def may_meet(self, new: Assertion) -> bool:
        reports = self._reports_near(new)
        self.unmet -= reports
        return bool(reports) or new.slot_value in self._gists or self._meets_other(new)

    def _meets_other(self, new: Assertion) -> bool:
        """What the user took back must not return in other words, so less likeness serves."""
        holders = (self._others.get(word, ()) for word in words(new.text))
        near = {old for some in holders if len(some) <= _MOST_HOLDERS for old in some}
        return any(
            (are_worded_alike if is_taken_back else _differ_in_a_value)(new.text, text)
            for text, project, is_taken_back in near
            if project in (None, new.project)
        )

    def _reports_near(self, new: Assertion) -> set[int]:
        """Two agents' reports are compared only if they differ in little more than a value."""
        heading, ours = qualifier(new.topic, new.text), words(new.text)
        holders = (self._reports.get((heading, word), ()) for word in ours)
        return {
            fact.lineage
            for some in holders
            if len(some) <= _MOST_HOLDERS
            for theirs, fact in some
            if fact.project in (None, new.project)
            and len(ours ^ theirs) <= _MOST_DIFFERING
            and 2 * len(ours & theirs) >= min(len(ours), len(theirs))
        }


def _differ_in_a_value(new: str, old: str) -> bool:
    """Whether the shorter of two of their statements has at most two words that the other lacks."""
    ours, theirs = ([words(text[a:b]) for a, b in statement_spans(text)] for text in (new, old))
    for pair in product(ours, theirs):
        shorter, longer = sorted(pair, key=len)
        shared = len(shorter & longer)
        is_enough = shared >= (1 if len(longer) <= _SHORT_STATEMENT else 2)
        if is_enough and len(shorter) - shared <= min(shared, 2):
            return True
    return False


def likely_turns(db: Database, texts: Sequence[str], after: int) -> list[list[int]]:
    """For each text, the user's turns in which one sentence holds most of its words.

    The turn must also hold its names and numbers. The closest come first, and then the newest.
    """
    wanted = [words(text) for text in texts]
    frequency = Counter(word for terms in wanted for word in terms)
    holders: dict[str, list[int]] = defaultdict(list)
    for index, terms in enumerate(wanted):
        # A sentence that lacks few of the words holds one of the rarest few.
        for word in heapq.nsmallest(_may_lack(terms) + 1, sorted(terms), frequency.__getitem__):
            holders[word].append(index)
    best: list[dict[int, tuple[int, int, int]]] = [{} for _ in texts]
    for turn_id, turn, said in _users_sentences(db, after) if holders else ():
        for index in {index for word in holders.keys() & said for index in holders[word]}:
            lacking = len(wanted[index] - said)
            if lacking <= _may_lack(wanted[index]) and particulars(texts[index]) <= turn:
                found = best[index]
                rank = (lacking, len(said), -turn_id)
                found[turn_id] = min(found.get(turn_id, rank), rank)
                if len(found) > _TURNS_TRIED:
                    del found[max(found, key=found.__getitem__)]
    return [sorted(found, key=found.__getitem__) for found in best]


def _may_lack(terms: frozenset[str]) -> int:
    return min(len(terms) - 1, max(1, len(terms) * 2 // 5))


def _users_sentences(db: Database, after: int) -> Iterator[tuple[int, set[str], frozenset[str]]]:
    """Each sentence's turn, the terms of that turn, and its own."""
    for turn_id, text, dream in turn_rows.in_order(db, ["text", "dream"], after, hidden=0):
        said = [term_set(text[start:end]) for start, end in sentences(text)] if dream else []
        whole = set[str]().union(*said)
        yield from ((turn_id, whole, terms) for terms in said)
