"""How common each word of a profile's languages is. It stands in for their stop words.

The figures are wordfreq's, on the Zipf scale. They are kept in a file beside the lexicon, as a
hook has no time to import wordfreq. The file holds none of the user's text.
"""

import json
from collections import Counter
from contextlib import suppress
from functools import cache
from itertools import islice
from math import log10
from pathlib import Path

from citemem.errors import StoreError
from citemem.models.folders import converted_folder
from citemem.quick_typing import NamedTuple
from citemem.recall.state import FORMAT
from citemem.text.terms import is_unspaced, terms

COMMON = 5.0
LONGEST_WORD = 8
_UNSPACED_WORDS = 30_000


class Vocabulary(NamedTuple):
    zipf: dict[str, float]
    """The common terms of scripts with spaces, and the whole words of those without."""
    pairs: dict[str, str]
    """The index knows such words by pairs of characters. This is each longer word's rarest."""
    simplified: dict[str, str]
    """Traditional Chinese characters, which the lists lack."""


def vocabulary(languages: str, *, may_make: bool) -> Vocabulary | None:
    file = converted_folder() / f"{languages}.vocabulary{FORMAT}"
    with suppress(OSError, ValueError, TypeError):
        return _read(file)
    if not may_make:
        return None
    from citemem.store.files import write_atomically

    with suppress(OSError, StoreError):
        write_atomically(file, json.dumps(_make(languages), ensure_ascii=False).encode())
    return _make(languages)


def listed_words(language: str, most: int) -> dict[str, tuple[str, float]]:
    """Each term's commonest word, and how common. Without spaces, the whole word is the key."""
    from wordfreq import get_frequency_dict

    found: dict[str, tuple[str, float]] = {}
    for word, frequency in islice(get_frequency_dict(language, "best").items(), most):
        if word.isalpha() or not (word.isascii() or any(map(str.isdigit, word))):
            for key in [word] if all(map(is_unspaced, word)) else terms(word)[:1]:
                found.setdefault(key, (word, round(9 + log10(frequency), 1)))
    return found


@cache
def _read(file: Path) -> Vocabulary:
    return Vocabulary(*json.loads(file.read_bytes()))


@cache
def _make(languages: str) -> Vocabulary:
    from citemem.text.frequency import simplified

    zipf: dict[str, float] = {}
    for language in languages.split("+"):
        for key, (_, figure) in listed_words(language, _UNSPACED_WORDS).items():
            if figure > COMMON or is_unspaced(key[0]):
                zipf[key] = max(figure, zipf.get(key, 0))
    own = {word: [word[at : at + 2] for at in range(len(word) - 1)] for word in zipf}
    own = {word: pairs for word, pairs in own.items() if is_unspaced(word[0])}
    spread: Counter[str] = Counter()
    for word, pairs in own.items():
        spread.update(dict.fromkeys(pairs, int(10 ** zipf[word])))
    han = "".join(map(chr, range(0x4E00, 0xA000))) if languages == "zh" else ""
    return Vocabulary(
        zipf,
        {word: min(pairs, key=spread.__getitem__) for word, pairs in own.items() if pairs[1:]},
        {old: new for old, new in zip(han, simplified(han), strict=True) if old != new},
    )
