"""Choosing by words alone the few notes and turns that are worth a model's time."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from itertools import product
from typing import NamedTuple

from citemem.gate.conflicts.nearness import are_worded_alike, particulars, statement_spans, words
from citemem.gate.conflicts.subjects import subject_marks
from citemem.ledger.draft import Assertion
from citemem.ledger.facts import find_facts
from citemem.ledger.replay import FactRow, Tombstone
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
_MOST_RIVALS = 5
"""Of the entries that only loosely resemble a fact, so many of the nearest are compared with it."""
_SHORT_STATEMENT = 6
_TAKEN_BACK = ("forgotten", "discarded", "reworded", "erased")


class _Other(NamedTuple):
    """A fact that is no mere report, or a wording that has ended."""

    text: str
    statements: tuple[frozenset[str], ...]
    project: str | None
    lineage: int
    is_taken_back: bool


class Prefilter:
    """Tells which claims may repeat or contradict anything that memory holds or has ended."""

    def __init__(self, db: Database, ignored: Collection[int]) -> None:
        self.unmet = set(ignored)
        """The lineages that the gate need not look at: other reports that no claim is near."""
        stones = [stone for stone in tombstones(db) if stone.lineage not in ignored]
        self._gists = {stone.slot_value for stone in stones} - {None}
        self._erased = {mark for stone in stones for mark in (stone.slot or "").split()}
        self._reports: dict[tuple[str, str], list[tuple[frozenset[str], FactRow]]]
        self._reports = defaultdict(list)
        self._others: dict[str, list[_Other]] = defaultdict(list)
        self._rivals: dict[int, set[str]] = {}
        """For each lineage that has too many rivals, the texts of those that it meets."""
        facts = {fact.id: fact for fact in find_facts(db)}
        self._corrected = {s.lineage for s in stones if _was_ended_by_the_user(s, facts[s.fact])}
        contested = {stone.lineage for stone in stones}
        for fact in facts.values():
            if fact.lineage in ignored:
                continue
            if (fact.basis, fact.status) == ("reported", "active"):
                heading, terms = qualifier(fact.topic, fact.text), words(fact.text)
                for word in terms:
                    self._reports[heading, word].append((terms, fact))
                self.unmet.update({fact.lineage} - contested)
            else:
                self._add(fact)
        for stone in stones:
            self._add(stone, is_taken_back=stone.reason in _TAKEN_BACK)

    def _add(self, row: FactRow | Tombstone, is_taken_back: bool = False) -> None:
        other = _Other(row.text, _statements(row.text), row.project, row.lineage, is_taken_back)
        for word in words(row.text):
            self._others[word].append(other)

    def meeting(self, claims: Sequence[Assertion]) -> set[int]:
        """The places of the claims that the gate must weigh.

        A fact that was never corrected draws in only its nearest rivals. Otherwise the judge's work
        would grow with the number of claims times the number of facts.
        """
        chosen = {place for place, new in enumerate(claims) if self._is_singled_out(new)}
        rivals: dict[int, dict[int, tuple[int, int]]] = defaultdict(dict)
        for place, new in enumerate(claims):
            ours = _statements(new.text)
            for old in self._others_near(new):
                # What the user took back must not return in other words, so less likeness serves.
                if old.is_taken_back:
                    chosen.update([place] if are_worded_alike(new.text, old.text) else [])
                elif gap := _gap(ours, old.statements):
                    rivals[old.lineage][place] = min(gap, rivals[old.lineage].get(place, gap))
        for lineage, gaps in rivals.items():
            met = set(gaps)
            if len(gaps) > _MOST_RIVALS and lineage not in self._corrected:
                met = set(heapq.nsmallest(_MOST_RIVALS, gaps, gaps.__getitem__))
                met.update(place for place, (_, differing) in gaps.items() if differing <= 2)
                self._rivals[lineage] = {claims[place].text for place in met}
            chosen |= met
        return chosen

    def with_nearer_rivals(self, new: Assertion) -> set[int]:
        """The lineages that a report need not be weighed against, once `meeting` has chosen."""
        crowded = self._rivals.items() if new.basis == "reported" else ()
        return {lineage for lineage, texts in crowded if new.text not in texts}

    def _is_singled_out(self, new: Assertion) -> bool:
        reports = self._reports_near(new)
        self.unmet -= reports
        was_erased = self._erased and not self._erased.isdisjoint(subject_marks(new.text))
        return bool(reports or was_erased) or new.slot_value in self._gists

    def _others_near(self, new: Assertion) -> set[_Other]:
        holders = (self._others.get(word, ()) for word in words(new.text))
        near = {old for some in holders if len(some) <= _MOST_HOLDERS for old in some}
        return {old for old in near if old.project in (None, new.project)}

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


def _was_ended_by_the_user(stone: Tombstone, fact: FactRow) -> bool:
    """Not if a later import ended it, an undo did, or it was out of date when it came."""
    came_outdated = fact.said is None and (fact.superseded_by or fact.id) < fact.id
    return stone.at is not None and stone.reason != "undone" and not came_outdated


def _statements(text: str) -> tuple[frozenset[str], ...]:
    return tuple(words(text[start:end]) for start, end in statement_spans(text))


def _gap(
    ours: Sequence[frozenset[str]], theirs: Sequence[frozenset[str]]
) -> tuple[int, int] | None:
    """For the nearest two statements, the words that only the shorter has, and that only one has.

    None unless they may differ in a value: the shorter has at most two words that the other lacks.
    """
    gaps = []
    for one, other in product(ours, theirs):
        shared = len(one & other)
        lacking = min(len(one), len(other)) - shared
        if lacking <= min(shared, 2):
            is_short = max(len(one), len(other)) <= _SHORT_STATEMENT
            gaps += [(lacking, len(one ^ other))] if shared >= (1 if is_short else 2) else []
    return min(gaps, default=None)


def likely_turns(db: Database, texts: Sequence[str], after: int) -> list[list[int]]:
    """For each text, the user's turns in which one sentence holds most of its words.

    The turn must also hold its names and numbers. The closest come first, and then the newest.
    """
    wanted, named = list(map(words, texts)), list(map(particulars, texts))
    by_word, by_name = _holders(wanted, named)
    best: list[dict[int, tuple[int, int, int]]] = [{} for _ in texts]
    for turn_id, said in _users_sentences(db, after) if by_word or by_name else ():
        turn = frozenset[str]().union(*said)
        naming = {index for name in by_name.keys() & turn for index in by_name[name]}
        for terms in said:
            for index in naming.union(*(by_word[word] for word in by_word.keys() & terms)):
                lacking = len(wanted[index] - terms)
                if lacking <= _may_lack(wanted[index]) and named[index] <= turn:
                    found = best[index]
                    rank = (lacking, len(terms), -turn_id)
                    found[turn_id] = min(found.get(turn_id, rank), rank)
                    if len(found) > _TURNS_TRIED:
                        del found[max(found, key=found.__getitem__)]
    return [sorted(found, key=found.__getitem__) for found in best]


def _holders(
    wanted: Sequence[frozenset[str]], named: Sequence[frozenset[str]]
) -> tuple[dict[str, list[int]], dict[str, list[int]]]:
    """Each text's place, under words that a sentence must touch, or a name that a turn must hold.

    Whichever fewer texts share is taken, so that a turn is compared with few of them.
    """
    frequency = Counter(word for terms in wanted for word in terms).__getitem__
    by_word: dict[str, list[int]] = defaultdict(list)
    by_name: dict[str, list[int]] = defaultdict(list)
    for index, (terms, names) in enumerate(zip(wanted, named, strict=True)):
        # A sentence that lacks few of the words holds one of the rarest few.
        rarest = heapq.nsmallest(_may_lack(terms) + 1, sorted(terms), frequency)
        name = min(sorted(names), key=frequency, default=None)
        if name and frequency(name) < sum(map(frequency, rarest)):
            by_name[name].append(index)
        else:
            for word in rarest:
                by_word[word].append(index)
    return by_word, by_name


def _may_lack(terms: frozenset[str]) -> int:
    return min(len(terms) - 1, max(1, len(terms) * 2 // 5))


def _users_sentences(db: Database, after: int) -> Iterator[tuple[int, list[frozenset[str]]]]:
    """Each of the user's turns, with the terms of each of its sentences."""
    for turn_id, text, dream in turn_rows.in_order(db, ["text", "dream"], after, hidden=0):
        if dream:
            yield turn_id, [term_set(text[start:end]) for start, end in sentences(text)]
