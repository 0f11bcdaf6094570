"""Putting a claim into the first person, so that it is read exactly as the user's words are."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from citemem.gate.support.clauses import is_verb
from citemem.gate.support.reading import Reading, Word
from citemem.gate.support.tokens import Token, at, tokenise

_SHORT = 4
_CALLED = re.compile(
    r"(?:(?i:\b(?:hey|hi|hello|thanks|thank you|dear|congrats|wow|yeah|yes|bye)),? |, )"
    r"([A-Z][a-z]+)(?=\s*(?:[!,.?–-]|$))"
)
_OWN_NAME = re.compile(
    r"(?i:\bmy name['’]?s?(?: is)?|\bi['’]?m|\bi am|\bcall me) ([A-Z][a-z]+)\b(?!['’])"
)


@dataclass(frozen=True)
class People:
    """The names by which a claim may mean the user, and those that mean the listener."""

    user: frozenset[str]
    listeners: frozenset[str]


@dataclass(frozen=True)
class Claim:
    text: str
    reading: Reading
    about_listener: bool
    """It opens with the name of someone who was only spoken to."""

    narrated: bool
    """It calls the speaker by name, as an onlooker's account of a conversation does."""

    @property
    def words(self) -> list[Word]:
        return self.reading.words

    @property
    def is_plain(self) -> bool:
        """Whether every word counts, so that grammar can be held to the letter.

        Only an onlooker's account has words that tell nothing new: "which she finds rewarding".
        """
        return not self.narrated or (len(self.words) <= _SHORT and not self.is_observation)

    def quote(self, word: Word) -> str:
        return self.text[word.token.start : word.token.end]

    @property
    def is_observation(self) -> bool:
        """Whether an onlooker sums up an attitude, as in "Ines values her friends"."""
        return self.narrated and bool(self.words) and self.words[0].token.among("observes")


def people(speaker: str, others: set[str], text: str) -> People:
    """Who is who, from the turns' speakers and from how the user's text addresses them."""
    user = _name_forms({speaker}) or _name_forms(set(_OWN_NAME.findall(text)))
    called = _name_forms(set(_CALLED.findall(text))) if speaker and not others else frozenset()
    return People(user, (_name_forms(others) | called) - user)


def _name_forms(names: set[str]) -> frozenset[str]:
    return frozenset(token.form for name in names for token in tokenise(name) if token.is_content)


def read_claim(text: str, who: People) -> Claim:
    """Read a claim, whichever way it refers to the user."""
    tokens = tokenise(text)
    named = [token for index, token in enumerate(tokens) if _party(tokens, index, who)]
    about_listener = bool(named) and _is_listener(named[0], who) and named[0] is tokens[0]
    if not any(token.form in ("i", "my") for token in tokens):
        tokens = list(_in_first_person(tokens, who))
        if _lacks_subject(tokens):
            tokens = [
                Token("i", "i", 0, 0),
                *(replace(t, capital=False) for t in tokens[:1]),
                *tokens[1:],
            ]
    reading = Reading()
    if tokens:
        reading.add(tokens, 0)
    return Claim(text, reading, about_listener, any(token.form in who.user for token in named))


def _is_user(token: Token, who: People) -> bool:
    return token.form == "user" or (token.capital and token.form in who.user)


def _is_listener(token: Token, who: People) -> bool:
    short_for = any(len(name) > 2 and token.form.startswith(name) for name in who.listeners)
    return token.capital and short_for and token.form not in who.user


def _in_first_person(tokens: list[Token], who: People) -> Iterator[Token]:
    seen_user = user_is_subject = False
    pronouns = ("he", "she") if who.user else ("he", "she", "they")
    for index, token in enumerate(tokens):
        before, after = at(tokens, index - 1), at(tokens, index + 1)
        party = _party(tokens, index, who)
        if token.form == "the" and (_party(tokens, index + 1, who) or after.form == "assistant"):
            continue
        if (token.form == "'s" and _party(tokens, index - 1, who)) or (
            party and party == _party(tokens, index + 1, who)
        ):
            continue
        form = token.form
        if party == "i":
            form = "my" if after.form == "'s" else "me" if _is_object(tokens, index) else "i"
            user_is_subject = user_is_subject or not (
                seen_user or at(tokens, index + 2).among("person")
            )
            seen_user = True
        elif party == "you":
            form = "your" if after.form == "'s" else "you"
        elif token.among("theirs") and after.is_content:
            form = "my"
        elif token.form in pronouns and (user_is_subject or not seen_user):
            form = "i"
        elif token.form in ("him", "her", "himself", "herself") and before.form:
            form = "me"
        yield token if form == token.form else Token(form, form, token.start, token.end)


def _party(tokens: list[Token], index: int, who: People) -> str:
    token, before = at(tokens, index), at(tokens, index - 1)
    if token.form == "user" and index > 1 and before.form != "the":
        return ""
    if before.form in ("named", "called", "me") or at(tokens, index - 2).form == "name":
        return ""
    if _is_user(token, who):
        return "i"
    return (
        "you"
        if _is_listener(token, who) or (token.form, before.form) == ("assistant", "the")
        else ""
    )


def _is_object(tokens: list[Token], index: int) -> bool:
    start = index - 1 if at(tokens, index - 1).form == "the" else index
    before, after = at(tokens, start - 1), at(tokens, index + 1)
    if not before.form or before.is_mark:
        return False
    return not (
        after.among("auxiliary") or (after.among("verb") and after.form.endswith(("s", "ed")))
    )


def _lacks_subject(tokens: list[Token]) -> bool:
    """Whether the claim starts at its verb, as "Lives in Izmir" does."""
    index = 0
    while at(tokens, index).among("adverb", "negator", "ends", "standing") and not at(
        tokens, index
    ).among("verb"):
        index += 1
    first, second = at(tokens, index), at(tokens, index + 1)
    if first.among("auxiliary") or first.form in ("like", "quit"):
        return first.form != "do"
    if not first.is_content or second.among("auxiliary") or second.form == "'s":
        return False
    inflected = first.past or first.form.endswith("s")
    if first.among("verb"):
        plural_noun = (
            second.among("verb")
            and not second.form.endswith(("ing", "s"))
            and at(tokens, index + 2).among("preposition")
        )
        return inflected and not (plural_noun and not first.among("attitude"))
    return inflected and not any(
        is_verb(tokens, i) and not tokens[i].form.endswith("ing")
        for i in range(index + 1, min(index + 4, len(tokens)))
    )
