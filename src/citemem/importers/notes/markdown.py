"""Cutting free Markdown into entries, each with the headings and the items that it stands under."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import zip_longest

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from citemem.importers.notes.placeholders import is_placeholder
from citemem.text.headings import Heading, heading_paths, is_label, is_users_name
from citemem.text.terms import terms

_LABELLED = re.compile(r"[\w' /-]{1,40}[:：]")
_BOLD = re.compile(r"(?<![\w*])\*\*(?=\S)([^*\n]{1,300})\*\*")
_BOX = re.compile(r"\[([ xX])\]\s*")
_CODE_OR_COMMENT = re.compile(r"(?s)(`[^`\n]{1,300}`)|<!--.*?-->")
_UNDERLINED = re.compile(r"(?m)(?:\A|(?<=\n\n))(\w[^\n:：.。|]{0,80})\n(?:(={2,})|-{2,})[ \t]*$")
_SECTION_WORDS = re.compile(
    r"(?i)^(?:how|what|who|when|where|why|about|things|\d{4}-\d\d)\b"
    r"|\b(?:notes?|preferences|context|information|info|facts|memory|memories|questions|decisions"
    r"|projects|learned|interests?|instructions|conventions|history|profile)\W*$"
)
_VALUE_COLUMN = re.compile(r"(?i)|values?|details?|description|notes?|值|内容|说明")
_SENTENCE_ENDS = (".", "!", "?", "。", "！", "？")
_LONGEST_LEAD = 200


@dataclass(frozen=True)
class Entry:
    """`lead` is the items or the label that it stands under, as in "Tools:".

    An entry `is_blank` if it looks like a template's line. `is_ticked` is for one that had a box.
    """

    text: str
    line: int
    headings: tuple[str, ...] = ()
    lead: str = ""
    is_blank: bool = False
    is_ticked: bool = False


def without_comments(text: str) -> str:
    """Drop comments, and keep every line where it is. Within backticks, `<!--` starts none."""
    # Each opening mark after the last closing one would be searched to the end in vain.
    end = text.rfind("-->") + 300
    return _CODE_OR_COMMENT.sub(lambda m: m[1] or "\n" * m[0].count("\n"), text[:end]) + text[end:]


def split_front_matter(text: str) -> tuple[dict[str, str], str]:
    """The leading block's simple keys, nested or not, and the text with that block blanked.

    It is not read as YAML, because Cursor's `globs: *.py` is none. A list is joined with commas.
    """
    block = re.match(r"(?s)\s*+---[ \t]*\n(\w+:.{0,5000}?\n)---[ \t]*(?:\n|$)", text)
    if not block:
        return {}, text
    lines = re.sub(r"\n *- ", ", ", block[1]).splitlines()
    pairs = (line.partition(":") for line in lines)
    keys = {
        key.strip().lower(): re.sub(r"[\"']", "", value).strip(" ,[]") for key, _, value in pairs
    }
    return keys, "\n" * block[0].count("\n") + text[block.end() :]


def one_line(text: str) -> str:
    return " ".join(_BOLD.sub(r"\1", text).split())


def entries(
    text: str, *, keep_title: bool = False, name: str = "", notes_as_headings: bool = False
) -> Iterator[Entry]:
    """List items, paragraphs and table rows.

    A heading that says something is an entry if it has no body, or if `notes_as_headings`.
    """
    blocks = _parse(text)
    headings = [_heading(block) for block in blocks]
    titles = [heading for heading in headings if heading and heading[0] == 1]
    if name.lower() == "user" and len(titles) == 1 and is_users_name(titles[0][1], text):
        headings[headings.index(titles[0])] = (1, "")
    paths = heading_paths(headings, keep_title=keep_title, name=name)
    starts = [at for at, heading in enumerate(headings) if heading]
    for start, end in zip([-1, *starts], [*starts, len(blocks)], strict=True):
        path = paths[start] if start >= 0 else ()
        if start >= 0 and (heading := headings[start]) and heading[0] == 2:
            following = headings[end] if end < len(blocks) else heading
            is_bare = end == start + 1 and (following or heading)[0] <= 2
            if _says_something(heading[1], is_bare, notes_as_headings):
                yield Entry(heading[1], _line(blocks[start]), path[:-1])
        for entry in _blocks(blocks[start + 1 : end], ""):
            yield _filled_in(replace(entry, headings=path))


def _parse(text: str) -> list[SyntaxTreeNode]:
    # Pasted text has other spaces and bullets. A rule under a sentence makes it no heading.
    text = re.sub(r"[^\S\n\t]", " ", text)
    text = re.sub(r"(?m)^([ \t]*)[•◦▪‣] ", r"\1- ", text)
    text = _UNDERLINED.sub(lambda found: f"{'#' if found[2] else '##'} {found[1]}\n", text)
    parser = MarkdownIt("commonmark", {"html": False, "maxNesting": 60}).enable("table")
    parser.disable(["inline", "text_join", "reference", "code", "lheading"])
    return SyntaxTreeNode(parser.parse(text)).children


def _heading(block: SyntaxTreeNode) -> Heading | None:
    if block.type != "heading":
        return None
    return int(block.tag[1]), one_line(_text(block)).rstrip(":：")


def _says_something(heading: str, is_bare: bool, notes_as_headings: bool) -> bool:
    """Whether a heading is a note in itself, as grok writes a note of one line."""
    words = heading.split()
    is_title = heading.isascii() and all(word[0].isupper() for word in words[1:] if len(word) > 3)
    is_section = len(words) < 5 and _SECTION_WORDS.search(heading)
    if is_placeholder(heading) or is_section or is_label(heading):
        return False
    if is_bare and notes_as_headings:
        return len(words) > 1 or not heading.isascii()
    if is_bare:
        return len(words) > 1 and (not is_title or heading[0].islower() or words[0] == "I")
    return (
        notes_as_headings and len(words) > 3 and not is_title and not _SECTION_WORDS.match(heading)
    )


def _blocks(blocks: list[SyntaxTreeNode], lead: str) -> Iterator[Entry]:
    parent = label = ""
    is_bold = False
    for block, following in zip_longest(blocks, blocks[1:]):
        above = " ".join(filter(None, (lead, label or parent)))
        # A label in bold serves as a heading, for each paragraph that follows it.
        label = label if is_bold and block.type == "paragraph" else ""
        if block.type in ("paragraph", "heading"):
            found = list(_paragraph(block))
            last = found[-1].text if following is not None and not found[-1].is_blank else ""
            if last and _is_in_item(block) and block is blocks[0]:
                if last.startswith("[ ]"):
                    yield found[-1]
                    return
                parent = _as_lead(last)
            if last and _is_label(last, block, following):
                label = _as_lead(found.pop().text)
                is_bold = bool(_BOLD.fullmatch(_text(block).rstrip(":： ")))
        elif block.type == "table":
            found = list(_rows(block))
        elif block.type == "fence":
            lines = filter(None, map(one_line, block.content.splitlines()))
            found = [Entry(" ".join(f"`{line}`" for line in lines), _line(block))]
        else:
            found = []
            if block.type == "blockquote" and is_placeholder(one_line(_text(block))[:200]):
                yield Entry(one_line(_text(block)), _line(block), is_blank=True)
            else:
                yield from _blocks(block.children, above)
        yield from (replace(entry, lead=above) for entry in found)


def _as_lead(text: str) -> str:
    """A long parent is shortened here, and is an entry of its own in full."""
    text = _BOX.sub("", text, 1) if _BOX.match(text) else text
    short = text if len(text) <= _LONGEST_LEAD else text[:_LONGEST_LEAD].rsplit(" ", 1)[0] + "…"
    return short.rstrip(":：.。") + ":"


def _is_label(text: str, block: SyntaxTreeNode, following: SyntaxTreeNode) -> bool:
    """Whether a line says nothing alone: it ends with a colon, or is a few words above a list."""
    if len(text) > _LONGEST_LEAD or _BOX.match(text):
        return False
    if following.type == "paragraph":
        return text.endswith((":", "：")) and not _LABELLED.match(one_line(_text(following)))
    is_name = len(text.split()) <= 4 and not re.search("[:：]", text)
    is_name = is_name and not text.endswith(_SENTENCE_ENDS) and following.type != "hr"
    return text.endswith((":", "：")) or is_name


def _is_in_item(block: SyntaxTreeNode) -> bool:
    return block.parent is not None and block.parent.type == "list_item"


def _filled_in(entry: Entry) -> Entry:
    """Mark a placeholder. A ticked box or a word or two takes its heading as its label."""
    box = _BOX.match(entry.text)
    text = entry.text[box.end() :] if box else entry.text
    if (box and box[1] == " ") or is_placeholder(text):
        return replace(entry, is_blank=True)
    if text.startswith("`") and is_placeholder(text.strip("`").removeprefix("- ")):
        return replace(entry, is_blank=True)
    entry = replace(entry, is_ticked=bool(box))
    is_fragment = len(text.split()) < 3 and len(terms(text)) < 3 and len(text) < 30
    needs_label = (box or (is_fragment and not text.endswith(_SENTENCE_ENDS))) and not entry.lead
    if needs_label and entry.headings and not _LABELLED.match(text):
        return replace(entry, text=text, lead=f"{entry.headings[-1]}:")
    return replace(entry, text=text)


def _paragraph(block: SyntaxTreeNode) -> Iterator[Entry]:
    """A line that was only wrapped joins the one before. In a list item, every line does."""
    in_item = _is_in_item(block)
    text = _text(block).strip()
    if not in_item and re.fullmatch(r"_[^_]+_|\*[^*]+\*", text):
        # Templates speak to their reader in italics.
        yield Entry(text, _line(block), is_blank=True)
        return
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
    if before.endswith(_SENTENCE_ENDS) or _LABELLED.match(line):
        return False
    return (
        before.endswith((",", ":", "，", "："))
        or len(before) > 60
        or (line[:1].islower() and not before[:1].islower())
    )


def _rows(table: SyntaxTreeNode) -> Iterator[Entry]:
    """Each cell is named by its column, unless the table only pairs names with values."""
    header, *rows = (row for part in table.children for row in part.children)
    names = [one_line(_text(cell)) for cell in header.children]
    for row in rows:
        cells = [one_line(_text(cell)) for cell in row.children]
        if len(cells) == 2 and (_VALUE_COLUMN.fullmatch(names[1]) or is_placeholder(cells[1])):
            yield Entry(": ".join(cells), _line(row))
        else:
            named = (f"{name}: {cell}" for name, cell in zip(names, cells, strict=True) if cell)
            yield Entry("; ".join(named), _line(row))


def _text(block: SyntaxTreeNode) -> str:
    return "\n".join(node.content for node in block.walk() if node.type == "inline")


def _line(block: SyntaxTreeNode) -> int:
    return block.map[0] + 1 if block.map else 1
