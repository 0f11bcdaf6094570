"""`citemem review`."""

import sys
from collections.abc import Sized

import click

from citemem.actions import review as reviews
from citemem.actions.facts import get_fact
from citemem.actions.opening import OpenProfile
from citemem.actions.sessions import origin_of
from citemem.cli.common import (
    fact_number,
    json_option,
    open_profile,
    profile_option,
    with_profile,
)
from citemem.cli.group import Group
from citemem.cli.output import (
    bold,
    dim,
    indented,
    say,
    show,
    show_diff,
    show_fact,
    show_json,
    styled,
)
from citemem.errors import ConflictError, InputError, RefusedError
from citemem.records import Change, Fact
from citemem.records.reasons import explain
from citemem.records.sessions import Conversation
from citemem.text.times import stamp
from citemem.text.words import counted, printable

_numbers = click.argument("numbers", nargs=-1, required=True, metavar="N...")


@click.group(cls=Group, invoke_without_command=True)
@json_option
@profile_option
@click.pass_context
def review(ctx: click.Context, as_json: bool) -> None:
    """Step through the proposals that await your word, each with its diff, source and reason.

    With no one to answer, it only lists them.
    """
    if ctx.invoked_subcommand:
        return
    ws = open_profile()
    waiting = reviews.pending(ws)
    if as_json:
        show_json(waiting)
        return
    if not waiting:
        show(dim("Nothing awaits review."))
    asking = True
    for index, fact in enumerate(waiting, 1):
        if get_fact(ws, fact.id).status != "pending":
            continue
        show(bold(f"\nProposal {index} of {len(waiting)}"))
        _show_proposal(ws, fact)
        try:
            if asking and not _decide(ws, fact):
                return
        except click.Abort:
            if sys.stdin.isatty():
                raise
            asking = False
    if not asking:
        show(dim("\nDecide with `citemem review apply N` or `citemem review discard N`."))


def _show_proposal(ws: OpenProfile, fact: Fact) -> None:
    show_fact(fact)
    for evidence in fact.evidence[-1:]:
        show(" " * 6, styled(f"“{indented(evidence.quote, 8)}”", "green"))
    origin = origin_of(ws, fact.id)
    talk = origin.conversation
    details = {
        "Date": stamp(origin.at),
        "Conversation": _named(talk) if talk else "none",
        "Project": origin.project or "none",
        "Agent": origin.agent,
    }
    for label, value in details.items():
        show(" " * 6, dim(label.ljust(13)), styled(value))
    show(" " * 6, styled(explain(fact.reason), "yellow"))
    show_diff(reviews.preview_approval(ws, fact.id))


def _named(talk: Conversation) -> str:
    return talk.name if talk.title == talk.name else f"{talk.title} ({talk.name})"


def _edited(text: str) -> str:
    """Ask for a wording, on a line that already holds the proposal's."""
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        return str(click.prompt("Your wording", default=printable(text), err=True))
    from prompt_toolkit import prompt

    return prompt("Your wording: ", default=text)


def _decide(ws: OpenProfile, fact: Fact) -> bool:
    """Ask until the answer is carried out. Return False if it was to quit."""
    offered = {"a": "[a]pply", "k": "[k]eep both", "e": "[e]dit", "d": "[d]iscard"}
    if not fact.replaces or fact.kind in ("skill", "retraction"):
        del offered["k"]
    offered |= {"s": "[s]kip", "q": "[q]uit"}
    while True:
        answer = click.prompt(
            ", ".join(offered.values()), default="s", show_default=False, err=True
        )
        key = answer.strip().lower()[:1]
        try:
            if key == "d":
                reviews.discard(ws, [fact.id])
            elif key in offered and key in "ake":
                text = _edited(fact.text) if key == "e" else None
                reviews.apply(ws, [fact.id], text=text, keep_both=key == "k")
        except (InputError, RefusedError, ConflictError) as error:
            show(styled(error, "red"), err=True)
            continue
        if key in offered:
            return key != "q"


@review.command()
@_numbers
@click.option("--text", help="Store your own wording instead.")
@click.option("--keep-both", is_flag=True, help="Leave standing what it would replace.")
@json_option
@with_profile
def apply(
    ws: OpenProfile, numbers: tuple[str, ...], text: str | None, keep_both: bool, as_json: bool
) -> None:
    """Approve proposals by number."""
    if text is not None and len(numbers) > 1:
        raise InputError("--text rewords one proposal. Give one number.")
    change = reviews.apply(ws, list(map(fact_number, numbers)), text=text, keep_both=keep_both)
    show_decision("Applied", set(numbers), change, as_json)


@review.command()
@_numbers
@json_option
@with_profile
def discard(ws: OpenProfile, numbers: tuple[str, ...], as_json: bool) -> None:
    """Reject proposals by number."""
    change = reviews.discard(ws, list(map(fact_number, numbers)))
    show_decision("Discarded", set(numbers), change, as_json)


def show_decision(verb: str, proposals: Sized, change: Change | None, as_json: bool) -> None:
    if as_json:
        show_json(change)
    else:
        logged = f" (change {change.id})" if change else ""
        say(f"{verb} {counted(len(proposals), 'proposal')}{logged}.")
