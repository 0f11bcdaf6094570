"""Filling in what a clause leaves to the words before it: "she", "it", "make that Friday"."""

import re

from citemem.gate.statements.slots import is_name, slots
from citemem.gate.statements.wording import KIN, MONTHS, WEEKDAYS

_PERSON = re.compile(
    rf"(?i)\b(?:my|our|(?:I|we)(?: have|['’]ve got| got| adopted) an?) (?:[\w-]+ ){{0,3}}?({KIN})"
)
_NEW_THING = re.compile(
    r"(?i)\b(?:I|we)(?:['’]ve| have)? (?:just )?(?:got|have|bought) a new (\w+)\W*$"
)
_DENIED = re.compile(
    r"(?i)\b((?:my|our) [\w ]{2,30}?)"
    r"(?:(?:['’]s not| is not| isn['’]?t) [\w :]{1,30}|(?: has)? changed|(?: is)? wrong)[,;.:] $"
)
_HE_OR_SHE = re.compile(r"(?i)(?:(?P<owns>his|her)|s?he(?P<is>['’]s)?) ")
_IT_IS = re.compile(r"(?i)it(?:['’]?s| is) ")
_BARE_VALUE = re.compile(
    r"(?i)(?:it['’]?s(?: spel\w+)?|it is|make (?:it|that)|(?:that|it) should be|I meant)?"
    r" ?(?:actually |on |at |in )*(?P<value>[\w:.'’-]+?(?: [\w:.'’-]+?){0,2}?)"
    r"(?:,? (?:now|instead|actually|sorry))?[.!]*"
)
_KINDS_OF_VALUE = (
    re.compile(rf"(?i)\b(?:{'|'.join(WEEKDAYS)})s?\b"),
    re.compile(rf"\b(?:{'|'.join(MONTHS).title()})\b"),
    re.compile(r"(?i)\b\d+(?:[:.]\d\d)?(?: ?[ap]m|st|nd|rd|th)?\b"),
)


def with_referent(clause: str, before: str) -> str:
    """ "She is six" after a mention of one relative, as "my daughter is six"."""
    if pronoun := _HE_OR_SHE.match(clause):
        people = {person.lower() for person in _PERSON.findall(before)}
        if len(people) == 1:
            link = "'s" if pronoun["owns"] else " is" if pronoun["is"] else ""
            return f"my {people.pop()}{link} {clause[pronoun.end() :]}"
    if (it := _IT_IS.match(clause)) and (thing := _NEW_THING.search(before)):
        return f"my new {thing[1]} is {clause[it.end() :]}"
    if it and (denied := _DENIED.search(before)):
        return f"{denied[1]} is {clause[it.end() :]}"
    return clause


def corrected(claim: str, correction: str, old_value: str) -> str | None:
    """The claim with a bare correction applied: "make that Friday", "it's Jon, not John"."""
    bare = _BARE_VALUE.fullmatch(correction)
    if not bare or re.match(r"(?i)(?:I|we|my|no|not)\b", bare["value"]):
        return None
    if old_value:
        return _swapped(claim, old_value, bare["value"])
    result = claim
    for kind in _KINDS_OF_VALUE:
        new, known = kind.findall(bare["value"]), kind.findall(claim)
        if len(new) == len(known) == 1:
            result = _swapped(result, known[0], new[0]) or result
    if result == claim and bare["value"][0].isupper() and len(filled := slots(claim)) == 1:
        old = filled[0].value
        return _swapped(claim, old, bare["value"]) if is_name(old, claim) else None
    return result if result != claim else None


def _swapped(claim: str, old: str, new: str) -> str | None:
    result, count = re.subn(rf"(?i)(?<!\w){re.escape(old)}(?!\w)", lambda _: new, claim, count=1)
    return result if count else None
