"""Statements that take back or amend something said before."""

import re

from citemem.gate.statements.wording import any_of, plain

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
        broke_up split_up died passed_away closed cut_out uninstalled unsubscribed
        gave_away given_away (?:finished|completed)(?!_work)""")
    + r"|^[\w ]{2,30} (?:is|was) my (?:old|former|previous|ex)\b|^\w+ (?:died|passed away)\b"
    + r"|^(?:i am|we are) (?:done|finished|through) with\b"
    r"|^(?:my|our|the) .{1,40} (?:is|was|has been|got) (?:cancell?ed|called off)\W*$"
    r"|^(?:just )?(?:cancell?ed|stopped|sold|ditched|gave up|uninstalled) "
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
        rebooked brought_forward (?:went|gone)_(?:up|down) increased decreased raised lowered
        rewrote rewritten ported reduced downgraded
        retired graduated got_(?:married|divorced|engaged) (?:took|taken)_over
        starting_(?:next|this|from|on|in|tomorrow|today)
        ^switch_to back_(?:to|in|on) from_now_on going_forward ^stop ^new""")
)
_AMENDS = re.compile(
    r"(?i)(?:please )?(?:change|update|move|switch|set|correct|reschedule|push|shift|raise|lower"
    r"|bump|increase|reduce|(?P<make>make)) "
    r"(?P<what>(?:my|our|the) .{2,60}?) (?(make)(?=[$€£]?\d|\w+days?\b)|to )(?P<value>.+)"
)
_SUBSTITUTES = re.compile(
    r"(?i)(?:please )?(?:replace|swap|change) (?P<old>.{1,40}?) (?:with|for|to) (?P<new>.{1,40}?)"
    r" in (?:your )?(?:memory|your notes|your records)\W*"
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
    r"|got rid of|ditched|cancell?ed) (?P<gone>[^,;]{1,40}?) and) "
)
_SUCCEEDS = re.compile(r"(?i)(?P<cut> (?:has )?replaced (?P<old>[^,;]{1,40}?) as)(?= (?:my|our) )")
_CONTRAST = re.compile(
    r"(?i)(?P<cut>(?:,? \(?(?:instead of|rather than)|(?:,| and| [–—-]) (?:not|no longer)| \(not) "
    r"(?P<old>[^,;()]{1,50}?)\)?)(?=[,;]|[.!]?$| from now on| going forward| now\b)"
)
_NOT_BUT = re.compile(r"(?i)(?P<cut>\bnot (?P<old>[^,;]{1,40}?),? but )(?!I\b)")


def has_ended(clause: str) -> bool:
    return bool(_ENDED.search(plain(clause))) and not _SWAPPED.search(clause)


def ending_is_news(clause: str) -> bool:
    """Whether it is worth knowing even if we never knew the opposite: "I no longer eat meat"."""
    return bool(_STILL_TRUE.search(plain(clause)))


def says_changed(clause: str) -> bool:
    return bool(_CHANGED.search(plain(clause)) or _SWAPPED.search(clause))


def amendment(clause: str) -> str | None:
    """ "Change my review to Friday" as an entry: "my review: Friday"."""
    if swap := _SUBSTITUTES.fullmatch(clause):
        return f"it is {swap['new']}"
    order = _AMENDS.fullmatch(without_old_value(clause))
    return f"{order['what']}: {order['value']}" if order else None


def old_value(clause: str) -> str:
    """The words that name what the clause rejects or leaves behind."""
    for pattern in (_SUBSTITUTES, _SUCCEEDS, _FROM, _CONTRAST, _NOT_BUT, _SWAPPED):
        if found := pattern.search(clause):
            return found["old"] or found["gone"]
    return ""


def without_old_value(clause: str) -> str:
    """The clause, shortened so that the outdated value is not stored beside the new one."""
    if successor := _SUCCEEDS.search(clause):
        return f"{clause[: successor.start()]} is now{clause[successor.end() :]}"
    for pattern in (_FROM, _CONTRAST, _NOT_BUT):
        if found := pattern.search(clause):
            return clause[: found.start("cut")] + clause[found.end("cut") :]
    if swap := _SWAPPED.search(clause):
        verb = "" if swap["gone"] else "changed to "
        return clause[: swap.start()] + verb + clause[swap.end() :]
    return clause
