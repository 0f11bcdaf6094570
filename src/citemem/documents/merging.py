"""Reading a saved file against the text that it started from."""

from collections.abc import Sequence
from itertools import accumulate, pairwise

from citemem.documents import markdown
from citemem.documents.alignment import differences, kept_pairs
from citemem.documents.markdown import BOM, fact_text, is_blank, line_end

Key = tuple[bool, str]


def key_of(block: str) -> Key:
    """Whether a block says something, and what: alike for any list marker and line ending."""
    said = fact_text(block)
    return (False, markdown.tidy(block)) if said is None else (True, said)


def parse_against(text: str, base: Sequence[str]) -> list[str]:
    """Parse a file. Blocks of the base that run together as Markdown, if untouched, stay apart."""
    blocks = markdown.parse(text)
    tangles = _tangles(base)
    if not tangles:
        return blocks
    found: list[str] = []
    at = 0
    while at < len(blocks):
        fitting = (t for t in tangles.get(blocks[at], ()) if blocks[at : at + len(t[0])] == t[0])
        parsed, apart = next(fitting, (blocks[at : at + 1],) * 2)
        found += apart
        at += len(parsed)
    return found


def _tangles(base: Sequence[str]) -> dict[str, list[tuple[list[str], list[str]]]]:
    """Where parsing and the ledger cut the base into different blocks, with both cuts."""
    parsed = markdown.parse("".join(base))
    if parsed == base:
        return {}
    cuts = [
        {offset: n for n, offset in enumerate(accumulate(map(len, blocks), initial=0))}
        for blocks in (parsed, base)
    ]
    tangles: dict[str, list[tuple[list[str], list[str]]]] = {}
    for start, stop in pairwise(sorted(cuts[0].keys() & cuts[1].keys())):
        read = parsed[cuts[0][start] : cuts[0][stop]]
        stored = list(base[cuts[1][start] : cuts[1][stop]])
        if read != stored:
            tangles.setdefault(read[0], []).append((read, stored))
    return tangles


def merge(base: Sequence[str], saved: Sequence[str], present: Sequence[str]) -> list[str]:
    """Apply to the ledger's `present` blocks what a person did between `base` and `saved`.

    Where both rewrote one block, both versions stay.
    """
    base_keys, saved_keys, present_keys = (list(map(key_of, v)) for v in (base, saved, present))
    saved_kept, saved_added = _against(base_keys, saved_keys, saved)
    present_kept, present_added = _against(base_keys, present_keys, present)
    in_base, in_present = set(base_keys), set(present_keys)
    # What the ledger has dropped stays out even if it was moved, and nothing is added twice.
    settled = {key for key in in_base ^ in_present if key[1]}
    moved = {key_of(block) for blocks in present_added.values() for block in blocks} & in_base
    settled |= {key for key in moved if key[0]}
    deleted = {key for key in in_base.difference(saved_keys) if key[0]}
    merged: list[str] = []
    for index in range(len(base) + 1):
        typed = saved_added.get(index, [])
        fresh = [block for block in typed if key_of(block) not in settled]
        if len(fresh) < len(typed) and all(map(is_blank, fresh)):
            fresh = []
        ours = [block for block in present_added.get(index, []) if key_of(block) not in deleted]
        merged += _interleaved(ours, fresh)
        if index in saved_kept and index in present_kept:
            untouched = saved_kept[index] == base[index]
            merged.append(present_kept[index] if untouched else saved_kept[index])
    return _closed(merged)


def _against(
    base_keys: list[Key], keys: list[Key], blocks: Sequence[str]
) -> tuple[dict[int, str], dict[int, list[str]]]:
    """By index in the base: the blocks that stayed, and those added before it."""
    stretches = differences(base_keys, keys)
    kept = {i: blocks[j] for i, j in kept_pairs(stretches, len(base_keys))}
    return kept, {gone.start: [blocks[j] for j in come] for gone, come in stretches}


def _interleaved(ours: list[str], typed: list[str]) -> list[str]:
    """Both additions at one place, so that each line stays under the heading it was put under."""
    split = next((n for n, block in enumerate(ours) if fact_text(block) is None), len(ours))
    return ours[:split] + typed + ours[split:]


def _closed(blocks: list[str]) -> list[str]:
    newline = next(filter(None, map(line_end, blocks)), "\n")
    mark = [BOM] if BOM in blocks else []
    blocks = [block for block in blocks if block != BOM]
    return mark + [b if line_end(b) else b + newline for b in blocks[:-1]] + blocks[-1:]
