"""Deciding which of a fact's rare words are its own, and which belong to other things too."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence

from citemem.erase.matching import Matcher, WordFinder
from citemem.erase.spans import blank
from citemem.erase.words import Word, content_words
from citemem.store.database import Row
from citemem.text.rules import is_sensitive
from citemem.text.words import BLANK, Span
from citemem.text.work_talk import is_work_talk

_MOST_SESSIONS = 3
"""A rare word that is no name, and comes up in more conversations, is the user's vocabulary."""
_MOST_IN_CODE = 8
"""A name that more pieces of code and tool results use is that of a tool or a library."""
_TOOL_FOLLOWS = (
    r"(?i)(?:\b(?:us(?:es?|ing)|prefers?|runs?|install\w*|switched to"
    r"|(?:test|buil[dt]|deploy|writ|cod|format|lint|host)\w*(?: \w+){0,3} (?:with|in|on)"
    r"|(?:editor|framework|database|library|language|stack|shell|tool) is) |`)"
    r"(?:[\w.+-]+(?:,| and| or| over| with| instead of|, not) )*$"
)
"""What other conversations say about a tool is no echo of the user's choice of it."""
_TASTE_FOLLOWS = r"(?i)\b(?:lov|lik|hat|dislik|enjoy|learn)(?:e?s|e|ing)? $"
_OWN_NAME_FOLLOWS = (
    r"(?i)\b(?:(?:dr|mrs?|ms|prof)\.?|call(?:ed| me)|name(?:d| is)|i am|i['’]m|tak(?:es?|ing)"
    r"|married|dating|(?:liv|work|born|mov)\w* (?:in|at|for|to|near)) $"
)


def build_matcher(
    wordings: Sequence[str],
    quotes: Sequence[str],
    *,
    literal: str | None = None,
    other_facts: Iterable[str] = (),
    turns: Iterable[Row] = (),
    own_sessions: Iterable[int] = (),
) -> Matcher:
    """A matcher for a fact's wordings and cited words, given the facts that stay and all turns."""
    words = list({word for text in wordings for word in content_words(text)})
    finder = WordFinder(words)
    # "Yes" may be all the evidence there is, and is no secret wherever else it stands.
    phrases = {_bare(text) for text in [*wordings, *quotes] if _is_telling(text, finder)}
    # Nothing is left of a quote that an earlier erasure blanked.
    phrases.discard("")
    every = Matcher(sorted(word for word in words if word.distinctive), (), sorted(phrases))
    # A fact that repeats the sentence is about to lose it, so it cannot vouch for its words.
    facts = [blank(text, every.statements(text)) for text in other_facts if every.giveaways(text)]
    alone = {word: Matcher([word]) for word in every.distinctive}
    own = {word: one for word, one in alone.items() if not any(map(one.giveaways, facts))}
    places = [(word, text, at) for text in wordings for word, (at, _) in finder.find(text)]
    public = {word for word, text, at in places if _is_public(word, text, at)}
    shared = _in_general_use(every, own, public, turns, set(own_sessions)) if own else set()
    literals = [literal.strip()] if literal else []
    return Matcher([word for word in own if word not in shared], literals, every.phrases)


def _is_public(word: Word, text: str, at: int) -> bool:
    """Whether the word at this place is likely to mean the same to everyone, as a product does.

    A name that the word lists know is no proof of this fact, unless the fact says whose it is.
    """
    if _is_used(text, at):
        return True
    if not word.zipf or word.language != "en" or " " in word.spelling:
        return False
    if re.search(_TASTE_FOLLOWS, text[:at]):
        return True
    return word.is_name and not (re.search(_OWN_NAME_FOLLOWS, text[:at]) or is_sensitive(text))


def _is_used(text: str, at: int) -> bool:
    """Whether the text brings in the word at this place as a tool."""
    return bool(re.search(_TOOL_FOLLOWS, text[:at])) and not re.match(
        r"\S*[@\d]{3}|\S*@", text[at:]
    )


def _in_general_use(
    fact: Matcher,
    words: dict[Word, Matcher],
    public: set[Word],
    turns: Iterable[Row],
    own: set[int],
) -> set[Word]:
    """The words that the transcript shows to be more than this fact's."""
    general: set[Word] = set()
    heard: set[Word] = set()
    sessions: dict[Word, set[int]] = defaultdict(set)
    in_code: dict[Word, int] = defaultdict(int)
    at_work: dict[Word, int] = defaultdict(int)
    """How many more turns use the word in talk of work than in other talk."""
    finder = WordFinder(words)
    for turn in turns:
        text, role = turn["text"], turn["role"]
        found = list(finder.find(text))
        for word in {word for word, _ in found} if turn["session"] not in own else ():
            sessions[word].add(turn["session"])
            in_code[word] += role == "tool" or "`" in text
            may_be_jargon = not word.is_name and word.spelling.isalpha() and role != "tool"
            if may_be_jargon and not fact.statements(text):
                at_work[word] += 1 if _stands_in_work_talk(word, found, text) else -1
            if role == "assistant" and word.zipf:
                # A listed word that an assistant knew before anyone had said it is public.
                # So is a name that it writes in lower case.
                in_prose = re.search(rf" {re.escape(word.spelling.lower())}[ ,.]", text)
                is_cased = word.spelling != word.spelling.lower()
                if word not in heard or (is_cased and in_prose):
                    general.add(word)
        heard.update(word for word, _ in found)
    return general | {
        word
        for word in sessions
        if word in public
        or at_work[word] > 0
        or in_code[word] > _MOST_IN_CODE
        or (not word.is_name and len(sessions[word]) > _MOST_SESSIONS)
    }


def _stands_in_work_talk(word: Word, found: list[tuple[Word, Span]], text: str) -> bool:
    near = (text[max(0, start - 80) : end + 80] for each, (start, end) in found if each == word)
    return any(map(is_work_talk, near))


def _is_telling(text: str, finder: WordFinder) -> bool:
    return any(word.zipf < 4.5 or len(text.split()) > 1 for word, _ in finder.find(text)) or (
        len(text.split()) > 2 or (not text.isascii() and len(text) > 4)
    )


def _bare(text: str) -> str:
    """Without the punctuation around it, which a copy need not repeat."""
    return text.strip(" \t\r\n.,;:!?。！？'‘’\"“”*_`" + BLANK)
