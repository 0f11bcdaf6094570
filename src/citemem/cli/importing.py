"""`citemem import`."""

import sys
from collections.abc import Sequence

import click

from citemem.actions.opening import OpenProfile
from citemem.cli.common import json_option, with_profile, yes_option
from citemem.cli.import_report import import_with_progress, show_problems, show_report
from citemem.cli.output import dim, say, show, show_json
from citemem.errors import InputError, NotFoundError
from citemem.records.imports import ImportReport, Problem


@click.command("import")
@click.argument("paths", nargs=-1, metavar="[PATH]...")
@click.option("--dry-run", is_flag=True, help="Show what would be added, and add nothing.")
@yes_option
@json_option
@with_profile
def import_(ws: OpenProfile, paths: Sequence[str], dry_run: bool, yes: bool, as_json: bool) -> None:
    """Import conversations, or another agent's memory.

    With no PATH, it finds what this computer's agents have stored, asks, and learns from it.

    A PATH is a file, a folder or an export's zip, and its format is detected. Only what is new is
    added. If a record is broken, the rest is imported and the exit status is 1.
    """
    try:
        if paths:
            reports = import_paths(ws, paths, dry_run=dry_run, quiet=as_json)
        else:
            reports = _import_found(ws, dry_run=dry_run, yes=yes, quiet=as_json)
    except KeyboardInterrupt:
        say(
            "\nStopped. What was imported is kept, and the same command goes on from there.",
            err=True,
        )
        sys.exit(130)
    if as_json:
        show_json(reports)
    elif paths and dry_run:
        show(dim("This was a dry run: nothing was added."))
    elif paths and any(report.turns_added for report in reports):
        show(dim("Run `citemem dream` to learn from the new turns."))
    if any(report.problem_count for report in reports):
        sys.exit(1)


def _import_found(ws: OpenProfile, *, dry_run: bool, yes: bool, quiet: bool) -> list[ImportReport]:
    from citemem.cli.moving_in import import_found, move_in
    from citemem.hosts.stores import find_stores

    if not quiet:
        return move_in(ws, dry_run=dry_run, yes=yes)
    if not (yes or dry_run):
        raise InputError("With --json nothing is asked. Give a path, --dry-run or --yes.")
    return import_found(ws, find_stores(), dry_run=dry_run)


def import_paths(
    ws: OpenProfile, paths: Sequence[str], *, dry_run: bool = False, quiet: bool = False
) -> list[ImportReport]:
    """Import each path and say how it went. Problems go to standard error even if `quiet`."""
    reports = []
    for path in paths:
        try:
            report = import_with_progress(ws, path, dry_run=dry_run)
        except (InputError, NotFoundError) as error:
            if len(paths) == 1:
                raise
            report = ImportReport(str(path), dry_run)
            report.add_problem(Problem(str(path), None, str(error)))
        if report.files and not quiet:
            show_report(report)
        show_problems(report, refusals=not quiet)
        reports.append(report)
    return reports
