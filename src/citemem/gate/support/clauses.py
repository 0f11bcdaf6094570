"""Splitting a sentence into clauses, and finding each one's verb and subject."""

from dataclasses import dataclass
from functools import cached_property

from citemem.gate.support.lexicon import lexicon
from citemem.gate.support.tokens import NOTHING, Token, at

_LOOK_AHEAD = 6
_ALWAYS_SPLITS = ("contrasts", "conditions", "occasions")


@dataclass(frozen=True)
class Clause:
    """A run of words, and the conjunction or mark that opened it."""

    opener: Token
    tokens: list[Token]
    verbs: tuple[int, ...]
    verb: int | None
    """The first finite verb, or failing that the first of any kind."""

    embedded: bool
    """Whether it completes the clause before it, as in "they think I am a doctor"."""

    def has(self, *forms: str) -> bool:
        return not self._forms.isdisjoint(forms)

    def has_any(self, *classes: str) -> bool:
        return any(token.among(*classes) for token in self.tokens)

    @cached_property
    def _forms(self) -> frozenset[str]:
        return frozenset(token.form for token in self.tokens)

    @cached_property
    def subject(self) -> list[Token]:
        """The words before the verb that can name who or what the clause is about."""
        before = self.tokens[: self.verb or 0]
        return [t for t in before if not t.among("adverb", "interjection", "negator", *_STANCE)]

    @property
    def first(self) -> Token:
        """The first word that is more than an aside."""
        return next((t for t in self.tokens if not t.among("interjection", "adverb")), NOTHING)


_STANCE = ("hedge", "standing", "one_off")


def clauses(tokens: list[Token]) -> list[Clause]:
    """The clauses of one sentence, in order."""
    found: list[Clause] = []
    current: list[Token] = []
    opener, embedded = NOTHING, False
    has_verb = False
    for index, token in enumerate(tokens):
        opens = _is_opener(tokens, index, has_verb=has_verb)
        embeds = not opens and bool(current) and _starts_inner(tokens, index, has_verb=has_verb)
        if (opens or embeds) and current:
            found.append(_clause(opener, current, embedded=embedded))
            current, opener, embedded, has_verb = [], NOTHING, embeds, False
        if opens:
            opener = opener if token.is_mark and opener.form else token
        else:
            current.append(token)
            has_verb = has_verb or is_verb(current, len(current) - 1, at(tokens, index + 1))
    if current:
        found.append(_clause(opener, current, embedded=embedded))
    return found


def is_verb(tokens: list[Token], index: int, after: Token = NOTHING) -> bool:
    """Whether the word acts as a verb here, going by its neighbours."""
    token, before = tokens[index], _before(tokens, index)
    after = after if after.form else at(tokens, index + 1)
    if token.among("auxiliary", "be", "have"):
        return True
    if token.form == "like":
        return not before.form or before.among("subject", "auxiliary") or before.form == "to"
    if token.capital and before.form:
        return False
    if not token.is_content or token.is_number or token.among("hedge", "standing"):
        return False
    if before.among("subject") and before.form not in ("it", "you"):
        return True
    if before.form in ("am", "are") and token.form.endswith("ing") and not token.among("vague"):
        return True
    # "My uncle farms sheep" needs no list of verbs.
    follows_person = before.among("person") and at(tokens, index - 2).among("own")
    if follows_person and index < 4 and (token.past or token.form.endswith("s")):
        return not after.among("auxiliary")
    if not token.among("verb"):
        opens = not before.form and (token.past or token.among("manner"))
        return opens and after.among("determiner", "preposition", "own")
    if before.among("determiner", "own", "theirs") or before.form in ("'s", "your"):
        return before.form in ("this", "that", "mine", "ours") and token.form.endswith("s")
    if before.among("preposition"):
        return (before.form == "to" and not token.form.endswith("s")) or token.form.endswith("ing")
    if before.among("be"):
        return token.past or token.form.endswith("ing")
    if after.among("auxiliary"):
        return before.among("auxiliary") or token.among("reports")
    inflected = token.past or token.form.endswith(("s", "ing"))
    return (
        inflected
        or not before.is_content
        or before.form.endswith("s")
        or before.among("anybody", "person", "ours")
    )


def _before(tokens: list[Token], index: int) -> Token:
    """The nearest word to the left that is not an adverb or the like."""
    for token in reversed(tokens[max(0, index - _LOOK_AHEAD) : index]):
        passed = token.among("adverb", "negator", "interjection", "standing", "ends")
        if not passed and (token.among("auxiliary") or not token.among("hedge")):
            return token
    return NOTHING


def _clause(opener: Token, tokens: list[Token], *, embedded: bool) -> Clause:
    verbs: list[int] = []
    for index, token in enumerate(tokens):
        # After the verb, "trains" and "work" are nouns unless a helper word leads to them.
        settled = any(not tokens[i].form.endswith("ing") for i in verbs[:2])
        led = _before(tokens, index).among("auxiliary", "be", "subject", "joins", "self")
        led = led or at(tokens, index - 1).form in ("to", "not", "never")
        plain = token.is_content and not token.past and not token.form.endswith("ing")
        if is_verb(tokens, index) and not (settled and plain and not led):
            verbs.append(index)
    finite = (
        i for i in verbs if not tokens[i].form.endswith("ing") and at(tokens, i - 1).form != "to"
    )
    return Clause(opener, tokens, tuple(verbs), next(finite, verbs[0] if verbs else None), embedded)


def _is_opener(tokens: list[Token], index: int, *, has_verb: bool) -> bool:
    token, after = tokens[index], at(tokens, index + 1)
    if token.form == "'s":
        return False
    if token.form == ",":
        return _starts_clause(tokens, index + 1, has_verb=has_verb) or not _in_list(tokens, index)
    if token.is_mark:
        return True
    if token.among("joins"):
        return not index or (has_verb and _starts_clause(tokens, index + 1, has_verb=True))
    if token.among("occasions", "relatives"):
        asks = after.among("auxiliary") and (not index or at(tokens, index - 1).is_mark)
        if token.form == "once":
            return after.among("subject", "own") or after.form == "the"
        return not (asks and token.form != "which") and (index > 0 or token.among("occasions"))
    if token.form in ("so", "since", "cause", "yet"):
        return _starts_clause(tokens, index + 1, has_verb=True) and not after.past
    return token.among("explains", *_ALWAYS_SPLITS)


def _starts_inner(tokens: list[Token], index: int, *, has_verb: bool) -> bool:
    """Whether a new subject turns up with no conjunction before it."""
    token, before = tokens[index], at(tokens, index - 1)
    if not has_verb or before.among("auxiliary", "joins"):
        return False
    if token.form in ("i", "we", "he", "she", "they"):
        return True
    introduced = before.form == "that" or before.among("reports")
    return introduced and token.among("own", "theirs", "subject") and _verb_follows(tokens, index)


def _starts_clause(tokens: list[Token], index: int, *, has_verb: bool) -> bool:
    limit = index + _LOOK_AHEAD
    while index < limit and at(tokens, index).among("adverb", "standing"):
        if at(tokens, index).among("negator"):
            return True
        index += 1
    first, second = at(tokens, index), at(tokens, index + 1)
    if first.among("subject", "auxiliary", "negator", "asks", "hedge") or first.form == "please":
        return first.form != "i" or has_verb or at(tokens, index - 1).is_mark
    if first.among("verb", "ends") and not first.form.endswith("ing"):
        return not second.is_mark and not second.among("joins")
    if first.among("own") and second.among("person") and at(tokens, index + 2).is_content:
        return True
    return _verb_follows(tokens, index)


def _verb_follows(tokens: list[Token], index: int) -> bool:
    """Whether a short noun phrase and then a finite verb begin at the index."""
    for position in range(index + 1, min(len(tokens), index + _LOOK_AHEAD)):
        token = tokens[position]
        if (token.is_mark and token.form != "'s") or token.among(*_ENDS_PHRASE):
            return False
        if token.among("auxiliary"):
            return True
        finite = token.past or token.form.endswith("s")
        if finite and is_verb(tokens, position) and not at(tokens, position + 1).is_mark:
            return True
    return False


_ENDS_PHRASE = ("joins", "subject", "asks", "explains", "preposition", *_ALWAYS_SPLITS)


def _in_list(tokens: list[Token], index: int) -> bool:
    """Whether a comma stands between the items of a list such as "pork, beef or lamb"."""
    if at(tokens, index - 1).among("interjection") or at(tokens, index + 1).among("preposition"):
        return False
    for position in range(index + 1, min(len(tokens), index + 2 * _LOOK_AHEAD)):
        token = tokens[position]
        if token.among("joins"):
            return not _starts_clause(tokens, position + 1, has_verb=True)
        if token.form != "," and not token.is_content and not token.among("determiner"):
            return False
    return False


def looks_like_name(token: Token, *, opens_sentence: bool) -> bool:
    """Whether a word is a proper name. A sentence's first word has its capital either way."""
    if token.among("days") or token.form == "maymonth":
        return True
    if not token.capital or not token.is_content:
        return False
    return not opens_sentence or not (token.stem in lexicon().known or token.form.endswith("ing"))
