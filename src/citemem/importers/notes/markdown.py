"""Cutting free Markdown into entries that each make sense alone."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import zip_longest

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from citemem.importers.notes.headings import has_subject, names_a_subject, names_in, says_something
from citemem.importers.notes.placeholders import is_placeholder

_LABELLED = re.compile(r"[\w' /-]{1,40}[:：]")
_SCORE = re.compile(r"\[score=[^\[\]]{0,400}\]")
_BOLD = re.compile(r"(?<![\w*])\*\*(?=\S)([^*\n]{1,300})\*\*")


@dataclass(frozen=True)
class Entry:
    text: str
    line: int
    heading: str = ""


def without_comments(text: str) -> str:
    """Drop marker comments and scores, and keep every line where it is."""
    pieces = []
    position = 0
    while (start := text.find("<!--", position)) >= 0 and (end := text.find("-->", start)) >= 0:
        pieces += [text[position:start], "\n" * text.count("\n", start, end)]
        position = end + 3
    return _SCORE.sub("", "".join(pieces) + text[position:])


def split_front_matter(text: str) -> tuple[dict[str, str], str]:
    """The leading block's simple keys, nested or not, and the text with that block blanked."""
    block = re.match(r"(?s)\s*+---[ \t]*\n(\w+:.{0,5000}?\n)---[ \t]*(?:\n|$)", text)
    if not block:
        return {}, text
    pairs = (line.partition(":") for line in block[1].splitlines())
    keys = {key.strip().lower(): value.strip().strip("\"'") for key, _, value in pairs}
    return keys, "\n" * block[0].count("\n") + text[block.end() :]


def one_line(text: str) -> str:
    return " ".join(_BOLD.sub(r"\1", text).split())


def entries(text: str, *, notes_as_headings: bool = False) -> Iterator[Entry]:
    """List items, paragraphs and table rows, less placeholders.

    A heading that says something is an entry if it has no body, or if `notes_as_headings`.
    """
    found = list(_by_section(text, notes_as_headings))
    labels = [_LABELLED.match(entry.text) for entry in found]
    headings: dict[str, set[str]] = defaultdict(set)
    for entry, label in zip(found, labels, strict=True):
        if label:
            headings[label[0]].add(entry.heading)
    for entry, label in zip(found, labels, strict=True):
        # "Port:" under two headings is two facts, and one must not replace the other.
        is_shared = label and len(headings[label[0]]) > 1 and 0 < len(entry.heading) < 80
        yield replace(entry, text=f"{entry.heading}: {entry.text}") if is_shared else entry


def _by_section(text: str, notes_as_headings: bool) -> Iterator[Entry]:
    parser = MarkdownIt("commonmark", {"html": False, "maxNesting": 60}).enable("table")
    parser.disable(["inline", "text_join", "reference", "code", "lheading"])
    blocks = SyntaxTreeNode(parser.parse(text)).children
    heading, above, is_subject = "", "", False
    names = names_in(text)
    section: list[SyntaxTreeNode] = []
    for index, block in enumerate(blocks):
        if block.type != "heading":
            section.append(block)
            continue
        yield from _finished(section, heading, is_subject)
        heading, section = one_line(_text(block)), []
        above = heading if block.tag <= "h2" else above
        is_subject = block.tag != "h1" and names_a_subject(heading, above, names)
        following = blocks[index + 1] if index + 1 < len(blocks) else block
        is_bare = following.type == "heading" and following.tag <= block.tag
        if block.tag == "h2" and says_something(heading, is_bare, notes_as_headings):
            is_subject = False
            yield Entry(heading, _line(block))
    yield from _finished(section, heading, is_subject)


def _finished(section: list[SyntaxTreeNode], heading: str, is_subject: bool) -> Iterator[Entry]:
    for entry in _blocks(section, "", heading):
        needs_subject = is_subject and not has_subject(entry.text, heading)
        text = f"{heading}: {entry.text}" if needs_subject else entry.text
        yield Entry(text, entry.line, heading)


def _blocks(blocks: list[SyntaxTreeNode], lead: str, heading: str) -> Iterator[Entry]:
    """`lead` is the label that these blocks stand under, as in "Tools:" above a list."""
    label = ""
    for block, following in zip_longest(blocks, blocks[1:]):
        above, label = f"{lead} {label}".strip(), ""
        if block.type in ("paragraph", "heading"):
            found = list(_paragraph(block))
            if found and following is not None and _is_label(found[-1].text, block, following):
                label = found.pop().text.rstrip(":：") + ":"
            yield from _kept(found, lead, heading)
        elif block.type == "table":
            yield from _kept(list(_rows(block)), above, heading)
        elif block.type == "fence":
            yield from _kept([Entry(f"`{one_line(block.content)}`", _line(block))], above, heading)
        elif block.type != "blockquote" or not is_placeholder(one_line(_text(block))[:200]):
            yield from _blocks(block.children, above, heading)


def _is_label(text: str, block: SyntaxTreeNode, following: SyntaxTreeNode) -> bool:
    """Whether a block is a label: it ends with a colon, or is a short item with children."""
    if following.type == "paragraph" or len(text) > 200:
        return False
    is_name = len(text.split()) <= 4 and ":" not in text and not text.endswith((".", "。"))
    return text.endswith((":", "：")) or (is_name and _is_in_item(block))


def _is_in_item(block: SyntaxTreeNode) -> bool:
    return block.parent is not None and block.parent.type == "list_item"


def _kept(found: list[Entry], lead: str, heading: str) -> Iterator[Entry]:
    for entry in found:
        box = re.match(r"\[([ xX])\]\s*", entry.text)
        text = entry.text[box.end() :] if box else entry.text
        if (box and box[1] == " ") or is_placeholder(text):
            continue
        if is_placeholder(text.strip("`").removeprefix("- ")):
            continue
        is_fragment = len(text.split()) < 3 and len(text) < 30 and not text.endswith((".", "。"))
        needs_heading = heading and (box or is_fragment) and not _LABELLED.match(text)
        prefix = lead or (f"{heading}:" if needs_heading else "")
        yield replace(entry, text=f"{prefix} {text}".strip())


def _paragraph(block: SyntaxTreeNode) -> Iterator[Entry]:
    """A line that was only wrapped joins the one before. In a list item, every line does."""
    in_item = _is_in_item(block)
    text = _text(block).strip()
    if not in_item and re.fullmatch(r"_[^_]+_|\*[^*]+\*", text):
        return  # Templates speak to their reader in italics.
    groups: list[tuple[int, list[str]]] = []
    for number, raw in enumerate(text.split("\n"), _line(block)):
        line = one_line(raw)
        if groups and (in_item or _continues(groups[-1][1][-1], line)):
            groups[-1][1].append(line)
        else:
            groups.append((number, [line]))
    for number, lines in groups:
        yield Entry(" ".join(lines), number)


def _continues(before: str, line: str) -> bool:
    if before.endswith((".", "!", "?", "。")) or _LABELLED.match(line):
        return False
    return (
        before.endswith((",", ":"))
        or len(before) > 60
        or (line[:1].islower() and not before[:1].islower())
    )


def _rows(table: SyntaxTreeNode) -> Iterator[Entry]:
    header, *rows = (row for part in table.children for row in part.children)
    names = [one_line(_text(cell)) for cell in header.children]
    for row in rows:
        cells = [one_line(_text(cell)) for cell in row.children]
        if len(cells) == 2:
            yield Entry(": ".join(cells), _line(row))
        else:
            named = (f"{name}: {cell}" for name, cell in zip(names, cells, strict=True) if cell)
            yield Entry("; ".join(named), _line(row))


def _text(block: SyntaxTreeNode) -> str:
    return "\n".join(node.content for node in block.walk() if node.type == "inline")


def _line(block: SyntaxTreeNode) -> int:
    return block.map[0] + 1 if block.map else 1
