"""How a new statement bears on a fact that is already known."""

import re

from citemem.gate.statements import changes
from citemem.gate.statements.alternatives import are_alternatives, choices_in
from citemem.gate.statements.claims import (
    ADDS_UP,
    CHANGE,
    STANCE,
    is_denial,
    purpose,
    subject_matter,
    verb,
    whose,
)
from citemem.gate.statements.endings import ended_by, remainder
from citemem.gate.statements.meaning import is_place, same_topic
from citemem.gate.statements.referents import corrected
from citemem.gate.statements.slots import TIME, is_name, slot, slots
from citemem.gate.statements.types import Relation, Slot, Statement
from citemem.gate.statements.wording import content_words, plain, stems
from citemem.text.words import normalise

__all__ = ["content_words", "keys", "relate", "remainder", "replacement_text", "similar", "slot"]

_ADDITION = r"\b(?:also|too|as well|another|second|other|in addition)\b"
_WHEN = stems("every day morning evening night week weekend last month year")
_SWITCHES = stems("switch change move migrate upgrade replace")


def relate(statement: Statement, old: str) -> Relation:
    new = statement.text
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
    if whose(text) != whose(old) or (slots(text) and not slots(old)):
        return False
    if fresh & known or are_alternatives(outdated, fresh):
        return statement.correction or not statement.dependent or len(fresh & known) > 1
    is_taste = verb(old) in ADDS_UP and verb(old) != verb(text) and verb(text) not in _SWITCHES
    stands_alone = not statement.dependent or verb(text) in _SWITCHES | stems("bought joined")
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
    return new == old or (bool(ours) and (ours == theirs or shortened))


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
        alike = verb(new) == verb(old) or {verb(new), verb(old)} <= STANCE
        is_opposite = ours == theirs or (overlaps and alike)
        return Relation.REPLACES if is_opposite else Relation.UNRELATED
    if ours == theirs and _is_reversed(new, old):
        return Relation.REPLACES
    if ours <= theirs and _same_stance(new, old) and len(ours) * 2 > len(theirs):
        return Relation.SAME
    is_narrower = ours <= theirs or theirs <= ours
    if re.search(_ADDITION, plain(new)) or is_denial(new) or is_narrower:
        return Relation.UNRELATED
    if are_alternatives(ours - theirs, theirs - ours, ours & theirs):
        return _between_alternatives(statement, old, ours, theirs)
    fits = statement.correction and (
        _fills_same_frame(statement, old, (ours & theirs) - _WHEN) or _updates_topic(statement, old)
    )
    return Relation.MAY_REPLACE if fits else Relation.UNRELATED


def _updates_topic(statement: Statement, old: str) -> bool:
    new = statement.text
    adds = (
        verb(new) in ADDS_UP or verb(old) in ADDS_UP or re.match(r"(?:i|we) have an? ", plain(new))
    )
    if statement.dependent or (adds and "from now on" not in new) or (slots(new) and slots(old)):
        return False
    is_other_use = (
        purpose(new) and purpose(old) and purpose(new) != purpose(old) and verb(new) == verb(old)
    )
    return not is_other_use and same_topic(new, old)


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


def _between_alternatives(
    statement: Statement, old: str, ours: frozenset[str], theirs: frozenset[str]
) -> Relation:
    """The two name rival values. They clash if they are about the same thing."""
    new, shared = statement.text, ours & theirs
    if purpose(new) and purpose(old) and not purpose(new) & theirs and not purpose(old) & ours:
        return Relation.UNRELATED
    differences = max(len(ours - theirs), len(theirs - ours))
    adds_up = verb(new) in ADDS_UP and verb(old) in ADDS_UP
    if not statement.correction:
        is_twin = not adds_up and (differences == 1 or len(shared) > differences)
        if not is_twin or statement.dependent:
            return Relation.UNRELATED
        if not choices_in(ours - theirs) & choices_in(theirs - ours):
            return Relation.MAY_CONFLICT  # A thing can happen on two days.
        # One can teach two languages, but not prefer each or always answer in each.
        is_choice = "prefer" in plain(new) or not re.match(r"(?:i|we) (?!always)", plain(new))
        return Relation.REPLACES if is_choice else Relation.UNRELATED
    if differences == 1 and (shared or not adds_up):
        return Relation.REPLACES
    if ours - theirs == {w for w in ours if w[0].isdigit()} and verb(new) == verb(old):
        return Relation.MAY_REPLACE
    about_same = shared - _WHEN - ({verb(new)} & {verb(old)}) or (
        choices_in(ours) and (not statement.dependent or len(ours) == 1)
    )
    is_other_habit = verb(old) in ADDS_UP and verb(old) != verb(new) and not shared
    return Relation.MAY_REPLACE if about_same and not is_other_habit else Relation.UNRELATED


def _fills_same_frame(statement: Statement, old: str, shared: frozenset[str]) -> bool:
    """A change that names no old value: "I use Obsidian now" after "I use Notion"."""
    new = statement.text
    if re.match(r"i (?:have )?(?:just )?joined|i am (?:now )?(?:at|with) ", plain(new)):
        return not statement.dependent and any(one.name == "employer" for one in slots(old))
    if re.match(r"i am (?:now )?in ", plain(new)) and is_name(plain(new), new):
        return not statement.dependent and any(one.name == "home" for one in slots(old))
    if re.fullmatch(r"i am (?:now )?an? .*", plain(new)) and "now" in plain(new).split():
        return (
            not statement.dependent
            and not slots(new)
            and [one.name for one in slots(old)] == ["job"]
        )
    if slots(new) and slots(old):
        return False
    switches = verb(new) in _SWITCHES and not (slots(new) and is_place(slots(new)[0].value))
    if (statement.dependent and not switches) or (verb(old) in ADDS_UP and "instead" not in new):
        return False
    if purpose(old) and purpose(old) <= content_words(new):
        return True
    same_verb = verb(new) == verb(old) or (switches and verb(old) in stems("use prefer"))
    if not same_verb or (purpose(new) and purpose(old)):
        return len(shared) > 1 and len(shared) * 2 >= len(subject_matter(old))
    kinds = [choices_in(content_words(text)) for text in (new, old)]
    has_name = [is_name(plain(text), text) for text in (new, old)]
    is_pick = verb(old) in stems("use prefer drive ride wear") or any(shared - {verb(old)})
    return is_pick and not all(kinds) and (has_name[0] == has_name[1] or bool(shared - {verb(old)}))
