"""Finding, for each word of a claim, the user's word that bears it out."""

from collections import Counter
from dataclasses import dataclass, field
from itertools import pairwise

from citemem.gate.support.claim_reading import Claim
from citemem.gate.support.conflicts import conflict, says
from citemem.gate.support.evidence import Evidence
from citemem.gate.support.lexicon import lexicon, root
from citemem.gate.support.reading import Word
from citemem.gate.support.stance import Polarity

Objection = tuple[str, Word]
"""A reason code, and the word of the claim that it concerns."""


@dataclass
class Alignment:
    """A claim laid over the evidence."""

    claim: Claim
    evidence: Evidence
    pairs: dict[Word, Word] = field(default_factory=dict)
    conflicts: dict[Word, str] = field(default_factory=dict)
    implied: set[Word] = field(default_factory=set)
    """Words that the user's grammar supplies, as an order supplies "prefers"."""

    @property
    def missing(self) -> list[Word]:
        return [w for w in self.claim.words if w not in self.pairs and w not in self.implied]

    def spare(self, clause: int) -> list[Word]:
        """The words of one of the user's clauses that the claim makes no use of."""
        return [
            said
            for said in self.evidence.reading.in_clause(clause)
            if not any(matches(claimed, said) for claimed in self.claim.words)
        ]

    def partners(self, word: Word) -> list[tuple[Word, Word]]:
        """The other pairs in the word's clause or, as for "suspects that …", in the next."""
        pairs = [(ours, said) for ours, said in self.pairs.items() if ours is not word]
        same = [pair for pair in pairs if pair[0].clause == word.clause]
        inner = [pair for pair in pairs if pair[0].clause == word.clause + 1]
        return same or [pair for pair in inner if pair[0].source.embedded]


def matches(claimed: Word, said: Word) -> bool:
    """Whether two words mean the same, leaving aside how they were said."""
    if claimed.token.is_number or said.token.is_number:
        return _same_number(claimed.token.form, said.token.form)
    # One who has moved to a place lives there; one who is moving does not yet.
    if claimed.stem == "live" and said.token.among("results") and not said.token.past:
        return False
    return says(said.stem, claimed.stem)


def _same_number(claimed: str, said: str) -> bool:
    if claimed == said or claimed == f"{said}:00" or said == f"{claimed}:00":
        return True
    return said.isdecimal() and len(said) < 3 and claimed == f"{int(said) + 12}:00"


def are_rivals(one: Word, other: Word) -> bool:
    """Whether two words could fill the same place, and only one can be right."""
    if matches(one, other):
        return False
    if one.token.is_number or other.token.is_number:
        return one.token.is_number and other.token.is_number
    if one.is_name and other.is_name:
        return one.token.among("days") == other.token.among("days")
    listed = lexicon().rivals
    rivals = listed.get(one.stem) or listed.get(root(one.stem)) or frozenset()
    return other.stem in rivals or root(other.stem) in rivals


def align(claim: Claim, evidence: Evidence) -> Alignment:
    """Pair each clause of the claim with the user's clause that shares most with it."""
    alignment = Alignment(claim, evidence)
    for words in claim.reading.members.values():
        options = {word: _options(claim, word, evidence) for word in words}
        home = _home(options)
        for word, found in options.items():
            if found:
                said = max(found, key=lambda said: _fit(word, said, found[said], home, claim))
                alignment.pairs[word] = said
                if found[said]:
                    alignment.conflicts[word] = found[said]
    return alignment


def _options(claim: Claim, word: Word, evidence: Evidence) -> dict[Word, str]:
    """The user's words that match, each with its conflict if it has one."""
    reading = evidence.reading
    found = [said for said in reading.words if matches(word, said)]
    found = found or _compounds(word, claim.words, reading.words)
    return {said: conflict(claim, word, reading, said) for said in found}


def _compounds(word: Word, claimed: list[Word], said: list[Word]) -> list[Word]:
    """Matches across a space or a hyphen: "road trip" and "roadtrip"."""
    joined = {a.token.form + b.token.form for a, b in pairwise(claimed) if word in (a, b)}
    split = [a for a, b in pairwise(said) if a.token.form + b.token.form == word.token.form]
    return split + [other for other in said if other.token.form in joined]


def _home(options: dict[Word, dict[Word, str]]) -> Word | None:
    """A word in the best place. Of equal places the later wins, as people correct themselves."""
    in_clause: Counter[int] = Counter()
    in_group: Counter[tuple[int, int]] = Counter()
    for found in options.values():
        heard = {s for s, reason in found.items() if reason not in ("other_person", "not_asserted")}
        in_clause.update([*{said.clause for said in found}, *{said.clause for said in heard}])
        in_group.update({said.group for said in found})
    places = [said for found in options.values() for said in found]
    return max(
        places, key=lambda s: (in_clause[s.clause], in_group[s.group], s.group), default=None
    )


def _fit(word: Word, said: Word, reason: str, home: Word | None, claim: Claim) -> tuple[bool, ...]:
    assert home
    at_home = said.clause == home.clause
    strict = claim.is_plain or word.stance.polarity is not Polarity.YES
    return (
        at_home and strict,
        not reason,
        at_home,
        said.group == home.group,
        said.sentence == home.sentence,
        said.token.stem == word.token.stem,
    )
