"""The check's knowledge of English words, read once from the two files beside this one."""

import re
import tomllib
from collections import defaultdict
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

_SHORT_ROOT = re.compile(r"(?:[^aeiou]*[aeiouy][^aeiouwxy]|qu[aeiou][^aeiouwxy])")
_VOWEL = re.compile("[aeiouy]")
_DERIVED = re.compile(
    r"(?<=\w{4})(?:ational|ation|ition|ically|ical|fully|ful|iness|ness|ment|ship|hood|ance|ence"
    r"|ancy|ency|ity|ist|ism|ian|an|a|ion|ive|ous|ial|ia|ant|ent|ing|ily|ate|at|al|ic|er|or|ly|y|e)$"
)
_BRITISH = re.compile(r"(?<=\w{3})(?:is(?=e$|e[sd]$|ing$|ation)|our(?=s?$|ite|ed$|ful))")
_CLOSED = (
    "self own addressee third theirs subject determiner be have auxiliary preposition asks joins "
    "contrasts explains conditions occasions adverb interjection vague negator"
)


@dataclass(frozen=True)
class Lexicon:
    """Word classes by written form and by stem, and relations between stems."""

    forms: dict[str, frozenset[str]]
    stems: dict[str, frozenset[str]]
    function_words: frozenset[str]
    past_forms: frozenset[str]
    spelled_out: dict[str, str]
    numbers: dict[str, str]
    idioms: dict[str, list[tuple[list[str], str]]]
    said_by: dict[str, frozenset[str]]
    rivals: dict[str, frozenset[str]]
    known: frozenset[str]


@lru_cache(maxsize=20_000)
def stem(form: str) -> str:
    """One spelling for all inflections of a lower-case word; for a listed word, its base form."""
    stripped = _stripped(form)
    return _base_forms().get(stripped, stripped)


def _stripped(form: str) -> str:
    word = _irregular().get(form, form)
    word = _BRITISH.sub(lambda found: "iz" if found[0] == "is" else "or", word)
    if len(word) > 4 and word.endswith(("ies", "ied")):
        word = word[:-3] + "y"
    elif len(word) > 2 and word.endswith("s") and not word.endswith(("ss", "us", "is")):
        word = word[:-1]
    word = _without_tense(word)
    if word.endswith("ie"):
        return word[:-2] + "y"
    if len(word) > 3 and word.endswith("e") and not _SHORT_ROOT.fullmatch(word[:-1]):
        return word[:-1]
    return word.removesuffix("l") if len(word) > 5 and word.endswith("ll") else word


@lru_cache(maxsize=20_000)
def root(word_stem: str) -> str:
    """What "allergy" and "allergic", or "teach" and "teacher", have in common."""
    return _DERIVED.sub("", _DERIVED.sub("", _stripped(word_stem)))


def _without_tense(word: str) -> str:
    suffix = "ing" if word.endswith("ing") else "ed" if word.endswith("ed") else ""
    base = word.removesuffix(suffix)
    if not suffix or len(base) < 2 or not _VOWEL.search(base) or word.endswith("eed"):
        return word
    if len(base) > 3 and base[-1] == base[-2] and base[-1] not in "lszf":
        return base[:-1]
    return base + "e" if _SHORT_ROOT.fullmatch(base) else base


@cache
def _file(name: str) -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name(f"{name}.toml").read_text("utf-8"))


def _inverted(table: dict[str, str]) -> dict[str, str]:
    return {form: key for key, forms in table.items() for form in forms.split()}


@cache
def _irregular() -> dict[str, str]:
    return _inverted(_file("grammar")["irregular"]) | _inverted(_file("grammar")["past"])


def _stems(words: str) -> frozenset[str]:
    return frozenset(map(stem, words.split()))


def _idioms(table: dict[str, str]) -> dict[str, list[tuple[list[str], str]]]:
    """Idioms by the stem of their first word, longest first."""
    found = defaultdict(list)
    for plain, idioms in table.items():
        for words in map(str.split, idioms.split(",")):
            found[stem(words[0])].append((words, plain))
    return {first: sorted(all_, key=lambda idiom: -len(idiom[0])) for first, all_ in found.items()}


def _relations() -> tuple[dict[str, frozenset[str]], dict[str, frozenset[str]]]:
    """For each stem, the stems that say it too, and those that exclude it."""
    meanings = _file("meanings")
    same: dict[str, frozenset[str]] = defaultdict(frozenset)
    for group in map(_stems, meanings["same"].splitlines()):
        for word in group:
            same[word] |= group
    said_by = defaultdict(frozenset, same)
    for line in meanings["implied"].splitlines():
        general, _, specific = line.partition(":")
        said_by[stem(general)] |= _stems(specific)
    rivals: dict[str, frozenset[str]] = defaultdict(frozenset)
    for line in meanings["rivals"].splitlines():
        group = _stems(line).union(*(same[word] for word in _stems(line)))
        for word in group:
            rivals[word] |= group - said_by[word] - {word}
    return dict(said_by), dict(rivals)


@cache
def lexicon() -> Lexicon:
    """The lexicon, loaded at first use."""
    grammar = _file("grammar")
    forms = {name: frozenset(words.split()) for name, words in grammar["forms"].items()}
    stems = {name: _stems(words) for name, words in grammar["stems"].items()}
    stems["verb"] |= stems["results"] | stems["replaces"] | stems["doubts"] | stems["reports"]
    said_by, rivals = _relations()
    function_words = frozenset().union(*(forms[name] for name in _CLOSED.split()))
    return Lexicon(
        forms=forms,
        stems=stems,
        function_words=function_words,
        past_forms=forms["past"].union(_inverted(grammar["past"])),
        spelled_out=_inverted(grammar["spelled_out"]),
        numbers=_inverted(grammar["numbers"]),
        idioms=_idioms(grammar["idioms"]),
        said_by=said_by,
        rivals=rivals,
        known=frozenset(map(stem, function_words)).union(said_by, rivals, *stems.values()),
    )


@cache
def _base_forms() -> dict[str, str]:
    listed = " ".join(_file("grammar")["stems"].values()).split()
    return {_stripped(word): word for word in listed if word == f"{_stripped(word)}e"}
