"""How a new statement bears on a fact that is already known."""

import re

from citemem.gate.statements import changes
from citemem.gate.statements.alternatives import are_alternatives, choices_in
from citemem.gate.statements.claims import (
    ADDS_UP,
    CHANGE,
    STANCE,
    SWITCHES,
    is_denial,
    subject_matter,
    verb,
    whose,
)
from citemem.gate.statements.endings import ended_by, remainder
from citemem.gate.statements.meaning import is_place
from citemem.gate.statements.referents import corrected
from citemem.gate.statements.rivals import rivalry
from citemem.gate.statements.slots import TIME, is_name, slot, slots
from citemem.gate.statements.types import Relation, Slot, Statement
from citemem.gate.statements.wording import content_words, plain, stems
from citemem.text.words import normalise

__all__ = [
    "content_words",
    "keys",
    "may_outdate",
    "relate",
    "remainder",
    "replacement_text",
    "similar",
    "slot",
]

_ASPECTS = stems("time day date slot")
_ADDITION = r"\b(?:also|too|as well|another|second|other|in addition)\b"


def relate(statement: Statement, old: str) -> Relation:
    new = statement.text
    if statement.vague:
        return Relation.UNRELATED
    if statement.action != "assert":
        return ended_by(statement, old)
    if normalise(new) == normalise(old):
        return Relation.SAME
    if whose(new) and whose(old) and whose(new) != whose(old):
        return Relation.UNRELATED
    if _names_old_value(statement, old):
        return Relation.REPLACES
    by_slot = _by_slot(statement, old)
    if by_slot or whose(new) != whose(old):
        return by_slot or Relation.UNRELATED
    return _by_words(statement, old)


def may_outdate(statement: Statement, old: str) -> bool:
    """Grammar leaves it open. What adds a thing, or is about someone else, ends nothing."""
    if statement.action == "forget":
        return True
    is_about_another = whose(statement.text) and not whose(old) and plain(old).startswith("i ")
    is_named = whose(statement.text) in content_words(old)
    return (is_named or not is_about_another) and not re.search(_ADDITION, plain(statement.news))


def keys(text: str) -> frozenset[str]:
    """What to index a fact by. Only a correction can bear on a fact that shares no key with it."""
    words = content_words(text)
    return words | {f"slot:{one.name}" for one in slots(text)} | choices_in(words)


def similar(a: str, b: str) -> bool:
    """Whether two texts are near enough that one may be the other in new words."""
    if any(one in slots(b) for one in slots(a)):
        return True
    first, second = subject_matter(a), subject_matter(b)
    shared = len(first & second)
    return shared > 0 and (shared * 2 >= len(first | second) or first <= second or second <= first)


def replacement_text(statement: Statement, old: str) -> str:
    """What to store when the statement replaces `old`, without the outdated value.

    "It's Thursday, not Tuesday" means nothing alone, so its value is put into the old fact.
    """
    text = changes.without_old_value(statement.text)
    is_bare = statement.dependent and statement.old_value
    return (corrected(old, text, statement.old_value) if is_bare else None) or text


def _names_old_value(statement: Statement, old: str) -> bool:
    outdated, known = content_words(statement.old_value), content_words(old)
    if not outdated or not outdated <= known or is_denial(old):
        return False
    text = changes.without_old_value(statement.text)
    fresh = content_words(text) - STANCE - CHANGE
    # An old fact that rejects the same value, or has the new one, agrees with the statement.
    if outdated & content_words(changes.old_value(old)) or fresh <= known:
        return False
    if statement.dependent and corrected(old, text, statement.old_value):
        return True
    # "I moved from Trello to Asana" only looks like a change of home.
    leaves_tool = verb(old) == "use" and not is_place(statement.old_value)
    if whose(text) != whose(old) or (slots(text) and not slots(old) and not leaves_tool):
        return False
    # "Sprints start on Friday instead of Monday" is not about everything that falls on Monday.
    has_own_subject = not statement.dependent and min(len(fresh), len(known - outdated)) > 1
    if has_own_subject and not (fresh & known or slots(old) or verb(text) in SWITCHES):
        return False
    if fresh & known or are_alternatives(outdated, fresh):
        return statement.correction or not statement.dependent or len(fresh & known) > 1
    is_taste = verb(old) in ADDS_UP and verb(old) != verb(text) and verb(text) not in SWITCHES
    stands_alone = not statement.dependent or verb(text) in SWITCHES | stems("bought joined")
    stands_alone = stands_alone or bool(re.match(r"(?:i|we) got an? ", plain(text)))
    return (statement.correction or verb(old) == verb(text)) and stands_alone and not is_taste


def _by_slot(statement: Statement, old: str) -> Relation | None:
    pairs = [
        (ours, theirs)
        for ours in slots(statement.text)
        for theirs in slots(old)
        if _same_name(ours.name, theirs.name, statement.correction)
    ]
    if not pairs:
        return None
    values = [(content_words(ours.value), content_words(theirs.value)) for ours, theirs in pairs]
    differing = [pair for pair, (a, b) in zip(pairs, values, strict=True) if not (a <= b or b <= a)]
    if differing:
        rivals = any(_are_rivals(statement, old, *pair) for pair in differing)
        return Relation.REPLACES if rivals else Relation.UNRELATED
    adds = content_words(statement.text) - content_words(old) - CHANGE - {verb(statement.text)}
    if all(a <= b for a, b in values) and not adds - content_words(pairs[0][0].name):
        return Relation.SAME
    says_more = subject_matter(old) - {verb(old)} <= content_words(statement.text)
    return Relation.REPLACES if says_more else Relation.UNRELATED


def _same_name(new: str, old: str, corrects: bool) -> bool:
    """A correction may shorten the name: "the deadline" for "the project deadline"."""
    ours, theirs = content_words(new), content_words(old)
    shortened = corrects and "'s" not in old and ours < theirs and old.endswith(new.split()[-1])
    same = ours - _ASPECTS == theirs - _ASPECTS if corrects else ours == theirs
    return new == old or (bool(ours - _ASPECTS) and (same or shortened))


def _are_rivals(statement: Statement, old: str, ours: Slot, theirs: Slot) -> bool:
    """Whether two values of one slot exclude each other, rather than describe the same thing."""
    if ours.name.endswith("home"):
        moves = [one for one, text in ((ours, statement.text), (theirs, old)) if "moved" in text]
        return all(is_place(one.value) for one in moves)
    if statement.correction:
        return True
    if ours.name.endswith("job"):
        return " as " in statement.text or "my " in plain(statement.text)
    if ours.name.endswith("employer"):
        return bool(re.match(r"an? ", ours.value)) == bool(re.match(r"an? ", theirs.value))
    is_time = [bool(re.match(rf"(?:\w+ )?(?:{TIME})", one.value)) for one in (ours, theirs)]
    return is_time[0] == is_time[1] or all(
        is_name(o.value, t) for o, t in ((ours, statement.text), (theirs, old))
    )


def _by_words(statement: Statement, old: str) -> Relation:
    new = statement.text
    ours, theirs = subject_matter(new) - CHANGE, subject_matter(old) - CHANGE
    if not ours or not theirs:
        return Relation.UNRELATED
    if is_denial(new) != is_denial(old):
        overlaps = statement.correction and (ours <= theirs or theirs <= ours)
        alike = verb(new) == verb(old) or verb(new) in STANCE | stems("start")
        is_opposite = ours == theirs or (overlaps and alike)
        return Relation.REPLACES if is_opposite else Relation.UNRELATED
    if ours == theirs and _is_reversed(new, old):
        return Relation.REPLACES
    if ours <= theirs and _same_stance(new, old) and len(ours) * 2 > len(theirs):
        return Relation.SAME
    is_narrower = ours <= theirs or theirs <= ours
    if re.search(_ADDITION, plain(new)) or is_denial(new) or is_narrower:
        return Relation.UNRELATED
    return rivalry(statement, old, ours, theirs)


def _is_reversed(new: str, old: str) -> bool:
    """ "Tabs over spaces" against "spaces over tabs"."""
    ours, theirs = (
        re.split(r" (?:over|to|than|instead of|not|never) ", plain(t)) for t in (new, old)
    )
    if len(ours) != 2 or len(theirs) != 2:
        return False
    return not content_words(ours[1]) & content_words(theirs[1])


def _same_stance(new: str, old: str) -> bool:
    """Liking a thing and using it are two facts, but "I prefer metric" is "use metric"."""
    verbs = {verb(new), verb(old)}
    return verbs != stems("like use") or not all(plain(t).startswith("i ") for t in (new, old))
