"""The templates, and the few helpers that they call."""

import hashlib
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Any, Generic, NamedTuple, TypeVar

from fastapi.responses import HTMLResponse
from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from citemem.actions.undo import RESTORABLE
from citemem.records import LEVELS, Fact
from citemem.records.reasons import explain
from citemem.records.work import is_finding
from citemem.text.headings import with_heading
from citemem.text.times import stamp
from citemem.text.words import counted, storable
from citemem.web.pages import markup

Item = TypeVar("Item")


class Paged(NamedTuple, Generic[Item]):
    items: Sequence[Item]
    number: int
    last: int


def paged(items: Sequence[Item], number: int, size: int) -> Paged[Item]:
    """Return one page of the items. A number past the end, as after a removal, means the last."""
    last = max(1, -(-len(items) // size))
    number = min(max(number, 1), last)
    return Paged(items[(number - 1) * size : number * size], number, last)


def fingerprint(shown: object) -> str:
    """A short stand-in for what a form showed, by which a later change to it is noticed."""
    return hashlib.sha256(ascii(shown).encode()).hexdigest()[:16]


def _when(moment: datetime | None, unit: str = "minute") -> Markup:
    """Show a time in UTC. The page's script then converts it to the reader's zone."""
    if moment is None:
        return Markup("undated")
    tag = Markup('<time datetime="{0}" data-unit="{1}" title="{2}">{2}</time>')
    return tag.format(moment.astimezone(UTC).isoformat(timespec="seconds"), unit, stamp(moment))


def _headed(fact: Fact) -> str:
    """A fact's words for a place outside its section, whose heading may be part of its meaning."""
    is_plain = fact.kind in ("skill", "retraction") or not fact.text
    return fact.text if is_plain else with_heading(fact.topic, fact.text)


def _size(size: int) -> str:
    if size < 1000:
        return f"{size} B"
    return f"{size / 1000:.1f} kB" if size < 1_000_000 else f"{size / 1_000_000:.1f} MB"


_TEMPLATES = Environment(
    loader=PackageLoader("citemem.web"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_TEMPLATES.globals |= {"LEVELS": LEVELS, "RESTORABLE": RESTORABLE, "is_finding": is_finding}
_TEMPLATES.filters |= {
    "as_typed": markup.as_typed,
    "fingerprint": fingerprint,
    "highlighted": markup.highlighted,
    "cited": markup.cited,
    "around": markup.around,
    "with_code": markup.with_code,
    "headed": _headed,
    "counted": counted,
    "when": _when,
    "size": _size,
    "number": "{:,}".format,
    "why_waiting": explain,
}


def render(template: str, status: int = 200, /, **values: Any) -> HTMLResponse:
    html = _TEMPLATES.get_template(f"{template}.html").render(values)
    return HTMLResponse(storable(html), status)
