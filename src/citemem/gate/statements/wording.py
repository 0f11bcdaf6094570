"""One spelling for English chat, and the words in it that carry meaning."""

import re
from collections.abc import Callable
from functools import lru_cache, wraps
from typing import TypeVar

from citemem.text.words import normalise

_Result = TypeVar("_Result")
_LONGEST_CACHED = 400


def cached_if_short(work: Callable[[str], _Result]) -> Callable[[str], _Result]:
    """Cache results for facts and clauses, not for whole turns, which a server would pile up."""
    cached = lru_cache(maxsize=32_768)(work)

    @wraps(work)
    def either(text: str) -> _Result:
        return cached(text) if len(text) <= _LONGEST_CACHED else work(text)

    return either


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


def any_of(words: str) -> str:
    """A pattern for any of the space-separated words, in which `_` stands for a space."""
    return rf"\b(?:{'|'.join(words.split()).replace('_', ' ')})\b"


KIN = any_of("""
    wife husband partner spouse girlfriend boyfriend fianc[eé]e? sons? daughters? kids? child
    children baby toddler twins mother mum mom father dad parents sisters? brothers? grand\\w+
    aunt uncle cousin niece nephew step\\w+ dogs? cats? puppy kitten rabbit parrot horse""")
ASSOCIATE = any_of("""
    boss manager colleagues? co-?workers? teammate friends? neighbou?rs? roommate flatmate
    landlord landlady client doctor dentist therapist accountant supervisor advis[eo]r ex""")
WEEKDAYS = tuple("monday tuesday wednesday thursday friday saturday sunday".split())  # noqa: SIM905
MONTHS = (
    *("january", "february", "march", "april", "may", "june"),
    *("july", "august", "september", "october", "november", "december"),
)

_CONTRACTIONS = (
    (r"\b(?:can'?t|cannot)\b", "can not"),
    (r"\bwon'?t\b", "will not"),
    (r"\b(do|does|did|is|are|was|were|have|has|had|would|should|could|must)n'?t\b", r"\1 not"),
    (r"\bi'?m\b", "i am"),
    (r"\bive\b", "i have"),
    (r"\blet'?s\b", "let us"),
    (r"\b(it|that|there|here|what|who|he|she|where|how|name)'s\b|\b(that|what)s\b", r"\1\2 is"),
    (r"'re\b", " are"),
    (r"'ve\b", " have"),
    (r"'ll\b", " will"),
    (r"'d\b", " would"),
    (r"\bany (?:more|longer)\b", "anymore"),
    (r"\bfav(?:orite|e)?\b", "favourite"),
)
_FUNCTION_WORDS = word_set("""
    a an the i me my mine myself we us our ours you your he him his she her it its they them
    their user s am is are was were be been being do does did have has had got will would shall
    should can could must to of in on at by for from with as into about and or but so that this
    these those there here not no never always also too very really just quite please any all
    some now anymore actually currently still then than when whenever if because since
    ever again where what who which definitely absolutely totally generally usually instead
    days nowadays going forward""")
_SYNONYMS = {
    **dict.fromkeys(("love", "enjoy", "adore", "fan", "fond"), "like"),
    **dict.fromkeys(("hate", "loathe", "detest", "despise"), "dislike"),
    **dict.fromkeys(("reply", "response", "respond"), "answer"),
    **dict.fromkeys(("short", "concise", "terse", "briefly"), "brief"),
    "allergy": "allergic",
    "diabetes": "diabetic",
    "children": "kid",
    "child": "kid",
    "mom": "mother",
    "mum": "mother",
    "dad": "father",
    "color": "colour",
    "reside": "live",
    "preference": "prefer",
    "using": "use",
    "used": "use",
    **{w: str(n) for n, w in enumerate(("two", "three", "four", "five", "six", "seven"), 2)},
    "eight": "8",
    "nine": "9",
    "ten": "10",
}
_WORD = r"[\u2e80-\u9fff]+|\d+(?:[:.]\d+)*|[^\W\d_\u2e80-\u9fff]+[+#]*"


@cached_if_short
def plain(text: str) -> str:
    """Normalised, with contractions spelled out."""
    text = normalise(text)
    for pattern, full in _CONTRACTIONS:
        text = re.sub(pattern, full, text)
    return text


@lru_cache(maxsize=16_384)
def stem(word: str) -> str:
    """Strip inflection only, so that "lives", "lived" and "living" meet and little else does."""
    word = _SYNONYMS.get(word, word)
    if len(word) > 3:
        word = re.sub(r"ies$", "y", word)
        word = re.sub(r"(?<![su])s$", "", word)
    word = _SYNONYMS.get(word, word)
    if len(word) > 4:
        word = re.sub(r"(?<=\w{3})(?:ing|ed)$", "", word)
    word = _SYNONYMS.get(word, _SYNONYMS.get(word + "e", word))
    return re.sub(r"(?<=\w{3})e$|(?<=([b-df-hj-np-tv-z]))\1$", "", word)


def stems(words: str) -> frozenset[str]:
    return frozenset(map(stem, words.split()))


def content_sequence(text: str) -> list[str]:
    """The stems that carry meaning, in order. Unspaced scripts give pairs of characters."""
    found = []
    for word in re.findall(_WORD, plain(text).replace("no longer", "not")):
        if "\u2e80" <= word[0] <= "\u9fff":
            found += [word[i : i + 2] for i in range(max(1, len(word) - 1))]
        elif word not in _FUNCTION_WORDS:
            found.append(stem(word))
    return found


@cached_if_short
def content_words(text: str) -> frozenset[str]:
    return frozenset(content_sequence(text))


def first_person(claim: str) -> str:
    """A claim such as "The user lives in Oslo" or "Lives in Oslo", as the user would put it."""
    text = re.sub(r"(?i)\b(?:the )?user['’]s\b", "my", claim.strip())
    subject = re.match(
        r"(?i)(?:(?:the )?user )?((?:\w+ly |always |never |now |no longer )?)(\w+)", text
    )
    if not subject:
        return text
    named, verb = re.match(r"(?i)(?:the )?user ", text), subject[2].lower()
    if not named and verb not in _CLAIM_VERBS:
        return text
    base = _IRREGULAR.get(verb) or re.sub(r"(?<=ch|sh|ss)es$|(?<!s)s$", "", verb)
    return f"I {subject[1].lower()}{base}{text[subject.end() :]}"


_IRREGULAR = {"is": "am", "has": "have", "does": "do", "doesn": "don", "was": "was", "goes": "go"}
_IRREGULAR |= {"studies": "study", "tries": "try"}
_CLAIM_VERBS = word_set("""
    is has does doesn was goes lives works prefers likes loves enjoys hates dislikes avoids uses
    wants needs owns drives speaks eats drinks plays studies teaches follows keeps takes runs
    writes reads wears resides manages leads practises practices cannot moved decided grew""")
