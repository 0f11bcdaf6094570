"""Lines with a secret or a planted instruction. They stay in the file, and go nowhere else."""

from collections.abc import Sequence
from typing import NamedTuple

from citemem.documents import markdown
from citemem.documents.alignment import differences
from citemem.documents.markdown import BOM, line_end, lines_of
from citemem.gate.written import objection
from citemem.text.secrets import redact


class Screened(NamedTuple):
    """The blocks that may enter, the indexes of the lines left out, and a reason for each block."""

    blocks: list[str]
    lines: tuple[int, ...]
    reasons: list[tuple[int, str]]


def screen(blocks: Sequence[str], admitted: set[str]) -> Screened:
    """Check each block that is not in the ledger already."""
    # A secret, such as a private key, may run across blocks, so the whole text is searched.
    text = "".join(blocks).removeprefix(BOM)
    redacted = redact(text)
    secret = set(lines_of(text)) - set(lines_of(redacted)) if redacted != text else set()
    kept: list[str] = []
    withheld: list[int] = []
    reasons = []
    start = 0
    for block in blocks:
        lines = [] if block == BOM else lines_of(block)
        reason = None if block in admitted else _objection(block, secret)
        left_out = _lines_at_fault(lines, secret) if reason else set()
        if reason:
            reasons.append((start + min(left_out) + 1, reason))
            withheld += [start + index for index in sorted(left_out)]
            block = "".join(line for index, line in enumerate(lines) if index not in left_out)
        kept += [block] if block else []
        start += len(lines)
    return Screened(kept, tuple(withheld), reasons)


def _objection(block: str, secret: set[str]) -> str | None:
    if markdown.is_blank(block):
        return None
    reason = objection(markdown.fact_text(block) or block)
    if reason is None and secret and not secret.isdisjoint(lines_of(block)):
        return "It holds part of a secret."
    return reason


def _lines_at_fault(lines: list[str], secret: set[str]) -> set[int]:
    """The lines of a block to withhold: single rows or items if it has them, else all of it."""
    faulty = {index for index, line in enumerate(lines) if _objection(line.lstrip(" \t"), set())}
    faulty |= {index for index, line in enumerate(lines) if line in secret}

    def stands_alone(index: int) -> bool:
        return all(
            line.lstrip().startswith("|") or markdown.is_item(line.lstrip())
            for line in lines[index : index + 2]
        )

    rest = "".join(line for index, line in enumerate(lines) if index not in faulty)
    if faulty and 0 not in faulty and all(map(stands_alone, faulty)):
        return set(range(len(lines))) if _objection(rest, secret) else faulty
    return set(range(len(lines)))


def put_back(text: str, on_disk: str, withheld: Sequence[int]) -> tuple[str, tuple[int, ...]]:
    """A file's new text with the lines that only the file holds, and where they now stand."""
    old, new = (lines_of(version.removeprefix(BOM)) for version in (on_disk, text))
    apart = set(withheld)
    shared = [line.rstrip() for index, line in enumerate(old) if index not in apart]
    stretches = differences(shared, [line.rstrip() for line in new])
    newline = line_end(old[0]) or "\n"
    places: list[int] = []
    for count, index in enumerate(withheld):
        place = _place_in_new(index - count, stretches) + count
        new.insert(place, old[index])
        places.append(place)
    closed = [line if line_end(line) else line + newline for line in new[:-1]]
    return (BOM if text.startswith(BOM) else "") + "".join(closed + new[-1:]), tuple(places)


def _place_in_new(lines_before: int, stretches: Sequence[tuple[range, range]]) -> int:
    place = lines_before
    for gone, come in stretches:
        if gone.start >= lines_before:
            break
        place = come.stop + max(0, lines_before - gone.stop)
    return place
