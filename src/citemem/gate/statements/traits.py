"""Where a fact belongs and what kind it is. Word lists only: every `remember` comes here."""

import re
from dataclasses import dataclass

from citemem.text.words import normalise


@dataclass(frozen=True)
class Traits:
    target: str
    kind: str
    topic: str
    about_project: bool


def _words(words: str) -> frozenset[str]:
    return frozenset(words.split())


_VOICE = _words("""
    tone emoji apologise apologize apologising apologizing preamble disclaimer sarcasm sarcastic
    humour humor joke blunt polite friendly formal informal casual concise brief briefly terse
    verbose flatter flattery sugarcoat personality persona cheerful playful filler""")
_OUTPUT = _words("answer reply replie response respond explanation speak talk")
_ORDERS = _words("""
    always never use stop keep be answer reply respond don't dont do no please avoid speak talk you
    your from going when whenever for in if skip write give only""")
_PROJECT = _words("""
    repo repository codebase project monorepo branch branche commit pr ci staging production prod
    deploy deployment release migration database backend frontend api server endpoint schema test
    lint linter module package dependency dependencie pipeline microservice changelog""")
_LIKING = _words("""
    prefer preferred preference like love enjoy hate dislike avoid favourite favorite rather fan
    refuse despise loathe detest aversion stand want interested""")
_DECIDING = _words("decided decision agreed chose chosen settled opted standardised standardized")
_OPEN = (
    r"\b(?:to-?do|deadline|is due|follow up|remind me|still (?:need|have) to|needs? to|waiting "
    r"(?:for|on)|planning (?:to|a)|plans? to|evaluating)\b"
)
_TOPICS = {
    "Health": """allergic allergy allergie intolerant intolerance diabetic diabete asthma adhd
        medication diagnosed disease migraine pregnant blind deaf dyslexic arthritis coeliac celiac
        injury wheelchair anxiety therapy chronic phobia""",
    "People and pets": """wife husband partner girlfriend boyfriend son daughter kid child children
        baby mother mum mom father dad parent sister brother friend family married dog cat puppy pet
        niece nephew grandmother grandfather twin""",
    "Food and drink": """vegan vegetarian pescatarian eat drink food diet coffee tea alcohol meat
        spicy cook cooking restaurant cuisine halal kosher gluten dairy dishe""",
    "Language and formats": """
        spelling unit metric imperial celsius fahrenheit format language speak english fluent
        table bullet markdown""",
    "Routine": """weekly daily every morning evening weekend schedule monday tuesday wednesday
        thursday friday saturday sunday commute""",
    "Work and study": """work working job employer company colleague boss manager team career
        engineer developer nurse teacher student study studying degree university retired client""",
    "Tools": """
        editor vim emacs linux macos window laptop python typescript javascript rust code git
        shell terminal tab keyboard ide""",
    "About": "name call live living moved based born birthday old pronoun timezone hometown grew",
    "Interests": """
        hobby hobbie play music book read reading film movie show game gaming sport hiking
        running chess travel garden guitar piano yoga""",
}


_AT_WORK = (None, "Work and study", "Tools", "Routine", "Language and formats")


def describe(text: str) -> Traits:
    """Whether a fact is about the person, the assistant's voice or the work, and its heading."""
    folded = normalise(text)
    sequence = re.findall(r"[\w']+", folded) or [""]
    words = {form for word in sequence for form in (word, word.removesuffix("s"))}
    is_order = sequence[0] in _ORDERS
    is_personal = bool(words & {"i", "i'm", "i've", "my", "me", "user", "user's"})
    kind = _kind(folded, words, is_order)
    is_ours = bool(words & {"we", "we're", "we've", "our"}) and not _topic(words, 3)
    in_project = bool(words & _PROJECT) and (not is_personal or "this" in words)
    if in_project or (is_ours and _topic(words, len(_TOPICS)) in _AT_WORK):
        headings = {"decision": "Decisions", "preference": "Conventions", "open_loop": "Open loops"}
        topic = "Conventions" if words & {"always", "never"} else headings.get(kind, "Facts")
        return Traits("memory", kind, topic, True)
    if "your name" in folded or (is_order and words & (_VOICE | _OUTPUT)):
        return Traits("soul", "preference", "Voice", False)
    fallback = {"preference": "Preferences", "open_loop": "Open loops", "decision": "Decisions"}
    subject = _topic(words, len(_TOPICS)) if kind != "open_loop" else None
    return Traits("user", kind, subject or fallback.get(kind, "About"), False)


def mentions_voice(text: str) -> bool:
    """Whether a text could be about how the assistant speaks."""
    words = {word.removesuffix("s") for word in re.findall(r"\w+", normalise(text))}
    return not words.isdisjoint(_VOICE | _OUTPUT | {"assistant", "style", "voice"})


def _kind(folded: str, words: set[str], is_order: bool) -> str:
    if words & _DECIDING or re.search(r"\b(?:going|sticking|went) with\b", folded):
        return "decision"
    if is_order or words & _LIKING:
        return "preference"
    return "open_loop" if re.search(_OPEN, folded) else "fact"


def _topic(words: set[str], among_first: int) -> str | None:
    topics = list(_TOPICS.items())[:among_first]
    return next((topic for topic, cues in topics if not words.isdisjoint(cues.split())), None)
