"""The commands that erase, clear and fork."""

import sys
from collections.abc import Callable, Sequence
from typing import Any

import click

from citemem.actions import clear as clearing
from citemem.actions import erasure
from citemem.actions import fork as forking
from citemem.actions.opening import OpenProfile
from citemem.cli.common import confirmed, fact_number, json_option, with_profile, yes_option
from citemem.cli.output import bold, dim, fact_line, say, show, show_json, styled
from citemem.errors import InputError, NotFoundError
from citemem.records import Fact
from citemem.records.erasure import Doubt, EraseReport, Preview
from citemem.text.words import Span, counted

_SHOWN = 20
_NOTHING = "Nothing that citemem owns holds that, so there is nothing to erase."

dry_run_option = click.option("--dry-run", is_flag=True, help="Show what would go, and stop.")


@click.command()
@click.argument("number", required=False)
@click.option("--session", metavar="NAME", help="Erase a session, and the facts that rest on it.")
@click.option("--matching", metavar="TEXT", help="Erase this text, and the facts that hold it.")
@click.option(
    "--also", metavar="KEY", multiple=True, help="Erase a doubtful match too. Repeatable."
)
@click.option("--resume", is_flag=True, help="Finish an erasure that was cut short.")
@dry_run_option
@yes_option
@json_option
@with_profile
def erase(
    ws: OpenProfile,
    number: str | None,
    session: str | None,
    matching: str | None,
    also: tuple[str, ...],
    resume: bool,
    dry_run: bool,
    yes: bool,
    as_json: bool,
) -> None:
    """Remove a fact, a session or a piece of text from every file. This cannot be undone."""
    if resume:
        if dry_run or also or (number, session, matching) != (None, None, None):
            raise InputError("--resume finishes an earlier erasure. Give it alone.")
        report = erasure.resume(ws)
        if report is None and not as_json:
            say("No erasure is unfinished.")
        else:
            _report(report or EraseReport(), as_json)
        return
    fact = None if number is None else fact_number(number)
    target: dict[str, Any] = {"fact": fact, "session": session, "matching": matching}
    keys: Sequence[str] | None = also

    def preview_with(chosen: Sequence[str]) -> Preview:
        return erasure.preview(ws, also=chosen, **target)

    preview = preview_with(also)
    if dry_run:
        _show_dry_run(preview, as_json)
        return
    if preview.is_empty and not as_json:
        # An earlier erasure of the same words may have been cut short.
        if unfinished := erasure.resume(ws):
            _report(unfinished, as_json)
        else:
            say(_NOTHING)
        return
    if not (yes or preview.is_empty):
        keys = _agree_on(preview, also, preview_with, err=as_json)
    elif not as_json:
        _show_preview(preview, everything=False, err=False)
    if keys is None:
        say("Nothing was erased.", err=as_json)
    else:
        _report(erasure.erase(ws, also=keys, **target), as_json)


def _show_dry_run(preview: Preview, as_json: bool) -> None:
    if as_json:
        show_json(preview)
    elif preview.is_empty:
        say(_NOTHING)
    else:
        _show_preview(preview, everything=True, err=False)
        if _show_doubts(preview, None):
            show(dim("To erase one of these too, add --also KEY."))


def _agree_on(
    preview: Preview,
    keys: Sequence[str],
    preview_with: Callable[[Sequence[str]], Preview],
    *,
    err: bool,
) -> Sequence[str] | None:
    """Show the preview again after each pick. Return the picked keys, or None to cancel."""
    while True:
        _show_preview(preview, everything=False, err=err)
        if not _show_doubts(preview, _SHOWN, err=err):
            return keys if confirmed("Erase this for good?", False) else None
        while True:
            answer = _ask("Erase this for good? Or type keys to erase those too [y/N/keys]")
            if answer in ("y", "yes", "", "n", "no"):
                return keys if answer.startswith("y") else None
            picked = [*keys, *answer.replace(",", " ").split()]
            try:
                preview, keys = preview_with(picked), picked
                break
            except (InputError, NotFoundError) as error:
                say(str(error), err=True)


def _ask(question: str) -> str:
    try:
        return str(click.prompt(question, default="", show_default=False, err=True)).strip().lower()
    except click.Abort:
        if sys.stdin.isatty():
            raise
        raise InputError("No answer came, so nothing was changed. Pass --yes to go on.") from None


def _show_preview(preview: Preview, *, everything: bool, err: bool) -> None:
    most = None if everything else _SHOWN
    turns = [
        f"  {dim(f'{t.session}, {t.role}:')} {_marked(t.text, t.spans)}" for t in preview.turns
    ]
    show_facts("Facts to erase", preview.facts, most, err=err)
    show_facts("Facts that stay, with the words blanked", preview.altered, most, err=err)
    _show_list("Turns to blank", turns, most, err=err)
    also = [counted(preview.summaries, "summary", "summaries")] if preview.summaries else []
    also += [f"the metadata {key}" for key in preview.metadata]
    also += [*preview.files, *(f"the archive {name}" for name in preview.archives)]
    also += ["Dream's traces", "the search index", "the Git history"]
    show(bold("Also from:"), styled(", ".join(also)), err=err)


def show_facts(title: str, facts: Sequence[Fact], most: int | None, *, err: bool = False) -> None:
    _show_list(title, [fact_line(fact) for fact in facts], most, err=err)


def _show_list(title: str, lines: Sequence[str], most: int | None, *, err: bool = False) -> None:
    if lines:
        show(bold(f"{title} ({len(lines):,})"), err=err)
    for line in lines[:most]:
        show(line, err=err)
    if most is not None and len(lines) > most:
        show(dim(f"  and {len(lines) - most:,} more; --dry-run lists all"), err=err)


def _marked(text: str, spans: Sequence[Span]) -> str:
    """Mark the spans with brackets as well as colour, so that they show in a pipe too."""
    text, pieces, done = text.replace("\r", " ").replace("\n", " "), [], 0
    for start, end in spans:
        pieces += [styled(text[done:start]), styled(f"[{text[start:end]}]", "red")]
        done = end
    return "".join(pieces) + styled(text[done:])


def _report(report: EraseReport, as_json: bool) -> None:
    if as_json:
        show_json(report)
    else:
        if report.change:
            summaries = counted(report.summaries, "summary", "summaries")
            facts, turns = counted(len(report.facts), "fact"), counted(report.turns, "turn")
            say(f"Erased {facts} and {summaries}, and blanked {turns}.")
        for name in report.archives:
            say(f"Erased it from the archive {name}.")
        if report.nothing_left:
            show(styled("A scan of the database, the files and Git found nothing left.", "green"))
        elif report.complete:
            say("What was chosen is gone from the database, the files and Git.")
        _show_list("Not reached", [f"  {styled(at)}" for at in report.unreached], None)
        if _show_doubts(report, None):
            show(dim("To erase one of these too: `citemem erase --also KEY`."))
    if not report.complete:
        raise click.ClickException(
            styled(f"The words are still in {', '.join(report.residue)}. ")
            + "Delete or edit that by hand, then check with `citemem erase --matching TEXT`."
        )


def _show_doubts(result: Preview | EraseReport, most: int | None, *, err: bool = False) -> bool:
    """List the doubtful matches that stay, and return whether there are any."""
    _show_list(
        "Kept: the facts that it replaced", list(map(_doubt_line, result.replaced)), most, err=err
    )
    _show_list(
        "Kept, but may say the same", list(map(_doubt_line, result.paraphrases)), most, err=err
    )
    return bool(result.replaced or result.paraphrases)


def _doubt_line(doubt: Doubt) -> str:
    """Show all of the text, because all of it would be erased."""
    place = dim(f"{doubt.session}, {doubt.role}: ") if doubt.session else ""
    return f"  {bold(doubt.key)}  {place}{styled(' '.join(doubt.text.split()))}"


@click.command()
@click.option("--project", is_flag=True, help="This folder's project. The default.")
@click.option("--global", "global_", is_flag=True, help="Global memory: USER.md, but not SOUL.md.")
@click.option("--all", "both", is_flag=True, help="Both.")
@dry_run_option
@yes_option
@json_option
@with_profile
def clear(
    ws: OpenProfile,
    project: bool,
    global_: bool,
    both: bool,
    dry_run: bool,
    yes: bool,
    as_json: bool,
) -> None:
    """Forget a project's memory, or global memory. Transcripts and settings stay."""
    scope = "all" if both or (project and global_) else "global" if global_ else "project"
    plan = clearing.plan(ws, scope)
    if not (plan.is_empty or (as_json and (yes or dry_run))):
        _show_clearing(plan, None if dry_run else _SHOWN, err=as_json)
    if not (plan.is_empty or dry_run):
        if not confirmed(f"Clear {_scope_name(plan)}?", yes):
            say("Nothing was cleared.", err=as_json)
            return
        plan = clearing.clear(ws, scope)
    if as_json:
        show_json(plan)
    elif plan.change:
        say(f"Cleared {_scope_name(plan)}. `citemem undo {plan.change.id}` brings the facts back.")
    elif plan.is_empty:
        say(f"There is nothing to clear in {_scope_name(plan)}.")


def _scope_name(plan: clearing.Clearing) -> str:
    names = [f"the project {plan.project}"] if plan.project else []
    return " and ".join(names + (["global memory"] if plan.scope != "project" else []))


def _show_clearing(plan: clearing.Clearing, most: int | None, *, err: bool) -> None:
    show_facts("Facts and notes to forget", plan.facts, most, err=err)
    also = {
        counted(plan.lines, "other line"): plan.lines,
        counted(plan.summaries, "summary", "summaries"): plan.summaries,
        counted(plan.sessions, "session log"): plan.sessions,
    }
    if any(also.values()):
        show(bold("To remove:"), ", ".join(name for name in also if also[name]), err=err)
    if plan.turns:
        turns = counted(plan.turns, "turn")
        show(bold("Kept, but out of Dream, search and prompts:"), turns, err=err)


@click.command()
@yes_option
@json_option
@with_profile
def fork(ws: OpenProfile, yes: bool, as_json: bool) -> None:
    """Archive this profile's memory, read-only, and start empty with the same soul."""
    if not confirmed(f"Archive the profile {ws.profile!r} and start it afresh?", yes):
        say("Nothing was changed.", err=as_json)
        return
    archive = forking.fork(ws)
    if as_json:
        show_json({"profile": ws.profile, "archive": archive})
    else:
        say(f"{ws.profile!r} starts afresh. Read the old memory with --profile {archive}")
