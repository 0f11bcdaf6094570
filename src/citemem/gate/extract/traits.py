"""Where a fact belongs and what kind it is. Word lists only: every `remember` comes here."""

import re
from dataclasses import dataclass

from citemem.text.words import normalise


@dataclass(frozen=True)
class Traits:
    target: str
    kind: str
    topic: str
    everywhere: bool
    """The words say that it holds in every project."""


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
    r"\b(?:to-?do|deadline|is due|follow up|still (?:need|have) to|needs? to|waiting "
    r"(?:for|on)|planning (?:to|a)|plans? to|evaluating|considering|i owe)\b"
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
_EVERYWHERE = re.compile(
    r"\b(?:any|every|all|whatever|whichever)(?: of)?(?: my| our| other)? "
    r"(?:repos?|repositor(?:y|ies)|projects?|codebases?)\b|\bacross (?:repos|projects)\b"
)
_HERE = re.compile(
    r"\b(?:this|our) (?:repo|repository|project|codebase)\b|^(?:always|never) .* here$"
)
_THIRD_PERSON = re.compile(r"(?:is|has|prefers|likes|loves|hates|dislikes|wants|works at|lives)\b")


def describe(
    text: str, *, in_project: bool = False, about_work: bool | None = None, is_open: bool = False
) -> Traits:
    """Whether a fact is about the person, the assistant's voice or the work, and its heading.

    `about_work` and `is_open` are the tagger's view, if it has read the words. Without it, whatever
    is said in a project stays there unless it shows that it is about the person.
    """
    folded = normalise(text)
    sequence = re.findall(r"[\w']+", folded) or [""]
    words = {form for word in sequence for form in (word, re.sub(r"(?<=\w\w)s$", "", word))}
    is_order = sequence[0] in _ORDERS
    kind = "open_loop" if is_open else _kind(folded, words, is_order)
    is_voice = "your name" in folded or (is_order and not words.isdisjoint(_VOICE | _OUTPUT))
    everywhere = bool(_EVERYWHERE.search(folded))
    if _HERE.search(folded) or about_work is None:
        about_work = _sounds_like_work(folded, words, in_project and not is_voice)
    if about_work:
        headings = {"decision": "Decisions", "preference": "Conventions", "open_loop": "Open loops"}
        topic = "Conventions" if words & {"always", "never"} else headings.get(kind, "Facts")
        return Traits("memory", kind, topic, everywhere)
    if is_voice:
        return Traits("soul", "preference", "Voice", everywhere)
    fallback = {"preference": "Preferences", "open_loop": "Open loops", "decision": "Decisions"}
    subject = _topic(words, len(_TOPICS)) if kind != "open_loop" else None
    return Traits("user", kind, subject or fallback.get(kind, "About"), everywhere)


def _sounds_like_work(folded: str, words: set[str], by_default: bool) -> bool:
    if _HERE.search(folded):
        return True
    if words & {"i", "i'm", "i've", "im", "my", "me", "user", "user's"}:
        return False
    if words & _PROJECT:
        return True
    is_ours = bool(words & {"we", "we're", "we've", "our"})
    is_personal = _THIRD_PERSON.match(folded) or not folded[:1].isascii()
    return (is_ours or (by_default and not is_personal)) and _topic(words, len(_TOPICS)) in _AT_WORK


def describes_speaker(text: str) -> bool:
    """Whether words tell of the one who says them, and ask nothing of the assistant."""
    return bool(re.match(r"(?i)(?:I|im|my)\b", text)) and not re.search(
        r"(?i)\b(?:your?|want|need|expect|should|must)\b", text
    )


def mentions_voice(text: str) -> bool:
    """Whether a text could be about how the assistant speaks."""
    words = {word.removesuffix("s") for word in re.findall(r"\w+", normalise(text))}
    return not words.isdisjoint(_VOICE | _OUTPUT | {"assistant", "style", "voice"})


def _kind(folded: str, words: set[str], is_order: bool) -> str:
    if re.search(r"\b(?:promised|remind me|no decision|n't decided|not decided)\b", folded):
        return "open_loop"
    if words & _DECIDING or re.search(r"\b(?:going|sticking|went) with\b", folded):
        return "decision"
    if is_order or words & _LIKING:
        return "preference"
    return "open_loop" if re.search(_OPEN, folded) else "fact"


def _topic(words: set[str], among_first: int) -> str | None:
    topics = list(_TOPICS.items())[:among_first]
    return next((topic for topic, cues in topics if not words.isdisjoint(cues.split())), None)
