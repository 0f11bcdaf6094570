"""Text as index terms: folded, stemmed, without stop words, the same on every database."""

import re
import unicodedata
from collections.abc import Iterator
from functools import cache, lru_cache

import Stemmer

from citemem.text.words import Span

_LONGEST = 64
# A class that holds both ASCII and other characters is slow to compile, so ’ stands apart.
_ASCII_WORD = re.compile(r"[A-Za-z0-9]+(?:[_'][A-Za-z0-9]+|’[A-Za-z0-9]+)*")
_SIGNS = r"(?:\+\+|#(?![0-9]))(?![A-Za-z+#])"
_AS_LETTERS = str.maketrans("+#", "＋＃")
"""SQLite's word index splits at ASCII signs, but not at their wide forms."""
# A flag is two characters. Skin tones are left out, so that an emoji is found in any.
_EMOJI = (
    "[\U0001f1e6-\U0001f1ff]{2}|[\u231a-\u23ff\u2600-\u27bf\u2b05-\u2b55]"
    "|[\U0001f300-\U0001f3fa\U0001f400-\U0001faff]"
)

STOP_WORDS = frozenset(
    """a about above after again all also am an and any are as at be because been before being
    below between both but by can could did do does doing done down during each few for from had
    has have having he her here hers herself him himself his how i if in into is it its itself
    just me might more most my myself no nor not of off on once only or other our ours out over
    own same shall she should so some such than that the their theirs them themselves then there
    these they this those through to too under until up us very was we were what when where which
    while who whom whose why will with would you your yours yourself""".split()  # noqa: SIM905
)

# A question asks "did you buy" of a turn that says "bought", and no stemmer joins the two.
_IRREGULAR = """become:became begin:began,begun break:broke,broken bring:brought build:built
    buy:bought catch:caught child:children choose:chose,chosen come:came draw:drew,drawn
    drink:drank,drunk drive:drove,driven eat:ate,eaten fall:fell,fallen feed:fed feel:felt
    fight:fought find:found fly:flew,flown foot:feet forget:forgot,forgotten get:got,gotten
    give:gave,given go:went,gone grow:grew,grown hear:heard hold:held keep:kept know:knew,known
    lead:led leave:left lose:lost make:made man:men meet:met pay:paid ride:rode,ridden run:ran
    say:said see:saw,seen sell:sold send:sent shoot:shot sing:sang,sung sit:sat sleep:slept
    speak:spoke,spoken spend:spent stand:stood steal:stole,stolen swim:swam take:took,taken
    teach:taught tell:told think:thought throw:threw,thrown wake:woke wear:wore,worn win:won
    woman:women write:wrote,written"""
_PLAIN_FORM = {
    form: entry.split(":")[0]
    for entry in _IRREGULAR.split()
    for form in entry.split(":")[1].split(",")
}


def terms(text: str) -> list[str]:
    """The terms of a text, in order, repeats included."""
    return [term for word in _words(text).findall(text) for term in _word_terms(word)]


def is_past_form(verb: str) -> bool:
    verb = verb.lower()
    return verb in _PLAIN_FORM or (verb.endswith("ed") and not verb.endswith("eed"))


def index_terms(text: str) -> list[str]:
    """The terms by which a text is searched: its words', then those of emoji and names like C++."""
    if not (symbols := _symbols(text)):
        return terms(text)
    # `count++` is also found as "count", but `C++` is no kind of "C".
    words = re.sub(rf"\b[A-Za-z]{_SIGNS}", " ", text)
    return terms(words) + [term for term, _ in symbols]


def _symbols(text: str) -> list[tuple[str, Span]]:
    names = re.finditer(rf"\b[A-Za-z]{{1,32}}{_SIGNS}", text) if "++" in text or "#" in text else ()
    emoji = () if text.isascii() else re.finditer(_EMOJI, text)
    return [(each[0].lower().translate(_AS_LETTERS), each.span()) for each in (*names, *emoji)]


def term_set(text: str) -> frozenset[str]:
    """The distinct terms of a text. Negations are stop words, so they are not among them."""
    return frozenset(terms(text))


def located_terms(text: str) -> Iterator[tuple[str, Span]]:
    """Each term with the place that it came from."""
    yield from _symbols(text)
    for word in _words(text).finditer(text):
        if word[0].isascii() or not is_unspaced(word[0][0]):
            for term in _word_terms(word[0]):
                yield term, word.span()
            continue
        for at in range(word.start(), word.end()):
            for end in range(at + 1, min(at + 2, word.end()) + 1):
                yield _fold(text[at:end]), (at, end)


def content_words(text: str) -> Iterator[tuple[str, Span]]:
    """Each word that is no stop word, under its first term."""
    for word in _words(text).finditer(text):
        if found := _word_terms(word[0]):
            yield found[0], word.span()


def _words(text: str) -> re.Pattern[str]:
    # The full pattern is slow to compile, and dashes, curly quotes and emoji do not need it.
    is_plain = text.isascii() or all(map(_is_ascii_or_sign, set(text)))
    return _ASCII_WORD if is_plain else _any_word()


def _is_ascii_or_sign(character: str) -> bool:
    in_signs = "\u2000" <= character <= "\u2bff" or "\U0001f300" <= character <= "\U0001faff"
    return character.isascii() or (in_signs and not character.isalnum())


# Thai to Myanmar, Khmer, kana, Han and Hangul: no spaces, or endings joined to the word.
_UNSPACED = (
    ("\u0e00", "\u0eff"),
    ("\u1000", "\u1049"),
    ("\u1780", "\u17d3"),
    ("\u3041", "\u30fa"),
    ("\u30fc", "\u30ff"),
    ("\u3400", "\u9fff"),
    ("\uac00", "\ud7a3"),
    ("\uff66", "\uff9f"),
    ("\U00020000", "\U0003134f"),
)


@cache
def _any_word() -> re.Pattern[str]:
    unspaced = "".join(f"{first}-{last}" for first, last in _UNSPACED)
    # Combining accents and the vowel signs of Indic scripts belong to their word.
    letter = rf"(?:[^\W_{unspaced}]|[\u0300-\u036f\u0900-\u0963\u0970-\u0dff])"
    return re.compile(rf"[{unspaced}]+|{letter}++(?:[_'’]{letter}++)*+")


def is_unspaced(character: str) -> bool:
    """Whether its script is indexed by single characters and pairs, for want of spaces."""
    return character >= "\u0e00" and any(low <= character <= high for low, high in _UNSPACED)


@lru_cache(maxsize=50_000)
def _word_terms(word: str) -> tuple[str, ...]:
    if word.isascii() and word.isalpha() and word[1:].islower():
        # Most words are this plain, and a hook meets each for the first time.
        lower = word[:_LONGEST].lower()
        return () if lower in STOP_WORDS else (_stem(lower),)
    if is_unspaced(word[0]):
        return tuple(
            _fold(word[at : at + size]) for size in (1, 2) for at in range(len(word) - size + 1)
        )
    word = word[:_LONGEST].replace("’", "'")
    if "'" in word:
        if word.lower().endswith("n't"):
            return ()
        word = max(re.sub(r"(?i)'(s|m|d|re|ve|ll)$", "", word).split("'"), key=len)
    parts = _identifier_parts(word)
    spellings = [_fold(part) for part in ([word.replace("_", ""), *parts] if parts[1:] else parts)]
    return tuple(_stem(each) for each in spellings if each and each not in STOP_WORDS)


def _identifier_parts(word: str) -> list[str]:
    """`parseHTTPHeader` and `parse_http_header` have the same three parts."""
    if "_" not in word and (word[1:].islower() or word.isupper() or len(word) < 3):
        return [word]
    return re.split(r"_|(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})", word)


def _fold(word: str) -> str:
    if word.isascii():
        return word.lower()
    parts = unicodedata.normalize("NFKD", word).casefold().translate(_plain_letters())
    return unicodedata.normalize("NFC", "".join(c for c in parts if c.isalnum() or c > "\u036f"))


@cache
def _plain_letters() -> dict[int, int]:
    """A table that folds letters with a stroke, which Unicode does not split off as an accent."""
    return str.maketrans("øłđħı", "oldhi")


def _stem(word: str) -> str:
    # A stemmer may not be shared between threads, and one without a cache costs nothing to make.
    return str(Stemmer.Stemmer("english", 0).stemWord(_PLAIN_FORM.get(word, word)))
