"""The operations that Dream asks a model for, and reading them back as proposals.

Spelling is forgiven, since weak models vary it. Whether a proposal is true is the gate's to say.
"""

import re
from collections.abc import Mapping
from typing import Any

from citemem.gate.extract.traits import mentions_voice
from citemem.gate.proposal import Proposal, Quote
from citemem.learn.prompting import json_values, object_schema
from citemem.records import TARGETS
from citemem.text.words import normalise, storable

_FACT_KINDS = ("fact", "preference", "decision", "open_loop", "skill")
_NOTE_KINDS = ("focus", "question", "noise", "mood")
_ACTIONS = ("assert", "retract", "forget")
_ALSO_ASSERT = ("", "add", "keep", "remember", "replace", "update", "correct")


def reply_schema(*, mood: bool) -> dict[str, Any]:
    """The reply's schema.

    Quotes come first, so that a model finds the words before it writes the claim.
    """
    text, number = {"type": "string"}, {"type": "integer"}
    kinds = [kind for kind in _FACT_KINDS + _NOTE_KINDS if mood or kind != "mood"]
    operation = object_schema(
        quotes={"type": "array", "minItems": 1, "items": object_schema(turn=number, text=text)},
        text=text,
        action=text | {"enum": list(_ACTIONS)},
        target=text | {"enum": list(TARGETS)},
        kind=text | {"enum": kinds},
        topic=text,
        replaces={"type": "array", "items": number},
    )
    return object_schema(operations={"type": "array", "items": operation})


def read_proposals(reply: str, turns: Mapping[int, str]) -> list[Proposal]:
    """Raises ValueError unless all of it can be read. `turns` are what the model saw."""
    operations: list[Any] = []
    for value in json_values(reply):
        listed = value.get("operations", [value]) if isinstance(value, dict) else value
        if not isinstance(listed, list):
            raise ValueError("operations are not a list")
        operations += listed
    return [_proposal(operation, turns) for operation in operations]


def _proposal(operation: Any, turns: Mapping[int, str]) -> Proposal:
    if not isinstance(operation, dict) or not operation.keys() & {"text", "replaces"}:
        raise ValueError("not an operation")
    action, target, kind = (
        _text(operation.get(name)).lower() for name in ("action", "target", "kind")
    )
    if action not in _ACTIONS + _ALSO_ASSERT:
        raise ValueError("unknown action")
    quotes = tuple(_quote(quote, turns) for quote in _listed(operation.get("quotes")))
    is_note = kind in _NOTE_KINDS or operation.get("note") is True
    kind = "open_loop" if kind == "question" else kind
    text = _text(operation.get("text")) or (quotes[0].text if quotes else "")
    if target == "soul" and not mentions_voice(text):
        # Other personas do not see SOUL.md, and `delete-all` spares it.
        target = ""
    return Proposal(
        text=text,
        quotes=quotes,
        action=action if action in _ACTIONS else "assert",
        target=target if target in TARGETS else None,
        kind=kind if kind in _FACT_KINDS + _NOTE_KINDS else None,
        topic=_text(operation.get("topic")) or None,
        replaces=tuple(filter(None, map(_number, _listed(operation.get("replaces"))))),
        note=is_note,
    )


def _quote(quote: Any, turns: Mapping[int, str]) -> Quote:
    """A reply's quote.

    With no turn named, it is searched for; if not found, it cites the missing turn 0.
    """
    fields = quote if isinstance(quote, dict) else {"text": quote}
    text = _text(fields.get("text"))
    wanted = normalise(text)
    holders = (turn for turn, said in turns.items() if wanted and wanted in normalise(said))
    return Quote(_number(fields.get("turn")) or next(holders, 0), text)


def _listed(value: Any) -> list[Any]:
    if value is None:
        return []
    return value if isinstance(value, list) else [value]


def _text(value: Any) -> str:
    if not isinstance(value, str | None):
        raise ValueError("not text")
    return storable(value or "").strip()


def _number(value: Any) -> int:
    digits = re.fullmatch(r"#?([0-9]{1,18})", str(value).strip())
    return int(digits[1]) if digits else 0
