"""Cutting a sentence where a new clause starts, so that a fact can leave the request around it."""

import re

from citemem.gate.statements.wording import any_of
from citemem.text.words import Span

TASK_VERB = any_of("""
    add adjust analy[sz]e build calculate change check compare convert create debug delete describe
    design draft edit explain find fix generate give help implement install let['’]?s list look make
    move open pick plan provide put read recommend refactor remove rename review rewrite run search
    send set show sort suggest summari[sz]e switch tell translate try update write book forget""")
STYLE_VERB = any_of("""
    use keep answer reply respond call address refer avoid stop be speak talk skip stick format
    prefer include leave default assume treat ask cite spell sign don['’]?t do_not always never""")
_ASKS = (
    r"(?:(?:what|how|where|why)(?:['’]?s)?\b(?! (?:I|we) )|which (?!is|are|was|means|makes|I\b"
    r"|has|[^?,]{1,200},[^?]{1,300}\.$)|any\b|got any"
    r"|(?:can|could|would|will|do|did|should|shall|have|are) (?:you|I|we)\b|(?:is|are) (?:there|it"
    r"|that|this)\b|does (?:it|that|this)\b|please\b|pls\b|thoughts\b)"
)
_SUBJECT = (
    r"(?:I|im|ive|we|my|our|it['’]?s|it is|she|he|they|this is"
    r"|that['’]s(?! (?:been )?(?:final|decided|settled)))\b"
)
_LINK = r"(?:(?:and|but|so|because|since|as|though|although|plus|also|then|now|btw|by the way),? )"
_BREAK = re.compile(
    r"(?i);\s+|\s[–—-]{1,2}\s|—|\s\((?=(?:I|my|we)\b)|\)\s|:\s(?=(?:I|my|we|our)\b)"
    r"|,\s(?=(?:is|are|does|do|did|can|could|will|would|should|who|when"
    r"|which \w+ \w+)\b[^,]{1,200}\?)"
    r"|,\s(?=(?:is|are|does|can) [^,.]{1,60}$)|\s(?=so (?:it['’]?s|it is|that['’]s) )"
    rf"|,\s+(?={_LINK}{{0,3}}(?:{_SUBJECT}|{_ASKS}|{TASK_VERB}|remember|from now on|call me|keep "
    r"|need |looking |(?:bear|keep)ing in mind|given |considering |when (?:should|can|do) "
    r"|going forward|\w+ing [^,]{1,40} now\b)"
    r"|everything['’]?s? |(?:so|but|because|btw|by the way) )"
    rf"|\s(?!and I (?:broke|split|are|were|both|have been)\b)(?=(?:and|but|so|because|btw"
    rf"|by the way) {_LINK}?(?:I\b|im\b|we\b|{_ASKS}|remember"
    rf"|the \w+ is)"
    r"|(?:and|but|because) (?:my|our) (?:\w+ ){1,3}(?:is|are|has|\w+s) "
    rf"|so (?:{TASK_VERB}|{STYLE_VERB}|no )|(?:since|as) I(?:['’]m| am| have| don)|and from now on"
    r"|and (?:need|want|was wondering|would like|am looking) "
    r"|(?:can|could) you\b|what should\b|how (?:do|can|should) I\b|any (?:ideas|tips|suggestions))"
)
_AND_OWNED = re.compile(r"(?i) and ((?:my|our)(?: \w+){2,4})")
_FRONTED = re.compile(
    r"(?i)"
    + any_of("""
        if when whenever unless for in on at after before during from going_forward due_to
        every each any(?:_)?time until while once with like unlike between these_days today
        because_of as_(?:of|for) starting outside tonight just_(?:for|this) this_(?:time|week)""")
)
_CONDITION = re.compile(r"(?i)^(?:if|when(?:ever)?|unless|until|(?:any|every|each) ?time)\b")
_OWN_CLAUSE = re.compile(r"(?i),\s+\w|^(?:for|in|on|at|every|from|these)\b.* (?:I|we) ")
_SHORT_QUESTION = re.compile(
    r"(?i)(?P<statement>(?:I|im|my|we|our)\b[^,?]{5,200}), "
    r"(?P<question>(?!(?:right|no|yes|correct|eh)\?|or |[a-z]+n['’]?t )[^,?]{1,80}\?)"
)
_SECOND_VERB = re.compile(
    r"(?i),? and (?=(?:now )?(?:live|work|drive|have|am|speak|use|own|study|love|like|prefer) )"
    r"|, (?=(?:live|work|drive|have|speak) )"
)


def clauses(text: str, start: int, end: int) -> list[Span]:
    """Split a sentence. An opening "when…" or "for…" stays with the clause that it governs."""
    found = []
    for cut in _BREAK.finditer(text, start, end):
        if _adds_a_thing(text, cut.start(), end):
            continue
        left = text[start : cut.start()]
        governs = _FRONTED.match(left) and not _OWN_CLAUSE.search(left)
        closes_own_bracket = cut[0][0] == ")" and "(" in left
        if left.strip() and not (governs and cut[0].strip() != ";") and not closes_own_bracket:
            found.append((start, cut.start()))
            start = cut.end()
    if tag := _SHORT_QUESTION.fullmatch(text, start, end):
        return [*found, tag.span("statement"), tag.span("question")]
    return [*found, (start, end)]


def _adds_a_thing(text: str, at: int, end: int) -> bool:
    """No clause starts at "and my tax records", as one does at "and my team uses"."""
    owned = _AND_OWNED.match(text, at, end)
    return bool(owned and not re.search(r"\w \w+ (?:is|are|has|\w+s) \w", owned[1]))


def is_governed(opening: str, rest: str) -> bool:
    """Whether the opening says when the rest holds: "whenever I ask for a recipe"."""
    return bool(_CONDITION.search(opening)) or (
        bool(_FRONTED.match(opening)) and not re.match(r"(?i)(?:I|my|we|our)\b", rest)
    )


def predicates(text: str, start: int, end: int) -> list[Span]:
    """Split "I live in Oslo and work at Acme". Parts after the first lack their subject."""
    found = []
    if re.match(r"(?i)I\b", text[start:end]):
        for cut in _SECOND_VERB.finditer(text, start, end):
            found.append((start, cut.start()))
            start = cut.end()
    return [*found, (start, end)]
