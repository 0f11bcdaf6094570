"""More cases, made by rule from the written ones."""

import random
import re
from collections.abc import Iterator
from dataclasses import replace

from cases import Case

from citemem.gate.support.passage import Reply

_VERB = re.compile(r"I (?:(am|was|can|will)|(?!have|had|did|do|would|never|no\b)([a-z]+)) (?!not)")
_PRESENT = re.compile(r"(?:believe|enjoy|feel|find|like|love|plan|prefer|think|use|value|want)$")


def variants(block: list[Case], others: list[list[Case]], rng: random.Random) -> Iterator[Case]:
    """Claims joined, denied or moved to another turn, and turns with more said around them."""
    sound = [case for case in block if case.supported and case.claim.startswith("I ")]
    other = rng.choice([one for one in rng.sample(others, 3) if one is not block])
    strange = [case for case in other if case.supported and case.claim.startswith("I ")]
    if sound:
        case = rng.choice(sound)
        if len(sound) > 1:
            yield _joined(*rng.sample(sound, 2))
        if strange:
            extra = rng.choice(strange)
            yield replace(_joined(case, extra), reason="added_detail")
            if rng.random() < 0.4:
                yield replace(extra, replies=case.replies, reason="not_said")
            if rng.random() < 0.3:
                yield _with_more_said(_joined(case, extra), extra.replies[-1], rng)
        if rng.random() < 0.4 and (denial := _denied(case.claim)):
            yield replace(case, claim=denial, reason="contradicted")
        if rng.random() < 0.2 and len(case.replies) == 1:
            # The assistant says it, and the user talks of something else.
            said = " ".join(case.replies[0].sentences)
            reply = Reply(said, other[0].replies[-1].sentences)
            yield replace(case, replies=(reply,), reason="not_said")
    if rng.random() < 0.4:
        yield _with_more_said(rng.choice(block), other[0].replies[-1], rng)


def _joined(first: Case, second: Case) -> Case:
    return replace(first, claim=f"{first.claim.rstrip('.')} and {second.claim.removeprefix('I ')}")


def _denied(claim: str) -> str | None:
    verb = _VERB.match(claim)
    if verb and verb[1]:
        return f"{verb[0]}not {claim[verb.end() :]}"
    return f"I do not {claim[2:]}" if verb and _PRESENT.match(verb[2]) else None


def _with_more_said(case: Case, more: Reply, rng: random.Random) -> Case:
    *earlier, (prompt, own) = case.replies
    parts = [own, more.sentences] if prompt or rng.random() < 0.5 else [more.sentences, own]
    closed = [one + "." * one[-1].isalnum() for part in parts for one in part]
    return replace(case, replies=(*earlier, Reply(prompt, closed)))
