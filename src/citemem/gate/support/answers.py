"""Joining a short answer to its question: "Which city do you live in?" "Izmir." """

from dataclasses import dataclass, replace

from citemem.gate.support.clauses import clauses
from citemem.gate.support.dialogue import split
from citemem.gate.support.lexicon import stem
from citemem.gate.support.openings import is_question
from citemem.gate.support.tokens import Token, at, tokenise

_YES = frozenset(
    ["yes", "yeah", "yep", "yup", "yea", "aye", "correct", "right", "exactly", "indeed", "absolutely", "definitely", "certainly", "true", "affirmative", "always"]
)
_CONSENT = frozenset(["sure", "please", "ok", "okay", "good", "great", "fine", "perfect", "works", "ahead"])
_NO = frozenset(["no", "nope", "nah", "not", "never", "none"])
_EVASIVE = frozenset(["say", "tell", "know", "business", "skip", "pass", "private", "matter", "ask", "guess", "depends"])
_FILLER = frozenset(["sounds", "go", "would", "be", "thank", "thanks", "that", "right", "course"])
_OTHER_SIDE = {"you": "i", "your": "my", "yours": "mine", "i": "you", "me": "you", "my": "your"}
_LONGEST_ANSWER = 12
_QUESTION_TAIL = 1500


@dataclass(frozen=True)
class Answer:
    """A question and its answer, as the one sentence that the user might have said."""

    tokens: list[Token]
    given: frozenset[str]
    """Stems that the user supplied. A claim must use one, unless the answer was yes or no."""


def answered(question: str, reply: str) -> list[Answer]:
    """What the first sentence of a reply asserts, given the assistant's turn before it."""
    said = tokenise(reply)
    parts = clauses(said)
    if not parts or "?" in reply or len(parts[0].tokens) > _LONGEST_ANSWER:
        return []
    asked = _questions(question)
    if not asked:
        return _confirmation(question, said)
    if at(asked[-1], 0).among("asks") or any(token.form == "or" for token in asked[-1]):
        return _open_answer(asked[-1], said)
    # With two questions in one turn there is no telling which a bare "yes" answers.
    if len(asked) > 1 and not at(asked[-2], 0).among("asks"):
        return []
    return _closed_answer(asked[-1], said) or _listed_answer(asked[-1], said)


def _word(form: str) -> Token:
    return Token(form, stem(form), 0, 0)


def _questions(text: str) -> list[list[Token]]:
    """Each question, from the clause where the asking starts."""
    found = []
    for sentence in split(text[-_QUESTION_TAIL:]):
        if sentence.rstrip("*_\"') ").endswith("?"):
            tokens = tokenise(sentence)[:-1]
            if at(tokens, len(tokens) - 2).form == "," and tokens[-1].form in _YES | {
                "then",
                "too",
            }:
                tokens = tokens[:-2]
            if at(tokens, 0).form in ("want", "need", "prefer"):
                tokens = [_word("do"), _word("you"), *tokens]
            first = next((part.first for part in clauses(tokens) if is_question(part)), None)
            found.append(tokens[tokens.index(first) :] if first else tokens)
    return [tokens for tokens in found if tokens]


def _turned_round(tokens: list[Token]) -> list[Token]:
    """The assistant's words from the user's side, in the order of a statement."""
    words = [_word(_OTHER_SIDE[t.form]) if t.form in _OTHER_SIDE else t for t in tokens]
    first, second = at(words, 0), at(words, 1)
    if not first.among("auxiliary"):
        return words
    if second.form == "you" and first.form in ("should", "shall", "can", "may"):
        return [_word("please"), *words[2:]]
    if second.form == "i" and at(words, 2).stem == "want" and at(words, 3).form == "you":
        return [_word("please"), *words[5:]]
    if first.form == "would" and at(words, 2).form in ("like", "prefer", "rather"):
        wish = _word("want" if words[2].form == "like" else "prefer")
        return (
            [_word("please"), *words[5:]]
            if at(words, 3).form == "you"
            else [second, wish, *words[3:]]
        )
    end = 2
    if not second.among("subject"):
        while at(words, end).form == "'s" or (end == 2 and second.among("own", "determiner")):
            end += 1 + (at(words, end).form == "'s")
    verb = [] if first.form in ("do", "does") else [first]
    return [*words[1:end], *verb, *words[end:]]


def _reply_kind(said: list[Token], *, offer: bool) -> str:
    """ "yes", "no", "ended" or "", by the reply's opening words."""
    parts = clauses(said)
    forms = [token.form for token in parts[0].tokens]
    bare = [part for part in parts if not any(_adds(token) for token in part.tokens)]
    echo = {token.form for part in bare for token in part.tokens}
    if any(token.among("hedge", "conditions") or token.stem == "wish" for token in said[:8]):
        return ""
    if echo & {"anymore", "formerly"}:
        return "ended"
    if forms[0] in _NO or (parts[0] in bare and echo & _NO):
        return "" if forms[0] != "no" and parts[0] not in bare else "no"
    agrees = _YES | _CONSENT if offer else _YES
    opens = forms[0] in agrees and (forms[0].startswith("y") or parts[0] in bare)
    repeats = forms[0] in ("i", "we") and parts[0].tokens[-1].among("auxiliary")
    plain = parts[0] in bare and (
        repeats or bool(agrees.intersection(forms)) or forms == ["really"]
    )
    turns_away = len(parts) > 1 and parts[1].first.among("own", "third") and forms[0] in _YES
    return "yes" if (opens or plain) and not (turns_away and parts[1] in bare) else ""


def _adds(token: Token) -> bool:
    plain = token.form in _YES | _CONSENT | _NO | _FILLER or token.form in ("anymore", "formerly")
    return token.is_content and not plain


def _closed_answer(question: list[Token], said: list[Token]) -> list[Answer]:
    statement = _turned_round(question)
    # "Yes" and "no" can each mean either after "Don't you drive?".
    if at(question, 1).among("negator") or (
        at(question, 2).form == "not" and question[2].end - question[2].start == 3
    ):
        return []
    if not any(token.among("self", "own", "interjection") for token in statement):
        statement = [_word("i"), *statement] if not question[0].among("auxiliary") else statement
    offer = at(statement, 0).form == "please" or at(statement, 1).stem in ("want", "prefer")
    kind = _reply_kind(said, offer=offer)
    if not kind:
        return []
    marker = {"yes": [], "no": [_word("not")], "ended": [_word("formerly")]}[kind]
    cut = next((i + 1 for i, t in enumerate(statement[:5]) if t.among("auxiliary")), 1)
    statement = [*statement[:cut], *marker, *statement[cut:]]
    rest = [token for part in clauses(said)[1:2] if part.verb is None for token in part.tokens]
    if kind == "no" and len(rest) == 1 and rest[0].capital and statement[-1].capital:
        corrected = [t for t in statement[:-1] if t is not marker[0]] + rest
        return [Answer(statement, frozenset()), Answer(corrected, frozenset([rest[0].stem]))]
    if kind == "yes" and any(map(_adds, rest)):
        detailed = Answer([*statement, *rest], frozenset())
        return [detailed]
    return [Answer(statement, frozenset())]


def _confirmation(text: str, said: list[Token]) -> list[Answer]:
    """An outright yes to a lone guess: "You must be a nurse!" "Yes, I am." """
    guesses = split(text[-_QUESTION_TAIL:])
    tokens = tokenise(guesses[0]) if len(guesses) == 1 else []
    if at(tokens, 0).form != "you" or any(map(_adds, said)) or len(clauses(tokens)) > 1:
        return []
    if _reply_kind(said, offer=False) != "yes" or len(said) < 2:
        return []
    return [Answer(_turned_round([t for t in tokens if t.form != "must"]), frozenset())]


def _fragment(said: list[Token]) -> list[Token]:
    """The reply without "it's" or "that would be", if it is no sentence of its own."""
    start = 0
    while at(said, start).among("interjection") or at(said, start).form in (",", "just"):
        start += 1
    if at(said, start).form in ("it", "that", "he", "she", "they") and at(said, start + 1).among(
        "auxiliary"
    ):
        start += 3 if at(said, start + 2).form == "be" else 2
    rest = said[start:]
    if len(rest) > 2 and rest[-2].among("be") and rest[-1].form in _CONSENT | {"best", "better"}:
        rest = rest[:-2]
    parts = clauses(rest)
    if not parts or any(t.form in _EVASIVE or t.among("asks") for t in parts[0].tokens):
        return []
    first = parts[0]
    whole = first.verb is not None and first.verb > 0 and len(first.tokens) > 2
    return [] if whole or first.first.among("subject") else rest


def _open_answer(question: list[Token], said: list[Token]) -> list[Answer]:
    fragment = _fragment(said)
    if not fragment:
        return []
    topic: list[Token] = []
    if question[0].among("asks"):
        verb = next((i for i, t in enumerate(question) if t.among("auxiliary")), len(question))
        topic, question = question[1:verb], question[verb:]
    frame = _without_options(_turned_round(question), fragment)
    if not frame:
        frame = [_word("i"), _word("prefer")]
    if at(frame, len(frame) - 1).form == "do" or [t.form for t in frame[1:]] in (
        ["do", "work"],
        ["do", "for", "work"],
    ):
        frame = [frame[0], _word("work"), _word("as")]
    topic = [token for token in topic if token.is_content]
    parts = clauses(fragment)
    head = len(parts[0].tokens) if len(parts) > 1 else len(fragment)
    hedge = [token for token in fragment[:head] if token.among("hedge")]
    tokens = [*hedge, *frame, *fragment[:head], *topic, *fragment[head:]]
    return [_answer(tokens, fragment)]


def _answer(tokens: list[Token], fragment: list[Token]) -> Answer:
    given = frozenset(token.stem for token in fragment if token.is_content)
    # A fragment's first word has its capital from opening the reply.
    plain = [
        replace(t, capital=False) if t is fragment[0] and t.among("verb") else t for t in tokens
    ]
    return Answer(plain, given or frozenset([""]))


def _without_options(frame: list[Token], fragment: list[Token]) -> list[Token]:
    """Cut "tabs or spaces" from a question, leaving what is asked about them."""
    forms = [token.form for token in frame]
    if "or" not in forms:
        return frame[: forms.index(",")] if "," in forms else frame
    pivot = forms.index("or")
    cut = next((i for i in range(pivot) if frame[i].is_mark and forms[i] != "'s"), pivot)
    while (
        cut
        and frame[cut - 1].is_content
        and not frame[cut - 1].among("verb")
        and forms[cut] not in ",:—–"
    ):
        cut -= 1
    tail = frame[pivot + 2 :]
    shared = tail if tail and not any(t.capital or t.among("subject") for t in tail) else []
    return [*frame[:cut], *(shared if cut else [])]


def _listed_answer(question: list[Token], said: list[Token]) -> list[Answer]:
    """ "Any allergies?" is answered by naming them."""
    fragment = _fragment(said)
    if not fragment or not any(token.form in ("any", "anything") for token in question):
        return []
    return [_answer([*_turned_round(question), *fragment], fragment)]
