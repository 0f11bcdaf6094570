"""A model's second opinion on a claim. It can veto what the support check accepts, never more."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

from citemem.learn.prompting import framed, json_values, object_schema, prompt_file
from citemem.models.language import LanguageModel, UnusableReply
from citemem.text.words import normalise

_ANSWERS = {"true": True, "yes": True, "false": False, "no": False}


def second_opinion(model: LanguageModel, claim: str, turns: Sequence[Mapping[str, Any]]) -> bool:
    """Whether the model finds the claim supported. `turns` are as `check_support` takes them.

    A reply that says neither raises ModelContentError, like any other invalid output.
    """
    lines = [
        framed(role=turn["role"], speaker=turn.get("speaker"), text=turn["text"]) for turn in turns
    ]
    reply = model.ask(
        prompt_file("judge"),
        "\n".join(["Turns:", *lines, "", "Claim:", framed(claim=claim)]),
        schema=object_schema(supported={"type": "boolean"}),
        max_tokens=200,
    ).text
    said = reply
    with suppress(ValueError, KeyError, TypeError):
        said = str(json_values(reply)[0]["supported"])
    if (opinion := _ANSWERS.get(normalise(said))) is None:
        raise UnusableReply(
            f"{model.name} did not say whether a claim is supported. "
            "Choose a stronger model, or switch dream.judge off.",
            reply,
        )
    return opinion
