"""Telling when Dream is due. Hooks, servers and workers ask, so no daemon is needed."""

from citemem.learn import queue
from citemem.store.workspace import Workspace

_HOUR = 3_600_000_000
_PAUSE_AFTER_FAILURE = _HOUR // 6


def is_due(ws: Workspace, session_ended: bool = False) -> bool:
    config, db = ws.config, ws.db
    if not config["dream.enabled"] or ws.frozen or not queue.any_waiting(db):
        return False
    # Most hooks have returned by now, and are spared this import.
    from citemem.learn.runs import last_run

    last = last_run(db)
    since = ws.now() - last["started"] if last else float("inf")
    if last and last["status"] in ("running", "interrupted") and since >= _PAUSE_AFTER_FAILURE:
        # A killed run is made again. If it is only slow, its lease stops the second one.
        return True
    rested = bool(since >= config["dream.hours"] * _HOUR)
    if config["dream.schedule"] == "turns":
        # Turns that a failing model leaves waiting must not start a run at every prompt.
        failing = last and last["status"] in ("failed", "capped") and since < _PAUSE_AFTER_FAILURE
        return not failing and queue.any_waiting(db, config["dream.turns"])
    if config["dream.schedule"] == "session_end":
        return session_ended and rested and queue.sessions_waiting(db) >= config["dream.sessions"]
    return rested
