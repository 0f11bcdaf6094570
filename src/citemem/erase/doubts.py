"""What may say the same as an erased fact in other words, and is left for the user to judge."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

from citemem.erase.matching import words_of
from citemem.erase.targets import Survey
from citemem.errors import ModelError
from citemem.ledger.facts import fact_rows
from citemem.recall.entries import load_entries, passages_of
from citemem.recall.state import index_of, read_state
from citemem.recall.vectors import embedder_of
from citemem.store.search import Scope, source_of
from citemem.store.workspace import Workspace

_MOST = 20
_ALIKE = 0.55
"""How far from the cosine of unrelated texts to that of equal ones a paraphrase lies."""


@dataclass(frozen=True)
class Paraphrase:
    """`source` is `fact`, `turn` or `summary`."""

    source: str
    id: int
    text: str


def likely_paraphrases(ws: Workspace, found: Survey) -> tuple[Paraphrase, ...]:
    going = {
        "fact": {*(fact.id for fact in found.facts), *found.altered},
        "turn": set(found.turns),
        "summary": set(found.summaries),
    }
    alike: dict[tuple[str, int], Paraphrase] = {}
    with suppress(ModelError):
        for finder in (_by_words, _by_meaning):
            for each in finder(ws, found):
                if each.id not in going[each.source]:
                    alike.setdefault((each.source, each.id), each)
    return tuple(alike.values())[:_MOST]


def _by_words(ws: Workspace, found: Survey) -> Iterator[Paraphrase]:
    """Facts with a wording's rare words or nearly all its others, those that share most first."""
    rare, scored = set(found.sieve.rare), []
    for fact in fact_rows(ws.db, "status <> 'erased' ORDER BY id") if found.wordings else ():
        own = words_of(fact.text)
        share = max((len(own & set(w)) / len(w) for w in found.sieve.wordings), default=0)
        if own & rare or share > 0.7:
            scored.append((-share, fact.id, fact.text))
    yield from (Paraphrase("fact", number, text) for _, number, text in sorted(scored))


def _by_meaning(ws: Workspace, found: Survey) -> Iterator[Paraphrase]:
    """Goes by the vectors that there are: a preview writes nothing."""
    state, index = read_state(ws), index_of(ws)
    embedder = embedder_of(ws) if state.embedded and found.wordings else None
    if embedder is None or embedder.name != state.model:
        return
    least = state.floor + _ALIKE * (1 - state.floor)
    for vector in embedder.embed(found.wordings[:_MOST]):
        keys = index.nearest(vector, _MOST + len(found.turns), Scope(), state.generation)
        close = [key for key, cosine, _ in index.compare(vector, keys) if cosine >= least]
        entries = list(load_entries(ws.db, close).values())
        for entry, (text, _) in zip(entries, passages_of(ws.db, entries), strict=True):
            if text:
                yield Paraphrase(source_of(entry.key), entry.item, text)
