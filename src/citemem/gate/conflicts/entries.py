"""Entries that hold several statements, of which only some may end."""

import re
from collections.abc import Iterable

from citemem.gate.conflicts.judge import read
from citemem.gate.conflicts.nearness import statement_spans, words
from citemem.gate.conflicts.relations import UNSURE, is_named, says
from citemem.text.words import Span, normalise

_LINK = r"(?:[,;]? (?:and|but) |[,;] )"


def ended_parts(news: str, entry: str, piece: str | None = None) -> list[Span]:
    """What goes when the news ends an entry: what it contradicts, names or says again.

    `piece` is the words by which an agent named the entry, and their statements go in any case.
    """
    texts = {span: entry[span[0] : span[1]] for span in statement_spans(entry)}
    repeated = [span for span in texts if len(texts) > 1 and says(news, texts[span])]
    odds = {span: read(news, texts[span]).ends for span in texts if span not in repeated}
    ended = holding(piece, entry) if piece else []
    ended += [span for span in odds if odds[span] >= UNSURE or is_named(news, texts[span])]
    if odds and not ended:
        ended = [max(odds, key=lambda span: (odds[span], len(words(news) & words(texts[span]))))]
    parts = {_ended_clauses(news, entry, span) for span in ended if span not in repeated}
    return sorted(parts.union(repeated))


def holding(piece: str, entry: str) -> list[Span]:
    """The statements of an entry that a piece of its text touches."""
    found = re.search(r"\s+".join(map(re.escape, piece.split())), entry, re.IGNORECASE)
    return [
        (start, end)
        for start, end in statement_spans(entry)
        if (found and start < found.end() and end > found.start())
        or normalise(piece) in normalise(entry[start:end])
    ]


def _ended_clauses(news: str, entry: str, span: Span) -> Span:
    """ "Techno" of "I like jazz and techno", if the rest provably stands; else the whole."""
    statement = entry[span[0] : span[1]].rstrip(".!")
    edges = [0, *(at for link in re.finditer(_LINK, statement) for at in link.span())]
    marks = read(news, statement).ended_part
    ended = []
    for start, end in zip(edges[::2], [*edges[1::2], len(statement)], strict=True):
        own = [(place[0], odds) for place, odds in marks if start <= place[0] < end]
        if own and own[-1][1] > 0:
            # The opening of the first clause may belong to the others too.
            first = next(at for at, odds in own if odds > 0)
            ended.append((start or statement.rfind(" ", 0, first) + 1, end))
    if not edges[1:] or not ended or len(ended) > len(edges) // 2:
        return span
    start, end = ended[0][0], ended[-1][1]
    subject, verb = (
        re.match(r"(?:I|[Ww]e) ", statement),
        re.match(_LINK + "([a-z]+)", statement[end:]),
    )
    if subject and verb and words(verb[1]):
        start = start or subject.end()
    rest = without(statement, [(start, end)])
    stands = rest and read(news, rest).ends < 0 and read(statement, rest).says > -1
    return (span[0] + start, span[0] + end) if stands else span


def without(entry: str, parts: Iterable[Span]) -> str:
    """The entry less these parts and what joined them to it. Empty if nothing is left."""
    rest = entry
    for start, end in sorted(parts, reverse=True):
        before, after = rest[:start], rest[end:]
        if re.search(_LINK + "$", before):
            before = re.sub(_LINK + "$", "", before)
            after = after if re.match(r"\s*$|[,;.!\n]| (?:and|but) ", after) else f".{after}"
        elif re.match(r"\n|$", after) and (line := re.search(r"(?:^|\n)\W*$", before)):
            before = before[: line.start()]
        else:
            after = re.sub(f"^(?:{_LINK}| +)", "", after)
        rest = before + after
    rest = rest.strip()
    if entry[:1].isupper():
        rest = rest[:1].upper() + rest[1:]
    return rest if words(rest) else ""
