"""Which known fact a retraction, or a request to forget, means."""

import re

from citemem.gate.statements import changes
from citemem.gate.statements.claims import ADDS_UP, is_denial, subject_matter, verb, whose
from citemem.gate.statements.slots import slots
from citemem.gate.statements.types import Relation, Statement
from citemem.gate.statements.wording import KIN, content_words, plain, stems

_OF_ENDING = stems("""
    old former previous split laid fired let go quit stop gave given up left sold drop ditch
    cancel resign abandon rid moved out away off broke died passed done finished through called
    over finally recently last week month year ago today yesterday note memory mention thing
    after true longer close cut completely entirely uninstall unsubscribe complete
    account subscription membership stuff""")
_OF_SLOTS = {"employer": "job work company", "job": "work", "home": "live address", "car": "drive"}
_LIST = re.compile(r"(?P<head>.+? )(?P<items>[\w'’-]+(?:, [\w'’-]+)*,? and [\w'’-]+)(?P<stop>\.?)")


def ended_by(statement: Statement, old: str) -> Relation:
    named = subject_matter(statement.text) - _OF_ENDING
    known = content_words(old) | _slot_words(old)
    if statement.action == "forget":
        # "Forget the jazz playlist" is about a playlist; "forget that I love jazz music" is not.
        is_claim = plain(statement.text).startswith(("i ", "we ", "my ")) or slots(old)
        is_meant = named and (named <= known or (is_claim and _covers(named, old)))
        return Relation.REPLACES if is_meant else Relation.UNRELATED
    if is_denial(old) or changes.has_ended(old):
        if named != subject_matter(old) - _OF_ENDING:
            return Relation.UNRELATED
        # "I no longer hate olives" ends a dislike; "I no longer eat olives" repeats a denial.
        undoes = verb(statement.text) == verb(old) and verb(old) in stems("dislike avoid")
        return Relation.REPLACES if undoes else Relation.SAME
    is_meant = named and _is_retracted(statement.text, old, named, known)
    return Relation.REPLACES if is_meant else Relation.UNRELATED


def remainder(statement: Statement, old: str) -> str | None:
    """What still holds of "I like jazz and techno" once techno is taken back."""
    listed = _LIST.fullmatch(old)
    if not listed or len(content_words(listed["head"])) > 1:
        return None
    items = re.split(r",? and |, ", listed["items"])
    kept = [item for item in items if not content_words(item) & content_words(statement.text)]
    if not kept or len(kept) == len(items):
        return None
    joined = " and ".join(filter(None, (", ".join(kept[:-1]), kept[-1])))
    return listed["head"] + joined + listed["stop"]


def _slot_words(old: str) -> frozenset[str]:
    names = " ".join(f"{one.name} {_OF_SLOTS.get(one.name, '')}" for one in slots(old))
    return content_words(names)


def _covers(named: frozenset[str], old: str) -> bool:
    """The request says all that the fact does, or gives its value."""
    values = [subject_matter(old), *(content_words(one.value) for one in slots(old))]
    return any(value and value <= named for value in values)


def _is_retracted(new: str, old: str, named: frozenset[str], known: frozenset[str]) -> bool:
    if re.search("(?:broke|split) up", plain(new)):
        is_partner = known & stems("date dating girlfriend boyfriend partner")
        return bool(is_partner and named & known)
    if re.match(r"\w+ (?:died|passed away)", plain(new)):
        return named <= known and bool(re.search(KIN, plain(old)))
    if whose(new) != whose(old) and (not whose(new) or whose(new) not in known):
        return False
    if re.search(r"(?:is|was|been|got) (?:cancell?ed|called off)", plain(new)):
        return named <= known and verb(old) not in ADDS_UP
    if verb(new) in stems("finished completed") and plain(new).startswith(("i ", "we ")):
        # Only what was under way can be finished.
        return named <= known and bool(re.match(r"(?:i am|we are) (?:\w+ )?\w+ing ", plain(old)))
    if verb(new) in stems("closed"):
        held = re.search(r"\b(?:my|our) .*(?:account|shop|business)", new)
        return bool(held and (what := content_words(held[0]) - _OF_ENDING) and what <= known)
    if verb(new) in stems("left dropped"):
        # These are said of umbrellas too, so the words must name nothing else.
        return named <= known and (bool(slots(old)) or not re.search(r" (?:the|my) ", plain(new)))
    if named <= known and not slots(old):
        return True
    if (content_words(new) & ADDS_UP) - known and slots(old):
        return False  # "I no longer like Berlin" leaves "I live in Berlin" standing.
    if verb(new) in stems("live work") and verb(new) not in known:
        return False
    things = named - {verb(new)}
    return (
        named <= known or _covers(named, old) or bool(things and things <= known and not slots(old))
    )
