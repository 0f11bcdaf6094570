"""Reading the model-labelled sets in `data/`, and corrupting their supported claims by rule.

A file is a series of blocks. In a block, `U:`, `A:` and `T:` lines are the turns of the user, the
assistant and a tool (`U Ines:` names the speaker; `\\n` is a line break), `+` lines are claims that
the turns support, and `-` lines are claims that they do not.
"""

import random
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

DATA = Path(__file__).with_name("data")
_ROLES = {"U": "user", "A": "assistant", "T": "tool"}
_TURN = re.compile(r"([UAT])(?: (\w+))?: (.*)")
_DETAIL = re.compile(
    r"(?P<phrase> (?:in|at|with|for|on|as) (?:an? |the )?[a-z]{4,})(?=[.,!]|$)"
    r"|(?:(?<= a)|(?<= an)|(?<= the)|(?<= my))(?P<modifier> [a-z]{4,})(?= [a-z]{5,})"
)


@dataclass(frozen=True)
class Case:
    claim: str
    turns: list[dict[str, str]]
    supported: bool
    kind: str
    block: str

    @property
    def speaker(self) -> str:
        return next(t.get("speaker", "") for t in reversed(self.turns) if t["role"] == "user")


def read(path: Path) -> Iterator[Case]:
    """The cases of one file."""
    for number, block in enumerate(path.read_text("utf-8").strip().split("\n\n")):
        lines = block.splitlines()
        turns = [_turn(line) for line in lines if line[0] not in "+-"]
        for line in lines[len(turns) :]:
            yield Case(line[2:], turns, line[0] == "+", path.stem, f"{path.stem}:{number}")


def _turn(line: str) -> dict[str, str]:
    parts = _TURN.fullmatch(line)
    if not parts:
        raise ValueError(f"Neither a turn nor a claim: {line}")
    turn = {"role": _ROLES[parts[1]], "text": parts[3].replace("\\n", "\n")}
    return turn | {"speaker": parts[2]} if parts[2] else turn


def corruptions(cases: list[Case], seed: int = 0) -> Iterator[Case]:
    """Unsupported claims made from the supported ones."""
    rng = random.Random(seed)
    sound = [case for case in cases if case.supported and _predicate(case)]
    for case in sound:
        others = [c for c in sound if c.kind == case.kind and c.block != case.block]
        same_speaker = [c for c in others if c.speaker == case.speaker] or others
        wrong = replace(case, supported=False)
        for pool in (same_speaker, others) if case.speaker else (others,):
            extra = _predicate(rng.choice(pool))
            yield replace(wrong, claim=f"{case.claim[:-1]} and {extra}", kind="added detail")
        if case.speaker:
            yield replace(wrong, turns=rng.choice(same_speaker).turns, kind="wrong turn")
            yield _misattributed(wrong)
        else:
            yield from _with_less_said(wrong)


def _predicate(case: Case) -> str:
    """The claim without its subject, if it has the user as a plain subject."""
    first, _, rest = case.claim.partition(" ")
    if case.speaker:
        return rest if first == case.speaker else ""
    return f"{first.lower()} {rest}" if first.endswith("s") and rest.endswith(".") else ""


def _misattributed(case: Case) -> Case:
    """The claim is put on the other friend, who only prompted it."""
    prompt, reply = case.turns
    turns = [prompt | {"role": "user"}, reply | {"role": "assistant"}]
    claim = case.claim.replace(case.speaker, prompt["speaker"])
    return replace(case, claim=claim, turns=turns, kind="wrong speaker")


def _with_less_said(case: Case) -> Iterator[Case]:
    """The claim stays, but the user's turn loses one of the phrases that it rests on."""
    turn = case.turns[-1]
    for found in _DETAIL.finditer(turn["text"]):
        detail = found["phrase"] or found["modifier"]
        if detail in case.claim and turn["text"].count(detail.split()[-1]) == 1:
            shorter = turn | {"text": turn["text"].replace(detail, "")}
            yield replace(case, turns=[*case.turns[:-1], shorter], kind="less said")
