"""Joining a short answer to its question, as "Izmir" to "Which city do you live in?"."""

from dataclasses import dataclass, replace

from citemem.gate.support.clauses import Clause, clauses
from citemem.gate.support.dialogue import split
from citemem.gate.support.lexicon import stem
from citemem.gate.support.openings import is_question
from citemem.gate.support.tokens import Token, at, tokenise

_OTHER_SIDE = {"you": "i", "your": "my", "yours": "mine", "i": "you", "me": "you", "my": "your"}
_ASKS_CALLING = (["do"], ["do", "work"], ["do", "for", "work"])
_LONGEST_ANSWER = 12
_QUESTION_TAIL = 1500


@dataclass(frozen=True)
class Answer:
    """A question and its answer, as the one sentence that the user might have said."""

    tokens: list[Token]
    given: frozenset[str] = frozenset()
    """Stems that the user supplied, of which a claim must use one; none after a yes or no."""


def answered(question: str, reply: str) -> list[Answer]:
    """What the first sentence of a reply asserts, given the assistant's turn before it."""
    said = tokenise(reply)
    parts = clauses(said)
    if not parts or "?" in reply or len(parts[0].tokens) > _LONGEST_ANSWER:
        return []
    asked = _questions(question)
    if not asked:
        return _confirmation(question, said)
    if asked[-1][0].among("asks") or any(token.form == "or" for token in asked[-1]):
        return _open_answer(asked[-1], said)
    # With two questions in one turn there is no telling which a bare "yes" answers.
    if len(asked) > 1 and not asked[-2][0].among("asks"):
        return []
    return _closed_answer(asked[-1], said) or _listed_answer(asked[-1], said)


def _words(text: str) -> list[Token]:
    return [Token(form, stem(form), 0, 0) for form in text.split()]


def _questions(text: str) -> list[list[Token]]:
    """Each question, from the clause where the asking starts and without a closing ", right"."""
    found = []
    for sentence in split(text[-_QUESTION_TAIL:]):
        if not sentence.rstrip("*_\"') ").endswith("?"):
            continue
        tokens = tokenise(sentence)[:-1]
        if at(tokens, len(tokens) - 2).form == "," and tokens[-1].among("yes", "adverb"):
            tokens = tokens[:-2]
        if at(tokens, 0).form in ("want", "need", "prefer"):
            tokens = [*_words("do you"), *tokens]
        first = next((part.first for part in clauses(tokens) if is_question(part)), None)
        found.append(tokens[tokens.index(first) :] if first else tokens)
    return [tokens for tokens in found if tokens]


def _turned_round(tokens: list[Token]) -> list[Token]:
    """The assistant's words from the user's side, in the order of a statement."""
    words = [_words(_OTHER_SIDE[t.form])[0] if t.form in _OTHER_SIDE else t for t in tokens]
    first, second, third = at(words, 0), at(words, 1), at(words, 2)
    if not first.among("auxiliary"):
        return words
    if second.form == "you" and first.form in ("should", "shall", "can", "may"):
        return [*_words("please"), *words[2:]]
    polite = first.form == "would" and third.form in ("like", "prefer", "rather")
    if (polite or third.stem == "want") and at(words, 3).form == "you":
        return [*_words("please"), *words[5:]]
    if polite:
        return [second, *_words("want" if third.form == "like" else "prefer"), *words[3:]]
    end = 3 if second.among("own", "determiner") and not second.among("pointer") else 2
    while at(words, end).form == "'s":
        end += 2
    verb = [] if first.form in ("do", "does") else [first]
    return [*words[1:end], *verb, *words[end:]]


def _adds(token: Token) -> bool:
    """Whether a word of a reply says more than yes or no."""
    plain = token.among("yes", "consent", "no", "filler") or token.form in ("anymore", "formerly")
    return token.is_content and not plain


def _marker(said: list[Token], *, offer: bool) -> str | None:
    """What a reply puts into its question: "" for yes, "not", "formerly"; None if it is unclear."""
    if any(token.among("hedge", "conditions") or token.stem == "wish" for token in said[:8]):
        return None
    parts = clauses(said)
    first = parts[0]
    bare = [part for part in parts if not any(map(_adds, part.tokens))]
    if any(part.has("anymore", "formerly") for part in bare):
        return "formerly"
    if first.tokens[0].form == "no" or (first in bare and any(p.has_any("no") for p in bare)):
        return "not"
    # "Yes, my wife is."
    if any(part.first.among("own", "third") for part in parts[1:2] if len(part.tokens) <= 3):
        return None
    return "" if _agrees(first, is_bare=first in bare, offer=offer) else None


def _agrees(reply: Clause, *, is_bare: bool, offer: bool) -> bool:
    opening = reply.tokens[0]
    if not is_bare:
        return opening.among("yes") and opening.form.startswith("y")
    echoes = opening.form in ("i", "we", "it") and reply.tokens[-1].among("auxiliary")
    agrees = reply.has_any("yes") or [token.form for token in reply.tokens] == ["really"]
    return echoes or agrees or (offer and reply.has_any("consent"))


def _closed_answer(question: list[Token], said: list[Token]) -> list[Answer]:
    # After "Don't you drive?", yes and no can each mean either.
    if (
        any(t.form == "not" and t.end - t.start <= 3 for t in question[:3])
        or at(question, 1).form == "not"
    ):
        return []
    statement = _turned_round(question)
    personal = any(token.among("self", "own", "interjection") for token in statement)
    if not personal and not question[0].among("auxiliary"):
        statement = [*_words("i"), *statement]
    offer = at(statement, 0).form == "please" or at(statement, 1).stem in ("want", "prefer")
    marker = _marker(said, offer=offer)
    if marker is None or not statement:
        return []
    rest = [token for part in clauses(said)[1:2] if part.verb is None for token in part.tokens]
    if not marker:
        return [Answer([*statement, *(rest if any(map(_adds, rest)) else [])])]
    cut = next((i + 1 for i, token in enumerate(statement[:5]) if token.among("auxiliary")), 1)
    denied = Answer([*statement[:cut], *_words(marker), *statement[cut:]])
    if len(rest) == 1 and rest[0].capital and statement[-1].capital:
        return [denied, Answer([*statement[:-1], *rest], frozenset([rest[0].stem]))]
    return [denied]


def _confirmation(text: str, said: list[Token]) -> list[Answer]:
    """An outright "Yes, I am" to a lone guess such as "You must be a nurse!"."""
    guesses = split(text[-_QUESTION_TAIL:])
    tokens = tokenise(guesses[0]) if len(guesses) == 1 else []
    if at(tokens, 0).form != "you" or any(map(_adds, said)) or len(clauses(tokens)) > 1:
        return []
    if len(said) < 2 or _marker(said, offer=False) != "":
        return []
    return [Answer(_turned_round([token for token in tokens if token.form != "must"]))]


def _fragment(said: list[Token]) -> list[Token]:
    """The reply without "it's" or "is fine", provided that it is no sentence of its own."""
    start = 0
    while at(said, start).among("interjection") or at(said, start).form in (",", "just"):
        start += 1
    if at(said, start).among("pointer", "third") and at(said, start + 1).among("auxiliary"):
        start += 3 if at(said, start + 2).form == "be" else 2
    rest = said[start:]
    if len(rest) > 2 and rest[-2].among("be") and rest[-1].among("consent"):
        rest = rest[:-2]
    parts = clauses(rest)
    if not parts or parts[0].has_any("evasive", "asks") or parts[0].first.among("subject"):
        return []
    return [] if parts[0].verb and len(parts[0].tokens) > 2 else rest


def _open_answer(question: list[Token], said: list[Token]) -> list[Answer]:
    fragment = _fragment(said)
    if not fragment:
        return []
    topic: list[Token] = []
    if question[0].among("asks"):
        verb = next((i for i, t in enumerate(question) if t.among("auxiliary")), len(question))
        topic, question = [t for t in question[1:verb] if t.is_content], question[verb:]
    frame = _without_options(_turned_round(question)) or _words("i prefer")
    if [token.form for token in frame[1:]] in _ASKS_CALLING:
        frame = [frame[0], *_words("work as")]
    parts = clauses(fragment)
    end = len(parts[0].tokens) if len(parts) > 1 else len(fragment)
    hedges = [token for token in fragment[:end] if token.among("hedge")]
    return [_answer([*hedges, *frame, *fragment[:end], *topic, *fragment[end:]], fragment)]


def _listed_answer(question: list[Token], said: list[Token]) -> list[Answer]:
    """A question like "Any allergies?" is answered by naming them."""
    fragment = _fragment(said)
    if not fragment or not any(token.form in ("any", "anything") for token in question):
        return []
    return [_answer([*_turned_round(question), *fragment], fragment)]


def _answer(tokens: list[Token], fragment: list[Token]) -> Answer:
    given = frozenset(token.stem for token in fragment if token.is_content)
    # A fragment's first word has its capital from opening the reply.
    plain = [
        replace(t, capital=False) if t is fragment[0] and t.among("verb") else t for t in tokens
    ]
    return Answer(plain, given or frozenset([""]))


def _without_options(frame: list[Token]) -> list[Token]:
    """Cut "tabs or spaces" from a question, leaving what is asked about them."""
    forms = [token.form for token in frame]
    mark = next((i for i, t in enumerate(frame) if t.is_mark and t.form != "'s"), len(frame))
    if "or" not in forms or mark < forms.index("or"):
        return frame[:mark]
    cut = pivot = forms.index("or")
    while cut and frame[cut - 1].is_content and not frame[cut - 1].among("verb"):
        cut -= 1
    tail = frame[pivot + 2 :]
    shared = cut and not any(token.capital or token.among("subject") for token in tail)
    return [*frame[:cut], *(tail if shared else [])]
