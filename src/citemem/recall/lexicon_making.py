"""Writing the table that `lexicon.py` reads, by running the model on each common word."""

import numpy as np

from citemem.models.embedding_onnx import OnnxEmbedder, Vectors, unit
from citemem.recall.lexicon import RELATED, TERM_BYTES, key_of, lexicon_path, record_layout
from citemem.recall.state import State
from citemem.recall.vocabulary import listed_words
from citemem.store.files import replacing
from citemem.text.terms import terms

_WORDS, _FOREIGN_WORDS, _BORROWED_WORDS = 30_000, 24_000, 4000
_BLOCK, _LEAST_SPREAD = 500, 0.002
_UNRELATED, _SAME = 0.25, 0.85
"""The cosines up to which two words are unrelated, and from which they are as one."""


def make_lexicon(embedder: OnnxEmbedder, state: State) -> None:
    """The file is opened first, so that no time is spent on a table that cannot be kept."""
    with replacing(lexicon_path(state)) as file:
        words = _common_words(state.languages)
        ordered = sorted(words, key=str.encode)
        embed = _foreign_vectors if state.languages else _vectors
        file.write(_table(ordered, embed(embedder, [words[term] for term in ordered])))


def _common_words(languages: str) -> dict[str, str]:
    """Each term's commonest word. People mix some English into any other language."""
    from wordfreq import top_n_list

    found: dict[str, str] = {}
    for language in filter(None, languages.split("+")):
        for key, (word, _) in listed_words(language, _FOREIGN_WORDS).items():
            found.setdefault(key_of(key), word)
    for word in top_n_list("en", _BORROWED_WORDS if languages else _WORDS):
        for term in terms(word) if word.isalpha() else ():
            if term not in found and len(term.encode()) <= TERM_BYTES:
                found[term] = word
    return found


def _vectors(embedder: OnnxEmbedder, words: list[str]) -> Vectors:
    vectors = embedder.embed_words(words)
    # All lone words are somewhat alike to the model, and that part says nothing.
    return unit(vectors - vectors.mean(axis=0))


def _foreign_vectors(embedder: OnnxEmbedder, words: list[str]) -> Vectors:
    """The words that this encoder hardly knows lie in a few crowds, which whitening spreads out."""
    vectors = _vectors(embedder, [_as_written(word, embedder) for word in words])
    spreads, axes = np.linalg.eigh(vectors.T @ vectors / len(vectors))
    return unit(vectors @ (axes / np.sqrt(spreads + _LEAST_SPREAD) @ axes.T))


def _as_written(word: str, embedder: OnnxEmbedder) -> str:
    """The lists are in lower case, and the encoder knows "Haustier" but not "haustier"."""
    forms = dict.fromkeys([word, word.capitalize(), word.replace("ss", "ß")])
    return min(forms, key=lambda form: len(embedder.pieces(form))) if len(forms) > 1 else word


def _table(ordered: list[str], vectors: Vectors) -> bytes:
    small = (vectors * (127 / abs(vectors).max(axis=1, keepdims=True))).round().astype(np.int8)
    layout = record_layout(vectors.shape[1])
    parts = [term.encode().ljust(TERM_BYTES, b"\0") for term in ordered]
    for start in range(0, len(ordered), _BLOCK):
        for place, cosines in enumerate(vectors[start : start + _BLOCK] @ vectors.T, start):
            cosines[place] = 0
            nearest = np.argpartition(cosines, -RELATED)[-RELATED:]
            likeness = ((cosines[nearest] - _UNRELATED) / (_SAME - _UNRELATED)).clip(0, 1)
            fields = [*nearest.tolist(), *(255 * likeness).astype(int).tolist()]
            parts.append(layout.pack(*fields, *small[place].tolist()))
    return b"".join(parts)
