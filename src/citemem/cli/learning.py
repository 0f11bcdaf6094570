"""`citemem learn` and `compact`."""

import sys

import click

from citemem.cli.common import json_option, with_workspace
from citemem.cli.dreaming import dreamt, round_json, show_round
from citemem.cli.importing import import_paths
from citemem.cli.output import bold, dim, say, show, show_json
from citemem.learn.compaction import compact_due, compact_in_parts
from citemem.store.workspace import Workspace


@click.command()
@click.argument("paths", nargs=-1, required=True, metavar="PATH...")
@json_option
@with_workspace
def learn(ws: Workspace, paths: tuple[str, ...], as_json: bool) -> None:
    """Import conversations, Dream, and show what was learned.

    A PATH is a file, a folder or an export's zip. If a record is broken or the model fails, the
    rest is still done and the exit status is 1.
    """
    reports = import_paths(ws, paths, quiet=as_json)
    done = dreamt(ws)
    if as_json:
        show_json({"imports": reports, **round_json(ws, done)})
    else:
        say()
        show_round(ws, done)
    if done.failed or any(report.problem_count for report in reports):
        sys.exit(1)


@click.command()
@click.argument("sessions", nargs=-1, metavar="[SESSION]...")
@json_option
@with_workspace
def compact(ws: Workspace, sessions: tuple[str, ...], as_json: bool) -> None:
    """Summarise the new turns of some sessions, or of all. The transcript stays whole."""
    ws.refuse_if_frozen()
    if sessions:
        summaries = [summary for name in sessions for summary in compact_in_parts(ws, name)]
    else:
        ws.config.flags["compaction.tokens"] = -1
        summaries = compact_due(ws)
    if as_json:
        show_json(summaries)
        return
    for summary in summaries:
        show(bold(summary.session))
        say(summary.text + "\n")
    if not summaries:
        show(dim("Nothing new to summarise."))
