"""Whether a profile's words call for the multilingual encoder. Hooks never ask."""

from citemem.ledger.facts import FACTS
from citemem.models import multilingual
from citemem.recall.state import read_state
from citemem.store.workspace import Workspace
from citemem.text.english import SURE, is_foreign, may_be_foreign, word_count
from citemem.transcript.turn_rows import TURNS, ids_before

_LATEST, _FEWEST_WORDS, _SEVERAL = 60, 3, 5
_OPENING = "SUBSTR(text, 1, 1000)"


def is_multilingual(ws: Workspace) -> bool:
    """Whether most of the latest prompts and notes are not English, or several and a quarter are.

    Once the index has that encoder's vectors, a tenth is enough, so that it does not go to and fro.
    """
    if multilingual.is_switched_off():
        return False
    texts = [text for text in _latest_words(ws) if word_count(text) >= _FEWEST_WORDS]
    if read_state(ws).model == multilingual.NAME:
        needed = len(texts) / 10
    else:
        needed = min(len(texts) // 2 + 1, max(_SEVERAL, len(texts) / 4))
    unsure = [text for text in texts if may_be_foreign(text)]
    return len(unsure) >= needed and sum(map(_is_own_and_foreign, unsure)) >= needed


def _latest_words(ws: Workspace) -> list[str]:
    db = ws.db
    turns = ids_before(db, 2**62, _LATEST, role="user", hidden=0)
    after = (FACTS.largest(db, "id") or 0) - _LATEST
    notes = FACTS.page(db, [_OPENING], after, _LATEST, basis=["written", "reported"])
    return TURNS.column(db, _OPENING, id=turns) + [text for _, text in notes]


def _is_own_and_foreign(text: str) -> bool:
    from citemem.text.ownwords import own_spans

    own = " ".join(text[start:end] for start, end in own_spans(text))
    return word_count(own) >= _FEWEST_WORDS and is_foreign(own, SURE)
