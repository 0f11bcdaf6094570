"""Splitting chat text into sentences."""

import re
from collections.abc import Iterator
from functools import cache

from citemem.text.words import Span

_LINE = "[^\n\r\u2028\u2029]+"
_LIST_MARK = r"\s*(?:[-*+•‣◦–]|\d{1,3}[.)]|#{1,6})\s+(?:\[[ xX]\]\s+)?"
# The look-behind keeps a long run of stops from being rescanned at each of its characters.
_END = r"(?<![.!?…])[.!?…]++[\"'”’)\]*_»]*+(?=\s|$)"
_OTHER_END = r"[。！？؟।]++[」』”’）]*+|(?<=[^\x00-\x7f])(?P<unspaced>[!?]++)"
_FIRST_UNSPACED = "\u2e80"
"""From here on lie the East Asian scripts, in which no space follows a sentence's end."""
_LAST_WORD = re.compile(r"[\w.]*$")
_NEXT = re.compile(r"\s*(\w*)")
_NEVER_LAST = frozenset(
    "mr mrs ms mx dr prof mt vs cf e.g i.e eg ie approx incl excl esp z.b bzw sra mme".split()  # noqa: SIM905
)
_SOMETIMES_LAST = frozenset(
    """etc inc ltd co corp jr sr st ave rd dept fig vol ca min hr hrs lb lbs oz ft ph.d
    jan feb mar apr jun jul aug sep sept oct nov dec""".split()  # noqa: SIM905
)
_GERMAN_MONTHS = frozenset(
    "Januar Februar März April Mai Juni Juli August September Oktober November Dezember".split()  # noqa: SIM905
)
"""German writes a date with a stop, as in "am 9. Juli"."""
_INITIALS = r"(?:[a-z]\.)+[a-z]"
_OPENS_SENTENCE = frozenset(
    "i we my our it the he she they what how can please also but".split()  # noqa: SIM905
)
_WRAPPED_LINE = 60
_OVERLONG, _TAIL = 2000, 300
_FRESH_START = r"\b(?:I|My|We|Our|Remember|Please|Always|Never|Forget)\b"
_GOVERNS = (
    r"(?i)\b(?:if|unless|when|whether|that|not|maybe|wish|suppose|imagine|pretend"
    r"|sa(?:ys?|id)|wr[io]tes?|thinks?|thought)\W*$"
)


def sentences(text: str) -> list[Span]:
    """Find each sentence, without surrounding space or list marks.

    A line break ends a sentence, as it does in chat, unless the text is plainly hard-wrapped.
    """
    found = []
    lines, list_mark, ending = _patterns(text.isascii())
    for start, end in _unwrapped_lines(text, lines, list_mark):
        for stop in ending.finditer(text, start, end):
            if _ends_sentence(text, stop, end):
                found.append(trimmed(text, start, stop.end()))
                start = stop.end()
        found.append(trimmed(text, start, end))
    return [part for start, end in found if start < end for part in _with_tail(text, start, end)]


@cache
def _patterns(is_ascii: bool) -> list[re.Pattern[str]]:
    """Other characters make these five times slower to compile, and ASCII text needs none."""
    if is_ascii:
        plain = (each.encode("ascii", "ignore").decode() for each in (_LINE, _LIST_MARK, _END))
        return list(map(re.compile, plain))
    return [re.compile(each) for each in (_LINE, _LIST_MARK, f"{_END}|{_OTHER_END}")]


def _with_tail(text: str, start: int, end: int) -> list[Span]:
    """A paste with no full stop runs into the sentence typed after it, so cut that one free."""
    if end - start <= _OVERLONG:
        return [(start, end)]
    fresh = re.compile(_FRESH_START).search(text, end - 2 * _TAIL, end)
    cut = fresh.start() if fresh else 0
    if cut < end - _TAIL or not fresh or re.compile(_GOVERNS).search(text, cut - 20, cut):
        return [(start, end)]
    return [trimmed(text, start, cut), (cut, end)]


def trimmed(text: str, start: int, end: int) -> Span:
    """The span without the white space at its ends."""
    while start < end and (text[start].isspace() or text[start] == "\ufeff"):
        start += 1
    while end > start and text[end - 1].isspace():
        end -= 1
    return start, end


def _unwrapped_lines(
    text: str, lines: re.Pattern[str], list_mark: re.Pattern[str]
) -> Iterator[Span]:
    start = end = 0
    runs_on = False
    for line in lines.finditer(text):
        mark = list_mark.match(text, line.start(), line.end())
        adjacent = line.start() - end <= 2 and text[end : line.start()] in ("\n", "\r\n")
        if not (runs_on and adjacent and not mark and line[0].lstrip()[:1].islower()):
            yield start, end
            start = mark.end() if mark else line.start()
        end = line.end()
        runs_on = len(line[0]) >= _WRAPPED_LINE
    yield start, end


def _ends_sentence(text: str, stop: re.Match[str], line_end: int) -> bool:
    if stop.lastgroup == "unspaced" and text[stop.start() - 1] < _FIRST_UNSPACED:
        return False
    following = _NEXT.match(text, stop.end(), line_end)
    after = following[1] if following else ""
    if stop[0][-1] in "\"'”’)" and after[:1].islower():
        return False
    if stop[0] != ".":
        return True
    last = _LAST_WORD.search(text[max(0, stop.start() - 12) : stop.start()])
    before = last[0] if last else ""
    word = before.lower()
    if word in _NEVER_LAST or before == "St" or (word == "no" and after.isdigit()):
        return False
    if len(before) < 3 and before.isdigit() and after in _GERMAN_MONTHS:
        return False
    is_initial = len(before) == 1 and before.isupper()
    if word in _SOMETIMES_LAST or is_initial or ("." in word and re.fullmatch(_INITIALS, word)):
        return after[:1].isupper() and after.lower() in _OPENS_SENTENCE
    return True
