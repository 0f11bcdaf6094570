"""What an erasure leaves for the user to judge: the facts that were replaced, and near matches."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from citemem.erase.spans import blank, merged, overlaps
from citemem.erase.targets import Pick, Targets, all_turns
from citemem.errors import InputError, ModelError, NotFoundError
from citemem.ledger.facts import fact_row
from citemem.ledger.replay import FactRow
from citemem.recall.entries import load_entries, passages_of
from citemem.recall.state import index_of, read_state
from citemem.recall.vectors import embedder_of
from citemem.records.erasure import Doubt
from citemem.store.database import Database
from citemem.store.search import Scope, source_of
from citemem.store.workspace import Workspace
from citemem.text.words import BLANK, Span
from citemem.transcript.summaries import SUMMARIES, summary_rows
from citemem.transcript.turn_rows import TURNS
from citemem.transcript.turns import turns_by_id

_NEAREST = 20
_ALIKE = 0.55
"""How far from the cosine of unrelated texts to that of equal ones a paraphrase lies."""
_KEY = re.compile(r"[f#]?(\d{1,18})|s(\d{1,18})|t(\d{1,18}):(\d{1,9})-(\d{1,9})")


class Doubts(NamedTuple):
    """`words_left` counts the turns in which a name or a rare word stays."""

    replaced: tuple[Doubt, ...]
    paraphrases: tuple[Doubt, ...]
    words_left: dict[str, int]


def read_key(db: Database, key: str) -> Pick:
    found = _KEY.fullmatch(key.strip().lower()) if isinstance(key, str) else None
    if found is None:
        raise InputError(
            f"{key!r} is not the key of a match. The preview lists them, such as f12 or t34:0-56."
        )
    fact, summary, turn, start, end = (int(part) if part else 0 for part in found.groups())
    if found[1]:
        return Pick("fact", fact_row(db, fact).id)
    text = (SUMMARIES if found[2] else TURNS).value(db, "text", id=summary or turn)
    if text is None or (not found[2] and not start < end <= len(text)):
        raise NotFoundError(
            f"There is no match {key}. Take the key from a preview of this profile."
        )
    return Pick("summary", summary) if found[2] else Pick("turn", turn, (start, end))


def find_doubts(ws: Workspace, found: Targets) -> Doubts:
    """Find the replaced facts and near matches. Those that share most of the fact come first."""
    if not found.wordings:
        return Doubts((), (), {})
    replaced = _replaced(found)
    words_left: Counter[str] = Counter()
    with ws.db.snapshot():
        facts = [each for each in _facts(found) if each[1].id not in replaced]
        # Picking a fact takes the words that it cites, so those are not listed again.
        listed = [*replaced, *(doubt.id for _, doubt in facts)]
        scored = [*facts, *_turns(ws.db, found, listed, words_left), *_summaries(ws.db, found)]
    scored.sort(key=lambda each: (each[1].source != "fact", -each[0]))
    doubts = [doubt for _, doubt in scored]
    seen = {(doubt.source, doubt.id) for doubt in doubts}
    seen |= {("fact", n) for n in (*replaced, *(fact.id for fact in found.facts))}
    seen |= {("turn", n) for n in found.turns} | {("summary", n) for n in found.summaries}
    seen |= {("turn", turn) for fact in listed for turn in found.cited[fact]}
    with suppress(ModelError):
        doubts += {
            d.key: d for d in _by_meaning(ws, found) if (d.source, d.id) not in seen
        }.values()
    turns = turns_by_id(ws.db, [doubt.id for doubt in doubts if doubt.source == "turn"])
    placed = [
        Doubt(d.key, d.source, d.id, d.text, d.spans, turns[d.id].session, turns[d.id].role)
        if d.source == "turn"
        else d
        for d in doubts
    ]
    earlier = [
        Doubt(f"f{n}", "fact", n, found.matcher.blanked(f.text)) for n, f in replaced.items()
    ]
    return Doubts(tuple(earlier), tuple(placed), dict(words_left))


def _replaced(found: Targets) -> dict[int, FactRow]:
    """The facts that an erased one superseded, and those that they had superseded in turn."""
    replaced: dict[int, FactRow] = {}
    later = {fact.id for fact in found.facts}
    while earlier := {
        fact.id: fact
        for fact in found.staying
        if fact.superseded_by in later and fact.id not in replaced
    }:
        replaced |= earlier
        later = set(earlier)
    return dict(sorted(replaced.items()))


def _whole(found: Targets, source: str, number: int, text: str) -> Iterator[tuple[float, Doubt]]:
    if matches := list(found.echoes.doubtful(text, found.matcher)):
        spans = tuple(merged(span for _, hits, _ in matches for _, span in hits))
        share = max(share for _, _, share in matches)
        yield share, Doubt(f"{source[0]}{number}", source, number, text, spans)


def _facts(found: Targets) -> Iterator[tuple[float, Doubt]]:
    for fact in found.staying:
        left = blank(fact.text, found.matcher.giveaways(fact.text))
        yield from _whole(found, "fact", fact.id, left)


def _summaries(db: Database, found: Targets) -> Iterator[tuple[float, Doubt]]:
    """One that was made from turns goes with them, if they are picked."""
    for row in summary_rows(db):
        if row["id"] not in found.summaries:
            yield from _whole(found, "summary", row["id"], row["text"])


def _turns(
    db: Database, found: Targets, listed: list[int], words_left: Counter[str]
) -> Iterator[tuple[float, Doubt]]:
    cited: dict[int, list[Span]] = {}
    for fact in listed:
        for turn, spans in found.cited[fact].items():
            cited.setdefault(turn, []).extend(spans)
    for turn in all_turns(db):
        number = turn["id"]
        text = blank(turn["text"], found.turns.get(number, ()))
        names, unlisted = set(), text
        for (start, end), hits, share in found.echoes.doubtful(text, found.matcher):
            names |= {word.spelling for word, _ in hits if word in found.echoes.names}
            places = merged(span for _, span in hits) or [(start, end)]
            if not all(overlaps(place, cited.get(number, ())) for place in places):
                within = tuple((a - start, b - start) for a, b in places)
                key = f"t{number}:{start}-{end}"
                yield share, Doubt(key, "turn", number, text[start:end], within)
                unlisted = blank(unlisted, [(start, end)])
        # "Well done on staying sober" shares no word with the fact that it gives away.
        if number in found.replies and any(map(str.isalnum, unlisted)):
            yield 1.0, Doubt(f"t{number}:0-{len(text)}", "turn", number, text)
        words_left.update(names)


def _by_meaning(ws: Workspace, found: Targets) -> Iterator[Doubt]:
    """Goes by the vectors that there are: a preview writes nothing."""
    state, index = read_state(ws), index_of(ws)
    embedder = embedder_of(ws) if state.embedded else None
    if embedder is None or embedder.name != state.model:
        return
    least = state.floor + _ALIKE * (1 - state.floor)
    for vector in embedder.embed(found.wordings[:_NEAREST]):
        keys = index.nearest(vector, _NEAREST + len(found.turns), Scope(), state.generation)
        close = [key for key, cosine, _ in index.compare(vector, keys) if cosine >= least]
        entries = list(load_entries(ws.db, close).values())
        for entry, (text, _) in zip(entries, passages_of(ws.db, entries), strict=True):
            source = source_of(entry.key)
            place = f":{entry.start}-{entry.start + len(text)}" if source == "turn" else ""
            if text.strip(BLANK + " "):
                yield Doubt(f"{source[0]}{entry.item}{place}", source, entry.item, text)
