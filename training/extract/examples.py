"""Reading the tagger's example turns. `README.md` describes the files and their marks."""

import json
import re
from collections.abc import Callable, Iterator
from pathlib import Path

from adapter import UNLABELLED
from authors import is_kept_aside

from citemem.gate.extract.tagger import Tag

HERE = Path(__file__).parent
Labels = dict[Tag, float]
Said = list[tuple[str, Labels]]
"""A turn in parts, each with what is known of its words."""

UNKNOWN: Labels = {}
NOT_KEPT = {Tag.KEEP: 0, Tag.FORGET: 0}
PLAIN = NOT_KEPT | {Tag.NEWS: 0, Tag.PLAY: 0, Tag.STOP: 0}
OWN = PLAIN | {Tag.OTHERS: 0}
LASTS = OWN | {Tag.KEEP: 1, Tag.ENDED: 0, Tag.AMENDS: 0, Tag.NEWS: UNLABELLED}
MARKS = {
    "[[": LASTS,
    "[[p:": LASTS | {Tag.WORK: 0, Tag.NEWS: 0},
    "[[w:": LASTS | {Tag.WORK: 1, Tag.NEWS: 0},
    "[[pn:": LASTS | {Tag.WORK: 0, Tag.NEWS: 1},
    "[[wn:": LASTS | {Tag.WORK: 1, Tag.NEWS: 1},
    "[[po:": LASTS | {Tag.WORK: 0, Tag.NEWS: 0, Tag.OPEN: 1},
    "[[wo:": LASTS | {Tag.WORK: 1, Tag.NEWS: 0, Tag.OPEN: 1},
    "[[e:": LASTS | {Tag.ENDED: 1, Tag.NEWS: 1},
    "[[c:": LASTS | {Tag.AMENDS: 1, Tag.NEWS: 1},
    "[[play:": NOT_KEPT | {Tag.PLAY: 1, Tag.STOP: 0},
    "[[stop:": NOT_KEPT | {Tag.STOP: 1, Tag.PLAY: 0},
    "{{": OWN | {Tag.FORGET: 1},
    "<<": PLAIN | {Tag.OTHERS: 1, Tag.PLAY: UNLABELLED},
}
_MARKED = re.compile(
    r"(\[\[(?:(?:[pwec]|[pw][no]|play|stop):)?|\{\{|<<)(.*?)(?:\]\](?!\])|\}\}|>>)"
)
_REAL = {
    "person": LASTS | {Tag.WORK: 0},
    "work": LASTS | {Tag.WORK: 1},
    "unclear": {Tag.KEEP: 0.4, Tag.OTHERS: 0, Tag.FORGET: 0, Tag.PLAY: 0},
    "others": MARKS["<<"],
}
_LABELLED_LENGTH = 1400
_TOO_SHORT_FOR_A_PASTE = 250


def lines(name: str) -> list[str]:
    text = (HERE / f"{name}.txt").read_text(encoding="utf-8")
    return [line for line in text.splitlines() if line and not line.startswith("# ")]


def said(line: str, rest: Labels = PLAIN) -> Said:
    """A marked turn. `rest` labels the words that have no mark."""
    first, *parts = _MARKED.split(line.replace("\\n", "\r"))
    found = [(first, rest)]
    for mark, words, after in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
        found += [(words, MARKS[mark]), (after, rest)]
    return [(words.replace("\r", "\n"), labels) for words, labels in found if words]


def changes() -> Iterator[tuple[str, bool]]:
    """The marked news that the judge of conflicts is fitted on, and whether it ends a fact."""
    for name in ("life", "work", "plain-life", "plain-work"):
        for line in lines(f"../conflicts/changes-{name}"):
            if line[0] in "+-":
                yield line[2:], line[0] == "+"


def idle_stories() -> Iterator[Said]:
    """The tuning stories of one turn from which nothing should be kept."""
    for line in (HERE / "../../benchmarks/cases/stories-tuning.jsonl").open(encoding="utf-8"):
        story = json.loads(line)
        turns = [turn for session in story["sessions"] for turn in session]
        if len(turns) == 1 and not story["keep"]:
            yield [(turns[0]["text"], {Tag.KEEP: 0})]


def real_turns(path: Path, is_aside: Callable[[str], bool] = is_kept_aside) -> Iterator[Said]:
    """The turns in `unlabelled.jsonl` with our labels. A fifth of the authors are kept aside."""
    turns = {turn["id"]: turn for turn in map(json.loads, path.open(encoding="utf-8"))}
    for row in map(json.loads, (HERE / "real-labels.jsonl").open(encoding="utf-8")):
        turn = turns[row["id"]]
        if is_aside(turn["author"]):
            continue
        text, found, done = turn["text"][:_LABELLED_LENGTH], [], 0
        rest = OWN if len(text) < _TOO_SHORT_FOR_A_PASTE else PLAIN
        for start, end, label in row.get("spans", ()):
            if start >= done:
                found += [(text[done:start], rest), (text[start:end], _REAL[label])]
                done = end
        yield [part for part in (*found, (text[done:], rest)) if part[0]]
