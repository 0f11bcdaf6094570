"""What a hook gives the model: all standing memory the first time, then only what is new."""

from collections.abc import Container

from citemem.ledger.facts import FACTS, find_facts, newly_active_facts
from citemem.ledger.replay import FactRow
from citemem.quick_typing import NamedTuple
from citemem.recall.context import Block, assemble
from citemem.recall.standing import holds, is_guess
from citemem.recall.wording import fact_line, fit, sections
from citemem.records.events import Event
from citemem.store.log import last_seq
from citemem.store.workspace import Workspace
from citemem.text.injected import wrap
from citemem.text.words import count_tokens
from citemem.transcript.live import Given, given_to
from citemem.transcript.sessions import find_session
from citemem.transcript.turn_rows import TURNS

# Claude Code takes 10,000 characters from a hook, and Codex about 2,500 tokens.
_WHOLE_TOKENS = 2000
_RECALL_TOKENS = 700
_NEWS_TOKENS = 500
_MOST_NEWS = 50
_NEW = "New or changed in memory:"


class Briefing(NamedTuple):
    """`text` is for the model and `notice` for the person. Save `given` once the text is sent."""

    text: str
    notice: str
    given: Given


def brief(ws: Workspace, event: Event) -> Briefing:
    seq = last_seq(ws.db)
    before = given_to(ws, event.host, event.session)
    query = event.text if event.role == "user" and event.text else None
    if event.fresh or before is None or before.history != event.history or ws.frozen:
        work, waiting = _latest_work(ws, event), waiting_reviews(ws)
        room = _WHOLE_TOKENS - count_tokens(work)
        known = _instructions(ws, event)
        block = assemble(ws, query, session=event.session, max_tokens=room, known=known)
        text = "\n".join(filter(None, [block.text, work, waiting and wrap(waiting)]))
        return Briefing(text, waiting, Given(frozenset(block.keys), seq, event.history))
    news, shown = _news(ws, event, before) if seq != before.seq else (Block("", []), before.shown)
    shown = shown.union(news.keys)
    block = assemble(
        ws, query, session=event.session, max_tokens=_RECALL_TOKENS, standing=False, shown=shown
    )
    text = "\n".join(filter(None, [news.text, block.text]))
    return Briefing(text, "", Given(shown.union(block.keys), seq, event.history))


def _latest_work(ws: Workspace, event: Event) -> str:
    """A conversation that is resumed or compacted has work of its own, and gets none."""
    session = find_session(ws.db, event.session, event.host)
    if not ws.project or (session and TURNS.exists(ws.db, session=session, role="assistant")):
        return ""
    from citemem.actions.work import note_for_prompt

    note = note_for_prompt(ws, event.session)
    return note and wrap(note)


def _instructions(ws: Workspace, event: Event) -> Container[FactRow]:
    if not (ws.place and event.project):
        return ()
    from citemem.recall.instruction_files import Instructions

    return Instructions(event.host, event.project, ws.place.worktree)


def waiting_reviews(ws: Workspace) -> str:
    count = FACTS.count(ws.db, status="pending")
    if not count or ws.frozen:
        return ""
    waiting = "1 proposed memory awaits" if count == 1 else f"{count:,} proposed memories await"
    return f"{waiting} review, which only the user can do, with `citemem review`."


def _news(ws: Workspace, event: Event, before: Given) -> tuple[Block, frozenset[str]]:
    """Return what has changed since the last briefing, and the keys shown that still hold."""
    now = ws.now()
    numbers = {key: int(key[1:].partition(".")[0]) for key in before.shown if key[0] == "f"}
    shown_facts = find_facts(ws.db, id=list(numbers.values()))
    ended = set(numbers.values()) - {fact.id for fact in shown_facts if holds(fact, now)}
    changed = newly_active_facts(ws, before.seq, _MOST_NEWS)
    known = _instructions(ws, event) if changed else ()
    new = [fact for fact in changed if holds(fact, now) and not is_guess(fact)]
    lines = [fact_line(fact, _NEW) for fact in new if fact not in known]
    unseen = [line for line in lines if line.key not in before.shown]
    fitted = fit(unseen, _NEWS_TOKENS)
    body = sections(fitted, [_NEW])
    if len(fitted) < len(unseen) or len(changed) == _MOST_NEWS:
        body += "More was added than is shown here.\n"
    if ended:
        listed = ", ".join(f"#{number}" for number in sorted(ended))
        body += f"\nGiven earlier, and no longer true or no longer to be used: {listed}\n"
    # An earlier wording is dropped too, so that the fact is news again if that wording returns.
    stale = ended | {fact.id for fact in changed if fact_line(fact, _NEW) in fitted}
    still_shown = frozenset(key for key in before.shown if numbers.get(key) not in stale)
    return Block(wrap(body) if body else "", [line.key for line in fitted]), still_shown
