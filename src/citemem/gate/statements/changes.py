"""Statements that take back or amend something said before."""

import re

from citemem.gate.statements.wording import any_of, plain

_MEMORY = r"(?:notes?|memory|memories|facts?|entry|mentions?|references?|records?|bit|thing|part)"
_REMOVE = "(?:remove|delete|erase|drop|clear|scrap|discard|wipe|ditch|strike|get rid of|take out)"
_THE = "(?:(?:the|your|my|that|any|every|all|earlier|old) )"
_SAID = r"(?:I (?:ever )?(?:said|told you|mentioned)|you (?:know|remember|have|saved|noted))"
_WHAT_ABOUT = rf"(?:what|everything|anything|all)(?: {_SAID})? (?:about|on)"
_ASKING = r"(?i)(?:(?:can|could) you |you can |I want you to )?(?:please |just )*"
_WAYS_TO_FORGET = tuple(
    re.compile(_ASKING + way)
    for way in (
        rf"{_REMOVE} (.+) (?:from|out of) (?:your |my )?(?:memory|notes)\W*",
        rf"(?:{_REMOVE}|forget|ignore|disregard) {_THE}+{_MEMORY} (?:about|on|of|that|saying) (.+)",
        rf"(?:{_REMOVE}|forget|ignore|disregard) {_WHAT_ABOUT} (.+)",
        rf"(?:{_REMOVE}|disregard) {_THE}+(.{{2,60}}) (?:note|memory|fact)\W*",
        rf"(?:forget|stop remembering|unlearn)(?: about| that)?(?: {_SAID}(?: that)?)? (.+)",
        r"(?:do not|don['’]?t|(?:no|you don['’]?t) need to"
        r"|I don['’]?t want you to) remember (?:that )?(.+?)(?: any ?more)?\W*",
        r"never mind (?:about )?(.+?),(?: you can| please)? (?:forget|delete|drop) (?:it|that)\W*",
        r"(?:[请請]?忘[记記掉了]|vergiss(?! nicht),?(?: dass)? |oublie(?: que)? )(.+)",
        r"olvida(?: que)? (.+)",
        r"забудь,?(?: что)? (.+)",
    )
)
_IN_A_FILE = re.compile(r"(?i)\b(?:from|in) (?:the|this|that|my) (?!memory)|\w\.\w{2,4}\b|for now")
_ENDED = re.compile(
    r"^(?:i|we|my|our|not|no longer)\b(?!.* want anymore).*(?:\bno longer\b"
    r"|\b(?:not|never)\b.*\b(?:anymore"
    r"|after all)\b)"
    r"|^no longer\b|^not\b.*\banymore\b|\bis no longer (?:my|our|the|with us|in use|used)\b"
    r"|\bis not (?:my|our) .*\banymore\b|^(?:i|we|my \w+) used to\b"
    r"|^(?:i|we|my \w+(?: \w+)?|\w+ and i) (?:have |has |just |finally |recently |and i )*"
    + any_of("""
        (?:got|was|been)_(?:laid_off|fired|let_go) quit stopped gave_up given_up left sold
        dropped ditched cancell?ed resigned abandoned got_rid_of moved_(?:out_of|away_from|off)
        broke_up split_up died passed_away""")
    + r"|^[\w ]{2,30} (?:is|was) my (?:old|former|previous|ex)\b|^\w+ (?:died|passed away)\b"
    + r"|^(?:i am|we are) (?:done|finished|through) with\b"
    r"|^(?:my|our|the) .{1,40} (?:is|was|has been|got) (?:cancell?ed|called off)$"
)
_STILL_TRUE = re.compile(r"\bno longer\b|\banymore\b|\b(?:quit|stopped|gave up|given up) \w+ing\b")
_CHANGED = re.compile(
    r"(?<!right )(?<!for )(?<!just )(?<!years )(?<!months )(?<!while )(?<!^)\bnow\b"
    r"|^now (?:i|we|my|our|\w+ing)\b|"
    + any_of("""
        these_days nowadays instead switched switching moved relocated changed migrated renamed
        rescheduled slipped shifted extended pushed postponed replaced upgraded promoted traded
        swapped my_new our_new ^starting from_next this_year$ actually$ turned anymore
        started_\\w+ing.*again transferred a_new became become new_job after_all as_of
        ^switch_to back_(?:to|in|on) from_now_on going_forward ^stop ^new""")
)
_AMENDS = re.compile(
    r"(?i)(?:please )?(?:change|update|move|switch|set|correct|reschedule|push|shift|raise|lower) "
    r"(?P<what>(?:my|our|the) .{2,60}?) to (?P<value>.+)"
)
_FROM = re.compile(
    r"(?i)\b(?:mov|switch|chang|migrat|relocat|went|gone|upgrad|reschedul|renam|updat|push"
    r"|shift)\w*"
    r"(?: [\w'’-]+){0,5}?(?: to [^,;]{1,40}?)?(?P<cut> from (?!now\b)(?P<old>[^,;]{1,40}?))"
    r"(?= to |[,;]|[.!]?$| last | in \d)"
)
_SWAPPED = re.compile(
    r"(?i)\b(?:(?:replaced|swapped|traded(?: in)?|left|ditched|dropped) (?P<old>[^,;]{1,40}?)"
    r" (?:with|for|in favou?r of)|(?:left|quit|sold|resigned from"
    r"|got rid of) (?P<gone>[^,;]{1,40}?) and) "
)
_CONTRAST = re.compile(
    r"(?i)(?P<cut>(?:,? \(?(?:instead of|rather than)|(?:,| and| [–—-]) (?:not|no longer)| \(not) "
    r"(?P<old>[^,;()]{1,50}?)\)?)(?=[,;]|[.!]?$| from now on| going forward| now\b)"
)
_NOT_BUT = re.compile(r"(?i)(?P<cut>\bnot (?P<old>[^,;]{1,40}?),? but )(?!I\b)")


def to_forget(clause: str) -> str | None:
    """What the user asks us to forget, if that is what the clause does."""
    request = next(filter(None, (way.fullmatch(clause) for way in _WAYS_TO_FORGET)), None)
    if not request or ("memory" not in clause and _IN_A_FILE.search(request[1])):
        return None
    return request[1].rstrip(".!?。")


def has_ended(clause: str) -> bool:
    return bool(_ENDED.search(plain(clause))) and not _SWAPPED.search(clause)


def ending_is_news(clause: str) -> bool:
    """Whether it is worth knowing even if we never knew the opposite: "I no longer eat meat"."""
    return bool(_STILL_TRUE.search(plain(clause)))


def says_changed(clause: str) -> bool:
    return bool(_CHANGED.search(plain(clause)) or _SWAPPED.search(clause))


def amendment(clause: str) -> str | None:
    """ "Change my review to Friday" as an entry: "my review: Friday"."""
    order = _AMENDS.fullmatch(without_old_value(clause))
    return f"{order['what']}: {order['value']}" if order else None


def old_value(clause: str) -> str:
    """The words that name what the clause rejects or leaves behind."""
    for pattern in (_FROM, _CONTRAST, _NOT_BUT, _SWAPPED):
        if found := pattern.search(clause):
            return found["old"] or found["gone"]
    return ""


def without_old_value(clause: str) -> str:
    """The clause, shortened so that the outdated value is not stored beside the new one."""
    for pattern in (_FROM, _CONTRAST, _NOT_BUT):
        if found := pattern.search(clause):
            return clause[: found.start("cut")] + clause[found.end("cut") :]
    if swap := _SWAPPED.search(clause):
        verb = "" if swap["gone"] else "changed to "
        return clause[: swap.start()] + verb + clause[swap.end() :]
    return clause
