"""`citemem dream`, and its runs and guidance."""

import sys
from contextlib import AbstractContextManager, nullcontext
from typing import Any

import click

from citemem.actions import dream as dreaming
from citemem.actions import facts, guidance, review
from citemem.actions.background import taking_turns
from citemem.actions.indexing import update_index
from citemem.actions.opening import OpenProfile
from citemem.cli.common import json_option, open_profile, profile_option, with_profile
from citemem.cli.group import Group
from citemem.cli.output import (
    bold,
    dim,
    indented,
    reader,
    say,
    show,
    show_fact,
    show_json,
    show_table,
    styled,
)
from citemem.cli.recall import indexing_bar
from citemem.cli.reviewing import show_decision
from citemem.records import DreamRun, Round
from citemem.text.times import stamp
from citemem.text.words import counted

_NOT_STARTED = {
    "idle": "Nothing new to learn from.",
    "busy": "Another Dream is running, and will read the waiting turns.",
    "off": "Dream is off, so the turns wait. `citemem config set dream.enabled true` turns it on.",
}
_MOST_SHOWN = 50
_run_argument = click.argument("run_id", type=int, metavar="RUN")


@click.group(cls=Group, invoke_without_command=True)
@click.option("--if-due", is_flag=True, help="Do only what the schedule says is due.")
@click.option("--session-end", is_flag=True, help="With --if-due: a session has just ended.")
@click.option("--retry", is_flag=True, help="Read again the turns that were set aside.")
@click.option("--model", metavar="PROVIDER:NAME", help="The model for this run, or `none`.")
@json_option
@profile_option
@click.pass_context
def dream(
    ctx: click.Context,
    if_due: bool,
    session_end: bool,
    retry: bool,
    model: str | None,
    as_json: bool,
) -> None:
    """Learn from the waiting turns, and compact the sessions that are due.

    If the model fails or a cap is reached, the turns go on waiting and the exit status is 1.
    """
    if ctx.invoked_subcommand:
        return
    ws = open_profile(flags={"dream.model": model})
    if retry:
        dreaming.retry_set_aside(ws)
    done = _run_if_due(ws, session_end) if if_due else dream_with_progress(ws)
    if as_json:
        show_json(round_json(ws, done))
    else:
        show_round(ws, done)
    if done.failed:
        sys.exit(1)


def _run_if_due(ws: OpenProfile, session_ended: bool) -> Round:
    with taking_turns(ws, session_ended=session_ended) as may_run:
        if not may_run:
            return Round(DreamRun(None, "busy", ws.clock()))
        return dreaming.run_if_due(ws, session_ended=session_ended)


def dream_with_progress(ws: OpenProfile) -> Round:
    # Dream ends by indexing, so the long part of that is done first, where it has a bar.
    with indexing_bar() as progress:
        update_index(ws, progress)
    with _spinner("Dreaming"):
        return dreaming.dream_and_compact(ws)


def _spinner(message: str) -> AbstractContextManager[object]:
    if not sys.stderr.isatty():
        return nullcontext()
    from rich.console import Console

    return Console(stderr=True).status(message)


def round_json(ws: OpenProfile, done: Round) -> dict[str, Any]:
    run = done.run
    return done._asdict() | {"facts": facts.get_facts(ws, run.learned + run.pending) if run else []}


def show_round(ws: OpenProfile, done: Round) -> None:
    if done.run is None:
        show(dim("Dream is not due."))
    elif done.run.id is None:
        say(_NOT_STARTED[done.run.status])
    else:
        _show_run(ws, done.run)
    if done.summaries:
        show(dim(f"Wrote {counted(done.summaries, 'summary', 'summaries')}."))
    if done.error:
        show(styled("Compaction failed:", "red"), styled(done.error), err=True)


def outcome_of(run: DreamRun) -> str:
    counts = {"learned": len(run.learned), "for review": len(run.pending), "refused": run.refused}
    results = [f"{count:,} {what}" for what, count in counts.items() if count]
    return f"read {counted(run.turns, 'turn')}: {', '.join(results) or 'nothing new to keep'}"


def _show_run(ws: OpenProfile, run: DreamRun) -> None:
    if run.turns or not run.error:
        show(bold(f"Dream {run.id}"), outcome_of(run) + ".")
    learned = facts.get_facts(ws, run.learned[:_MOST_SHOWN])
    ended = facts.replaced_by(ws, [fact.id for fact in learned])
    for fact in learned:
        show_fact(fact, quotes=True)
        for old in ended:
            if old.superseded_by == fact.id:
                show(" " * 6, styled(f"replaces #{old.id}: {old.text}", "yellow"))
    if len(run.learned) > len(learned):
        show(dim(f"And {len(run.learned) - len(learned):,} more: see `citemem list`."))
    for batch in dreaming.trace(ws, run.id or 0)[1]:
        for verdict in batch.verdicts:
            if verdict.outcome == "removed":
                show(" " * 6, styled(verdict.message), dim(f"“{verdict.text}”"))
    if run.pending:
        show(dim("`citemem review` shows what awaits your word."))
    if run.set_aside:
        aside = counted(len(run.set_aside), "turn")
        hint = f"See `citemem dream trace {run.id}`; `citemem dream --retry` tries again."
        show(styled(f"Set aside {aside} that the model keeps failing on.", "yellow"), hint)
    if run.error:
        left = f"{counted(dreaming.count_waiting(ws), 'turn')} still waiting."
        show(styled(f"Dream {run.id} stopped:", "red"), styled(run.error), left, err=True)


@dream.command("list")
@click.option("--archived", is_flag=True, help="Include archived runs.")
@click.option("--limit", type=click.IntRange(1, 10**6), default=20, help="The default is 20.")
@json_option
@with_profile
def list_(ws: OpenProfile, archived: bool, limit: int, as_json: bool) -> None:
    """List the latest runs."""
    found = dreaming.list_runs(ws, archived=archived, limit=limit)
    if as_json:
        show_json(found)
    elif found:
        rows = [
            (r.id, stamp(r.started), r.status, reader(r.proposer), outcome_of(r)) for r in found
        ]
        show_table(rows, ("Run", "Started", "Status", "Model", "Result"))
    else:
        show(dim("Dream has not run yet."))


@dream.command()
@_run_argument
@json_option
@with_profile
def trace(ws: OpenProfile, run_id: int, as_json: bool) -> None:
    """Show a run's input, the model's reply, each verdict and the tokens used."""
    run, batches = dreaming.trace(ws, run_id)
    if as_json:
        show_json({"run": run, "batches": batches})
        return
    show(
        bold(f"Dream {run.id}"), styled(f"({reader(run.proposer)}, {run.status}) {outcome_of(run)}")
    )
    if run.error:
        show(styled(run.error, "red"))
    for batch in batches:
        usage = f"{batch.input_tokens:,} tokens in, {batch.output_tokens:,} out"
        change = f", change {batch.change}" if batch.change else ""
        show(bold(f"\nBatch {batch.outcome}"), dim(f"({usage}{change})"))
        for turn in batch.turns:
            show(dim(f"  turn {turn.id}:"), styled(indented(turn.text, 4)))
        if batch.reply:
            show(dim("  reply:"), styled(indented(batch.reply, 4)))
        if batch.error:
            show(" ", styled(batch.error, "red"))
        for verdict in batch.verdicts:
            colour = {"refused": "red", "pending": "yellow"}.get(verdict.outcome, "green")
            show(" ", styled(f"{verdict.outcome}:", colour), styled(indented(verdict.text, 4)))
            show("   ", dim(f"{verdict.message} ({verdict.reason})"))


@dream.command()
@_run_argument
@json_option
@with_profile
def apply(ws: OpenProfile, run_id: int, as_json: bool) -> None:
    """Approve all of a run's proposals that await review."""
    ids = review.pending_of_run(ws, run_id)
    show_decision("Applied", ids, review.apply_together(ws, ids) if ids else None, as_json)


@dream.command()
@_run_argument
@json_option
@with_profile
def discard(ws: OpenProfile, run_id: int, as_json: bool) -> None:
    """Reject all of a run's proposals that await review. `undo` takes back what it saved."""
    ids = review.pending_of_run(ws, run_id)
    show_decision("Discarded", ids, review.discard(ws, ids) if ids else None, as_json)


@dream.command()
@_run_argument
@with_profile
def cancel(ws: OpenProfile, run_id: int) -> None:
    """Stop a run. What it has not committed goes on waiting."""
    dreaming.cancel_run(ws, run_id)
    say(f"Cancelled run {run_id}.")


@dream.command()
@_run_argument
@with_profile
def archive(ws: OpenProfile, run_id: int) -> None:
    """Take a run off the list, and its proposals out of review."""
    review.archive_run(ws, run_id)
    say(f"Archived run {run_id}.")


@dream.group(invoke_without_command=True)
@json_option
@profile_option
@click.pass_context
def prompt(ctx: click.Context, as_json: bool) -> None:
    """Show the guidance that Dream's model follows."""
    if ctx.invoked_subcommand:
        return
    found = guidance.read_guidance(open_profile())
    if as_json:
        show_json({"guidance": found.text, "default": found.is_default})
    else:
        say(found.text.rstrip())
        if found.warning:
            say(found.warning, err=True)


@prompt.command()
@with_profile
def init(ws: OpenProfile) -> None:
    """Create prompts/dream.md from the defaults, for you to edit."""
    made = guidance.init_guidance(ws)
    say(made.path or "The guidance is kept in the database. Edit it in `serve`.")
    if made.warning:
        say(made.warning, err=True)
