"""Recognising private words when a later message repeats them, without keeping the words.

A conversation keeps keyed hashes of them. Words are few enough for whoever has the key to try
them all, so the hashes are kept only for a time, and never go into a backup or a sync folder.
"""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cached_property

from citemem.config import Config
from citemem.errors import StoreError
from citemem.store.connect import is_shared
from citemem.store.filelock import file_lock
from citemem.store.files import write_atomically
from citemem.text.hashes import blake2b
from citemem.text.machine import machine_spans, strip_machine
from citemem.text.secrets import REDACTED
from citemem.text.sentences import sentences
from citemem.text.terms import located_terms, term_set
from citemem.text.words import normalise
from citemem.text.work_talk import is_work_talk

KEY_FILE = ".private-words.key"
PROMPTS_BEFORE = 20
"""The words of so many earlier prompts are taken to be on the record."""

_OF_THE_REQUEST = term_set("record remember memory save store log keep private please redacted")
_NEAR = 3
_MOST_RATED = 300
"""Rating a word takes a millisecond, so those after this many all count as telling."""
_MOST_TYPED = 5000
"""What follows so many characters of a prompt was probably pasted."""
_CARRIES_ON = r"(?i)\W*(?:it|its|that|this|he|his|she|her|they|their)\b"
_SAID_OF_THE_USER = r"(?i)\byour?\b(?:\W+\w+){1,3}"


class PrivateWords:
    """The hashes of one conversation's private words, starting from those already known."""

    def __init__(self, config: Config, session: str, hashes: Iterable[str] = ()) -> None:
        self._config = config
        self._session = session
        self.hashes = set(hashes)

    def add(self, text: str) -> None:
        """Note a private text's telling words singly, and all but its grammar in pairs."""
        if not text:
            return
        from citemem.text.frequency import EVERYDAY, GRAMMAR

        rates, names = _rates_and_names(text)
        for start, end in sentences(text):
            words = [term for term in _terms(text[start:end]) if rates.get(term, 0) < GRAMMAR]
            telling = [word for word in words if rates.get(word, 0) < EVERYDAY or len(words) == 1]
            lasting = [f"name:{word}" if word in names else f"your:{word}" for word in telling]
            self.hashes.update(map(self.digest, [*telling, *_pairs(words), *lasting]))

    def release(self, *prompts: str) -> None:
        """Let replies use the words that the user has also typed on the record.

        They still count as names, or where a reply says them of the user, as in "your divorce".
        """
        for prompt in prompts if self.hashes else ():
            own = strip_machine(prompt)[:_MOST_TYPED]
            for start, end in sentences(own):
                words = _terms(own[start:end])
                self.hashes.difference_update(map(self.digest, {*words, *_pairs(words)}))

    def without_echoes(self, role: str, text: str) -> str:
        """The text with `[redacted]` for what repeats private words.

        What the user types is on the record, so their turn loses only parts that the host added.
        """
        if not self.hashes:
            return text
        if role == "user":
            cuts = [span for span in machine_spans(text) if self._repeats(text[slice(*span)])]
        else:
            cuts = []
            for start, end in sentences(text):
                follows = cuts and text[cuts[-1][1] : start] == " "
                if follows and re.match(_CARRIES_ON, text[start:end]):
                    cuts[-1] = (cuts[-1][0], end)
                elif self._repeats(text[start:end]):
                    cuts.append((start, end))
        edges = [0, *(edge for cut in cuts for edge in cut), len(text)]
        kept = (text[edges[at] : edges[at + 1]] for at in range(0, len(edges), 2))
        return f"{REDACTED}.".join(kept)

    def digest(self, text: str) -> str:
        data = normalise(text).encode("utf-8", "replace")
        return blake2b(data, key=self._key, digest_size=6).hexdigest()

    def _repeats(self, text: str) -> bool:
        words = _terms(text)
        forms = {*words, *_pairs(words)}
        if not is_work_talk(text):
            of_the_user = _terms(" ".join(re.findall(_SAID_OF_THE_USER, text)))
            forms |= {f"name:{word}" for word in words} | {f"your:{word}" for word in of_the_user}
        return not self.hashes.isdisjoint(map(self.digest, forms))

    @cached_property
    def _key(self) -> bytes:
        return blake2b(_home_key(self._config) + self._session.encode("utf-8", "replace")).digest()


def _home_key(config: Config) -> bytes:
    """A secret that the database does not hold.

    Servers share nothing but their database, so there it is empty. So it is if the home cannot be
    written, since an error here would let the reply to private words be stored.
    """
    if is_shared(config):
        return b""
    file = config.file.with_name(KEY_FILE)
    with suppress(StoreError, OSError):
        if not file.exists():
            with file_lock(file.with_name(".config.lock"), 1):
                if not file.exists():
                    write_atomically(file, os.urandom(32))
        return file.read_bytes()
    return b""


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


def _rates_and_names(text: str) -> tuple[dict[str, float], set[str]]:
    """How common each term's word is, and the names and long numbers, which all count as rare."""
    from citemem.text.english import may_be_foreign
    from citemem.text.frequency import language_of, zipf

    spellings = dict(_spelled(text))
    language = language_of(list(spellings.values())) if may_be_foreign(text) else "en"
    names = {term for term in spellings if re.search(r"\d{3}", term)}
    if language != "de":  # German gives every noun a capital.
        names |= term_set(" ".join(re.findall(r"(?<=[\w,:] )[A-Z][a-z]+", text)))
    rated = list(spellings.items())[:_MOST_RATED]
    return {term: 0 if term in names else zipf(word, language) for term, word in rated}, names
