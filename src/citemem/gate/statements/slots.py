"""Things that have one value at a time, such as a home, an employer or a favourite colour."""

import re
from collections.abc import Iterator
from functools import lru_cache

from citemem.gate.statements.types import Slot
from citemem.gate.statements.wording import (
    ASSOCIATE,
    KIN,
    any_of,
    content_sequence,
    first_person,
    plain,
)

_FILL = r"(?:(?:am|is|are|have|has|been|now|currently|still|just|recently|actually|finally|all) )*"
_OWNER = re.compile(
    rf"(?:(?:since|as of|last|these|now|nowadays|in|after)\b[\w ,-]{{0,30}}? )??"
    rf"(?:i |we |my (?P<who>(?:\w+ )?(?:{KIN}|{ASSOCIATE}))(?:,? (?!is|has|now)\w+,?)?? (?=\w+s "
    rf"|now|moved)|^)"
)
_VALUE_END = re.compile(
    r"[,;(]| - | "
    + any_of("""
        and but so because with since now these_days nowadays last this as
        for_(?:\\w+_)?(?:years|months) from_now_on going_forward instead which who where when
        recently in_\\d+ please""")
)
_JOB = any_of(
    r"""
    \w{3,}(?:ist|ian|eer|yst)
    \w*(?:develop|design|teach|manag|lawy|test|writ|research|programm|bak)er
    \w*(?:farm|plumb|driv|lectur|offic|found|photograph|carpent|paint|train|fight|work|keep)er
    (?:doct|profess|direct|edit|translat|administrat|contract|solicit|audit)or nurse chef
    student accountant consultant architect lead dev pilot surgeon vet paramedic midwife
    barista mechanic assistant intern cto ceo attorney"""
)
_NOT_A_JOB = any_of(r"""
    \w*(?:tarian|christian|feminist|activist|minimalist|perfectionist|cyclist|hobbyist|buddhist)
    environmentalist atheist tourist volunteer amateur keen avid aspiring former also""")
_PREDICATES = (
    ("home", r"(?:liv(?:es?|ing|ed(?=.* (?:for|since) ))|resides?|based|settled) (?:now )?in (.+)"),
    ("home", r"(?:moved|relocated) (?:house |back |over |here )?(?:from .{1,40} )?to (.+)"),
    (
        "employer",
        r"(?:work(?:s|ing)?|employed) (?:now |as .{1,40}? )?(?:at|for|by) (?!home|night)(.+)",
    ),
    (
        "employer",
        r"(?:started|got|took|accepted) (?:a (?:new )?\w+ |work(?:ing)? )?(?:at|with) (.+)",
    ),
    ("employer", rf"an? (?:[\w-]+ ){{0,3}}{_JOB} (?:at|for|with) (.+)"),
    ("job", r"(?:work(?:s|ing)? (?:(?:at|for|in) .{1,40}? )?as|promoted to) (.+)"),
    (
        "job",
        rf"(?<=am |is |ow )an? (?!.*{_NOT_A_JOB})((?:[\w-]+ ){{0,3}}{_JOB})(?: (?:at|in|for|now).*"
        rf"|$|,.*)",
    ),
    (
        "name",
        r"(?:(?:please |just )*(?:call|address|refer to) me(?: as)?|go(?:es)? by|called) (.+)",
    ),
    ("age", r"(?:turned )?(\d\d)(?: years old.*| now|$)"),
    ("birthplace", r"(?:was|were) born in (\D+)"),
    ("car", r"drives? (an? .+)"),
    ("marital status", r"(?:got )?(married|single|divorced|engaged|widowed)(?: now)?$"),
    ("diet", r"(?:an? |gone |went )?(vegan|vegetarian|pescatarian)(?: now| these days| for .*|$)"),
    ("time zone", r"(?:in|on) (?:the )?(.+) time ?zone.*"),
)
_COMPILED = [(name, re.compile(_FILL + pattern)) for name, pattern in _PREDICATES]
_ATTRIBUTE = re.compile(
    r"(?:my|our|the) (?P<name>[\w' -]{2,50}?)(?::| (?:is|are|has been|was|got|has|have)? ?(?:now )?"
    r"(?:moved|changed|rescheduled|renamed) to| is called| is| are"
    r"| (?:now )?(?:starts|happens|runs on))"
    r" (?:now |actually )?(?P<value>.+)"
)
_JOINED = re.compile(r"\b(?:I|[Ww]e)(?:['’]ve| have)? (?:just |recently )?joined ([A-Z].*)")
_DESCRIBES = re.compile(
    r"(?:not|an?|very|really|quite|too|so|also|always|never|\w+ing|\w+ed|allergic)\b"
)
_MANY = re.compile(rf"(?:{KIN}|\b(?:friend|colleague|hobby|goal|allergy|project|problem|rule)s?)$")
_ONE_PERSON = re.compile(r"(?:wife|husband|partner|girlfriend|boyfriend)$")
_SAME_SLOT = {
    **dict.fromkeys(("city", "home city", "location"), "home"),
    **dict.fromkeys(("company", "workplace"), "employer"),
    **dict.fromkeys(("job title", "title", "role", "occupation", "profession"), "job"),
    "timezone": "time zone",
    "boss": "manager",
    "email address": "email",
    "first name": "name",
}
_AGE_OF_WORDS = re.compile(r"\b(?:new|current|usual|main|preferred|default|all-time|absolute) ")


def slot(text: str) -> Slot | None:
    return next(iter(slots(text)), None)


@lru_cache(maxsize=65_536)
def slots(text: str) -> tuple[Slot, ...]:
    """Every slot that a claim fills. One that is denied or over fills none."""
    claim = first_person(text)
    words = re.sub(r"^(?:from now on|going forward),? ", "", plain(claim))
    found = [*_from_predicate(words)] or [*_from_attribute(words)]
    if joined := _JOINED.match(claim):
        found.append(Slot("employer", _value(plain(joined[1]))))
    return tuple(one for one in found if content_sequence(one.value))


def _from_predicate(words: str) -> Iterator[Slot]:
    owner = _OWNER.match(words)
    if not owner or re.search(r"\b(?:also|too|part-time|on the side)\b", words):
        return
    prefix = f"{owner['who']}'s " if owner["who"] else ""
    for name, pattern in _COMPILED:
        if filled := pattern.match(words, owner.end()):
            value = _value(filled[1])
            # "In a small flat" describes a home without saying where it is.
            if name == "home" and re.match(r"an? ", value):
                value = value.partition(" in ")[2]
            yield Slot(prefix + name, value)


def _from_attribute(words: str) -> Iterator[Slot]:
    stated = _ATTRIBUTE.match(words)
    if not stated:
        return
    name = _AGE_OF_WORDS.sub("", stated["name"])
    if " is called " in words and not name.endswith("name"):
        name += "'s name"
    elif _MANY.search(name) and not _ONE_PERSON.search(name):
        return
    value = stated["value"]
    is_person = re.search(rf"(?:{KIN}|{ASSOCIATE})$", name)
    if is_person and (_DESCRIBES.match(value) or len(_value(value).split()) > 2):
        return
    if not re.match(r"not\b|no longer\b", value):
        yield Slot(_SAME_SLOT.get(name, name), _value(value))


def _value(words: str) -> str:
    return _VALUE_END.split(words, maxsplit=1)[0].strip()
