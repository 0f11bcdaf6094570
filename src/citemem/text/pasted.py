"""Finding other people's words that no quotation mark sets apart.

The text comes with NULs over what is already known to be foreign, such as code and quotations.
"""

import re
from collections.abc import Iterator

from citemem.text.sentences import sentences
from citemem.text.words import Span

_DOCUMENT = (
    r"(?:e-?mails?|mail|messages?|msg|texts?|letters?|bio(?:graphy)?|profile|posts?|tweets?"
    r"|reviews?"
    r"|articles?|essays?|paragraphs?|sentences?|passages?|excerpts?|extract|drafts?|notes"
    r"|transcripts?"
    r"|documents?|docs?|page|story|poem|lyrics|comments?|thread|ticket|issue|report|cv|r[eé]sum[eé]"
    r"|listing|ad|advert|quote|speech|script|dialogue|monologue|logs?|output|error|snippet|code"
    r"|readme|prompt|template|samples?|examples?|entry|reply|response|feedback|testimonial|blurb"
    r"|intro(?:duction)?|caption|statement|application|dm|sms|voicemail|chat|chapter|newsletter)"
)
_WORK_ON_TEXT = (
    r"(?:translat\w+|proof-?read|re-?write|re-?phrase|re-?word|paraphrase|summari[sz]e|edit|polish"
    r"|shorten|critique|classify|transcribe|spell-?check|grammar|typos|sentiment|tl;?dr"
    r"|übersetze?\w*|tradui\w+|traduc\w+|traduz\w*|переведи\w*)"
)
_SAYS = (
    r"(?:says?|said|saying|wr[io]tes?|written|sent|texted|posted|replied|reads|asks|asked"
    r"|told (?:me|us)|tells (?:me|us)|emailed|messaged|commented|tweeted|goes)"
)
_LEAD_IN = re.compile(
    rf"(?i)\b(?:{_WORK_ON_TEXT}|{_SAYS}|{_DOCUMENT}|(?:start|begin|open)(?:ing|s)? with|complete"
    rf"|pasted?|pasting|copied|forwarded|fwd"
    r"|(?:fix|check|correct|improve|read|explain|analy[sz]e|rate|grade|continue|make|at|of|to|on"
    r"|is|does|got|found|received|turn|put|convert|format|tidy|clean|tighten)(?: up)?"
    r" (?:this|these|the following)|(?:in|into|to) (?-i:[A-Z])\w+(?:ish|an|ese|ch))\b"
    r"|翻译|翻譯|翻訳|润色|总结|邮件"
)
_POINTS_ON = re.compile(
    rf"(?i)\b(?:(?:this|these|following|here['’]?s|here (?:is|are)|below is)(?: [\w'’-]+){{0,4}}"
    rf" {_DOCUMENT}|{_DOCUMENT} (?:is )?below|the following"
    rf"|{_WORK_ON_TEXT}(?: this| it|\W*$| (?:in)?to )"
    r"|(?:sent|wrote|got|received|found|forwarded)(?: me| us)? this"
    r"|what \w+(?: \w+)? (?:wrote|sent))"
)
_ASKS_ABOUT_THIS = re.compile(
    r"(?i)\b(?:make|does|is|fix|check|improve|read|tidy|clean|rate|of|on|at|to|about|with) this"
    r"(?: (?:sound|read|more|less|\w+er|ok|okay|up|for me|please)\b|\W*$)"
)
_FOLLOWS_AT_ONCE = re.compile(
    rf"(?i)here|below|.*\b(?:following|below|{_WORK_ON_TEXT} this(?: for me| please"
    rf"| (?:in)?to \w+)?)\W*$"
)
_THEIR_TEXT = re.compile(
    rf"(?i)\b{_WORK_ON_TEXT} (?:his|her|their|my \w+['’]s) (?:\w+ )?{_DOCUMENT}"
)
_POINTS_BACK = re.compile(
    rf"(?i)\b(?:the above|{_DOCUMENT} above"
    rf"|{_WORK_ON_TEXT} (?:this|that|it)(?:\W*$| (?:in)?to | for)"
    r"|(?:reply|respond|say) to (?:this|that|him|her)(?: \w+)?\W*$)"
)
_ATTRIBUTES_BACK = re.compile(
    rf"(?i)(?:\^+|<-+|←) ?\w|(?:my|an?|the) (?:\w+ ){{1,2}}(?:wrote|posted|said) that\W*$"
    rf"|{_WORK_ON_TEXT} that(?:\W*$| (?:in)?to | for )"
    r"|(?:(?:that|the above)(?:['’]s| is| was)|is that) (?!why|because|when|how I|what I|all|it\b)"
    rf"(?:(?:(?!I |we )[\w'’-]+ ){{0,7}}(?:{_DOCUMENT}|opening|line|novel)\b"
    rf"|(?:what|how) (?:\w+ ){{1,3}}(?:{_SAYS}|put))"
)
_ABOUT_SELF = re.compile(
    r"(?i)\b(?:remember|memory|keep in mind|about (?:me|myself)|from now on|going forward|always"
    r"|never|rules?|preferences?|conventions?|correction|steps|procedure|whenever|every time"
    r"|for (?:the )?future|your notes|(?:as|like) I (?:said|told you)|I (?:like|prefer|love|hate)"
    r"|(?:for|in) (?:all|any|every)|when (?:you|I)|(?:is|s) how (?:I|we))\b"
)
_COLON = re.compile(r":(?=\s|\0)|：")
_ASIDE = re.compile(
    r"(?i)\n[ \t\r]{0,8}\n(?=(?:by the way|btw|for (?:context|reference)|fyi|unrelated|separately"
    r"|(?:also,? |and |please )*(?:remember|keep in mind) (?:that )?I|from now on)\b)"
)
_MAIL_START = re.compile(
    r"(?im)^(?:(?:from|subject):[ \t]|-{2,20} ?(?:forwarded|original) message"
    r"|begin forwarded message|on .{6,100} wrote:"
    r"|dear (?!claude|assistant|chatgpt)\w.{0,40},[ \t\r]*$)"
)
_GREETING = re.compile(
    r"(?im)^(?:hi|hello|hey|good \w+) (?!there|claude|chatgpt|assistant)\w[\w .]{0,30}[,!]"
)
_LATE_GREETING = re.compile(r"(?i)\n[ \t\r]{0,8}\n(?:hi|hello|hey|good (?:morning|afternoon))\b")
_SIGN_OFF = re.compile(
    r"(?im)^(?:(?:best|kind|warm)? ?(?:regards|wishes)|best|sincerely|cheers|thanks|yours \w+"
    r"|love),\s{1,4}\w[\w .]{0,30}\r?$"
)
_CHAT_LINE = re.compile(r"(?m)^(?:\[[^\]\n]{1,30}\] ?)?([A-Z][\w.]{0,20}(?: [A-Z]\w{0,20})?): .*")
_LABEL = re.compile(
    r"(?i)note|also|context|background|update|correction|remember|reminder|important|fyi|btw|ps"
    r"|p\.s\.|edit|rule|decision|preference|question|task|goal|todo|name|job|diet|location|me"
    r"|work|home|family|health|style|allergies|hobbies|stack|first|second|third"
)
_FIRST_PERSON = re.compile(r"\b(?:I|[Mm]y|[Ww]e)\b")
_REPORTED = re.compile(
    rf"(?i)(?<!\bI )(?<!\bwe )(?<!\bI've )(?<!\bas )(?<!\bto )(?<!\bshould )(?<!\bthat )"
    r"(?<!\bI would )(?<!\bI'd )"
    rf"\b(?:{_SAYS}|claims?|insists?"
    r"|claimed|insisted|thinks|assume[sd]|believe[sd]|announce[sd]|declare[sd]|state[sd]|lists"
    r"|shout(?:s|ed)|yell(?:s|ed)|whisper(?:s|ed)|jok(?:es|ed)|sings|sang|brag(?:s|ged)"
    r"|swears|swore|conclude[sd]|guess(?:es|ed)|reckon(?:s|ed)|suspects|implie[sd]|alleges"
    r"|(?:people|they) (?:\w+ )?(?:think|assume)|(?:was|is) like|puts? it|rumou?r has it"
    r"|(?:his|her|their|\w+['’]s) (?:\w+ )?(?:words|motto|answer|reply|line) (?:is|was|were)"
    r"|how (?:do|would|can) (?:you|I) (?:say|write)|translate)"
    r",? (?:that )?(?=(?:I|my|we)\b)"
)
_OWN_AGAIN = re.compile(r"(?i),? but (?=I\b|actually\b)|;")


def pasted_spans(text: str) -> Iterator[Span]:
    """Find mail, chat logs, reported speech and whatever a lead-in hands over to be worked on."""
    yield from _mail(text)
    yield from _chat_log(text)
    spans = sentences(text)
    yield from _after_lead_ins(text, spans)
    yield from _before_request(text, spans)
    for start, end in spans:
        if report := _REPORTED.search(text, start, end):
            own = _OWN_AGAIN.search(text, report.end(), end)
            yield report.end(), own.start() if own else end


def _until_aside(text: str, start: int) -> int:
    """Where a paste ends: at the user's next plain aside, or else at the end of the text."""
    aside = _ASIDE.search(text, start)
    return aside.start() if aside else len(text)


def _mail(text: str) -> Iterator[Span]:
    if opening := _MAIL_START.search(text):
        yield opening.start(), _until_aside(text, opening.end())
    # A greeting in a later paragraph opens a pasted letter.
    if (late := _LATE_GREETING.search(text)) and text[: late.start()].strip():
        yield late.start(), _until_aside(text, late.end())
    if greeting := _GREETING.search(text):
        closings = list(_SIGN_OFF.finditer(text, greeting.end()))
        if closings:
            yield greeting.start(), closings[-1].end()


def _chat_log(text: str) -> Iterator[Span]:
    lines = [line for line in _CHAT_LINE.finditer(text) if not _LABEL.fullmatch(line[1])]
    if len(lines) > 1:
        yield from (line.span() for line in lines if _FIRST_PERSON.search(line[0]))


def _after_lead_ins(text: str, spans: list[Span]) -> Iterator[Span]:
    done = 0
    for start, end in spans:
        handover = _handover(text, start, end) if start >= done else None
        # A quotation or code block straight after the lead-in is all that was handed over.
        if handover is not None and not text[handover : handover + 20].lstrip().startswith("\0"):
            done = _until_aside(text, handover)
            yield handover, done


def _handover(text: str, start: int, end: int) -> int | None:
    """Where the pasted text begins, if this sentence introduces one."""
    for colon in _COLON.finditer(text, start, min(end + 1, start + 400)):
        lead = text[start : colon.start()]
        if _LEAD_IN.search(lead) and not _ABOUT_SELF.search(lead):
            return colon.end()
    lead = text[start:end]
    if len(lead) > 400 or _ABOUT_SELF.search(lead):
        return None
    if _THEIR_TEXT.search(lead):
        return end
    ends_line = text[end : end + 4].lstrip(" \t").startswith(("\n", "\r"))
    if ends_line and (_POINTS_ON.search(lead) or _ASKS_ABOUT_THIS.search(lead)):
        return end
    return end if _POINTS_ON.search(lead) and _FOLLOWS_AT_ONCE.match(lead) else None


def _before_request(text: str, spans: list[Span]) -> Iterator[Span]:
    """Find a paste that comes first, with a request such as "translate the above" under it."""
    if len(spans) > 1 and "\0" not in text:
        for start, end in spans[1:][-2:]:
            if _ATTRIBUTES_BACK.match(text[start : min(end, start + 400)]):
                yield 0, start
        start, end = spans[-1]
        paragraph = text.rfind("\n", 0, start)
        if paragraph > 0 and _POINTS_BACK.search(text[start : min(end, start + 400)]):
            yield 0, paragraph
