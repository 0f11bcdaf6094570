"""How common a word is, from wordfreq's lists for some forty languages.

Figures are on the Zipf scale: 6 is once in a thousand words, 3 once in a million, 0 unknown.
"""

import gzip
import unicodedata
from bisect import bisect
from collections.abc import Sequence
from functools import cache, lru_cache
from itertools import accumulate

GRAMMAR = 5.8
"""From here up a word says nothing by itself: "have", "my", "take"."""
EVERYDAY = 5.0


class _WordList:
    """One string, commonest words first. A dictionary would take many times the room."""

    def __init__(self, path: str) -> None:
        from wordfreq import read_cBpack

        ranks = ["".join(["\n", "\n".join(words)]).encode() for words in read_cBpack(path)]
        self._words = b"".join(ranks) + b"\n"
        self._ends = list(accumulate(map(len, ranks)))

    def zipf(self, word: str) -> float:
        at = self._words.find(f"\n{word}\n".encode(errors="replace"))
        return 9 - bisect(self._ends, at) / 100 if at >= 0 else 0.0


@cache
def _paths(size: str) -> dict[str, str]:
    from wordfreq import available_languages

    return dict(sorted(available_languages(size).items()))


_word_list = cache(_WordList)


@cache
def _simplified_characters() -> dict[int, str]:
    # wordfreq's own function for this needs a second Chinese segmenter to be installed.
    import msgpack
    from wordfreq.util import data_path

    with gzip.open(data_path("_chinese_mapping.msgpack.gz")) as file:
        return dict(msgpack.load(file, strict_map_key=False))


def simplified(text: str) -> str:
    """Traditional Chinese characters as simplified ones, one for one."""
    return text.translate(_simplified_characters())


def _key(word: str, language: str) -> str:
    plain = unicodedata.normalize("NFKC", word).replace("’", "'").replace("İ", "i").casefold()
    return simplified(plain) if language == "zh" else plain


@lru_cache(maxsize=4096)
def zipf(word: str, language: str) -> float:
    """In the language or in English, which people mix into every other."""
    lists = [(_paths("best")[each], _key(word, each)) for each in {language, "en"}]
    return max(_word_list(path).zipf(key) for path, key in lists)


def lists_rare_words(language: str) -> bool:
    """Without such a list, an ordinary word's rarer endings look as unknown as a name."""
    return language in _paths("large")


@lru_cache(maxsize=4096)
def _in_each_language(word: str) -> dict[str, float]:
    lists = _paths("small").items()
    return {language: _word_list(path).zipf(_key(word, language)) for language, path in lists}


def is_common_anywhere(word: str) -> bool:
    return any(_in_each_language(word).values())


def belongs_to_a_language(word: str) -> bool:
    """Whether it is an ordinary word of a few languages. A name is rare, or as common in many."""
    found = sorted(_in_each_language(word).values(), reverse=True)
    return found[0] >= 4 and found[0] - found[4] >= 1


def language_of(words: Sequence[str]) -> str:
    """The language in which these words are likeliest. English wins a near tie."""
    found = [_in_each_language(word) for word in words[:30]]
    return max(
        _paths("small"),
        key=lambda language: sum(max(each[language], 2) for each in found) + (language == "en"),
    )
