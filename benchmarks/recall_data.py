"""Reading LoCoMo and LongMemEval. Nothing that gives an answer away reaches a message."""

import json
import lzma
import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import count, takewhile
from pathlib import Path


@dataclass(frozen=True)
class Message:
    session: str
    role: str
    text: str
    at: datetime
    ref: str
    speaker: str | None = None


@dataclass(frozen=True)
class Question:
    """`evidence` holds refs in LoCoMo, and sessions in LongMemEval."""

    text: str
    kind: str
    evidence: frozenset[str]
    now: datetime


Conversation = tuple[list[Message], list[Question]]

_LOCOMO_KINDS = {1: "multi-hop", 2: "temporal", 3: "open-domain", 4: "single-hop"}


def locomo(path: Path) -> Iterator[Conversation]:
    for sample in json.loads(path.read_text(encoding="utf-8")):
        messages = list(_locomo_messages(sample["conversation"]))
        refs = {message.ref for message in messages}
        questions = []
        for item in sample["qa"]:
            cited = re.findall(r"D:?(\d+):(\d+)", " ".join(item["evidence"]))
            evidence = frozenset(f"D{int(day)}:{int(turn)}" for day, turn in cited) & refs
            if evidence and (kind := _LOCOMO_KINDS.get(item["category"])):
                questions.append(Question(item["question"], kind, evidence, messages[-1].at))
        yield messages, questions


def _locomo_messages(conversation: dict) -> Iterator[Message]:
    for name in takewhile(conversation.__contains__, (f"session_{n}" for n in count(1))):
        at = _utc(conversation[f"{name}_date_time"], "%I:%M %p on %d %B, %Y")
        for turn in conversation[name]:
            photo = f" [photo: {turn['blip_caption']}]" if turn.get("blip_caption") else ""
            yield Message(name, "user", turn["text"] + photo, at, turn["dia_id"], turn["speaker"])


def longmemeval(path: Path) -> Iterator[Conversation]:
    form = "%Y/%m/%d (%a) %H:%M"
    with (lzma.open if path.suffix == ".xz" else open)(path, "rt", encoding="utf-8") as lines:
        for item in map(json.loads, lines):
            names = {old: f"s{n}" for n, old in enumerate(item["haystack_session_ids"])}
            sessions = zip(item["haystack_sessions"], item["haystack_dates"], strict=True)
            messages = [
                Message(f"s{n}", turn["role"], turn["content"], _utc(date, form), str(place))
                for n, (turns, date) in enumerate(sessions)
                for place, turn in enumerate(turns)
            ]
            evidence = frozenset(names[old] for old in item["answer_session_ids"])
            now = _utc(item["question_date"], form)
            yield messages, [Question(item["question"], item["question_type"], evidence, now)]


def write_transcript(messages: list[Message], path: Path) -> Path:
    """In the plain format that `import` reads."""
    records = (vars(message) | {"at": message.at.isoformat()} for message in messages)
    path.write_text("".join(json.dumps(record) + "\n" for record in records), encoding="utf-8")
    return path


def _utc(text: str, form: str) -> datetime:
    return datetime.strptime(text, form).replace(tzinfo=UTC)
