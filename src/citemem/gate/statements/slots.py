"""Things that have one value at a time, such as a home, an employer or a favourite colour."""

import re
from collections.abc import Iterator

from citemem.gate.statements.alternatives import choices_in
from citemem.gate.statements.types import Slot
from citemem.gate.statements.wording import (
    ASSOCIATE,
    KIN,
    MONTHS,
    WEEKDAYS,
    any_of,
    cached_if_short,
    content_words,
    first_person,
    plain,
)

TIME = rf"\d|\b(?:{'|'.join(WEEKDAYS + MONTHS)})s?\b|\b(?:noon|midnight|morning|afternoon|evening)"

_HELPERS = "am is are have has been now currently still just recently actually finally since"
_FILL = rf"(?:{any_of(_HELPERS)} )*"
_OWNER = (
    r"(?:(?:since|as of|last|these|now|nowadays|in|after|from|starting)\b[\w ,-]{0,30}? (?=i |we "
    r"|my ))?"
    rf"(?:i |we |my (?P<who>(?:\w+ )?(?:{KIN}|{ASSOCIATE}))"
    r"(?: and i |(?:,? (?!is|has|now)\w+,?)?? (?=\w+s |now|moved|just|started|turned))|^)"
)
_VALUE_END = r"[,;(]| - | " + any_of(r"""
    and but so because with since now these_days nowadays last this as from_now_on going_forward
    for_(?:\w+_){0,2}(?:years|months|work|good) instead which who where when recently in_\d+ please
    \w+_\w+_ago yesterday today""")
_JOB = any_of(r"""
    \w{3,}(?:ist|ian|eer|yst) \w*(?:develop|design|teach|manag|lawy|test|writ|research|programm)er
    \w*(?:bak|farm|plumb|driv|lectur|offic|found|photograph|carpent|paint|train|fight|work|keep)er
    (?:doct|profess|direct|edit|translat|administrat|contract|solicit|audit)or nurse chef student
    accountant consultant architect lead dev pilot surgeon vet paramedic midwife barista mechanic
    assistant intern cto ceo attorney principal""")
_NOT_A_JOB = any_of(r"""
    \w*(?:tarian|christian|feminist|activist|minimalist|perfectionist|cyclist|hobbyist|buddhist)
    environmentalist atheist tourist volunteer amateur keen avid aspiring former""")
_NOT_A_FIRM = r"(?!home|night|weekends|fun|free|hours|\d|a (?:\w+ )?(?:desk|pace)|my )"
_POST = r"(?:a (?:new )?(?:job|role|position|post)|an offer)(?: as .{1,40}?)?"
_TITLE = rf"(?:[\w-]+ ){{0,3}}{_JOB}"
_DIET = "(vegan|vegetarian|pescatarian)"
_FIRM = rf"{_NOT_A_FIRM}(.+)"
_PREDICATES = (
    ("home", r"(?:liv(?:es?|ing|ed(?=.* (?:for|since) ))|resides?|based|settled) (?:now )?in (.+)"),
    ("home", r"(?:moved|relocated|emigrated) (?:house |back |over )?(?:from .{1,40} )?to (.+)"),
    ("home", r"back in (.+) for good"),
    ("employer", rf"(?:work(?:s|ing)?|employed) (?:now |as .{{1,40}}? )?(?:at|for|by) {_FIRM}"),
    ("employer", rf"(?:started|got|took|taken|accepted) {_POST} (?:at|with|for|from) {_FIRM}"),
    ("employer", rf"(?:started(?: work\w*)?|new job) (?:at|with|for) {_FIRM}"),
    ("employer", rf"(?:teach(?:es|ing)?|lectur(?:es?|ing)) at {_FIRM}"),
    ("school", r"stud(?:y|ies|ying) at (?!home|night|weekends|\d|the library)(.+)"),
    ("pronouns", r"(?:uses?|go by) (\w+/\w+) pronouns.*"),
    ("employer", r"joined (.+) as (?!a (?:member|volunteer)).+"),
    ("employer", rf"(?:an?|the) {_TITLE} (?:at|for) {_FIRM}"),
    (
        "job",
        r"(?:work(?:s|ing)? (?:(?:at|for|in) .{1,40}? )?as|(?:got |was )?promoted to"
        r"|retrained as) (.+)",
    ),
    ("job", rf"(?<=am |is |ow )an? (?!.*{_NOT_A_JOB})({_TITLE})(?:$|,| (?:at|in|for|now|these)\b)"),
    ("job", r"(retired|unemployed)\b(?! the | my | our | an? ).*"),
    ("job", rf"bec[ao]me an? ({_TITLE})"),
    ("name", r"(?:(?:please |just |you can )*(?:call|address|refer to) me(?: as)?|go by) (.+)"),
    ("name", r"(?:would rather|prefer to|like to|want to) be called (.+)"),
    ("age", r"(?:turned )?(\d\d?)(?: years old.*| now| today| yesterday| last \w+|$)"),
    ("birthplace", r"(?:was|were) born in (\D+)"),
    ("car", r"(?:drives?|driving) (an? (?!lot|bus|truck|lorry|taxi).+)"),
    (
        "marital status",
        r"(?:got )?(married|single|divorced|engaged|widowed)(?:$| now| (?:last|in) \w+)",
    ),
    ("diet", rf"(?:an? |gone |went |became |\w+ly )*{_DIET}(?:$| (?:now|these|for|since|last|in))"),
    ("time zone", r"(?:in|on) (?:the )?(.+) time ?zone.*"),
)
_MOVED = any_of("""
    moved changed rescheduled renamed pushed slipped postponed shifted switched extended migrated
    rebooked brought went gone increased decreased raised lowered reduced upgraded downgraded
    updated""")
_ATTRIBUTE = (
    r"(?:(?:my|our|the) |(?=new \w+:))(?P<name>[\w' -]{2,50}?)"
    rf"(?::|(?: (?:is|are|has|have|been|was|got|now))* {_MOVED}(?: back| forward| up| down| over)?"
    r" (?:to|until|(?<=booked )for|(?<=scheduled )for)| is called"
    r"| is| are| (?:now )?(?:starts|happens|runs on|meets)) (?:now |actually )?(?P<value>.+)"
)
_OTHER_ORDERS = (
    (
        r"^([\w' -]{2,40}) (?:is|are) (?:now )?my ((?:new )?favourite \w+|new \w+|\w+(?= now$)).*",
        r"my \2 is \1",
    ),
    (r"^(?:i|we) have (?:got )?a new (\w+)(?:,|:| called| named) ", r"my \1 is "),
    (r"^(?:i|we) (?:have )?renamed (?:my|our|the) (.{2,40}?) to ", r"my \1 is called "),
    (r"^((?:my|our|the) .{2,40}?) (?:was|got|has been) renamed(?: to)? ", r"\1 is called "),
    (rf"^(?:i|we|they) (?:have )?(?:just )?{_MOVED} (?:my|our|the) (.{{2,40}}?) to ", r"my \1 is "),
    (r"^([\w -]{2,30}) is (?:now home|home now)$", r"my city is \1"),
    (r"^([\w -]{2,30}) (?:has )?(?:took|taken) over as (?:my|our) (\w+).*", r"my \2 is \1"),
    # People drop the article: "Standup is at ten now".
    (
        r"^(?!(?:i|we|you|he|she|they|it|that|this|there|my|our|the|new)\b)"
        rf"(?=(?:[\w-]+ ){{1,3}}(?:is|are) (?:now )?(?:at|on) (?:{TIME}))",
        "the ",
    ),
)
_ALWAYS_ONE = any_of("""
    favourite preferred default name nickname pronouns editor shell browser language time_?zone
    title employer manager boss city address email username branch database colou?r theme""")
_MANY = rf"(?:{KIN}|\b(?:friend|colleague|hobby|goal|allergy|project|problem|rule)s?)$"
_ONE_PERSON = r"(?:wife|husband|partner|girlfriend|boyfriend)$"
_SAME_SLOT = {
    **dict.fromkeys(("city", "home city", "location"), "home"),
    **dict.fromkeys(("company", "workplace"), "employer"),
    **dict.fromkeys(("job title", "title", "role", "occupation", "profession"), "job"),
    "timezone": "time zone",
    "boss": "manager",
    "email address": "email",
    "first name": "name",
}
_QUALIFIER = r"\b(?:new|current|usual|main|preferred|default|all-time|absolute) "


def slot(text: str) -> Slot | None:
    return next(iter(slots(text)), None)


@cached_if_short
def slots(text: str) -> tuple[Slot, ...]:
    """Every slot that a claim fills. One that is denied or over fills none."""
    words = re.sub(r"^(?:from now on|going forward),? ", "", plain(first_person(text)))
    found = [*_from_predicate(words, text)] or [*_from_attribute(words, text)]
    return tuple(one for one in found if content_words(one.value))


def is_name(value: str, text: str) -> bool:
    """Whether the text writes this value with a capital."""
    capitalised = {
        word.casefold()
        for word in re.findall(
            r"(?<=\W)\w+|^\w+(?= is (?:now )?(?:my|home)\b| (?:has )?t\w+ over)", text
        )
        if word[0].isupper()
    }
    return not capitalised.isdisjoint(re.findall(r"\w\w+", value))


def _from_predicate(words: str, text: str) -> Iterator[Slot]:
    owner = re.match(_OWNER, words)
    if not owner or re.search(r"\b(?:also|too|part-time|on the side)\b", words):
        return
    prefix = f"{owner['who']}'s " if owner["who"] and " and i " not in owner[0] else ""
    for name, pattern in _PREDICATES:
        if filled := re.compile(_FILL + pattern).match(words, owner.end()):
            value = _place(filled, text) if name == "home" else _value(filled[1])
            yield Slot(prefix + name, value)


def _place(filled: re.Match[str], text: str) -> str:
    """Where a home is. "In a small flat" does not say, nor does "moved to Linux"."""
    value = _value(filled[1])
    if re.match(r"an? ", value):
        return "".join(re.split(r" (?:in|near|outside) ", value, maxsplit=1)[1:])
    is_common = value.startswith("the ") and not is_name(value, text)
    if "moved" in filled[0] and (is_common or choices_in(content_words(value))):
        return ""
    return value


def _from_attribute(words: str, text: str) -> Iterator[Slot]:
    for pattern, usual in _OTHER_ORDERS:
        words = re.sub(pattern, usual, words)
    stated = re.match(_ATTRIBUTE, words)
    if not stated or re.match(
        r"not\b|too\b|no longer\b|\w+ing\b(?<!morning)(?<!evening) ", stated["value"]
    ):
        return
    name, value = re.sub(_QUALIFIER, "", stated["name"]), _value(stated["value"])
    if " is called " in words and not name.endswith("name"):
        name += "'s name"
    if re.search(_MANY, name) and not re.search(_ONE_PERSON, name):
        return
    if re.search(rf"(?:{KIN}|{ASSOCIATE})$", name):
        # "My manager is Ravi" says who; "my manager is from Pune" only describes.
        if not re.fullmatch(r"(?!an? |in |from |very )[^\d ]+(?: \w+)?", value):
            return
        identifies = is_name(value, text) or text.islower()
    else:
        is_specific = is_name(value, text) or re.search(rf"{TIME}|^an? |[@/.]\w", value)
        identifies = bool(is_specific or re.search(_ALWAYS_ONE, stated["name"]) or ":" in stated[0])
    if identifies or choices_in(content_words(value)):
        yield Slot(_SAME_SLOT.get(name, name), value)


def _value(words: str) -> str:
    return re.split(_VALUE_END, words, maxsplit=1)[0].strip()
