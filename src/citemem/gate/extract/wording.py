"""Making words that were cut from a turn stand alone."""

import re

_RELATIVE = re.compile(
    r"(?i)\b(?:my|our|(?:I|we)(?: have|['’]ve got| got| adopted) an?) (?:[\w-]+ ){0,3}?"
    r"(wife|husband|partner|(?:girl|boy)?friend|son|daughter|baby|mother|m[uo]m|father|dad|sister"
    r"|brother|grand\w+|aunt|uncle|cousin|niece|nephew|boss|manager|dog|cat|puppy|kitten)\b"
)
_HE_OR_SHE = re.compile(r"(?i)(?:(?P<owns>his|her)|s?he(?P<is>['’]s)?) ")
_POINTS_BACK = re.compile(
    r"(?i)(?:s?he|his|her|they|their|it|its|which|who|thats?"
    r"|this(?= is\b| should\b)|you(?:['’]re| are)(?= \w+ing))\b"
)
_POINTS_AT = re.compile(
    r"(?i)\b(?:use|using|do|in|with|of|for|to) (?:that|those)\b(?! (?:I|we|you|it|the|who)\b)"
)
_HAS_SUBJECT = re.compile(r"(?i:i|im|ive|my|we|our|the|always|never)\b|[A-Z]")
_AS = re.compile(r"(?i)\b(?:as|being) $")
_COMMON_OPENING = re.compile(r"(?:i|im|ive|my|we|our|the|always|never|use|do|don|keep|call)\b")
_ASSISTANTS_LEAD = re.compile(
    r"(?i)^(?:(?:so|ok(?:ay)?|got it|right|then|noted|understood|great|(?:just )?to "
    r"(?:confirm|recap|summari[sz]e)|(?:it )?(?:looks|sounds|seems) like)\b[\s,:.!–—-]*)+"
    r"|[,–—-]+ ?(?:right|correct|yes|is that (?:right|correct))\?$"
)
_OTHER_PERSON = {
    "you are": "I am",
    "you're": "I'm",
    "you were": "I was",
    "your": "my",
    "yours": "mine",
    "you": "I",
    "i am": "you are",
    "i'm": "you're",
    "i was": "you were",
    "my": "your",
    "me": "you",
    "i": "you",
}
_PERSON = re.compile(
    r"\b(?P<to>(?i:to|for|with|from|at|by|on) )?"
    r"([Yy]ou(?: are|'re| were|rs?)?|I(?: am|'m| was|(?=[ '][a-z]))|[Mm]y|me)\b(?![/-])"
)


def standing_alone(words: str, before: str) -> str | None:
    """The words with their subject, or None if they lean on something that is not known."""
    if pronoun := _HE_OR_SHE.match(words):
        people = {person.lower() for person in _RELATIVE.findall(before[-300:])}
        if len(people) == 1:
            link = "'s" if pronoun["owns"] else " is" if pronoun["is"] else ""
            return f"my {people.pop()}{link} {words[pronoun.end() :]}"
    if _POINTS_BACK.match(words):
        return None
    if words.startswith(("a ", "an ", "someone ")) and _AS.search(before[-8:]):
        return f"I'm {words}"
    return re.sub(r"(?i)^(?:as|being) (?=(?:an?|someone) [^,]*$)", "I'm ", words)


def leans_on_context(words: str) -> bool:
    """Whether the words point at something that only the conversation shows: "use that format"."""
    return bool(_POINTS_AT.search(words))


def shares_subject(gap: str, words: str) -> bool:
    """Whether words only go on from those before: "…and work at Stripe"."""
    return gap.strip(" ,") in ("", "and", "but", "so", "or") and not _HAS_SUBJECT.match(words)


def tidy(words: str) -> str:
    """Put the words on one line, and capitalise a common first word. "pnpm" keeps its case."""
    words = " ".join(words.split())
    return words[0].upper() + words[1:] if _COMMON_OPENING.match(words) else words


def in_users_voice(sentence: str) -> str:
    """Turn the assistant's "So your flight is at six, right?" into "my flight is at six".

    The assistant's own "I" becomes "you", so that what it promised is not told of the user.
    """

    def turned(found: re.Match[str]) -> str:
        word = _OTHER_PERSON[found[2].lower()]
        return (found["to"] or "") + ("me" if found["to"] and word == "I" else word)

    plain = sentence.replace("’", "'").replace("**", "")
    return _PERSON.sub(turned, _ASSISTANTS_LEAD.sub("", plain))
