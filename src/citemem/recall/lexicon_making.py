"""Writing the table that `lexicon.py` reads, by running the model on each common word."""

import numpy as np

from citemem.models.embedding_onnx import OnnxEmbedder, unit
from citemem.recall.lexicon import RELATED, TERM_BYTES, lexicon_path, record_layout
from citemem.recall.state import State
from citemem.store.files import replacing
from citemem.text.terms import terms

_WORDS = 30_000
_BLOCK = 500
_UNRELATED, _SAME = 0.25, 0.85
"""The cosines up to which two words are unrelated, and from which they are as one."""


def make_lexicon(embedder: OnnxEmbedder, state: State) -> None:
    """The file is opened first, so that no time is spent on a table that cannot be kept."""
    with replacing(lexicon_path(state)) as file:
        file.write(_table(embedder, _common_words()))


def _common_words() -> dict[str, str]:
    """Each term's commonest word."""
    from wordfreq import top_n_list

    found: dict[str, str] = {}
    for word in top_n_list("en", _WORDS):
        for term in terms(word) if word.isalpha() else ():
            if term not in found and len(term.encode()) <= TERM_BYTES:
                found[term] = word
    return found


def _table(embedder: OnnxEmbedder, words: dict[str, str]) -> bytes:
    ordered = sorted(words, key=str.encode)
    vectors = embedder.embed_words([words[term] for term in ordered])
    # All lone words are somewhat alike to the model, and that part says nothing.
    vectors = unit(vectors - vectors.mean(axis=0))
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
