"""How a new statement bears on a fact that is already known."""

import re

from citemem.gate.statements import changes
from citemem.gate.statements.alternatives import are_alternatives, choices_in
from citemem.gate.statements.slots import slot, slots
from citemem.gate.statements.types import Relation, Statement
from citemem.gate.statements.wording import (
    ASSOCIATE,
    KIN,
    content_sequence,
    content_words,
    first_person,
    plain,
    stem,
    stems,
)
from citemem.text.words import normalise

__all__ = ["content_words", "keys", "relate", "replacement_text", "similar", "slot"]

_DENIAL = re.compile(r"\b(?:not|no|never|stop|avoid|dislike|hate|loathe|detest|despise)s?\b")
_STANCE = stems("like dislike prefer want avoid stop use keep stand need give include big huge")
_ENDING = stems("""
    quit stop gave given up left sold drop ditch cancel resign abandon rid moved out away off broke
    died passed done finished through called over use finally recently last week month year ago
    note memory mention thing yesterday""")
_CHANGE = stems("switch change move new make meant mean go went back rather migrate reschedule")
_ADDS_UP = stems("like dislike allergic play speak own learn study know watch read collect want")
_OTHER_PERSON = re.compile(rf"(?:my|our) (?:\w+ )?({KIN}|{ASSOCIATE})(?! and i\b)")
_ADDITION = re.compile(r"\b(?:also|too|as well|another|second|in addition)\b")
_BARE_VALUE = re.compile(
    r"(?i)(?:it['’]?s|it is|make (?:it|that)|that should be|I meant) (.+?)[.!]*"
)


def relate(statement: Statement, old: str) -> Relation:
    new = statement.text
    if statement.action != "assert":
        return _taken_back(statement, old)
    if normalise(new) == normalise(old):
        return Relation.SAME
    if _whose(new) != _whose(old):
        return Relation.UNRELATED
    if _names_old_value(statement, old):
        return Relation.REPLACES
    return _by_slot(statement, old) or _by_words(statement, old)


def keys(text: str) -> frozenset[str]:
    """What to index a fact by. Only a correction can bear on a fact that shares no key with it."""
    words = content_words(text)
    return words | {f"slot:{one.name}" for one in slots(text)} | choices_in(words)


def similar(a: str, b: str) -> bool:
    """Whether two texts are near enough that one may be the other in new words."""
    if any(one in slots(b) for one in slots(a)):
        return True
    first, second = _subject_matter(a), _subject_matter(b)
    shared = len(first & second)
    return shared > 0 and (
        shared / len(first | second) >= 0.5 or first <= second or second <= first
    )


def replacement_text(statement: Statement, old: str) -> str:
    """What to store when the statement replaces `old`, without the outdated value.

    "It's Thursday, not Tuesday" means nothing alone, so its value is put into the old fact.
    """
    text = changes.without_old_value(statement.text)
    bare = _BARE_VALUE.fullmatch(text)
    if bare and statement.old_value:
        outdated = re.compile(rf"(?i)(?<!\w){re.escape(statement.old_value)}(?!\w)")
        if outdated.search(old):
            return outdated.sub(lambda _: bare[1], old, count=1)
    return text


def _whose(text: str) -> str:
    other = _OTHER_PERSON.match(plain(first_person(text)))
    return stem(other[1]) if other else ""


def _subject_matter(text: str) -> frozenset[str]:
    return content_words(text) - _STANCE


def _is_denial(text: str) -> bool:
    """The polarity of the main clause: "use pnpm, never npm" is not a denial."""
    main = re.split(
        r"(?<=\w{3}), (?:not|never|no)\b| (?:but|so|because|that|which|and) ", plain(text)
    )
    return bool(_DENIAL.search(main[0]))


def _taken_back(statement: Statement, old: str) -> Relation:
    new = statement.text
    if statement.action == "retract":
        if _whose(new) != _whose(old) and _whose(new) not in content_words(old):
            return Relation.UNRELATED
        if _is_denial(old) or changes.has_ended(old):
            same = _subject_matter(new) - _ENDING == _subject_matter(old) - _ENDING
            return Relation.SAME if same else Relation.UNRELATED
    named = _subject_matter(new) - _ENDING
    known = content_words(old) | {w for one in slots(old) for w in content_words(one.name)}
    if named and named <= known:
        return Relation.REPLACES
    if any((value := content_words(one.value)) and value <= named for one in slots(old)):
        return Relation.REPLACES if not _is_other_matter(new, old) else Relation.UNRELATED
    if _subject_matter(old) and _subject_matter(old) <= named:
        return Relation.REPLACES
    verb = set(content_sequence(new)[:1])
    if named - verb and named - verb <= known and statement.action == "retract":
        return Relation.REPLACES if not slots(old) else Relation.UNRELATED
    return Relation.UNRELATED


def _is_other_matter(new: str, old: str) -> bool:
    """ "I no longer like Berlin" leaves "I live in Berlin" standing."""
    return bool(content_words(new) & _ADDS_UP - content_words(old)) or bool(_whose(old)) != bool(
        _whose(new)
    )


def _names_old_value(statement: Statement, old: str) -> bool:
    outdated = content_words(statement.old_value)
    if not outdated or not outdated <= content_words(old) or _is_denial(old):
        return False
    # An old fact that rejects the same value agrees with the new one.
    if outdated & content_words(changes.old_value(old)):
        return False
    fresh = content_words(changes.without_old_value(statement.text))
    if fresh - _STANCE - _CHANGE <= content_words(old):
        return False
    if statement.dependent and not statement.correction:
        return bool(_BARE_VALUE.match(statement.text)) or len(fresh & content_words(old)) > 1
    return (
        statement.correction
        or bool(fresh & content_words(old))
        or are_alternatives(outdated, fresh)
    )


def _by_slot(statement: Statement, old: str) -> Relation | None:
    pairs = [
        (content_words(ours.value), content_words(theirs.value))
        for ours in slots(statement.text)
        for theirs in slots(old)
        if _same_name(ours.name, theirs.name, statement.correction)
    ]
    if not pairs:
        return None
    if any(not (ours <= theirs or theirs <= ours) for ours, theirs in pairs):
        return Relation.REPLACES
    adds = content_words(statement.text) - content_words(old) - _CHANGE
    if all(ours <= theirs for ours, theirs in pairs) and len(adds) <= 1:
        return Relation.SAME
    return Relation.REPLACES if _subject_matter(old) <= content_words(statement.text) else None


def _same_name(new: str, old: str, corrects: bool) -> bool:
    ours, theirs = content_words(new), content_words(old)
    shortened = (
        corrects and "'s" not in old and ours < theirs and new.split()[-1] == old.split()[-1]
    )
    return new == old or (bool(ours) and (ours == theirs or shortened))


def _by_words(statement: Statement, old: str) -> Relation:
    new = statement.text
    ours, theirs = _subject_matter(new) - _CHANGE, _subject_matter(old) - _CHANGE
    if not ours or not theirs:
        return Relation.UNRELATED
    if _is_denial(new) != _is_denial(old):
        if ours == theirs or (statement.correction and (ours <= theirs or theirs <= ours)):
            return Relation.REPLACES
        return Relation.UNRELATED
    if ours == theirs and _is_reversed(new, old):
        return Relation.REPLACES
    if ours <= theirs and _same_stance(new, old) and len(ours) * 2 > len(theirs):
        return Relation.SAME
    if _ADDITION.search(plain(new)) or _is_denial(new):
        return Relation.UNRELATED
    return _rivals(statement, old, ours, theirs)


def _is_reversed(new: str, old: str) -> bool:
    """ "Tabs over spaces" against "spaces over tabs"."""
    ours, theirs = (
        re.split(r" (?:over|to|than|instead of|not|never) ", plain(t)) for t in (new, old)
    )
    if len(ours) != 2 or len(theirs) != 2:
        return False
    return not content_words(ours[1]) & content_words(theirs[1])


def _same_stance(new: str, old: str) -> bool:
    liking = stems("like prefer want")
    ours, theirs = content_words(new) & _STANCE, content_words(old) & _STANCE
    return (
        ours <= theirs
        or bool(ours & liking) == bool(theirs & liking)
        or len(content_words(new)) > 2
    )


def _rivals(
    statement: Statement, old: str, ours: frozenset[str], theirs: frozenset[str]
) -> Relation:
    """Two positive claims that differ: does the new one take the old one's place?"""
    fresh, stale, shared = ours - theirs, theirs - ours, ours & theirs
    if not fresh or not stale:
        return Relation.UNRELATED
    common = content_words(statement.text) & content_words(old)
    adds_up = bool(common & _ADDS_UP)
    if are_alternatives(fresh, stale, shared):
        if statement.correction and (shared or not statement.dependent):
            return Relation.REPLACES
        if not adds_up and (len(fresh) == len(stale) == 1 or len(shared) > len(fresh)):
            return Relation.REPLACES
        return Relation.UNRELATED
    if not statement.correction or adds_up:
        return Relation.UNRELATED
    if len(shared) >= 2 or (shared and len(fresh) <= 2 and len(stale) <= 2):
        return Relation.REPLACES
    return Relation.MAY_CONFLICT if common and not statement.dependent else Relation.UNRELATED
