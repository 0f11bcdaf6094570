"""The wording of a fact that takes another's place."""

import re

from citemem.gate.conflicts.foreign import compare
from citemem.gate.conflicts.judge import marked, read
from citemem.gate.conflicts.nearness import particulars, words

_NAMES_ITS_SUBJECT = 0.6
_VALUE = r"(?P<old>[^,;()]{1,50}?)"
_CONTRASTS = [
    (re.compile(pattern, re.IGNORECASE), instead)
    for pattern, instead in (
        (rf" from (?!now\b){_VALUE}(?= to |[,;]|[.!]?$)", ""),
        (rf"(?:,? \(?(?:instead of|rather than)|(?:,| and| [–—-]) not| \(not) {_VALUE}\)?"
         r"(?=[,;]|[.!]?$| from now on| now\b)", ""),
        (rf"\bnot {_VALUE},? but ", ""),
        (rf"\b(?:replaced|swapped|traded(?: in)?) {_VALUE} (?:with|for) ", "changed to "),
        (rf" (?:de|von) {_VALUE}(?= (?:al?|auf|nach|zu[mr]?) )", ""),
        (rf", (?:y no|no|nicht|statt|en (?:vez|lugar) de) {_VALUE}(?=[.!]?$)", ""),
        (r"[从從](?P<old>[^，。]{1,30}?)(?=[换換改搬迁遷转轉切跳])", ""),
        (r"(?P<old>[^\sぁ-ゟ、。]{1,30}) ?(?:から|ではなく|じゃなくて)、? ?", ""),
    )
]  # fmt: skip
_ORDER = re.compile(
    r"(?i)(?:please )?(?:change|replace|update|correct|move|reschedule|set|switch) "
    r"(?P<whose>my|our|the) (?:old )?(?P<what>.+?) (?:to|with) (?P<value>.+?)[.!]?"
)


def is_order(text: str) -> bool:
    return bool(_ORDER.fullmatch(text))


def left_behind(new: str) -> frozenset[str]:
    """The terms of the value that the words go from, if they name one."""
    found = re.search(rf"(?i) from (?!now\b){_VALUE} to ", new)
    return (
        particulars(f"from {found['old']}") if found and not re.search(r"\d", new) else frozenset()
    )


def without_old_value(new: str, old: str) -> str:
    """The new words without the old fact's value, so that "from Lyon" is not in every prompt."""
    for pattern, instead in _CONTRASTS:
        found = pattern.search(new)
        if found and (gone := words(found["old"])) and 2 * len(gone & words(old)) >= len(gone):
            shorter = new[: found.start()] + instead + new[found.end() :]
            if words(shorter) - words(old):
                return shorter
    return new


def amended(order: str, old: str) -> str | None:
    """The old statement with the value of an order such as "make that Friday", if that is clear."""
    if foreign := compare(order, old):
        # The value cannot be cut out, so the order stands in whole, if it names what it changes.
        return without_old_value(order, old) if foreign.cosine >= _NAMES_ITS_SUBJECT else None
    reading = read(order, old)
    value, was = marked(reading.new_value), marked(reading.old_value)
    named = _ORDER.fullmatch(without_old_value(order, old))
    if value and was:
        given = order[slice(*_whole_words(order, *value))]
        if named and particulars(f"to {named['value']}") - words(given):
            given = named["value"]
        start, end = _whole_words(old, *was)
        result = old[:start] + given + old[end:]
        is_a_value = named or len(given.split()) < 5
        if (
            is_a_value
            and words(result) != words(old)
            and particulars(order) <= words(result) | words(old)
        ):
            return result
    if named and words(named["what"]) & words(old):
        return f"{named['whose'].capitalize()} {named['what']}: {named['value']}"
    return None


def _whole_words(text: str, start: int, end: int) -> tuple[int, int]:
    """Widen a span to whole words, so that a value such as 16:00 is never cut."""
    tail = re.match(r"\S*?(?=[,;.!?)]*(?:\s|$))", text[end:])
    return text.rfind(" ", 0, start + 1) + 1, end + (tail.end() if tail else 0)
