"""Telling English from other languages."""

import re
from functools import cache, lru_cache
from typing import Any

# Each of these is rare in other languages, which "a", "in", "me" and "was" are not.
_ONLY_ENGLISH = re.compile(
    r"\b(?:I|[Mm]y|(?i:the|and|you|your|our|it|this|that|what|how|why|with|from|are|have|not"
    r"|can|should|please|always|never|\w+n't))\b(?![-_/]|\.\w)"
)
_UNSPACED = re.compile(r"[\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff]")
_OTHER_SCRIPT = re.compile(r"[^\W\d_\x00-\u024f\u1e00-\u1eff]")
_LATIN_WORD = re.compile(r"[A-Za-z\u00c0-\u024f\u1e00-\u1eff]+")
_NOT_PROSE = re.compile(r"`[^`]*`|(?<![!-~])[!-~]*?\w[_/@=.\d]\w[!-~]*", re.ASCII)
_LANGUAGES = "ca cs da de es et fi fr gl hr hu id it lt lv ms nl no pl pt ro sk sl sq sv tr vi"
"""Those in Latin letters that the multilingual encoder knows."""
_NAME = re.compile(r"(?<= )[A-ZÀ-Þ]\w+")
_SAMPLE = 400

LIKELY, SURE = 3.0, 10.0
"""By how much the identifier's score for another language must exceed that for English."""


def may_be_foreign(text: str) -> bool:
    """False for most English. It spares English users the second that the identifier takes."""
    text = _prose(text)
    words, english = (len(pattern.findall(text)) for pattern in (_LATIN_WORD, _ONLY_ENGLISH))
    return words > max(1, 10 * english) or _is_in_another_script(text)


@lru_cache(maxsize=4096)
def is_foreign(text: str, margin: float = LIKELY) -> bool:
    """Whether it is in a language other than English. Names alone do not make it so."""
    if not may_be_foreign(text):
        return False
    text = _prose(text)
    return _is_in_another_script(text) or (_lead(text) > margin and _lead(_NAME.sub("", text)) > 0)


def word_count(text: str) -> int:
    """In a script without spaces, each character counts as a word."""
    return len(_UNSPACED.sub(" x ", text[:_SAMPLE]).split())


def _prose(text: str) -> str:
    return _NOT_PROSE.sub(" ", text[:_SAMPLE])


def _is_in_another_script(text: str) -> bool:
    """Programmers mix English terms into any language, so a letter weighs as much as a word."""
    letters = 0 if text.isascii() else len(_OTHER_SCRIPT.findall(text))
    english = len(_LATIN_WORD.findall(text)) + 4 * len(_ONLY_ENGLISH.findall(text))
    return letters > 1 and 2 * letters > english


def _lead(text: str) -> float:
    scores = dict(_identifier().rank(text))
    return float(max(scores.values()) - scores["en"])


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    identifier = LanguageIdentifier.from_model_file(MODEL_FILE)
    identifier.set_languages(["en", *_LANGUAGES.split()])
    return identifier
