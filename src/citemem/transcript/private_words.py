"""Recognising private words when a later message repeats them, without keeping the words.

A conversation keeps keyed hashes of them. Words are few enough to try them all, so the key is
never in the home: it is in the system's memory, and the hashes mean nothing without it.
"""

import hashlib
import os
import re
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from citemem import system
from citemem.text.machine import machine_spans
from citemem.text.secrets import REDACTED
from citemem.text.sentences import sentences
from citemem.text.terms import located_terms, term_set
from citemem.text.words import Span, normalise

_KEY_BYTES = 32
_KEY_MARK = "key:"
_OWN_KEY = os.urandom(_KEY_BYTES)
"""Where no key can be shared, other processes find the hashes unreadable, and store no reply."""
_OF_THE_REQUEST = term_set("record remember memory save store log keep private please redacted")
_NEAR = 3
_MOST_RATED = 300
"""Rating a word takes a millisecond, so those after this many all count as telling."""
_CARRIES_ON = r"(?i)\W*(?:it|its|that|this|he|his|she|her|they|their)\b"


def hashes_of(text: str, session: str) -> set[str]:
    """Hashes of a private text's telling words, and of its other words in pairs."""
    from citemem.text.frequency import EVERYDAY, GRAMMAR

    rates = _rates(text)
    marks = set()
    for start, end in sentences(text):
        words = [term for term in _terms(text[start:end]) if rates.get(term, 0) < GRAMMAR]
        marks |= {word for word in words if rates.get(word, 0) < EVERYDAY or len(words) == 1}
        marks |= set(_pairs(words))
    hashed = _hasher(session)
    return {*map(hashed, marks), _KEY_MARK + hashed("")} if marks else set()


def digest_of(text: str, session: str) -> str:
    return _hasher(session)(normalise(text))


def are_readable(hashes: Sequence[str], session: str) -> bool:
    """False once the key is another, as it is after a restart or on another computer."""
    own = _KEY_MARK + _hasher(session)("")
    return all(each == own for each in hashes if each.startswith(_KEY_MARK))


def without_echoes(role: str, text: str, hashes: Sequence[str], session: str) -> str:
    """The text with `[redacted]` for what repeats private words, or may do so.

    What the user types is on the record, so their turn loses only parts that the host added.
    """
    private, hashed, is_readable = set(hashes), _hasher(session), are_readable(hashes, session)

    def repeats(span: Span) -> bool:
        words = _terms(text[slice(*span)])
        return not is_readable or not private.isdisjoint(map(hashed, {*words, *_pairs(words)}))

    if role == "user":
        cuts = list(filter(repeats, machine_spans(text)))
    elif not is_readable:
        return ""
    else:
        cuts = []
        for start, end in sentences(text):
            follows = cuts and text[cuts[-1][1] : start] == " "
            if follows and re.match(_CARRIES_ON, text[start:end]):
                cuts[-1] = (cuts[-1][0], end)
            elif repeats((start, end)):
                cuts.append((start, end))
    edges = [0, *(edge for cut in cuts for edge in cut), len(text)]
    return f"{REDACTED}.".join(text[edges[at] : edges[at + 1]] for at in range(0, len(edges), 2))


def _spelled(text: str) -> list[tuple[str, str]]:
    """Each term with its word. A number is one term, however its digits are grouped."""
    text = re.sub(r"(?<=\d)[,. '-](?=\d{3})", "", text)
    found = ((term, text[start:end]) for term, (start, end) in located_terms(text))
    return [(term, word) for term, word in found if term[1:] and term not in _OF_THE_REQUEST]


def _terms(text: str) -> list[str]:
    return [term for term, _ in _spelled(text)]


def _pairs(words: list[str]) -> Iterator[str]:
    for at, word in enumerate(words):
        yield from (" ".join(sorted((word, other))) for other in words[at + 1 : at + 1 + _NEAR])


def _rates(text: str) -> dict[str, float]:
    """How common each term's word is. A name or a long number is rare, whatever it spells."""
    from citemem.text.english import may_be_foreign
    from citemem.text.frequency import language_of, zipf

    spellings = dict(_spelled(text))
    language = language_of(list(spellings.values())) if may_be_foreign(text) else "en"
    names = term_set(" ".join(re.findall(r"(?<=[\w,:] )[A-Z][a-z]+", text)))
    rare = {term for term in spellings if re.search(r"\d{3}", term)}
    rare |= set() if language == "de" else names  # German gives every noun a capital.
    return {
        term: 0 if term in rare else zipf(spelling, language)
        for term, spelling in list(spellings.items())[:_MOST_RATED]
    }


def _hasher(session: str) -> Callable[[str], str]:
    key = hashlib.blake2b(session.encode("utf-8", "replace"), key=_key()).digest()
    return lambda words: hashlib.blake2b(words.encode(), key=key, digest_size=6).hexdigest()


def _key() -> bytes:
    """The key that this user's processes share until the computer restarts."""
    folder = system.folder_in_memory() or tempfile.gettempdir()
    file = Path(folder, f"citemem-{os.getuid() if hasattr(os, 'getuid') else 'own'}.key")
    with suppress(OSError):
        if not file.exists():
            # A link appears whole, and never replaces the key that another process has just made.
            with tempfile.NamedTemporaryFile(dir=folder, buffering=0) as draft:
                draft.write(os.urandom(_KEY_BYTES))
                os.link(draft.name, file)
    with suppress(OSError):
        if system.is_own(file) and len(key := file.read_bytes()) == _KEY_BYTES:
            return key
    return _OWN_KEY
