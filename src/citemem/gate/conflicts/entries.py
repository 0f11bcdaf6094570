"""Entries that hold several statements, of which only some may end."""

import re
from collections.abc import Iterable

from citemem.gate.conflicts.judge import read
from citemem.gate.conflicts.nearness import LINK, nearest, overlap, statement_spans, words
from citemem.gate.conflicts.relations import UNSURE, Relation, ending, is_named, says
from citemem.gate.support.claims import lacks_subject
from citemem.text.terms import content_words
from citemem.text.words import Span, normalise

_NEW_MATTER = re.compile(
    LINK + r"(?!(?:near|in|on|at|by|with|since|for|which|where|not|never|so|because|and|but)\b)"
)
"""A link to a clause that does not merely qualify the one before it."""
_SUBJECT = re.compile(r"(?:I|[Ww]e) ")
_MAY_BE_VERB = re.compile(r"(?<= )(?:are|have|[a-z]+s)\b")
_SELF = re.compile(r"(?i)(?:I|we|(?:the )?user)\b")


def ended_parts(news: str, entry: str, piece: str | None = None) -> list[Span]:
    """What goes when the news ends an entry: what it contradicts, names or says again.

    `piece` is the words by which an agent named the entry, and their statements go in any case.
    """
    texts = {span: entry[span[0] : span[1]] for span in statement_spans(entry)}
    if piece and normalise(piece) == normalise(entry):
        return list(texts)
    repeated = [span for span in texts if len(texts) > 1 and says(news, texts[span])]
    others = {span: text for span, text in texts.items() if span not in repeated}
    ended = _holding(piece, entry) if piece else []
    ended += [span for span, text in others.items() if _also_ends(news, text)]
    if others and not ended:
        ended = [max(others, key=lambda span: _likelihood(news, others[span]))]
    parts = {_ended_clauses(news, entry, span, piece) for span in ended if span not in repeated}
    return sorted(parts.union(repeated))


def takes_more(news: str, entry: str) -> bool:
    """Whether ending the entry would also take clauses that cannot be cut free of it."""
    parts = [entry[start:end] for start, end in ended_parts(news, entry)]
    return any(_NEW_MATTER.search(part) and len(words(part) - words(news)) > 3 for part in parts)


def _also_ends(news: str, statement: str) -> bool:
    if news.startswith("Forget") and is_named(news, statement):
        return True
    return overlap(news, statement) > 0 and ending(news, statement, True) is Relation.ENDS


def _likelihood(news: str, statement: str) -> float:
    return read(news, statement).ends + 5 * nearest(news, statement).nearness


def filled_in(text: str, piece: str, entry: str) -> str:
    """The whole statement, if an agent gave only a new value for a piece: "3.12" for "3.11"."""
    statements = [entry[start:end] for start, end in _holding(piece, entry)]
    found = re.search(re.escape(piece), statements[0], re.IGNORECASE) if statements else None
    if not found or text.endswith(".") or len(text.split()) > len(piece.split()) + 1:
        return text
    before, after = found.string[: found.start()], found.string[found.end() :]
    return text if words(text) & words(f"{before} {after}") else before + text + after


def _holding(piece: str, entry: str) -> list[Span]:
    """The statements of an entry that a piece of its text touches."""
    found = re.search(r"\s+".join(map(re.escape, piece.split())), entry, re.IGNORECASE)
    return [
        (start, end)
        for start, end in statement_spans(entry)
        if (found and start < found.end() and end > found.start())
        or normalise(piece) in normalise(entry[start:end])
    ]


def _ended_clauses(news: str, entry: str, span: Span, piece: str | None) -> Span:
    """ "Techno" of "I like jazz and techno", if the rest stands; else the whole."""
    statement = entry[span[0] : span[1]].rstrip(".!")
    edges = [0, *(at for link in re.finditer(LINK, statement) for at in link.span())]
    marks = read(news, statement).ended_part
    ended = []
    for start, end in zip(edges[::2], [*edges[1::2], len(statement)], strict=True):
        own = [(place[0], odds) for place, odds in marks if start <= place[0] < end]
        if own and own[-1][1] > 0:
            # The opening of the first clause may belong to the others too.
            first = next(at for at, odds in own if odds > 0)
            if first and (word := next(content_words(statement[first:end]), None)):
                first += word[1][0]
            ended.append((start or statement.rfind(" ", 0, first) + 1, end))
    if len(ended) > len(edges) // 2 and _SELF.match(statement):
        # All of it seems to end, but its opening may say something else: "I am Ada, a nurse".
        ended = [(a, b) for a, b in ended if read(news, statement[:b]).ends > -UNSURE]
        ended = ended if ended and words(statement[: ended[0][0]]) else []
    if not ended or len(ended) > len(edges) // 2:
        return span
    start, end = ended[0][0], ended[-1][1]
    if start < edges[1]:
        subject, verb = _SUBJECT.match(statement), re.match(LINK + "([a-z]+)", statement[end:])
        whole = subject.end() if subject and verb and words(verb[1]) else 0
        cuts = [start or whole, whole]
        goes_on = verb and lacks_subject(statement[end + verb.start(1) :])
        if goes_on and not subject and not lacks_subject(statement):
            # "My sister lives in Ghent and works at a bank" must not leave "Works at a bank".
            cuts = [found.start() for found in _MAY_BE_VERB.finditer(statement, 0, end)][:2]
        if not cuts:
            return span
        rests = {at: without(statement, [(at, end)]) for at in cuts}
        start = max(rests, key=lambda at: read(statement, rests[at]).says)
    rest = without(statement, [(start, end)])
    stands = (
        (end == len(statement) or _NEW_MATTER.match(statement, end))
        and not words(rest) <= words(news)
        and read(news, rest).ends < UNSURE
        and not (piece and piece.lower() in rest.lower())
    )
    return (span[0] + start, span[0] + end) if stands else span


def without(entry: str, parts: Iterable[Span]) -> str:
    """The entry less these parts and what joined them to it. Empty if nothing is left."""
    rest = entry
    for start, end in sorted(parts, reverse=True):
        before, after = rest[:start], rest[end:]
        if re.search(LINK + "$", before):
            before = re.sub(LINK + "$", "", before)
            after = after if re.match(r"\s*$|[,;.!\n]| (?:and|but) ", after) else f".{after}"
        elif re.match(r"\n|$", after) and (line := re.search(r"(?:^|\n)\W*$", before)):
            before = before[: line.start()]
        else:
            after = re.sub(f"^(?:{LINK}| +)", "", after)
        rest = before + after
    rest = rest.strip()
    if entry[:1].isupper():
        rest = rest[:1].upper() + rest[1:]
    return rest if words(rest) else ""
