"""The words around a statement that say how to take it: "remember that", "actually", "btw"."""

import re
from dataclasses import dataclass

from citemem.gate.statements.wording import any_of

_ASK = r"(?:(?:can|could|would|will) you |I(?: want| need|['’]d like| would like) you to )?"
_PLEASE = r"(?:(?:please|pls|also|just|do|always) )*"
_REMEMBER = re.compile(
    rf"(?i){_ASK}{_PLEASE}(?:"
    r"(?P<reminder>remember(?=,)|(?:don['’]?t|do not|never) forget|(?:keep|bear)(?:ing)? in mind)"
    r"(?! to\b)|(?:remember|memori[sz]e)"
    r"(?! (?:to|when|how|what|where|why|who|if|the time|me)\b)"
    r"|(?:make|take) a (?:mental )?note(?: of)?|note (?:to self|for later)(?: \w+){0,3}(?=:)"
    r"|(?:note|jot|write) (?:this |that |it )?down(?=:"
    r"| that)"
    r"|(?:save|store|add|commit|put|keep) (?:this |that |it )?(?:to|in|into) (?:your |long-term )*"
    r"(?:memory|notes)(?=[:,.]| that| [–—-]|$)|"
    r"(?:save|store|note|hold on to) (?:this|that)(?=:| for (?:later|the f))"
    r"|(?:note |just )?for (?:future reference|the future|next time|your (?:memory|notes|records))"
    r"|worth remembering|(?:log|file|record) (?:this|that) for later|just so you know for later"
    r"|(?:one |some|a )?thing (?:to|you should) (?:remember|know)(?: about me)?(?: is)?"
    r")(?: (?:this|these(?: things)?|it|the following)(?=\s*(?:[:,.!-]|$|for |about me)))?"
    r"(?: about me| for (?:later|next time|the future|future \w+)| going forward| from now on)?"
    r"(?:,? please)?(?: that\b)?(?!\w)[\s:,.!–—-]*"
)
_REMEMBER_ABROAD = re.compile(
    r"(?i)(?:(?:请|請|请你|帮我|麻烦你)?(?:记住|記住|记一下|记下|牢记)(?![了吗嗎])|覚えて(?:おいて)?(?:ください|ね)?(?=[:：、。])"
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
_REMEMBER_AFTER = re.compile(
    rf"(?i)(?:[\s,;–—-]+(?:so |and )?{_ASK}{_PLEASE}(?<!I )(?<!to )(?<!t )(?:remember (?:that|this"
    rf"|it)"
    r"|(?:keep|bear) (?:that|this|it) in mind|(?:don['’]?t|do not) forget(?: that| it| this)?"
    r"|make a note(?: of (?:that|it|this))?|for future reference)"
    r"(?: please| for (?:later|next time|the future))?"
    r"|(?:こと)?[をと、 ]?覚えて(?:おいて)?(?:ください|ね)?|[，, ]?[请請]?[记記]住"
    r"|\s기억해\s?(?:줘|주세요|둬)?"
    r"|,? (?:bunu )?(?:unutma|hatırla))[.!?。]*$"
)
_CORRECTS = re.compile(
    r"(?i)(?:(?:(?:a |one |quick |small |little )*(?:correction|new (?:address|job)|update"
    r"|typo(?: earlier)?)(?: for (?:your )?\w+)?"
    r"(?=\s*[:,.!–—-])|(?:please )?(?:update|correct|fix) (?:your|my) (?:memory|notes|records)"
    r"|actually|scratch that|strike that|on second thoughts?|change of plans?|oops|whoops"
    r"|my mistake|you(?: have| got|['’]ve got) (?:my|our) (?:\w+ ){1,3}wrong"
    r"|my bad|I (?:was wrong|misspoke|mistyped|made a mistake|meant(?! to)"
    r"|(?:have )?changed my mind)"
    r"(?: earlier| before)?|I['’]ve changed my mind|(?:that['’]?s|that is|you got that) (?:wrong"
    r"|not right|incorrect|outdated|out of date)|(?:it )?turns out(?: that)?|(?:no|wait|sorry)(?=,)"
    r"|(?:forget|ignore) (?:that|what I (?:said|told you))(?: earlier| before)?(?=\s*[,.;:–—-]))"
    r"(?!\w)|更正|纠正|訂正|korrektur|corrección)[\s:：,，;.!–—-]*"
)
_FILLER = re.compile(
    r"(?i)(?:"
    + any_of(r"""
        by_the_way btw fyi fwiw also and but plus oh ah um+ hmm+ anyways? ok okay yeah yep yes
        honestly personally basically frankly tbh well(?=,) so(?!_far) hi(?:_there)? hello hey
        thanks(?!_(?:for|to)) thank_you(?=[,!]) p\.?s
        for_(?:context|background|reference|the_record) just_so_you_know so_you_know
        just_(?=fyi) (?:just_a_)?heads[\s-]up to_be_(?:honest|clear)
        as_(?:I_(?:said|mentioned)|you_know)(?:_before|_earlier)? like_I_said
        please_note(?:_that)? note(?:_that|(?=:)) you_should_know(?:_that)?
        I_should_(?:mention|add|say)(?:_that)? (?:I_)?forgot_to_(?:mention|say)(?:_that)?
        did_I_mention(?:_that)? (?:good|big)_news(?=[:,!])
        (?:context|background|reminder|important|fun_fact|one_more_thing)(?=[:,]) however
        though (?:a_(?:bit|little)_)?about_me(?=:)
        (?:because|since|as|given(?:_that)?)(?=_(?:I|we|my|our)\b)
        considering(?:_that)?(?=_I\b)""")
    + r")[\s:,.!–—-]*|[\s\"“*_(,;:–—-]+"
)
_TRAILER = re.compile(
    r"(?i)(?:[\s,(]+(?:by the way|btw|fyi|though|lol|haha|thanks|thank you|just so you know"
    r"|(?<=, )(?:ok|okay|alright|got it|yeah)\?|if that (?:helps|matters)|for context"
    r"|for what it['’]s worth)\)?[.!]*|[\s,;:–—-]+)$"
)
_PERSONAL = re.compile(r"(?i)\b(?:I|im|my|me|we|our|always|never)\b|^$")
_POLITE = re.compile(rf"(?i){_ASK}(?:please |pls )?")
_LONGEST_TRAILER = 80


@dataclass(frozen=True)
class Framed:
    """A span with its framing words taken off."""

    start: int
    end: int
    explicit: bool = False
    correction: bool = False
    foreign: bool = False


def unframe(text: str, start: int, end: int) -> Framed:
    """Take lead-ins and afterthoughts off a span, noting what they said."""
    seen = set()
    while start < end and (lead := _lead_in(text, start, end)):
        # "Don't forget the semicolon" is about the task; "don't forget I'm vegan" is not.
        if not lead.groupdict().get("reminder") or _PERSONAL.search(text, lead.end(), end):
            seen.add(lead.re)
        start = lead.end()
    for pattern in (_REMEMBER_AFTER, _TRAILER):
        if tail := pattern.search(text, max(start, end - _LONGEST_TRAILER), end):
            seen.add(_REMEMBER_ABROAD if not tail[0].replace("’", "").isascii() else pattern)
            end = tail.start()
    for opening, closing in ('""', "“”", "()"):
        inner = text[start:end].rstrip(".")
        if inner.endswith(closing) and opening not in inner[:-1]:
            end = start + len(inner) - 1
    explicit = bool(seen & {_REMEMBER, _REMEMBER_ABROAD, _REMEMBER_AFTER})
    return Framed(start, end, explicit, _CORRECTS in seen, _REMEMBER_ABROAD in seen)


def _lead_in(text: str, start: int, end: int) -> re.Match[str] | None:
    patterns = (_REMEMBER, _REMEMBER_ABROAD, _CORRECTS, _FILLER)
    return next(filter(None, (pattern.match(text, start, end) for pattern in patterns)), None)


def points_back(sentence: str) -> bool:
    """Whether a bare request to remember means the sentence before it: "Keep that in mind."."""
    return not sentence.rstrip().endswith((":", "：")) and bool(
        _REMEMBER_AFTER.fullmatch(" " + sentence)
    )


def without_courtesy(clause: str) -> str:
    """ "Could you always answer in French?" as the instruction that it is."""
    polite = _POLITE.match(clause)
    return clause[polite.end() :].rstrip("?") if polite and polite[0] else clause
