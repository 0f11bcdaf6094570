"""A short answer joined to the assistant's question: "Where do you live?" "Izmir."."""

import re

from citemem.models import multilingual
from citemem.text.sentences import sentences

_YES = re.compile(
    r"(?i)(?:yes|yeah|yep|yup|correct|that['’]s right|I am|I do)"
    r"(?:,? (?:please|I am|I do|always|thanks|exactly))*[.!]*"
)
_NO_VALUE = re.compile(
    r"(?i)\?|\b(?:I|you|it|that|this|no|nope|not|none|nothing|nowhere|never|yes|yeah|ok|okay|sure"
    r"|why|what|maybe|guess|whatever|either|both|skip|pass|thanks|dunno|idk|hmm+|lol|private|secret"
    r"|depends|somewhere|anywhere|later|sorry|hi|hello|the|please|just)\b"
)
_YES_NO = (
    (
        r"(?:should|shall) I ((?:always|never) .+|.+ (?:from now on|going forward|by default))",
        r"\1",
    ),
    (r"(?:do you want|would you like) me to (always .+|.+ (?:from now on|by default))", r"\1"),
    (r"are you (.+)", r"I am \1"),
    (r"do you (?!want|need|mean|think|see)(.+)", r"I \1"),
)
_OPEN = (
    (r"(?:where|(?:which|what) \w+) do you live(?: in)?", "I live in {}"),
    (r"(?:where|(?:which|what) \w+) are you (?:based|located)(?: in)?", "I am based in {}"),
    (r"where are you from", "I am from {}"),
    (r"(?:where|who|(?:which|what) company) do you work(?: for| at)?", "I work at {}"),
    (r"what do you do(?: for (?:a living|work))?", "My job is {}"),
    (r"(?:what (?:should|shall|can|do) I call|how should I address) you", "Call me {}"),
    (r"how old are you", "I am {}"),
    (r"what(?:['’]s| is) your ([\w' -]+)", r"My \1 is {}"),
    (r"what are your ([\w' -]+)", r"My \1 are {}"),
    (r"(?:do you have )?any (allergies|dietary \w+|food allergies).*", r"My \1: {}"),
    (r"what are you (\w+ to)", r"I am \1 {}"),
    (r"(?:which|what) ([\w ]+?) are you in", r"My \1 is {}"),
    (r"how many (\w+) do you have", r"I have {} \1"),
    (
        r"(?:which|what)(?: [\w ]+?)? do you ((?:\w+ly )?(?:use|prefer|speak|drive|play))\b.*",
        r"I \1 {}",
    ),
    (r"do you prefer .+ or .+", "I prefer {}"),
)
_OPENER = r"(?i)(?:.*[,:–—] )?(?:and |so )?"
_LONGEST_ANSWER, _LONGEST_FIELD = 5, 80


def answered(previous: str, answer: str) -> str | None:
    """The claim that a bare answer makes, if the assistant ended on one plain question."""
    ending = previous[-400:]
    questions = [ending[a : b - 1] for a, b in sentences(ending) if ending[b - 1] in "?？؟"]
    if len(questions) != 1 or len(answer.split()) > _LONGEST_ANSWER:
        return None
    if multilingual.encoder_for(questions[0]):
        return _as_a_field(questions[0], answer)
    if _YES.fullmatch(answer):
        return None if " or " in questions[0] else _fill(_YES_NO, questions[0], "")
    if _NO_VALUE.search(answer):
        return None
    return _fill(_OPEN, questions[0], re.sub(r"(?i)^(?:in|at|from) ", "", answer).rstrip(".!"))


def _as_a_field(question: str, answer: str) -> str | None:
    """No grammar is known for other languages, so the two are kept as on a form: "Beruf: Koch"."""
    question, answer = question.rpartition("¿")[2], answer.rstrip(".!。！")
    is_brief = len(question.encode(errors="replace")) + len(answer) <= _LONGEST_FIELD
    if not is_brief or re.search(r"[?？؟,，、]", question + answer) or not answer:
        return None
    return f"{question}{'：' if question[-1:] >= '⺀' else ': '}{answer}"


def _fill(forms: tuple[tuple[str, str], ...], question: str, value: str) -> str | None:
    for pattern, form in forms:
        if asked := re.fullmatch(_OPENER + pattern, question):
            claim = re.sub(r"\byour\b", "my", asked.expand(form))
            return re.sub(r"\byou\b", "me", claim).replace("{}", value)
    return None
