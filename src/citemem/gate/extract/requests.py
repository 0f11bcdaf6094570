"""Requests to remember or forget, which are known by their wording and need no model."""

import re
from typing import NamedTuple

from citemem.text.words import Span

_ASK = (
    r"(?:(?:can|could|would|will) you |you can |I(?: want| need|['’]d like| would like) you to )?"
    r"(?:(?:please|pls|also|just|do|always) )*"
)
_CLAUSE = r"(?:^|(?<=[,;:–—-] )|(?<=\bso )|(?<=\band )|(?<=\bbtw )|(?<=\bok ))"
_LATER = r"(?: about me| for (?:later|next time|the future|future \w+)| going forward| from now on)"
_TO_MEMORY = r"(?:save|store|add|commit|put|keep) (?:this |that |it )?(?:in)?to (?:your )?memory"
_REMEMBER = r"(?:remember|memori[sz]e|make a note(?: of)?)"
_BEFORE = re.compile(
    rf"(?i){_CLAUSE}{_ASK}(?:"
    rf"{_REMEMBER}(?: this| these(?: things)?| it| the following)?{_LATER}?"
    r"(?:,? please)?(?::| [–—-] )"
    rf"|{_REMEMBER}{_LATER}?(?: that(?! one\b)(?= \S+ \S)|,?(?= (?:I|im|my|our)\b))"
    rf"|{_TO_MEMORY}(?: that\b|[:,]| [–—-])"
    r"|(?:(?:don['’]?t|do not|never) forget|(?:keep|bear) in mind)(?: that)?(?= (?:I|im|my)\b)"
    r")\s*"
)
_BEFORE_ABROAD = re.compile(
    r"(?i)^(?:(?:请|請|请你|帮我|麻烦你)?(?:记住|記住|记一下|记下|牢记)(?![了吗嗎])|覚えて(?:おいて)?(?:ください|ね)?(?=[:：、。])"
    r"|기억해\s?(?:줘|주세요|둬)?(?=[:,.])|(?:(?:bitte|por favor|per favore|s['’]il \w+ pla[iî]t"
    r"|пожалуйста|lütfen|proszę),? )?(?:merke? dir|merken sie sich|denk daran|vergiss nicht"
    r"|souviens-toi|souvenez-vous|rappelle-toi|retiens|retenez|n['’]oubliez? pas|recuerd[ae]"
    r"|acuérdate de|no olvides|ten en cuenta|lembr[ea](?:-se|-te)?(?: de)?|ricorda(?:ti)?|onthoud?"
    r"|kom ihåg|husk|muista|zapamiętaj|pamiętaj|zapamatuj si|запомни(?:те)?|запам['’]ятай|unutma"
    r"|hatırla|aklında tut|ingat(?:lah)?|hãy nhớ|θυμήσου|تذكر|זכור"
    r"|याद रख\w*[ाें]*)(?!\w)(?: bitte)?"
    r"(?:,? (?:dass|que|che|dat|att|at|että|że|že|что|що|ki|bahwa|rằng|ότι|أن|कि)(?!\w)| qu['’])?)"
    r"[\s:：,，、。]*"
)
_AFTER = re.compile(
    rf"(?i)(?:(?:^|[,;–—-] ?| (?=so |and |please ))(?:so |and )?{_ASK}"
    rf"(?:(?:remember|memori[sz]e) (?:that|this|it)|make a note of (?:that|it|this)|{_TO_MEMORY})"
    rf"(?:,? please|{_LATER})?"
    r"|(?:こと)?[をと、 ]?覚えて(?:おいて)?(?:ください|ね)?|[，, ]?[请請]?[记記]住"
    r"|\s기억해\s?(?:줘|주세요|둬)?|,? (?:bunu )?(?:unutma|hatırla))[.!。]*$"
)
_FORGET_ABROAD = re.compile(
    r"(?i)(?:[请請]?忘[记記掉了]|vergiss(?! nicht),?(?: dass)? |oublie(?: que)? |забудь,?(?: что)? "
    r"|(?:olvida|esquece|esqueça|dimentica|vergeet(?! niet))(?: que| che| dat)? )(.+?)[.!。]*"
)
# A bare "forget it" only gives up on the task, and a bare "delete it" may mean a file.
_FORGET_THAT = re.compile(
    r"(?i)(?:^|[,;:–—-] ?| (?=so |and ))(?:so |and |actually,? )*"
    r"(?:(?:(?:you can|(?:can|could) you|please) )+forget (?:about |all )?(?:it|that)"
    r"|(?:please )?forget (?:(?:that )?I (?:ever |just )?(?:said|told you|mentioned) (?:it|that)"
    r"|what I just (?:said|told you))|(?:you can |please )*(?:remove|delete|erase|drop) "
    r"(?:that (?:memory|note|fact)|(?:it|that) from (?:your )?(?:memory|notes)))"
    r"(?: now|,? please)?[.!?]*$"
)
_AGREES = re.compile(
    r"(?i)(?:(?:yes|yeah|yep|yup|ok(?:ay)?|right|correct|exactly|perfect|great|good|nice|thanks"
    r"|that['’]?s|that is|you['’]?re|it|all|true|sounds|looks)\b\W*)+"
)
_LONGEST_REQUEST = 80


class Request(NamedTuple):
    """A request to remember `words`, or else the sentences `after` it, or else the one before."""

    words: Span | None
    after: bool = False


def to_remember(text: str, sentence: Span) -> Request | None:
    start, end = sentence
    said = text[start:end]
    if lead := _BEFORE_ABROAD.match(said) or _BEFORE.search(said):
        if any(map(str.isalnum, said[lead.end() :])):
            is_question = said.endswith("?") and not re.match(r"(?i)\w+ you ", lead[0])
            words = (start + lead.end(), start + len(said.rstrip("?")))
            return None if is_question and "," not in said[lead.end() :] else Request(words)
        return Request(None, after=said.endswith((":", "：")) or not start)
    if tail := _AFTER.search(said, max(0, len(said) - _LONGEST_REQUEST)):
        return Request((start, start + tail.start()) if tail.start() else None)
    if (agreement := _AGREES.match(said)) and _AFTER.fullmatch(said[agreement.end() :]):
        return Request((start, start + agreement.end()))
    return None


def only_agrees(words: str) -> bool:
    """Whether the words do no more than agree: "yes, that's right"."""
    return bool(_AGREES.fullmatch(words))


def to_forget_abroad(sentence: str) -> str | None:
    """The words that a sentence in another language asks us to forget, if it does."""
    request = _FORGET_ABROAD.fullmatch(sentence)
    return request[1] if request else None


def forget_that(sentence: str) -> int | None:
    """Where a closing "please forget that" begins. It means whatever was said before it."""
    request = _FORGET_THAT.search(sentence, max(0, len(sentence) - _LONGEST_REQUEST))
    return request.start() if request else None
