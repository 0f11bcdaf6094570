"""Whether a profile's words call for the multilingual encoder, and their languages.

Hooks never ask. They go by what was noted in the index's state.
"""

import re
from collections import Counter
from contextlib import AbstractContextManager
from itertools import islice

from citemem.ledger.facts import FACTS
from citemem.models import multilingual
from citemem.recall.state import read_state, save_state
from citemem.store.workspace import Workspace
from citemem.text.english import SURE, is_foreign, may_be_foreign, word_count
from citemem.transcript.turn_rows import TURNS, ids_before

_LATEST, _FEWEST_WORDS, _SEVERAL = 60, 3, 5
_SAMPLED, _MOST_LANGUAGES = 20, 2
_CHIEF, _STAYS = 0.25, 0.125
"""A language's share of the sample. A noted one needs less, but more than a misread line has."""
_SCRIPTS = {"ja": "[\u3041-\u30fa]", "ko": "[\uac00-\ud7a3]", "zh": "[\u3400-\u9fff]"}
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
    if len(unsure) < needed:
        return False
    own = (words for words in map(_own_words, unsure) if word_count(words) >= _FEWEST_WORDS)
    return sum(map(_is_plainly_foreign, own)) >= needed


def judging_by_its_languages(ws: Workspace) -> AbstractContextManager[None]:
    """Keep the encoder from an English profile, though another may have brought it here."""

    def is_wanted() -> bool:
        texts = _latest_words(ws)
        if any(word_count(text) >= _FEWEST_WORDS for text in texts):
            return is_multilingual(ws)
        # An answer of a word or two is in the language of its question.
        return any(map(_is_plainly_foreign, texts + _latest_turns(ws, "assistant")))

    return multilingual.only_if(is_wanted)


def note_languages(ws: Workspace) -> None:
    """Note the chief languages, and make their vocabulary."""
    foreign = filter(_is_plainly_foreign, map(_own_words, _latest_words(ws)))
    counts = Counter(map(_language, islice(foreign, _SAMPLED)))
    noted = read_state(ws).languages.split("+")
    chief = [
        language
        for language, count in counts.most_common(_MOST_LANGUAGES)
        if language != "en" and count / counts.total() >= (_STAYS if language in noted else _CHIEF)
    ]
    if chief and sorted(chief) != noted:
        with ws.db.transaction():
            if (state := read_state(ws)).model == multilingual.NAME:
                save_state(ws, state._replace(languages="+".join(sorted(chief))))
    if languages := read_state(ws).languages:
        from citemem.recall.vocabulary import vocabulary

        vocabulary(languages, may_make=True)


def _latest_words(ws: Workspace) -> list[str]:
    after = (FACTS.largest(ws.db, "id") or 0) - _LATEST
    notes = FACTS.page(ws.db, [_OPENING], after, _LATEST, basis=["written", "reported"])
    return _latest_turns(ws, "user") + [text for _, text in notes]


def _latest_turns(ws: Workspace, role: str) -> list[str]:
    return TURNS.column(ws.db, _OPENING, id=ids_before(ws.db, 2**62, _LATEST, role=role, hidden=0))


def _own_words(text: str) -> str:
    from citemem.text.ownwords import own_spans

    return " ".join(text[start:end] for start, end in own_spans(text))


def _is_plainly_foreign(text: str) -> bool:
    """The identifier goes by letters, and doubts "Be terse". Then the words must agree with it."""
    return is_foreign(text, SURE) or (is_foreign(text) and _language(text) != "en")


def _language(text: str) -> str:
    from citemem.text.frequency import language_of

    by_script = (language for language, script in _SCRIPTS.items() if re.search(script, text))
    return next(by_script, None) or language_of(re.findall(r"[^\s\d!-@¡¿]+", text)[:12])
