"""Putting a claim into the first person, as the user would have said it."""

import re

_ADVERB = r"(?:\w{2,}(?<![mp]i)(?<!p)ly|always|never|often|sometimes|still|also|now|just|no longer)"
_MODAL = r"(?:can|cannot|could|will|won|would|may|might|did|had|was)(?:n?['’]t)?"
_IRREGULAR = {"is": "am", "has": "have", "does": "do", "goes": "go", "was": "was"}
_IRREGULAR |= {"isn't": "am not", "hasn't": "haven't", "doesn't": "don't"}
# Without a subject, "Works at Acme" looks like "Backups at night". These words are taken for verbs.
_VERB = (
    r"(?:(?:is|has|does)(?:n['’]t)?|goes|studies|tries|teaches|wishes|(?:want|prefer|like|love"
    r"|enjoy|dislike|hate|avoid|need|expect|live|work|use|own|take|play|get|run|keep|find|drink"
    r"|eat|think|believe|feel|value|plan|hope|intend|wear|pay|speak|drive|write|read|make|know)s)"
)
_NOUN_GOES_ON = r"(?! (?:is|are|was|were|has|have|must|should|will|can|may|do|does|of)\b)"
_OBJECT = r"(?:an?|the|their|his|her)\b"
_NO_SUBJECT = re.compile(
    rf"(?i)(?:{_ADVERB} )*(?:(?:{_MODAL}|is|has)(?![\w'’-])(?! \d)"
    rf"|{_VERB}(?![\w'’-]){_NOUN_GOES_ON}"
    rf"|\w+[^\Wsui]s {_OBJECT}|\w+ed (?:{_OBJECT}|(?:to|in|at|from|for|with|as)\b))"
)
_FINITE = rf"(?:{_ADVERB} )*(?:{_MODAL}|should|must|\w*(?:[^\Wsu]s|ed|n['’]t))\b"
_AFTER_I = re.compile(rf"\b(I (?:{_ADVERB} )*)([a-z]+(?:s|n['’]t))\b")
_SECOND_VERB = re.compile(rf"((?:,| and| but) (?:{_ADVERB} )*)({_VERB})\b{_NOUN_GOES_ON}")
_POSSESSIVE = re.compile(r"\b(?:their|his|her(?= (?!(?:to|and|an?|the|for|in|with)\b)\w))\b")


def first_person(claim: str, speaker: str = "") -> str:
    """Turn "The user lives in Oslo", "Lives in Oslo" or "Ines lives in Oslo" into "I live in Oslo".

    `speaker` is the user's name, if it is known. A claim that is in the first person already, or
    is about something else, comes back as it is.
    """
    text = " ".join(claim.split())
    user = rf"(?i:\bthe user\b|^user(?=['’]s| {_FINITE}{_NOUN_GOES_ON}))"
    if names := speaker.split():
        either = "|".join(map(re.escape, (" ".join(names), names[0])))
        user += rf"|(?<!called )(?<!named )(?<!name is )(?<!\w)(?:{either})(?!\w)"
    if not re.search(user, text) and not lacks_subject(text):
        return text
    if lacks_subject(text) and not re.match(user, text):
        if text.endswith("?"):
            return text
        text = f"the user {text[0].lower()}{text[1:]}"
    text = re.sub(rf"(?:{user})['’]s\b", "my", text)
    text = re.sub(rf"^(?:{user})(?= )|(?:{user})(?= {_FINITE})", "I", text)
    text = re.sub(user, "me", text)
    text = re.sub(r"\bthe (?:assistant|agent)\b(?!['’])", "you", text)
    text = _AFTER_I.sub(_agreeing, text)
    if text.startswith("I "):
        text = _SECOND_VERB.sub(_agreeing, text)
        text = re.sub(r"\b(?:him|her|them)sel(?:f|ves)\b", "myself", text)
        # A second pronoun is someone else's: "drives his wife to her office".
        if own := _POSSESSIVE.search(text):
            text = _POSSESSIVE.sub(lambda found: "my" if found[0] == own[0] else found[0], text)
    return text[0].upper() + text[1:]


def lacks_subject(claim: str) -> bool:
    """Whether a claim starts at its verb, as "Lives in Oslo" does."""
    return bool(_NO_SUBJECT.match(claim))


def _agreeing(found: re.Match[str]) -> str:
    """The match with its verb in the form that follows "I"."""
    verb = found[2].replace("’", "'")
    plain = re.sub(r"(?<=\w\w)ies$", "y", verb)
    plain = re.sub(r"(?:(?<=ch|sh|ss|zz)|(?<=x))es$|(?<![su])s$", "", plain)
    return found[1] + _IRREGULAR.get(verb, plain)
