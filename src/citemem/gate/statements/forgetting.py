"""Requests to forget, and what each one is about."""

import re

from citemem.gate.statements.wording import any_of

_MEMORY = any_of("""
    notes? memory memories facts? entry mentions? references? records? bit thing part stuff
    info(?:rmation)? details?""")
_REMOVE = any_of("""
    remove delete erase drop clear scrap scratch scrub purge discard wipe ditch strike get_rid_of
    take(?:_out|_back)? forget ignore disregard""")
_DO_NOT = (
    r"(?:do not|don['’]?t|never|(?:no|you don['’]?t|you no longer) need to"
    r"|I don['’]?t want you to|I(?:['’]d| would) (?:rather|prefer) you (?:didn['’]?t|not))"
)
_DROP = (
    rf"(?:{_REMOVE}|{_DO_NOT} (?:keep|store|save|remember|retain|hold on to)"
    r"|stop (?:keeping|storing|remembering))"
)
_THE = "(?:(?:the|your|my|that|any|every|all|earlier|old|whole) )"
_SAID = (
    r"(?:that )?(?:I (?:ever |just )?(?:said|told you|mentioned|shared)"
    r"|you(?:['’]ve| have)? (?:know|remember|have|got|saved|stored|noted))"
)
_A_MEMORY = (
    rf"(?:(?:{_THE}+{_MEMORY}(?: {_SAID})? (?:about|on|of|to|that|saying|regarding|where)"
    rf"|(?:what(?:ever)?|everything|anything|all)(?: {_SAID})? (?:about|on|regarding|related to)))"
)
_IS_OVER = (
    r"(?:is|are|was) (?:now )?(?:obsolete|outdated|out of date|stale|wrong|false|untrue"
    r"|(?:no longer|not) (?:true|relevant|needed|correct|accurate))|no longer applies|can go"
)
_ASKING = (
    r"(?i)(?:(?:can|could|would) you |you (?:can|may|should) |feel free to |I (?=take back)"
    r"|I(?: want| need|['’]d like) you to )?(?:please |just |also )*"
)
_NAMING_A_MEMORY = (
    rf"{_REMOVE} (.+) (?:from|out of|off) (?:your |my )?(?:memory|notes|records)\W*",
    rf"{_DROP} {_A_MEMORY} (.+)",
    rf"{_DROP} {_THE}+(.{{2,60}}) (?:note|memory|fact|thing|stuff)\W*",
    rf"{_A_MEMORY} (.+?) (?:{_IS_OVER})(?: any ?more| now)?\W*",
)
_AFTER_A_LEAD = r"(?:[^,:]{1,60}[,:] )?"
_WAYS = tuple(
    re.compile(_ASKING + way)
    for way in (
        *(_AFTER_A_LEAD + way for way in _NAMING_A_MEMORY),
        rf"(?:forget|stop remembering|unlearn)(?: about| that)?(?: {_SAID}(?: that)?)? (.+)",
        rf"{_DO_NOT} remember (?:that )?(.+?)(?: any ?more)?\W*",
        r"(?:[请請]?忘[记記掉了]|vergiss(?! nicht),?(?: dass)? |oublie(?: que)? )(.+)",
        r"(?:olvida|esquece|esqueça|dimentica|vergeet(?! niet))(?: que| che| dat)? (.+)",
        r"забудь,?(?: что)? (.+)",
    )
)
_IN_A_FILE = re.compile(r"(?i)\b(?:from|in) (?:the|this|that|my) (?!memory)|\w\.\w{2,4}\b|for now")
_WAVES_AWAY = re.compile(
    r"(?i)forget (?!that |I |my |what |every)[^,]{1,60}, "
    r"(?:what|how|let['’]?s|just|give|show|try)\b"
)
# A bare "forget it" only gives up on the task, and a bare "delete it" may mean a file.
_FORGET_THAT = re.compile(
    r"(?i)(?:^|[,;:–—-] ?| (?=so |and ))(?:so |and |actually,? )*"
    r"(?:(?:(?:you can|(?:can|could) you|please) )+forget (?:about |all )?(?:it|that)"
    r"|forget (?:that )?I (?:ever |just )?(?:said|told you|mentioned) (?:it|that)"
    r"|(?:please )?forget what I just (?:said|told you)"
    rf"|(?:you can |please )*{_REMOVE} (?:that (?:memory|note|fact)"
    r"|(?:it|that) from (?:your )?(?:memory|notes)))(?: now|,? please)?[.!?]*$"
)
_NEVER_MIND = re.compile(
    r"(?i)never mind (?:about )?(.+?),(?: you can| please)? (?:forget|delete|drop) (?:it|that)\W*"
)
_ABOUT = re.compile(
    r"(?i)\b(?:about|bringing up|mentioning|told you|never mind) (?!about )([^,.;]{2,60}?)"
    r"(?: (?:was|is)\b|[,.;]|$)"
)
_AFTERTHOUGHT = re.compile(r"(?i), (?:that|it|which)\b.*| please\W*$")
_LONGEST_REQUEST = 80


def to_forget(clause: str) -> str | None:
    """What the user asks us to forget, if that is what the clause does."""
    ways = (*_WAYS, _NEVER_MIND)
    request = next(filter(None, (way.fullmatch(clause) for way in ways)), None)
    if not request or ("memory" not in clause and _IN_A_FILE.search(request[1])):
        return None
    return _AFTERTHOUGHT.sub("", request[1]).rstrip(".!?。")


def only_changes_subject(text: str, start: int) -> bool:
    """ "Forget sushi, what about pizza?" asks for no forgetting."""
    return bool(_WAVES_AWAY.match(text, start))


def forget_that(sentence: str) -> int | None:
    """Where a closing "please forget that" begins. It means whatever was said before it."""
    request = _FORGET_THAT.search(sentence, max(0, len(sentence) - _LONGEST_REQUEST))
    return request.start() if request else None


def topic(words: str) -> str | None:
    """What earlier words say that they are about: "what I said about Rome"."""
    about = _ABOUT.search(words)
    return about[1] if about else None
