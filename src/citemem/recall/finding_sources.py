"""Finding the command and the words that led an agent to a finding."""

from collections.abc import Sequence
from dataclasses import replace

from citemem.records import Turn
from citemem.store.workspace import Workspace
from citemem.text.sentences import sentences
from citemem.text.terms import terms
from citemem.transcript import turn_rows
from citemem.transcript.turns import turns_by_id

_MOST_TURNS = 100


def closest(finding: str, texts: Sequence[str]) -> str | None:
    """The text that shares most of a finding's words, if any shares some. Later ones win ties."""
    words = set(terms(finding))

    def likeness(text: str) -> float:
        own = set(terms(text[:2000]))
        return len(words & own) ** 2 / (len(own) + 1)

    best = max(reversed(texts), key=likeness, default=None)
    return best if best and likeness(best) else None


def turns_behind(ws: Workspace, text: str, session: int, saved: int) -> list[Turn]:
    """The command, and the agent's sentence, that a finding most likely came from.

    A host delivers both only after the finding is saved, so they are looked up and not cited.
    """
    later = turn_rows.prompts_recorded_since(ws.db, session, saved, most=1)
    within = {"session": session, "role": ["assistant", "tool"], "hidden": 0}
    ids = turn_rows.ids_before(ws.db, later[0] if later else 2**62, _MOST_TURNS, **within)
    turns = [turn for _, turn in sorted(turns_by_id(ws.db, ids).items())]
    commands = {turn.text: turn for turn in turns if turn.role == "tool"}
    said = {
        turn.text[start:end]: turn
        for turn in turns
        if turn.role == "assistant"
        for start, end in sentences(turn.text)
    }
    return [
        replace(among[best], text=best)
        for among in (commands, said)
        if (best := closest(text, list(among)))
    ]
