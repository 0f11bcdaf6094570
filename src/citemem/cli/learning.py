"""`citemem learn` and `compact`."""

import sys

import click

from citemem.actions.compaction import compact_sessions
from citemem.actions.opening import OpenProfile
from citemem.cli.common import json_option, with_profile
from citemem.cli.dreaming import dream_with_progress, round_json, show_round
from citemem.cli.importing import import_paths
from citemem.cli.output import bold, dim, say, show, show_json


@click.command()
@click.argument("paths", nargs=-1, required=True, metavar="PATH...")
@json_option
@with_profile
def learn(ws: OpenProfile, paths: tuple[str, ...], as_json: bool) -> None:
    """Import conversations, Dream, and show what was learned.

    A PATH is a file, a folder or an export's zip. If a record is broken or the model fails, the
    rest is still done and the exit status is 1.
    """
    reports = import_paths(ws, paths, quiet=as_json)
    done = dream_with_progress(ws)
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
@with_profile
def compact(ws: OpenProfile, sessions: tuple[str, ...], as_json: bool) -> None:
    """Summarise the new turns of some sessions, or of all. The transcript stays whole."""
    summaries = compact_sessions(ws, sessions)
    if as_json:
        show_json(summaries)
        return
    for summary in summaries:
        show(bold(summary.session))
        say(summary.text + "\n")
    if not summaries:
        show(dim("Nothing new to summarise."))
