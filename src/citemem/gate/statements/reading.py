"""Reading one sentence, clause by clause."""

import re
from collections.abc import Iterator
from dataclasses import replace

from citemem.gate.statements import changes, forgetting
from citemem.gate.statements.clauses import clauses, predicates
from citemem.gate.statements.cues import cues
from citemem.gate.statements.framing import Framed, unframe, without_courtesy
from citemem.gate.statements.lasting import worth
from citemem.gate.statements.narrowing import narrowed
from citemem.gate.statements.referents import with_referent
from citemem.gate.statements.slots import is_name, slot
from citemem.gate.statements.surroundings import Surroundings
from citemem.gate.statements.types import Setting, Statement, Worth
from citemem.gate.statements.wording import KIN, content_sequence, content_words, plain, word_set
from citemem.text.words import Span

_LONGEST_CLAUSE = 600
_LONGEST_REQUESTED = 2000
_REACH = 200
_SURE = 0.8
_MENTION = re.compile(
    rf"\b(?:[Mm]y|[Oo]ur) (?:[\w-]+ ){{0,2}}{KIN},? (?!I\b)[A-Z][a-z]+\b(?!['’])"
    r"(?:,? who (?:is|has|loves|likes|lives|works) [^,.?!;]{2,60})?"
    r"|\b[Mm]y (?:[\w-]+ ){1,2}(?:allergy|intolerance)\b"
    r"|\b[Mm]y (?:ADHD|diabetes|asthma|arthritis|dyslexia|epilepsy)\b"
)
_REPORTS = re.compile(r"(?i)(?!.*\b(?:I|we)\b).+ (?:sa(?:ys?|id)|tells?|told)(?: to)?(?: me| us)?")
_UNNAMED = r"(?:she|he|they) (?:is|are) (?:now )?(?:my|our) "
_WHEREABOUTS = r"i am in [\w ]+ now"
_EXPLAINS = re.compile(r"(?i)[,;]? ?(?:(?:so|and|but) I|because|as|since|they|it)\b")
_STANDS_ALONE = word_set("self we no_subject role standing always stop instruction work_fact")
_NOT_A_CHANGE = word_set("hedge musing this_once moment trouble conditional pointing")
_NOT_A_REASON = word_set("question task moment trouble pointing you hedge musing future")


def read_sentence(turn: Surroundings, sentence: Framed) -> list[Statement]:
    """The statements in a sentence. Clauses that belong together come back as one."""
    text = turn.text
    if sentence.foreign:
        return _as_requested(text, sentence)
    parts = list(_parts(turn, sentence))
    read = [_read_clause(turn, part) for part in parts]
    if text[sentence.start : sentence.end].endswith("?"):
        read = [one if one and _stands_in_question(one) else None for one in read]
    _mark_denials(read)
    found: list[Statement] = []
    for part, statement in zip(parts, read, strict=True):
        last = found[-1] if found else None
        if last and _continues(text, last, part, statement):
            found[-1] = replace(last, end=part.end, text=text[last.start : part.end])
        elif _leans_on_opening(turn, sentence, part, statement):
            whole = text[sentence.start : part.end]
            found = [Statement(sentence.start, part.end, whole, correction=bool(statement))]
        elif statement:
            found += _by_predicate(turn, statement)
        else:
            found += _mentions(text, part)
    return found


def _leans_on_opening(
    turn: Surroundings, sentence: Framed, part: Framed, statement: Statement | None
) -> bool:
    """ "Noor has moved, she lives in Halifax now" lasts, but only as a whole."""
    is_second = len(clauses(turn.text, sentence.start, part.end)) == 2
    words = statement.text if statement else turn.text[part.start : part.end]
    if not is_second or "pronoun_subject" not in cues(words) or turn.setting is Setting.DOCUMENT:
        return False
    opening = turn.text[sentence.start : part.start]
    if (statement and statement.old_value) or "negated" in cues(opening) | cues(words):
        return False  # The whole would repeat the old value.
    tags = turn.tags(part.start, part.end)
    return bool(tags and min(tags.lasting, tags.news) >= _SURE) and not changes.has_ended(opening)


def _stands_in_question(statement: Statement) -> bool:
    """A piece of a question is a statement only if it has its own subject or gives a rule."""
    return statement.explicit or statement.dependent or bool(cues(statement.text) & _STANDS_ALONE)


def _as_requested(text: str, sentence: Framed) -> list[Statement]:
    words = text[sentence.start : sentence.end]
    if len(words) > _LONGEST_REQUESTED or words.endswith(("?", "？")):
        return []
    return [Statement(sentence.start, sentence.end, words, "assert", True, sentence.correction)]


def _parts(turn: Surroundings, sentence: Framed) -> Iterator[Framed]:
    """Each clause without its framing, which also holds for the clauses after it."""
    text, explicit, correction = turn.text, sentence.explicit, sentence.correction
    spans = clauses(text, sentence.start, sentence.end)
    if not explicit:
        spans = [part for span in spans for part in _narrowed(turn, span)]
    for start, end in spans:
        part = unframe(text, start, end)
        words = text[part.start : part.end]
        if len(words) > (_LONGEST_REQUESTED if explicit else _LONGEST_CLAUSE):
            continue
        if not explicit and ("unreal" in cues(words) or _REPORTS.fullmatch(words)):
            return
        explicit, correction = explicit or part.explicit, correction or part.correction
        if words:
            yield replace(part, explicit=explicit, correction=correction)
            correction = correction or changes.has_ended(words) or " changed" in words
            explicit = False if "question" in cues(words) else explicit
            # Only the clause that "remember" governs is exempt from judgement.
            explicit = explicit and not re.match(
                r"(?i),? ?(?:so|but|then)\b|,", text[end : end + 7]
            )


def _narrowed(turn: Surroundings, span: Span) -> list[Span]:
    """Words that frame a clause, or name what it replaces, stay with it."""
    part, words = unframe(turn.text, *span), turn.text[slice(*span)]
    if part.explicit or changes.old_value(words) or len(words) > _LONGEST_CLAUSE:
        return [span]
    first, *rest = narrowed(turn, part.start, span[1]) or [span]
    return [(span[0], first[1]), *rest]


def _read_clause(turn: Surroundings, part: Framed) -> Statement | None:
    text = turn.text
    before = text[max(0, part.start - _REACH) : part.start]
    words = with_referent(text[part.start : part.end], before)
    said = Statement(part.start, part.end, words, "assert", part.explicit, part.correction)
    if forgetting.only_changes_subject(text, part.start):
        return None
    if thing := forgetting.to_forget(words):
        if not content_words(thing):
            thing = forgetting.topic(before) or thing
        return replace(said, text=thing, action="forget", correction=True, dependent=True)
    if part.explicit:
        words = words.rstrip("?") if "question" not in cues(words.rstrip("?")) else words
    elif cues(without_courtesy(words)) & {"standing", "always", "stop"}:
        words = without_courtesy(words)
    if cues(words) & {"question", "unreal"} or not content_words(words):
        return None
    said = replace(said, text=words)
    if entry := changes.amendment(words):
        old = changes.old_value(words)
        return replace(said, text=entry, correction=True, dependent=True, old_value=old)
    if changes.has_ended(words):
        return _retraction(said, turn)
    return _assertion(said, turn)


def _retraction(said: Statement, turn: Surroundings) -> Statement | None:
    if cues(said.text) & {"hedge", "this_once", "conditional"}:
        return None
    stands = changes.ending_is_news(said.text) and _worth(said, turn) is Worth.LASTING
    return replace(said, action="retract", correction=True, dependent=not (stands or said.explicit))


def _assertion(said: Statement, turn: Surroundings) -> Statement | None:
    if not said.explicit and re.match(_UNNAMED, plain(said.text)):
        return None
    found = cues(said.text)
    old = changes.old_value(said.text)
    corrects = said.correction or changes.says_changed(said.text)
    is_asked_for = said.explicit and "this_once" not in found
    judged = Worth.LASTING if is_asked_for else _worth(said, turn)
    # "I'm in Paris now" is as likely a visit as a move, unless it is given as a correction.
    is_whereabouts = not said.correction and re.fullmatch(_WHEREABOUTS, plain(said.text))
    said = replace(said, correction=corrects, old_value=old, doubtful=bool(is_whereabouts))
    if old and corrects and not re.search(r"(?i)\bprefer.* rather than", said.text):
        said = replace(said, text=changes.without_old_value(said.text))
    if judged is Worth.LASTING or (corrects and _is_life_change(said.text)):
        return said
    is_task = "task" in found and not re.match(r"(?i)make (?:it|that)|switch", said.text)
    if (corrects or old) and not is_task and not found & _NOT_A_CHANGE:
        return replace(said, dependent=True)
    return replace(said, doubtful=True) if judged is Worth.DOUBTFUL else None


def _worth(said: Statement, turn: Surroundings) -> Worth:
    return worth(said.text, turn, (said.start, said.end))


def _is_life_change(clause: str) -> bool:
    """A new employer lasts, however recent the news. So does a home with a starting date."""
    filled = slot(clause)
    if filled is None or "hedge" in cues(clause):
        return False
    is_dated = re.search(r"\b(?:as of|since|starting)\b", plain(clause))
    return filled.name == "employer" or (filled.name == "home" and bool(is_dated))


def _mark_denials(read: list[Statement | None]) -> None:
    """In "I'm not a nurse, I'm a doctor" the first clause only clears the way for the second."""
    for index, (first, second) in enumerate(zip(read, read[1:], strict=False)):  # noqa: RUF007
        if not first or not second or second.action != "assert" or second.start - first.end > 3:
            continue
        denies = " not " in plain(first.text) and "negated" not in cues(second.text)
        if first.action == "retract" or (denies and _same_verb(first.text, second.text)):
            read[index] = replace(first, action="retract", correction=True, dependent=True)
            names_successor = changes.says_changed(second.text) and is_name(
                plain(second.text), second.text
            )
            dependent = second.dependent and not (
                names_successor and "pronoun_subject" not in cues(second.text)
            )
            read[index + 1] = replace(second, correction=True, dependent=dependent)


def _same_verb(denial: str, other: str) -> bool:
    if re.match(r"i am not an? ", plain(denial)):
        return plain(other).startswith("i am a")
    verbs = content_sequence(denial)[:1]
    return plain(other).startswith("it is") or verbs == content_sequence(other)[:1]


def _continues(text: str, last: Statement, part: Framed, statement: Statement | None) -> bool:
    """Whether a clause adds to the statement before it. Slots stay apart, to be replaced alone."""
    words, link = text[part.start : part.end], text[last.end : part.start]
    is_plain = last.action == "assert" and not last.dependent and not last.old_value
    if not is_plain or last.text != text[last.start : last.end] or len(link) > 12:
        return False
    if slot(last.text) or slot(words) or "(" in link or part.end - last.start > _LONGEST_CLAUSE:
        return False
    if statement and not statement.doubtful and not statement.dependent:
        is_whole = not statement.correction and statement.text == words and not last.doubtful
        return is_whole and link.strip(", ").lower() not in ("and", "")
    explains = _EXPLAINS.match(text, last.end) and "likes" in cues(last.text)
    return bool(explains) and not cues(words) & (_NOT_A_REASON | {"intent", "progressive"})


def _by_predicate(turn: Surroundings, statement: Statement) -> list[Statement]:
    text = turn.text
    spans = predicates(text, statement.start, statement.end)
    if len(spans) == 1 or statement.text != text[statement.start : statement.end]:
        return [statement]
    parts = [
        replace(statement, start=start, end=end, text=("I " if index else "") + text[start:end])
        for index, (start, end) in enumerate(spans)
    ]
    if not any(slot(part.text) for part in parts):
        return [statement]
    return [part for part in parts if part.explicit or _worth(part, turn) is not Worth.PASSING]


def _mentions(text: str, part: Framed) -> list[Statement]:
    """What a request takes for granted: "a gift for my wife Ana"."""
    if cues(text[part.start : part.end]) & {"unreal", "conditional"}:
        return []
    return [Statement(*one.span(), one[0]) for one in _MENTION.finditer(text, part.start, part.end)]
