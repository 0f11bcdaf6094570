"""Reading the model-labelled cases in `data/`. README.md describes the format."""

import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from citemem.gate.support.claims import first_person
from citemem.gate.support.passage import Reply
from citemem.text.ownwords import own_spans
from citemem.text.sentences import sentences
from citemem.text.terms import term_set

DATA = Path(__file__).with_name("data")
_TURN = re.compile(r"([UATR])(?: (\w+))?: (.*)")
_REASONS = {
    "+": "supported",
    "-": "unknown",
    "-c": "contradicted",
    "-h": "not_asserted",
    "-p": "other_person",
    "-t": "other_time",
    "-d": "added_detail",
    "-n": "not_said",
}


@dataclass(frozen=True)
class Case:
    claim: str
    """In the first person."""
    replies: tuple[Reply, ...]
    reason: str

    @property
    def supported(self) -> bool:
        return self.reason == "supported"


def real_turns(path: Path) -> dict[str, dict[str, str]]:
    return {turn["id"]: turn for turn in map(json.loads, path.read_bytes().splitlines())}


def blocks(path: Path, real: Mapping[str, Mapping[str, str]]) -> Iterator[list[Case]]:
    """The cases of each dialogue in which the user says something of their own."""
    for block in path.read_text("utf-8").strip().split("\n\n"):
        lines = block.splitlines()
        turns = [turn.groups("") for line in lines if (turn := _TURN.fullmatch(line))]
        replies, prompt, speaker, pasted = [], "", "", set()
        for role, name, text in turns:
            if role == "R":
                prompt, text = real[text]["before"], real[text]["text"]
            if role in "UR":
                text, speaker = text.replace("\\n", "\n"), name
                own = _own_sentences(text)
                pasted |= term_set(text) - term_set(" ".join(own))
                replies += [Reply(prompt, own)] * bool(own)
            prompt = text if role == "A" else ""
        claims = [line.split(" ", 1) for line in lines[len(turns) :]]
        cases = [
            Case(first_person(claim, speaker), tuple(replies), _REASONS[mark])
            for mark, claim in claims
            # The model never sees pasted words, and must not learn to guess them.
            if mark != "+" or not pasted & term_set(claim)
        ]
        if replies and cases:
            yield cases


def _own_sentences(text: str) -> list[str]:
    """Role play and suppositions stay in, so that the model learns to refuse them too."""
    parts = [text[start:end] for start, end in own_spans(text)]
    return [part[start:end] for part in parts for start, end in sentences(part)]
