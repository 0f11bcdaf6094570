"""What the check answers: a stable code, and a sentence for people."""

from dataclasses import dataclass

_SUPPORTED = {
    "verbatim": "The user said this in these words.",
    "paraphrase": "The user said this in other words.",
    "answer": "The user said this in answer to the assistant's question.",
}
_UNSUPPORTED = {
    "not_own_words": "This is not in the user's own words, but in pasted text or another's turn.",
    "not_said": "The user did not say this.",
    "contradicted": "The user said otherwise.",
    "not_asserted": "The user only asked, supposed, wished or hedged this.",
    "other_person": "The user said this of someone else.",
    "other_time": "The user said this of another time.",
    "added_detail": "The claim says more than the user did.",
    "doubtful": "Whether the user's words mean this could not be checked.",
}
REASONS = frozenset(_SUPPORTED) | frozenset(_UNSUPPORTED)


@dataclass(frozen=True)
class Support:
    """Whether turns support a claim, with a stable `reason` code and a `message` for people."""

    supported: bool
    reason: str
    message: str


def verdict(reason: str, about: str = "") -> Support:
    """The answer for a reason code; `about` is the part of the claim that decided it."""
    message = _SUPPORTED.get(reason) or _UNSUPPORTED[reason]
    if about:
        message = f"{message.removesuffix('.')} (“{about}”)."
    return Support(reason in _SUPPORTED, reason, message)
