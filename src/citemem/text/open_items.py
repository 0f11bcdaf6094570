"""Splitting an agent's reply into what it did and what it left open, by the reply's own marks."""

import re

from citemem.quick_typing import NamedTuple
from citemem.text.sentences import sentences

_CODE_BLOCK = r"(?ms)^[ \t]*(```|~~~).*?(?:^[ \t]*\1|\Z)"
_ITEM = r"\s*(?:[-*+•]|\d{1,3}[.)])\s+"
_LABEL = (
    r"(?:still |left |yet )?to[- ]?dos?|(?:what'?s |what is |work |still )?"
    r"(?:left|remaining|remains|outstanding|pending|open|missing|next)(?: up| \w+s| work| step)?"
    r"|up next|follow[- ]?ups?|unfinished|not (?:yet )?\w+(?: yet)?|block(?:ed|ers?)|known issues?"
)
_SAYS_OPEN = (
    rf"^(?:{_LABEL})\s*(?:[:—–]|- )|\b(?:still|left|yet|remains?) to (?!the\b)\w+"
    r"|\bstill (?:needs?|ha(?:ve|s) to|fail|missing|open|broken|red)|(?:\bnot|n't)\b.{0,80}\byet\b"
    r"|\bnext steps?\b|^next,? (?:i'll|i will|we)\b|\b(?:what|that|which) (?:remains|is left)\b"
    r"|\b(?:is|are) (?:left|outstanding|unfinished)\b|\bremains?\.?$|^that leaves\b"
    r"|\bi (?:haven't|have not|didn't get to|couldn't|could not|was unable to|wasn't able to)\b"
)
_SAYS_NOTHING_IS = r"\b(?:nothing|no \w+(?: \w+)?) (?:is |are |else )*(?:left|remain|still)"


class Report(NamedTuple):
    done: list[str]
    open: list[str]


def read_report(reply: str) -> Report:
    """The reply's sentences, without code blocks, tables or headings."""
    report = Report([], [])
    under_label = has_items = False
    for raw in re.sub(_CODE_BLOCK, "", reply).replace("**", "").replace("’", "'").splitlines():
        line, is_item = raw.strip(), bool(re.match(_ITEM, raw))
        if not re.search(r"\w", line) or line.startswith("|"):
            continue
        title = line.strip("#*_: ").lower()
        is_heading = line.startswith("#") or (not is_item and bool(re.fullmatch(_LABEL, title)))
        if is_heading or (line.endswith(":") and not is_item):
            *before, last = _sentences(line)
            _sort(before, report)
            title = last.strip("#*_: ").lower()
            under_label, has_items = bool(re.fullmatch(_LABEL, title)) or _is_open(title), False
            continue
        under_label = under_label and (is_item or not has_items or raw[0].isspace())
        has_items = True
        box = re.match(rf"{_ITEM}\[([ xX])\]", raw)
        if box[1] == " " if box else under_label:
            report.open.append(" ".join(_sentences(line)))
        else:
            _sort(_sentences(line), report)
    return report


def _sentences(line: str) -> list[str]:
    return [line[start:end] for start, end in sentences(line)] or [line]


def _sort(said: list[str], report: Report) -> None:
    for sentence in said:
        (report.open if _is_open(sentence.lower()) else report.done).append(sentence)


def _is_open(folded: str) -> bool:
    if re.search(_SAYS_NOTHING_IS, folded) or re.search(r": (?:nothing|none)\W*$", folded):
        return False
    return bool(re.search(_SAYS_OPEN, folded))
