"""Finding what the user asked us not to keep: a message off the record, or a private part of one.

Hooks call this on every turn, so nothing is compiled or imported until a cue is in the text.
"""

import re
from collections.abc import Iterator

from citemem.quick_typing import Literal
from citemem.text.secrets import REDACTED
from citemem.text.words import Span, normalise
from citemem.text.work_talk import is_work_talk

Reach = Literal["previous", "this", "next", "onwards"]
"""Which messages a request covers, besides the one that makes it."""

NOTICE = "Off the record: "
"""How each notice begins that tells the user of words which were left out."""

# Cues and the hint read normalised text, and must let through all that a request's pattern fits.
_WHOLE_CUES = (
    *("between us", "between you", "between the two", "between our"),
    *("your memory", "term memory", "to memory", "out of memory"),
)
_LEADS_OF_CUES = {
    "record": ("off", "not for"),
    **dict.fromkeys(("private", "confidential"), ("this ", "it ", "that ")),
}
_KEEPING_CUES = ("rememb", "memor", "sav", "stor", "record", "log", "keep", "retain", "a note")
_NEGATIONS = ("not ", "n't", "dont", "dnt", "snt", "tnt", "never", "no need")
_OTHER_CUES = (
    *(" nicht", "protokoll", "unter uns", " pas ", "entre no", "recuerdes", "guardes", "registro"),
    *("não ", " questo", " niet", "не ", "记", "記", "保存", "オフレコ", "覚え"),
    "기억",
)
_RESUMING_CUES = ("on the record", "on record", "you can remember", "you can start remember")
_HINT = (
    r"(?:off|not for)[ -]+(?:the[ -]+)?record|between (?:us|you|the two|our)"
    r"|(?:not|n'?t|never|no need)\b(?:[^.]{0,24}(?:rememb|memor|sav|stor|record|log|keep|retain"
    r"|a note)|[^.]{0,90}(?:your|term|to) memory)"
    r"|(?:this|it|that)(?: is)? (?:private|confidential)|out of (?:your )?memory"
)

# The patterns below read one normalised sentence.
_FILLER = (
    r"(?:(?:ok(?:ay)?|so|but|and|also|oh|well|now|btw|hey|actually|just|please|pls|plz|kindly"
    r"|strictly|totally|completely|entirely|speaking|fyi|honestly|all|still|definitely) )*"
)
_CLAUSE = rf"(?:^|[,;:(\[*_…]|\.\.|- |--)\W*{_FILLER}"
# "That I live in Oslo" names a fact to forget, so a subject after "that" ends no clause.
_CLAUSE_ENDS = (
    r"(?= ?(?:[^\w\s']|_|$)|(?<!that) (?:i|i'?m|i'?ve|my|we|our|he|she|they|his|her|here|now"
    r"|the(?! way| same| next))\b| (?:but|because|please|pls|ok(?:ay)?|though|thanks"
    r"|for (?:now|later)|anywhere|at all|either|lol|from now)\b)"
)
# A name and its verb begin a clause, though no comma was typed: "…this Jonas has a problem".
_BEFORE_A_NAME = r"\b(this|us|me)(?=\s+[A-Z][a-z]+\s+(?:is|has|had|got|will|\w+(?:s|ed))\s+\w)"
_TITLE = r"(?<=\w )Off [Tt]he Record\b"
_OUR_TALK = (
    r"(?:(?:this|my|our|the(?= next| last)) (?:(?:next|last|previous|whole|entire) )?"
    r"(?:conversation|chat)|(?:the )?rest of (?:this|the|our) (?:conversation|chat)"
    r"|(?:what|anything|everything) (?:i(?:'?m| am|'ll| will|'ve| have)? (?:about to |going to "
    r"|gonna |just )?(?:say|said|tell you|told you|share|shared)(?: next| now| here)?|follows"
    r"|comes next))"
)
_THIS = (
    r"(?:(?:this|my|the(?= next| last)) (?:(?:next|last|previous|whole|entire) )?"
    r"(?:message|bit|part|thing|info(?:rmation)?)|(?:(?:any|all) (?:of )?)?this(?: one)?)"
)
_SPEECH = rf"(?:{_OUR_TALK}|{_THIS}|the following|that|it)"
_OFF = r"(?:off[ -](?:the[ -])?record|not for the record)"
# The words that make "off the record" an adjective, or the subject that is talked about.
_NOT_A_TERM = (
    r"(?! (?:(?:conversation|chat|talk|discussion|interview|briefing|meeting|remark|comment|quote"
    r"|statement|source|messag(?:e|ing)|mode|player|label|book|pace|time|rule|mean(?:ing|t)?"
    r"|definition)s?|vs|versus|or|(?:is|was|has) (?:an?|the|not|when|what|my(?= fav)|\w+ed))\b)"
)
_DO_NOT = (
    r"(?:do not|don'?t|never|(?:there's )?no need to|you (?:do not|don'?t) (?:need|have) to"
    r"|you (?:must|should|need)(?: not|n'?t)|(?:can|could|would) you (?:please )?not"
    r"|i (?:do not|don'?t) want you to|i(?:'d| would) (?:rather|prefer)(?: that)? you "
    r"(?:did not|didn'?t|do not|don'?t|not))(?: ever)?"
)
_KEEP = r"(?:remember|memori[sz]e|save|store|record|log|keep|retain)"
_REFUSAL = rf"(?:{_CLAUSE}| (?:but|so|please) {_FILLER}){_DO_NOT} (?:{_KEEP},? (?:or )?)*"
_IN_MEMORY = r"(?:(?:in|into|to) (?:your (?:long-term )?|long-term )memory|to memory)"

_REQUESTS = (
    rf"{_CLAUSE}{_OFF}{_CLAUSE_ENDS}",
    rf"(?:^\W*|(?<!record), ){_FILLER}off (?:the )?record{_NOT_A_TERM}(?= \S+ \S)"
    r"(?!(?: \w+){2} means\b)",
    rf"^(?:\w+ ){{1,2}}{_OFF}(?=: \w)",
    rf"(?:{_CLAUSE}|\b(?:but|and|prefer|rather|if) )(?!it(?:'?s| is) between|(?<=and )it )"
    rf"{_SPEECH}(?:'?s| is| was| stay(?:s|ed)| remains| (?:should|must|has to|needs to|will) "
    rf"(?:be|stay|remain))? {_FILLER}"
    rf"(?:{_OFF}\b{_NOT_A_TERM}|between (?:us|you and me){_CLAUSE_ENDS})",
    rf"\b(?:keep|consider|treat) {_SPEECH} (?:as )?{_FILLER}(?:{_OFF}\b{_NOT_A_TERM}|(?:out of "
    rf"(?:your )?memory|between (?:us|ourselves|you and me|the two of us)){_CLAUSE_ENDS})",
    rf"(?:{_CLAUSE}|\b(?:let'?s|let me|we|we're|i|i'?m) (?:\w+ ){{0,2}})(?:go|going|talk|talking"
    rf"|speak|speaking|be|are|(?:tell|telling|ask|asking|say|saying|share|sharing)"
    rf"(?: you)?(?: this| something| a question)?) {_FILLER}{_OFF}"
    rf"(?: for (?:just )?(?:an?|one) \w+)?{_CLAUSE_ENDS}",
    rf"\bwe're {_FILLER}{_OFF}",
    rf"{_CLAUSE}between (?:you and me|(?:us|ourselves)(?!.*\band i\b)){_CLAUSE_ENDS}(?=[,:]? \w)"
    r"(?!.*\b(?:we|who|which|between)\b)",
    rf"\bjust between (?:you and me|us|ourselves){_CLAUSE_ENDS}(?=[,:]? \w)",
    rf"{_REFUSAL}(?:remember|memori[sz]e) (?:{_THIS}|the following|any of (?:it|that))"
    rf"{_CLAUSE_ENDS}",
    rf"(?:^\W*{_FILLER}|\bplease |\bbut ){_DO_NOT} (?:remember|memori[sz]e) that\W*$",
    rf"{_CLAUSE}{_SPEECH} (?:does|should|must)(?: not|n'?t) go {_IN_MEMORY}",
    rf"{_REFUSAL}{_KEEP} (?:{_OUR_TALK}{_CLAUSE_ENDS}|{_SPEECH} about me)",
    rf"{_REFUSAL}(?:{_KEEP}|put|add|commit) {_SPEECH} {_IN_MEMORY}",
)
_SPEAKS = r"(?:say|said|tell|told|speak|spoke|talk|ask|heard|interviewed|mean|word|phrase)\w*"
# These also fit a file or a variable, so they do not count in talk about work.
_LIKELY_REQUESTS = (
    rf"{_REFUSAL}(?:save|store|record) {_THIS}{_CLAUSE_ENDS}",
    rf"{_CLAUSE}this is (?:private|confidential) ?:(?! (?:how|why|what|can)\b)",
    rf"^(?=\w+ (?:is|are) (?!{_SPEAKS}|going|stay)\w+ing {_OFF}$)",
)
# These count only where the user also tells something about themselves.
_PERSONAL_REQUESTS = (
    rf"{_REFUSAL}(?:save|store|record|log|retain) (?:{_SPEECH}|any of it)(?: in memory)?"
    rf"{_CLAUSE_ENDS}",
    rf"{_REFUSAL}(?:keep|make a note of) {_THIS}{_CLAUSE_ENDS}",
    rf"(?:{_CLAUSE}|\bplease ){_DO_NOT} (?:remember|memori[sz]e) (?:it|that){_CLAUSE_ENDS}",
    rf"{_CLAUSE}keep (?:this|that|it) (?:private|confidential){_CLAUSE_ENDS}",
    rf"^(?=(?:i|my)\b(?!.*\b(?:{_SPEAKS}|was|were|not|(?:want|need|like|have) to)\b).* {_OFF}$)",
)
_ABOUT_THEMSELVES = rf"(?:{_CLAUSE}|\b(?:but|because|and|this|that) )(?:i|i'?m|i'?ve|my|we|our)\b"
# "Don't save this, just print it" goes on to say what to do with the thing instead.
_INSTEAD = r"\W+(?:(?:just|only) (?!between|so\b)\w+|(?!forget|keep)\w+ it\b)|.*\binstead\b"
# The message names something else that "it" or "this" may be: a version, or a thing that is made.
_A_THING = (
    r"\b(?:this one|another|version|copy|(?:ma[kd]e|making|creat\w+|wr[io]t\w+|buil[dt]\w*"
    r"|upload\w*|shar\w+|receiv\w+|get|attach\w*|past\w+|generat\w+) (?:an?|the|my|our) "
    r"(?!mistake))\b"
)
# "Hmm, don't remember this. Did I write it?" only leaves out its "I".
_OWN_LAPSE = (
    r"\W*(?:(?:hm+|huh|weird|odd|strange|funny)\b[^:]*don'?t remember th(?:is|at)\W*(?:[^:]*\?)?"
    r"|don'?t remember th(?:is|at)\W+(?:was|did|when|where|who|which)\b(?!.*\b(?:my|me)\b).*\?)$"
)
_REPORTED = r"\w\w(?<!\bwe) (?:said|says|told \w+|whispered|wr[io]tes?|reads)[,:]\W*$"
# "If it fails, don't save this" describes a program, unlike "if you don't mind".
_CONDITION = (
    r"\W*(?:if|when|whenever|unless) (?!you\b|possible|(?:it|that)(?:'s| is) |i (?:may|tell))"
)
_OTHER_LANGUAGES = (
    r"(?:^|[,;:.!?(] ?)(?:bitte |por favor,? |пожалуйста,? )?(?:(?:merke? dir das (?:bitte )?"
    r"nicht|das bleibt unter uns|unter uns gesagt|nicht fürs protokoll|entre nous|entre nosotros"
    r"|ne (?:retiens|mémorise) pas (?:ça|ceci|cela)|no recuerdes (?:esto|eso)|fuera de registro"
    r"|não lembre d?is[st]o|non ricordare questo|onthoud? d[ia]t niet|не запоминай это"
    r"|не для (?:протокола|записи))(?=\s*(?:[,.:;!–—-]|$))"
    # "Save" also fits a file, so it must introduce something, or end the message.
    r"|(?:speichere? das (?:bitte )?nicht|unter uns|n['’]enregistre pas (?:ça|ceci|cela)"
    r"|no guardes (?:esto|eso)|não (?:guarde|salve) is[st]o|non salvare questo|не сохраняй это)"
    r"(?=\s*(?::|[.!]?$|[,.] (?:ich|mein|aber|je|j['’]|mais|yo|mi|pero|eu|mas|ma|я|у меня|но)\b)))"
    r"|(?:不要|别|別)(?:(?:记住|記住)[这這](?:个|個|件事|条|句话|些)?(?=[，。：！,.:!]|$)"
    r"|(?:记录|記錄|保存)[这這](?:个|個|件事|条|句话|些)?(?=[：:]|[，。,]我|[。！]?$))"
    r"|オフレコ(?:で|だけど)(?!す?と)|これは(?:覚え|記憶し|保存し)ないで|(?:이건|이거) 기억하지 ?마"
)
_ASKS_TO_FORGET = rf"{_CLAUSE}(?:forget|stop remembering) (?!it\b|this\b|that\W*$|i (?:said|told))"
_ONWARDS = (
    r"\b(?:(?:let'?s|we|we're) (?:\w+ ){0,2}(?:go|going|talk|speak)|we(?:'re| are)) "
    r"(?:\w+ )?off\b|from (?:now|here)|(?:this|the|our) (?:\w+ )?(?:conversation|chat)\b|until i"
)
_AHEAD = r"about to|going to|gonna|\bnext\b|follow|something|question|:$"
_BEHIND = r"\b(?:that|that'?s|it|was|said|told|shared|last|previous)\b|(?:remember|save|store) this"
_RESUMES = (
    rf"(?:{_CLAUSE}|\b(?:we're|we are|i'?m|go|get|going) )(?:back on|on) (?:the )?record"
    rf"(?: again)?{_CLAUSE_ENDS}|\byou can (?:start )?remember(?:ing)? (?:things )?again"
)
_PLEASANTRIES = (
    r"\b(?:please|thanks|thank you|ok(?:ay)?|though|by the way|btw|sorry|oops|wait|actually|oh"
    r"|hey|can|could|may|you)\b"
)

_TAG = r"(?i)(?<!`)(?:<|&lt;)\s?(/?)\s?private\s?(?:>|&gt;)(?!`)"
_XML_FLAG = r"<private>(?:true|false)</private>"


def is_off_the_record(text: str) -> bool:
    """Whether the user asks, in their own words, that this message not be kept."""
    return off_the_record(text) is not None


def off_the_record(text: str) -> Reach | None:
    """How far the message's request not to be kept reaches, or None if it makes none.

    A request to forget a known fact is no such request: it must be stored for Dream to act on.
    """
    plain = normalise(text)
    if any(cue in plain for cue in _OTHER_CUES) and re.search(_OTHER_LANGUAGES, plain):
        return "this"
    if not _has_cue(plain) or not re.search(_HINT, plain):
        return None
    said = list(_own_sentences(text))
    whole = ". ".join(said)
    if re.match(_OWN_LAPSE, whole[:500]) and not _is_sensitive(whole):
        return None
    for sentence in said:
        if re.search(_HINT, sentence) and not re.match(_CONDITION, sentence):
            for request in _requests(sentence, said):
                lead_in = sentence[max(0, request.start() - 30) : request.start() + 1]
                if not re.search(_REPORTED, lead_in) or _is_sensitive(sentence[request.end() :]):
                    return _reach(request, said)
    return None


def _has_cue(plain: str) -> bool:
    """Whether `_HINT` may match. It spares most hooks the time that compiling it takes."""
    pairs = [*_LEADS_OF_CUES.items(), *((cue, _NEGATIONS) for cue in _KEEPING_CUES)]
    return any(cue in plain for cue in _WHOLE_CUES) or any(
        lead in before[-32:]
        for cue, leads in pairs
        for before in plain.split(cue)[:-1]
        for lead in leads
    )


def _requests(sentence: str, said: list[str]) -> Iterator[re.Match[str]]:
    yield from filter(None, (re.search(pattern, sentence) for pattern in _REQUESTS))
    patterns: tuple[str, ...] = _LIKELY_REQUESTS
    if any(re.search(_ABOUT_THEMSELVES, each) for each in said) and not any(
        re.search(_ASKS_TO_FORGET, each) for each in said
    ):
        patterns += _PERSONAL_REQUESTS
    for request in filter(None, (re.search(pattern, sentence) for pattern in patterns)):
        # What a colon or "but" introduces is the private matter, whatever its subject.
        following = sentence[request.end() :]
        introduces = re.match(r"(?: ?:|,? but) (?:i|i'?m|i'?ve|my|we|our)\b", following)
        if introduces or not (re.match(_INSTEAD, following) or _is_about_a_thing(said)):
            yield request


def _is_about_a_thing(said: list[str]) -> bool:
    whole = ". ".join(said)
    return is_work_talk(whole) or bool(re.search(_A_THING, whole) and not _is_sensitive(whole))


def _is_sensitive(text: str) -> bool:
    """A sensitive subject settles a doubtful request."""
    from citemem.text.rules import is_sensitive

    return is_sensitive(text)


def is_back_on_the_record(text: str) -> bool:
    plain = normalise(text)
    return any(cue in plain for cue in _RESUMING_CUES) and any(
        re.search(_RESUMES, sentence) for sentence in _own_sentences(text)
    )


def _own_sentences(text: str) -> Iterator[str]:
    from citemem.text.ownwords import own_spans
    from citemem.text.sentences import sentences

    for offset, limit in own_spans(text):
        part = re.sub(_BEFORE_A_NAME, r"\1,", re.sub(_TITLE, "Title", text[offset:limit]))
        yield from (normalise(part[start:end]) for start, end in sentences(part))


def _reach(request: re.Match[str], said: list[str]) -> Reach:
    """Which messages a request covers. If it stands alone, it must be about other messages."""
    sentence, words = request.string, request[0]
    if re.search(_ONWARDS, sentence[max(0, request.start() - 12) : request.end() + 12]):
        return "onwards"
    rest = re.sub(_PLEASANTRIES, "", " ".join(said).replace(words, " ", 1))
    if re.search(r"\w", rest):
        return "this"
    return "previous" if re.search(_BEHIND, words) and not re.search(_AHEAD, sentence) else "next"


def without_private(text: str) -> str:
    """The text with each part between `<private>` tags replaced by `[redacted]`."""
    if "private" not in text.lower():
        return text
    for start, end in reversed(_private_spans(text)):
        # The mark must not run into the next sentence, which would then be lost to Dream.
        stop = "." if re.match(r"[ \t]+[A-Z]", text[end : end + 9]) else ""
        text = text[:start] + REDACTED + stop + text[end:]
    return text


def private_parts(text: str) -> str:
    """What `without_private` takes out, a part to a line and without the tags."""
    return "\n".join(re.sub(_TAG, " ", text[start:end]) for start, end in _private_spans(text))


def _private_spans(text: str) -> list[Span]:
    spans: list[Span] = []
    opened: list[re.Match[str]] = []
    for tag in re.finditer(_TAG, text):
        if not tag[1]:
            opened.append(tag)
        elif opened:
            start = opened.pop().start()
            while spans and spans[-1][0] > start:
                spans.pop()
            if not re.fullmatch(_XML_FLAG, text[start : tag.end()]):
                spans.append((start, tag.end()))
    for tag in opened:
        if _opens_words(tag):
            return [*(span for span in spans if span[1] <= tag.start()), (tag.start(), len(text))]
    return spans


def _opens_words(tag: re.Match[str]) -> bool:
    """Whether a tag that is never closed begins private words. Logs use one as a placeholder."""
    before = tag.string[max(0, tag.start() - 20) : tag.start()].rstrip(" \t")
    after = tag.string[tag.end() : tag.end() + 8]
    return before[-1:] in ("", "\n", ".", "!", "?") or bool(re.match(r"\w| (?:I|[Mm]y)\b", after))
