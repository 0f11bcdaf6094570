"""What a hook gives the model: all standing memory the first time, then only what is new."""

from typing import NamedTuple

from citemem.ledger.facts import FACTS, find_facts, newly_active_facts
from citemem.recall.context import Block, assemble
from citemem.recall.standing import holds, is_guess
from citemem.recall.wording import fact_line, fit, sections
from citemem.records.events import Event
from citemem.store.log import last_seq
from citemem.store.workspace import Workspace
from citemem.text.injected import wrap
from citemem.transcript.live import Given, given_to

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
        block = assemble(ws, query, session=event.session, max_tokens=_WHOLE_TOKENS)
        notice = waiting_reviews(ws)
        text = "\n".join(filter(None, [block.text, notice and wrap(notice)]))
        return Briefing(text, notice, Given(frozenset(block.keys), seq, event.history))
    news, shown = _news(ws, before) if seq != before.seq else (Block("", []), before.shown)
    shown = shown.union(news.keys)
    block = assemble(
        ws, query, session=event.session, max_tokens=_RECALL_TOKENS, standing=False, shown=shown
    )
    text = "\n".join(filter(None, [news.text, block.text]))
    return Briefing(text, "", Given(shown.union(block.keys), seq, event.history))


def waiting_reviews(ws: Workspace) -> str:
    count = FACTS.count(ws.db, status="pending")
    if not count or ws.frozen:
        return ""
    waiting = "1 proposed memory awaits" if count == 1 else f"{count:,} proposed memories await"
    return f"{waiting} review, which only the user can do, with `citemem review`."


def _news(ws: Workspace, before: Given) -> tuple[Block, frozenset[str]]:
    """Return what has changed since the last briefing, and the keys shown that still hold."""
    now = ws.now()
    numbers = {key: int(key[1:].partition(".")[0]) for key in before.shown if key[0] == "f"}
    shown_facts = find_facts(ws.db, id=list(numbers.values()))
    ended = set(numbers.values()) - {fact.id for fact in shown_facts if holds(fact, now)}
    changed = newly_active_facts(ws, before.seq, _MOST_NEWS)
    lines = [fact_line(fact, _NEW) for fact in changed if holds(fact, now) and not is_guess(fact)]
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
