"""Entries that hold several statements, of which only some may end."""

import re
from collections.abc import Iterable

from citemem.gate.conflicts.judge import read
from citemem.gate.conflicts.nearness import LINK, nearest, overlap, statement_spans, words
from citemem.gate.conflicts.predicates import (
    BARE_WORD,
    SUBJECT,
    is_said_of_the_speaker,
    predicates_of,
)
from citemem.gate.conflicts.relations import UNSURE, Relation, ending, is_named, says
from citemem.gate.extract.wording import shares_subject
from citemem.gate.support.claims import lacks_subject
from citemem.text.terms import content_words
from citemem.text.words import Span, normalise

_NEW_MATTER = re.compile(
    LINK + r"(?!(?:near|in|on|at|by|with|since|for|which|where|not|never|so|because|and|but)\b)"
)
"""A link to a clause that does not merely qualify the one before it."""
_OPENS_WITH_SUBJECT = re.compile(r"(?i)(?:my|our|the) ")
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
    clauses = list(zip(edges[::2], [*edges[1::2], len(statement)], strict=True))
    if predicates := predicates_of(news, statement, clauses):
        ended = _by_predicate(news, statement, predicates)
    else:
        ended = _by_marks(news, statement, clauses)
    if not ended:
        return span
    start, end = ended
    rest = without(statement, [ended])
    stands = (
        (end == len(statement) or _NEW_MATTER.match(statement, end))
        and not words(rest) <= words(news)
        and (predicates or read(news, rest).ends < UNSURE)
        and not (piece and piece.lower() in rest.lower())
    )
    return (span[0] + start, span[0] + end) if stands else span


def _by_predicate(news: str, statement: str, predicates: list[Span]) -> Span | None:
    """The predicates that end, unless all do. Each is judged as a fact of its own would be."""
    subject = statement[: predicates[0][0]]
    alone = {one: subject + statement[one[0] : one[1]] for one in predicates}
    likeliest = max(alone, key=lambda one: _likelihood(news, alone[one]))
    ended = [one for one in alone if one == likeliest or _also_ends(news, alone[one])]
    span = ended[0][0], ended[-1][1]
    return None if span == (len(subject), len(statement)) else span


def _by_marks(news: str, statement: str, clauses: list[Span]) -> Span | None:
    """The clauses or list items that the judge marks as ending, unless that is all of them."""
    marks = read(news, statement).ended_part
    ended = []
    for start, end in clauses:
        own = [(place[0], odds) for place, odds in marks if start <= place[0] < end]
        if own and own[-1][1] > 0:
            # The opening of the first clause may belong to the others too.
            first = next(at for at, odds in own if odds > 0)
            if first and (word := next(content_words(statement[first:end]), None)):
                first += word[1][0]
            ended.append((start or statement.rfind(" ", 0, first) + 1, end))
    if len(ended) == len(clauses) and _SELF.match(statement):
        # All of it seems to end, but its opening may say something else: "I am Ada, a nurse".
        ended = [(a, b) for a, b in ended if read(news, statement[:b]).ends > -UNSURE]
        ended = ended if ended and words(statement[: ended[0][0]]) else []
    if len(ended) in (0, len(clauses)):
        return None
    start, end = ended[0][0], ended[-1][1]
    if start >= clauses[0][1]:
        return start, end
    cuts = _opening_cuts(news, statement, start, end)
    says_rest = {at: read(statement, without(statement, [(at, end)])).says for at in cuts}
    return (max(cuts, key=says_rest.__getitem__), end) if cuts else None


def _opening_cuts(news: str, statement: str, marked: int, end: int) -> list[int]:
    """Where the ended opening of a statement may be cut from, so that the rest has a subject."""
    rest = re.sub(f"^{LINK}", "", statement[end:])
    cuts = [marked] if marked else []
    if (item := re.search(r"(?<= )\S+$", statement[:end])) and words(item[0]) & words(news):
        cuts.append(item.start())
    if re.match(r"(?:an?|the) ", rest):
        cuts = [len(re.sub(r"\b(?:an?|the) $", "", statement[:at])) for at in cuts]
    subject = SUBJECT.match(statement)
    if subject and BARE_WORD.match(rest) and words(rest.split()[0]):
        may_be_verb = " " not in rest or is_said_of_the_speaker(statement, rest)
        return [*cuts, subject.end()] if may_be_verb else cuts
    needs_subject = (subject or _OPENS_WITH_SUBJECT.match(statement)) and shares_subject("", rest)
    return cuts if needs_subject or lacks_subject(rest) > lacks_subject(statement) else [*cuts, 0]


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
