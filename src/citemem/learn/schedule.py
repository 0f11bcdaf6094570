"""Telling when Dream is due, and which turns it reads next.

Hooks, servers and workers ask, so no daemon is needed.
"""

from collections.abc import Collection

from citemem.config import Config
from citemem.store.database import Database
from citemem.store.workspace import Workspace
from citemem.transcript import turn_rows
from citemem.transcript.turn_rows import Waiting

_HOUR = 3_600_000_000
_PAUSE_AFTER_FAILURE = _HOUR // 6
_MOST_TURNS = 500
_MOST_CHARS = 2_000_000


def is_due(ws: Workspace, session_ended: bool = False) -> bool:
    config, db = ws.config, ws.db
    if not config["dream.enabled"] or ws.frozen or not turn_rows.any_waiting(db):
        return False
    # Most hooks have returned by now, and are spared this import.
    from citemem.learn.runs import last_run

    last = last_run(db)
    since = ws.now() - last["started"] if last else float("inf")
    if last and last["status"] in ("running", "interrupted") and since >= _PAUSE_AFTER_FAILURE:
        # A killed run is made again. If it is only slow, its lease stops the second one.
        return True
    rested = bool(since >= config["dream.hours"] * _HOUR)
    # Turns that a failing run leaves waiting must not start another at every prompt.
    failing = last and last["status"] in ("failed", "capped") and since < _PAUSE_AFTER_FAILURE
    if _needs_no_schedule(config):
        return not failing
    if config["dream.schedule"] == "turns":
        return not failing and turn_rows.any_waiting(db, config["dream.turns"])
    if config["dream.schedule"] == "session_end":
        return (
            session_ended and rested and turn_rows.sessions_waiting(db) >= config["dream.sessions"]
        )
    return rested


def _needs_no_schedule(config: Config) -> bool:
    """With no language model a run costs nothing, so it waits only if the user set a schedule."""
    sources = {config.lookup(key)[1] for key in ("dream.schedule", "dream.hours")}
    return config.model_for("dream") is None and sources == {"default"}


def next_batch(db: Database, skip: Collection[int], model_tokens: int | None) -> list[Waiting]:
    """The oldest waiting turns, whole. A model gets those of one session, within its budget."""
    turns = turn_rows.oldest_waiting(db, skip, _MOST_TURNS)
    if model_tokens and turns:
        # Turns that have failed before go by themselves, so that they hold up no others.
        first = (turns[0].session, turns[0].failures > 0)
        turns = [turn for turn in turns if (turn.session, turn.failures > 0) == first]
    room = 4 * model_tokens if model_tokens else _MOST_CHARS
    batch: list[Waiting] = []
    for turn in turns:
        room -= turn.chars + (400 if model_tokens else 0)
        if batch and room < 0:
            break
        batch.append(turn)
    return batch
