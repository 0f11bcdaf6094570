"""Reading a query again by the languages of its profile. English profiles never import this."""

import re
import unicodedata
from collections.abc import Iterator

from citemem.ledger.facts import FACTS
from citemem.recall.entries import FIRST_PLACE, entries_after
from citemem.recall.lexicon import Word, blend, key_of, look_up
from citemem.recall.query import Foreign, Query, most_terms
from citemem.recall.state import State, index_of
from citemem.recall.vocabulary import COMMON, LONGEST_WORD, Vocabulary, vocabulary
from citemem.store.search import first_key
from citemem.store.workspace import Workspace
from citemem.text.terms import index_terms, is_unspaced, located_terms

_GRAMMAR = 6.2
"""From this commonness up, a word says nothing by itself."""
_SLIGHT, _ENDING, _TELLING = 0.05, 0.2, 0.6
"""The weights of a stop word and of a Japanese ending, and the least of a word that tells."""
_UNLISTED = 1.0
_FEW_TERMS = 3
_LONGEST_ENDING, _SHORTEST_ROOT = 3, 5
_SCANNED, _NEAREST = 250, 8
_OPENS = {
    (True, True): (0.36, 0.25),
    (True, False): (0.62, 0.58),
    (False, True): (0.7, 0.55),
    (False, False): (0.8, 0.62),
}
"""By whether a message asks and is about its speaker: with the encoder, and in a hook."""
_NEVER = 99
_ASKS = re.compile(
    r"[?？؟]\W*$|¿|^\w+ (?:ich|wir)\b|^(?:(?:a|en|de|con|por|para|an|in|mit|seit|bei) )?"
    r"(?:wh(?:at|en|ere|o|ich|y)|how|qu[eé]|qui[eé]n|cu[aá]l\w*|c[oó]mo|cu[aá]n[dt]\w+|d[oó]nde"
    r"|w(?:as|er|en|em|ie|o|ann|arum|ieso|elch\w+|o[mhf]\w+))\b"
    r"|什[么麼]|怎[么麼]|[哪啥谁誰吗嗎呢何]|多少|どこ|どっち|どんな|いつ(?!も)|(?:か|っけ|は|教えて)\W*$"
)
_ABOUT_ONESELF = re.compile(
    r"\b(?:i|my|we|our|yo|mis?|tengo|soy|nuestr\w+|\w\w+[aei]mos|ich|mein\w*|wir|unser\w*)\b"
    r"|(?<![帮幫给給替诉訴])我|[咱私僕俺]|うち|っけ"
)


def in_its_languages(ws: Workspace, query: Query, state: State) -> Query:
    """The query with its common words counted for little, as English stop words are."""
    known = vocabulary(state.languages, may_make=not ws.light)
    if known is None:
        return query
    weights: dict[str, float] = {}
    spelt: dict[str, str] = {}
    for term, word, weight in _weighed(query.text, known):
        weights[term] = max(weights.get(term, 0), weight * query.terms.get(term, 1))
        spelt[term] = word
    telling = sorted(filter(weights.__getitem__, weights), key=weights.__getitem__, reverse=True)
    kept = {term: weights[term] for term in telling[: most_terms(ws)]}
    lower = query.text.lower()
    manner = asks, _ = bool(_ASKS.search(lower)), bool(_ABOUT_ONESELF.search(lower))
    opens = _OPENS[manner][ws.light]
    if not asks and len(kept) <= _FEW_TERMS and 1 not in kept.values():
        opens = _NEVER  # A few everyday words, such as "ok danke", match much and need nothing.
    words = _related(state, {term: spelt[term] for term in kept}, known) if ws.light else {}
    nearest = _nearest(ws, state, blend(words, kept)) if words and asks else []
    # A search for the very words still finds them.
    rest = {} if ws.light and kept else dict.fromkeys(query.terms, _SLIGHT)
    is_bare = len(weights) <= _FEW_TERMS and all(weights.values()) and not asks
    return query._replace(
        terms=rest | kept,
        keywords=query.keywords and is_bare,
        foreign=Foreign(asks, opens, words, nearest),
    )


def _nearest(ws: Workspace, state: State, meaning: list[float]) -> list[int]:
    """Of the latest facts and entries, as a hook has no time to compare more."""
    last = FACTS.largest(ws.db, "id") or 0
    facts = range(max(1, last - _SCANNED), last + 1)
    keys = {first_key("fact", number) + FIRST_PLACE for number in facts}
    keys.update(entry.key for entry in entries_after(ws.db, state.serial - _SCANNED))
    cosines = index_of(ws).cosines(meaning, list(keys))
    return sorted(cosines, key=cosines.__getitem__)[-_NEAREST:]


def telling_terms(text: str, state: State) -> frozenset[str]:
    """Those of its terms that are no stop words in the profile's languages."""
    known = vocabulary(state.languages, may_make=False)
    weighed = _weighed(text, known) if known else ()
    return frozenset(term for term, _, weight in weighed if weight >= _TELLING)


def _weighed(text: str, known: Vocabulary) -> Iterator[tuple[str, str, float]]:
    """Each word's term in the index, its key in the lexicon, and how much it says."""
    text = unicodedata.normalize("NFKC", text)
    for term, _ in located_terms(text):
        if not is_unspaced(term[0]):
            yield term, term, _weight(known.zipf.get(term, 0))
    listed = "".join(known.simplified.get(one, one) if is_unspaced(one) else " " for one in text)
    for run in re.finditer(r"\S+", listed):
        for start, end in _words(run[0], known):
            word, typed = run[0][start:end], text[run.start() + start : run.start() + end]
            at = word.find(known.pairs.get(word, word))
            is_ending = all("ぁ" <= character <= "ゟ" for character in word)
            weight = _weight(known.zipf.get(word, 0)) * (_ENDING if is_ending else 1)
            yield index_terms(typed[at : at + 2])[-1], word, weight


def _weight(zipf: float) -> float:
    return min(max((_GRAMMAR - zipf) / (_GRAMMAR - COMMON), 0), 1)


def _words(run: str, known: Vocabulary) -> list[tuple[int, int]]:
    """The likeliest way to cut text without spaces into listed words and single characters."""
    best = [(0.0, 0)]
    for end in range(1, len(run) + 1):
        ways = [
            (best[start][0] + known.zipf.get(run[start:end], _UNLISTED) - 9, start)
            for start in range(max(0, end - LONGEST_WORD), end)
            if start == end - 1 or run[start:end] in known.zipf
        ]
        best.append(max(ways))
    spans, end = [], len(run)
    while end:
        spans.append((best[end][1], end))
        end = best[end][1]
    return spans[::-1]


def _related(state: State, spelt: dict[str, str], known: Vocabulary) -> dict[str, Word]:
    """What the lexicon has for each term. A form that it lacks goes by a shorter one."""
    keys = {term: [key_of(word), *_shorter(word)] for term, word in spelt.items()}
    listed = look_up(state, {key for own in keys.values() for key in own}) or {}
    found = {}
    for term, own in keys.items():
        if key := next((key for key in own if key in listed), None):
            related = {known.pairs.get(one, one): like for one, like in listed[key].related.items()}
            same = {key: 1.0} if key != own[0] else {}
            found[term] = listed[key]._replace(related=related | same)
    return found


def _shorter(word: str) -> list[str]:
    cuts = range(1, min(_LONGEST_ENDING, len(word) - _SHORTEST_ROOT) + 1)
    return [word[:-cut] for cut in cuts]
