"""`citemem remember`, `list` and `why`."""

import click

from citemem.actions import facts, work
from citemem.actions.opening import OpenProfile
from citemem.actions.projects import require_project
from citemem.cli.common import (
    fact_number,
    json_option,
    open_profile,
    persona_option,
    profile_option,
    with_profile,
)
from citemem.cli.output import (
    bold,
    dim,
    fact_line,
    say,
    show,
    show_fact,
    show_json,
    show_quote,
)
from citemem.records import LEVELS, STATUSES, TARGETS, Fact
from citemem.records.reasons import explain
from citemem.text.plain import plain
from citemem.text.times import stamp

_BASES = {
    "written": "You wrote this yourself.",
    "stated": "You said this.",
    "reported": "An agent or an import reported this. No turn of yours backs it.",
    "inferred": "This is a guess. You did not say it.",
}


def _choice(values: tuple[str, ...]) -> click.Choice[str]:
    return click.Choice(values, case_sensitive=False)


@click.command()
@click.argument("text", nargs=-1, required=True)
@click.option(
    "--target",
    type=_choice(TARGETS),
    default="user",
    help="USER.md (the default), MEMORY.md or SOUL.md.",
)
@click.option(
    "--level", type=_choice(LEVELS), default="normal", help="Its importance. `seared` pins it."
)
@click.option("--global", "everywhere", is_flag=True, help="Not for this project alone.")
@json_option
@profile_option
@persona_option
def remember(
    text: tuple[str, ...], target: str, level: str, everywhere: bool, as_json: bool
) -> None:
    """Write a fact down yourself. It is stored as you give it."""

    from citemem.actions import editing

    ws = open_profile(project=None) if everywhere else open_profile()
    fact = editing.remember(ws, " ".join(text), target=target, level=level)
    if as_json:
        show_json(fact)
    else:
        show_fact(fact)


@click.command("list")
@click.option(
    "--status", type=_choice((*STATUSES, "all")), default="active", help="The default is active."
)
@click.option("--target", type=_choice(TARGETS), help="Only those of one kind of file.")
@click.option("--everywhere", is_flag=True, help="Those of other projects and personas too.")
@click.option("--project", metavar="FOLDER|NAME", help="Only those of one project.")
@click.option("--quotes", is_flag=True, help="Show the words that each rests on.")
@json_option
@with_profile
def list_(
    ws: OpenProfile,
    status: str,
    target: str | None,
    everywhere: bool,
    project: str | None,
    quotes: bool,
    as_json: bool,
) -> None:
    """List facts, by the file that holds them."""
    wanted = None if status == "all" else status
    if project is not None:
        everywhere, project = True, require_project(ws, project)

    def is_chosen(fact: Fact) -> bool:
        return target in (None, fact.target) and project in (None, fact.project)

    if as_json:
        found = facts.list_facts(ws, wanted, everywhere=everywhere)
        show_json(list(filter(is_chosen, found)))
        return
    files = {
        path: shown
        for path, found in facts.facts_by_file(
            ws, wanted, everywhere=everywhere, evidence=quotes
        ).items()
        if (shown := list(filter(is_chosen, found)))
    }
    if not files:
        hint = " Try `citemem learn PATH` or `citemem remember TEXT`." if status == "active" else ""
        show(dim(f"No {'' if status == 'all' else status + ' '}facts.{hint}"), err=True)
    stale = work.stale_findings(ws)
    for path, shown in files.items():
        show(bold(path))
        if quotes:
            for fact in shown:
                show_fact(fact, quotes=True)
        else:
            show("\n".join(fact_line(fact, stale.get(fact.id, ())) for fact in shown))


@click.command()
@click.argument("number")
@json_option
@with_profile
def why(ws: OpenProfile, number: str, as_json: bool) -> None:
    """Show who said a fact, when, and in which words, and what has happened to it since."""
    story = facts.why(ws, fact_number(number))
    fact = story.fact
    finding = work.get_finding(ws, fact.id)
    if as_json:
        rest = plain(story)
        found = {"finding": plain(finding)} if finding else {}
        show_json(rest.pop("fact") | rest | found)
        return
    show_fact(fact)
    said_by = fact.said_by or _BASES.get(fact.basis, fact.basis)
    basis = "\n".join(finding.told()) if finding else said_by
    say(f"\n{basis} {explain(fact.reason)}".rstrip())
    for evidence in fact.evidence:
        show_quote(evidence, 2)
    if story.earlier_evidence:
        say("\nAn earlier wording rested on:")
        for evidence in story.earlier_evidence:
            show_quote(evidence, 2)
    if fact.superseded_by:
        say(f"\nIt was replaced by #{fact.superseded_by}.")
    if story.replaced:
        say("\nIt replaced:")
        for old in story.replaced:
            show_fact(old)
    show(bold("\nHistory"))
    for step in story.history:
        change, text = step.change, step.text
        wording = f": {text}" if text and text != fact.text else ""
        note = f"{change.actor}, since undone" if step.undone else change.actor
        say(f"  {change.id}  {stamp(change.at)}  {step.what} ({note}){wording}")
