"""Whether a new claim takes the place of an old one, when they fill no slot in common."""

import re

from citemem.gate.statements.alternatives import are_alternatives, choices_in
from citemem.gate.statements.claims import ADDS_UP, SWITCHES, purpose, subject_matter, verb
from citemem.gate.statements.meaning import is_place, same_topic
from citemem.gate.statements.slots import is_name, slots
from citemem.gate.statements.types import Relation, Statement
from citemem.gate.statements.wording import KIN, content_words, plain, stems

_Stems = frozenset[str]

_WHEN = stems("every day morning evening night week weekend last month year")
_PLACED = r"((?:my|our) [\w ]{2,30}) is (?:now )?(?:by|next to|near|behind|opposite|with) "
_PICKS_ONE = stems("use prefer drive ride wear")
_HINTS_AT_SLOT = {
    "employer": r"i (?:have )?(?:just )?joined |i am (?:now )?(?:at|with) ",
    "home": r"i am (?:now )?in ",
    "job": rf"i am (?:now )?an? (?!.*{KIN})",
}


def rivalry(statement: Statement, old: str, ours: _Stems, theirs: _Stems) -> Relation:
    """Compare two positive claims, given the subject matter of each."""
    if are_alternatives(ours - theirs, theirs - ours, ours & theirs):
        if _serve_other_ends(statement.text, old):
            return Relation.UNRELATED
        compare = _changed_alternative if statement.correction else _unmarked_alternative
        return compare(statement, old, ours, theirs)
    if not statement.correction or (slots(statement.text) and slots(old)):
        return Relation.UNRELATED
    fits = (
        _hints_at_slot(statement, old)
        or _moves_same_thing(statement.text, old)
        or _fills_same_frame(statement, old, (ours & theirs) - _WHEN)
        or _updates_topic(statement, old)
    )
    return Relation.MAY_REPLACE if fits else Relation.UNRELATED


def _serve_other_ends(new: str, old: str) -> bool:
    """ "Linux at home" and "Windows at work" do not compete."""
    ours, theirs = purpose(new), purpose(old)
    return bool(ours and theirs) and not (ours & content_words(old) or theirs & content_words(new))


def _unmarked_alternative(statement: Statement, old: str, ours: _Stems, theirs: _Stems) -> Relation:
    """With no word of change, rival values clash only in claims that are otherwise alike."""
    new, differences = plain(statement.text), max(len(ours - theirs), len(theirs - ours))
    is_twin = differences == 1 or len(ours & theirs) > differences
    if not is_twin or statement.dependent or {verb(new), verb(old)} <= ADDS_UP:
        return Relation.UNRELATED
    if not choices_in(ours - theirs) & choices_in(theirs - ours):
        return Relation.MAY_CONFLICT  # A thing can happen on two days.
    # One can teach two languages, but not prefer each or always answer in each.
    is_choice = "prefer" in new or not re.match(r"(?:i|we) (?!always)", new)
    return Relation.REPLACES if is_choice else Relation.UNRELATED


def _changed_alternative(statement: Statement, old: str, ours: _Stems, theirs: _Stems) -> Relation:
    verbs, shared = {verb(statement.text), verb(old)}, ours & theirs
    if len(ours - theirs) == len(theirs - ours) == 1 and (shared or not verbs <= ADDS_UP):
        return Relation.REPLACES
    is_recount = all(word[0].isdigit() for word in ours - theirs)
    if is_recount and (len(verbs) == 1 or len(shared) > 1):
        return Relation.MAY_REPLACE
    if verb(old) in ADDS_UP and len(verbs) > 1 and not shared:
        return Relation.UNRELATED
    starts_with_verb = plain(statement.text).startswith(("i ", "we "))
    about_same = shared - _WHEN - (verbs if len(verbs) == 1 and starts_with_verb else set())
    is_choice = choices_in(ours) and (not statement.dependent or len(ours) == 1)
    return Relation.MAY_REPLACE if about_same or is_choice else Relation.UNRELATED


def _hints_at_slot(statement: Statement, old: str) -> bool:
    """ "I'm at Globex now" does not say that Globex is an employer, but an old employer does."""
    new = plain(statement.text)
    if statement.dependent or not slots(old):
        return False
    for name, pattern in _HINTS_AT_SLOT.items():
        if re.match(pattern, new) and name in (one.name for one in slots(old)):
            return "now" in new.split() if name == "job" else is_name(new, statement.text)
    return False


def _moves_same_thing(new: str, old: str) -> bool:
    """ "My desk is by the window", then "my desk is next to the kitchen now"."""
    ours, theirs = (re.match(_PLACED, plain(text)) for text in (new, old))
    return bool(ours and theirs and ours[1] == theirs[1] and not re.search(KIN, ours[1]))


def _fills_same_frame(statement: Statement, old: str, shared: _Stems) -> bool:
    """A change that names no old value: "I use Obsidian now" after "I use Notion"."""
    new = statement.text
    switches = verb(new) in SWITCHES and not (slots(new) and is_place(slots(new)[0].value))
    if (statement.dependent and not switches) or (verb(old) in ADDS_UP and "instead" not in new):
        return False
    if purpose(old) and purpose(old) <= content_words(new):
        return True
    same_verb = verb(new) == verb(old) or (switches and verb(old) in _PICKS_ONE)
    if not same_verb or (purpose(new) and purpose(old)):
        return len(shared) > 1 and len(shared) * 2 >= len(subject_matter(old))
    if choices_in(content_words(new)) and choices_in(content_words(old)):
        return False  # Both are of known kinds, and the kinds differ.
    names = [is_name(plain(text), text) for text in (new, old)]
    if all(names) or verb(new) == verb(old) == "prefer":
        return verb(old) not in stems("take teach visit")
    return bool(shared - {verb(old)}) or (not any(names) and verb(old) in _PICKS_ONE)


def _updates_topic(statement: Statement, old: str) -> bool:
    new = statement.text
    adds = {verb(new), verb(old)} & ADDS_UP or re.match(r"(?:i|we) have an? ", plain(new))
    if statement.dependent or (adds and "from now on" not in new):
        return False
    return not (verb(new) == verb(old) and _serve_other_ends(new, old)) and same_topic(new, old)
