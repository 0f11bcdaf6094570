"""How facts and passages are worded in a prompt, and how a block is fitted to its budget."""

from collections.abc import Iterable, Sequence

from citemem.ledger.replay import FactRow
from citemem.quick_typing import NamedTuple
from citemem.records.work import is_finding
from citemem.text.headings import with_heading
from citemem.text.injected import inert
from citemem.text.times import from_micros
from citemem.text.words import count_tokens


class Line(NamedTuple):
    """`key` names what the line shows, so that a session need not be told twice."""

    key: str
    heading: str
    text: str

    def tokens(self) -> int:
        return count_tokens(self.text + "\n")


def day(micros: int, offset_seconds: int = 0) -> str:
    return from_micros(micros, offset_seconds).date().isoformat()


def fact_line(fact: FactRow, heading: str) -> Line:
    if fact.kind == "skill":
        text = f"{fact.topic} ({fact.doc})"
    else:
        text = with_heading(fact.topic, fact.text)
        text = f"{fact.speaker}: {text}" if fact.speaker else text
    notes = [f"#{fact.id}"]
    if is_finding(fact.kind, fact.basis):
        notes.append("an agent's finding")
    elif fact.basis == "reported":
        notes.append("unverified")
    if fact.kind in ("focus", "noise", "mood", "open_loop"):
        notes.append(fact.kind.replace("_", " "))
    if fact.valid_from is not None:
        notes.append(f"from {day(fact.valid_from)}")
    if fact.valid_until is not None:
        notes.append(f"until {day(fact.valid_until)}")
    # With the wording in its key, a reworded fact is new to a session that saw the old one.
    return Line(f"f{fact.id}.{fact.hash[:4]}", heading, f"- {inert(text)} [{', '.join(notes)}]")


def fit(lines: Iterable[Line], room: int) -> list[Line]:
    """Whole lines, first come first served, with room for their headings."""
    kept: list[Line] = []
    headings: set[str] = set()
    for line in lines:
        cost = line.tokens() + (line.heading not in headings) * count_tokens(f"\n{line.heading}\n")
        if cost <= room:
            room -= cost
            kept.append(line)
            headings.add(line.heading)
    return kept


def sections(lines: Sequence[Line], headings: Iterable[str]) -> str:
    grouped = {
        heading: [each.text for each in lines if each.heading == heading] for heading in headings
    }
    return "".join(
        f"\n{heading}\n" + "\n".join(own) + "\n" for heading, own in grouped.items() if own
    )
