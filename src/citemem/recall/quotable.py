"""What a prompt may quote of a passage: all but the sentences that were taken back."""

import re
from collections.abc import Sequence

from citemem.ledger.evidence import spans_taken_back
from citemem.recall.ended import endings
from citemem.recall.find import Found
from citemem.recall.private import is_private
from citemem.recall.retold import retold_facts
from citemem.store.workspace import Workspace
from citemem.text.machine import machine_spans
from citemem.text.terms import term_set
from citemem.text.words import BLANK, Span
from citemem.transcript import turn_rows
from citemem.transcript.turn_rows import TURNS

_CUT = " … "
_PROMPTS_BACK = 5
_REJECTION_CUES = "wrong|correct|not right|not true|not it|t work|t help|t fix"
_REJECTION = (
    r"(?i)\W*(?:(?:no|nope|sorry|hm+)\W+)?(?:(?:that|this|it|you)\W*(?:s|re|is|was|are)?\s+)?"
    r"(?:still )?(?:wrong|incorrect|not (?:right|true|correct|it)\b"
    r"|(?:did|does) ?n[o'’]?t (?:work|help|fix))"
)
_NO = r"(?i)\W*(?:no|nope)\s*[,.!](?!\s*thank)"


def quotable(ws: Workspace, found: Found, asked: frozenset[str] = frozenset()) -> str:
    """The passage, with `…` where sentences were cut. Empty if none of it may be shown.

    It is also empty if it holds terms of `asked` only in what was cut.
    """
    from citemem.gate.planted import planted_instruction

    row, entry = found.row, found.scored.entry
    text, span = row["text"], (entry.start, entry.stop)
    whole = text[entry.start : entry.stop]
    by_user = found.source == "turn" and row["role"] == "user"
    markup = machine_spans(text) if by_user else []
    passage = _without(text, span, markup, "")
    if planted_instruction(passage) or is_private(ws, found, passage):
        return ""
    if not (cuts := _taken_back(ws, found, span, by_user=by_user)):
        return passage.strip()
    rest = _without(text, span, [*markup, *cuts], _CUT).strip()
    left = frozenset() if BLANK in rest else term_set(rest)
    return rest if left and (left & asked or not asked & term_set(whole)) else ""


def _taken_back(ws: Workspace, found: Found, span: Span, *, by_user: bool) -> list[Span]:
    """The sentences that state, answer or repeat something that no longer holds."""
    row, ended = found.row, endings(ws)
    text = row["text"]
    cited: list[Span] = []
    if by_user:
        cited = _cited(ws, row["session_id"], row["id"], row["id"])
        if BLANK in text:
            from citemem.recall.advice import with_erased_stops

            cited += [blank.span() for blank in re.finditer(f"{BLANK}+", text)]
            text = with_erased_stops(text)
    elif found.source == "summary":
        # A summary may say the same in any words, and its turns can be recalled instead.
        if BLANK in text or _cited(ws, row["session_id"], row["first_turn"], row["last_turn"]):
            return [span]
    elif _was_rejected(ws, found):
        return [span]
    else:
        cited = _resting_on_prompts(ws, found, span)
    if not (cited or ended.shares_a_term(text[slice(*span)])):
        return []

    def repeats(sentence: str) -> bool:
        if by_user:
            return ended.said_again(sentence, row["at"])
        return ended.echoed(sentence, loosely=True) is not None

    every = _sentences_touching(text, span, [span])
    return _sentences_touching(text, span, cited) + [
        (start, stop) for start, stop in every if repeats(text[start:stop])
    ]


def _resting_on_prompts(ws: Workspace, reply: Found, span: Span) -> list[Span]:
    """What a reply's passage says because of words that were taken back or erased."""
    session, passage = reply.row["session_id"], reply.row["text"][slice(*span)]
    ids = turn_rows.ids_before(ws.db, reply.row["id"], _PROMPTS_BACK, session=session, role="user")
    prompt = TURNS.value(ws.db, "text", id=ids[0]) if ids else ""
    if BLANK in passage and BLANK not in prompt:
        return [span]
    if not (ids and (BLANK in prompt or _cited(ws, session, ids[-1], ids[0]))):
        return []
    from citemem.recall.advice import recalling, resting_on

    statements = [
        text[start:stop]
        for number, text in TURNS.rows(ws.db, ["id", "text"], id=ids[1:])
        for start, stop in _cited(ws, session, number, number)
    ]
    cuts = recalling(ws, passage, statements)
    if (cited := _cited(ws, session, ids[0], ids[0])) or BLANK in prompt:
        cuts += resting_on(ws, passage, prompt, cited)
    return [(span[0] + start, span[0] + stop) for start, stop in cuts]


def _was_rejected(ws: Workspace, reply: Found) -> bool:
    """Whether the user's next words say that it is wrong. A "no" may only answer its question."""
    talk = {"session": reply.row["session_id"], "role": ["user", "assistant"]}
    for after in TURNS.page(ws.db, ["role", "text"], reply.row["id"], 1, **talk):
        if after["role"] == "user":
            opening, asks = after["text"][:200], "?" in reply.row["text"][-200:]
            has_cue = any(cue in opening.lower() for cue in _REJECTION_CUES.split("|"))
            if has_cue and re.match(_REJECTION, opening):
                return True
            return not asks and bool(re.match(_NO, opening))
    return False


def _cited(ws: Workspace, session: int, first: int | None, last: int | None) -> list[Span]:
    if first is None or last is None:
        return []
    return spans_taken_back(ws.db, session, (first, last), retold_facts(ws))


def _sentences_touching(text: str, within: Span, spans: Sequence[Span]) -> list[Span]:
    """Whole sentences, since half of one could mean the opposite."""
    from citemem.text.sentences import sentences

    first, last = within
    every = ((first + start, first + stop) for start, stop in sentences(text[first:last]))
    return [
        (start, stop)
        for start, stop in every
        if any(start < end and begin < stop for begin, end in spans)
    ]


def _without(text: str, within: Span, cuts: Sequence[Span], mark: str) -> str:
    position, last = within
    kept: list[str] = []
    for start, stop in sorted(cuts):
        if start < last and stop > position:
            between = text[position:start]
            if between.strip() or not kept:
                kept.append(between + mark)
            position = stop
    return "".join([*kept, text[position:last]])
