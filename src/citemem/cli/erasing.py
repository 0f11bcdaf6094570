"""The commands that erase, clear and fork."""

import sys
from collections.abc import Callable, Sequence

import click

from citemem.actions import clear as clearing
from citemem.actions import fork as forking
from citemem.cli.common import confirmed, fact_number, json_option, with_workspace, yes_option
from citemem.cli.output import bold, counted, dim, fact_line, say, show, show_json, styled
from citemem.erase import run as erasing
from citemem.erase.preview import ErasePlan
from citemem.errors import InputError, NotFoundError
from citemem.records import Fact
from citemem.records.erasure import Doubt, EraseReport, Preview
from citemem.store.workspace import Workspace
from citemem.text.words import Span

_SHOWN = 20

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
@with_workspace
def erase(
    ws: Workspace,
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
        report = erasing.resume(ws)
        if report is None and not as_json:
            say("No erasure is unfinished.")
        else:
            _report(report or EraseReport(), as_json)
        return
    fact = None if number is None else fact_number(number)

    def plan_with(keys: Sequence[str]) -> ErasePlan:
        return erasing.plan(ws, fact=fact, session=session, matching=matching, also=[*also, *keys])

    plan = plan_with(())
    if dry_run and as_json:
        show_json(plan.preview)
    elif plan.preview.is_empty and (dry_run or not (as_json or erasing.unfinished(ws.db))):
        say("Nothing that citemem owns holds that, so there is nothing to erase.")
    elif dry_run:
        _show_preview(plan.preview, everything=True, err=False)
        if _show_doubts(plan.preview, None):
            show(dim("To erase one of these too, add --also KEY."))
    elif yes or plan.preview.is_empty:
        if not (plan.preview.is_empty or as_json):
            _show_preview(plan.preview, everything=False, err=False)
        _report(erasing.erase(ws, plan), as_json)
    elif agreed := _agree_on(plan, plan_with, err=as_json):
        _report(erasing.erase(ws, agreed), as_json)
    else:
        say("Nothing was erased.", err=as_json)


def _agree_on(
    plan: ErasePlan, plan_with: Callable[[Sequence[str]], ErasePlan], *, err: bool
) -> ErasePlan | None:
    """Show the plan again after each pick, until the user accepts it or cancels."""
    keys: list[str] = []
    while True:
        _show_preview(plan.preview, everything=False, err=err)
        if not _show_doubts(plan.preview, _SHOWN, err=err):
            return plan if confirmed("Erase this for good?", False) else None
        while True:
            answer = _ask("Erase this for good? Or type keys to erase those too [y/N/keys]")
            if answer in ("y", "yes", "", "n", "no"):
                return plan if answer.startswith("y") else None
            picked = [*keys, *answer.replace(",", " ").split()]
            try:
                plan, keys = plan_with(picked), picked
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
    """Brackets as well as colour, so that a pipe shows what goes too."""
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


def _show_doubts(kept: Preview | EraseReport, most: int | None, *, err: bool = False) -> bool:
    """Whether there are any."""
    _show_list("Kept: the facts that it replaced", list(map(_doubt, kept.replaced)), most, err=err)
    _show_list("Kept, but may say the same", list(map(_doubt, kept.paraphrases)), most, err=err)
    return bool(kept.replaced or kept.paraphrases)


def _doubt(doubt: Doubt) -> str:
    """All of the text is shown, as all of it would go."""
    place = dim(f"{doubt.session}, {doubt.role}: ") if doubt.session else ""
    return f"  {bold(doubt.key)}  {place}{styled(' '.join(doubt.text.split()))}"


@click.command()
@click.option("--project", is_flag=True, help="This folder's project. The default.")
@click.option("--global", "global_", is_flag=True, help="Global memory: USER.md, but not SOUL.md.")
@click.option("--all", "both", is_flag=True, help="Both.")
@dry_run_option
@yes_option
@json_option
@with_workspace
def clear(
    ws: Workspace, project: bool, global_: bool, both: bool, dry_run: bool, yes: bool, as_json: bool
) -> None:
    """Forget a project's memory, or global memory. Transcripts and settings stay."""
    scope = "all" if both or (project and global_) else "global" if global_ else "project"
    going = clearing.plan(ws, scope)
    if not (going.is_empty or (as_json and (yes or dry_run))):
        _show_clearing(going, None if dry_run else _SHOWN, err=as_json)
    if not (going.is_empty or dry_run):
        if not confirmed(f"Clear {_scope_name(going)}?", yes):
            say("Nothing was cleared.", err=as_json)
            return
        going = clearing.clear(ws, scope)
    if as_json:
        show_json(going)
    elif going.change:
        say(
            f"Cleared {_scope_name(going)}. `citemem undo {going.change.id}` brings the facts back."
        )
    elif going.is_empty:
        say(f"There is nothing to clear in {_scope_name(going)}.")


def _scope_name(going: clearing.Clearing) -> str:
    names = [f"the project {going.project}"] if going.project else []
    return " and ".join(names + (["global memory"] if going.scope != "project" else []))


def _show_clearing(going: clearing.Clearing, most: int | None, *, err: bool) -> None:
    show_facts("Facts and notes to forget", going.facts, most, err=err)
    also = {
        counted(going.lines, "other line"): going.lines,
        counted(going.summaries, "summary", "summaries"): going.summaries,
        counted(going.sessions, "session log"): going.sessions,
    }
    if any(also.values()):
        show(bold("To remove:"), ", ".join(name for name in also if also[name]), err=err)
    if going.turns:
        turns = counted(going.turns, "turn")
        show(bold("Kept, but out of Dream, search and prompts:"), turns, err=err)


@click.command()
@yes_option
@json_option
@with_workspace
def fork(ws: Workspace, yes: bool, as_json: bool) -> None:
    """Archive this profile's memory, read-only, and start empty with the same soul."""
    if not confirmed(f"Archive the profile {ws.profile!r} and start it afresh?", yes):
        say("Nothing was changed.", err=as_json)
        return
    archive = forking.fork(ws)
    if as_json:
        show_json({"profile": ws.profile, "archive": archive})
    else:
        say(f"{ws.profile!r} starts afresh. Read the old memory with --profile {archive}")
