"""`citemem import`."""

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

import click

from citemem.actions.importing import import_path
from citemem.actions.opening import OpenProfile
from citemem.cli.common import json_option, with_profile
from citemem.cli.output import bold, dim, say, show, show_json, styled
from citemem.errors import InputError, NotFoundError
from citemem.records.imports import ImportedFact, ImportReport, Problem
from citemem.text.words import counted

_MOST_SHOWN = 20


@click.command("import")
@click.argument("paths", nargs=-1, required=True, metavar="PATH...")
@click.option("--dry-run", is_flag=True, help="Show what would be added, and add nothing.")
@json_option
@with_profile
def import_(ws: OpenProfile, paths: Sequence[str], dry_run: bool, as_json: bool) -> None:
    """Import conversations, or another agent's memory.

    A PATH is a file, a folder or an export's zip, and its format is detected. Only what is new is
    added. If a record is broken, the rest is imported and the exit status is 1.
    """
    reports = import_paths(ws, paths, dry_run=dry_run, quiet=as_json)
    if as_json:
        show_json(reports)
    elif dry_run:
        show(dim("This was a dry run: nothing was added."))
    elif any(report.turns_added for report in reports):
        show(dim("Run `citemem dream` to learn from the new turns."))
    if any(report.problem_count for report in reports):
        sys.exit(1)


def import_paths(
    ws: OpenProfile, paths: Sequence[str], *, dry_run: bool = False, quiet: bool = False
) -> list[ImportReport]:
    """Import each path and say how it went. Problems go to standard error even if `quiet`."""
    reports = []
    for path in paths:
        try:
            with _progress_bar(str(path)) as progress:
                report = import_path(ws, path, dry_run=dry_run, progress=progress)
        except (InputError, NotFoundError) as error:
            if len(paths) == 1:
                raise
            report = ImportReport(str(path), dry_run)
            report.add_problem(Problem(str(path), None, str(error)))
        if report.files and not quiet:
            _show_report(report)
        _show_places(report.problems, report.problem_count, "Not imported:")
        reports.append(report)
    return reports


@contextmanager
def _progress_bar(path: str) -> Iterator[Callable[[int, int], None] | None]:
    if not sys.stderr.isatty():
        yield None
        return
    from rich import progress
    from rich.console import Console

    columns = (
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.DownloadColumn(),
        progress.TimeRemainingColumn(),
    )
    with progress.Progress(*columns, console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task(styled(path[-40:]), total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)


def _show_report(report: ImportReport) -> None:
    files = f"{counted(report.files, 'file')}: " if report.files > 1 else ""
    show(bold(report.path), dim(f"({files}{', '.join(report.formats)})"))
    for line in list(_outcomes(report)) or ["Nothing to add."]:
        say(f"  {line}")
    for fact in report.facts_added[: None if report.dry_run else _MOST_SHOWN]:
        _show_fact(fact)
    if not report.dry_run and (more := len(report.facts_added) - _MOST_SHOWN) > 0:
        show(" " * 6, dim(f"and {more:,} more: see `citemem list`"))
    if report.change:
        what = "the facts" if report.facts_added else "this"
        show(" ", dim(f"`citemem undo {report.change}` takes {what} back."))
    if any(fact.basis == "reported" for fact in report.facts_added) and not report.dry_run:
        show(" ", dim("`citemem doctor check-facts` shows which of them you never said."))
    if report.skipped:
        names = ", ".join(
            skip.file.removeprefix(report.path).lstrip("/") for skip in report.skipped[:5]
        )
        more_names = ", …" if len(report.skipped) > 5 else ""
        show(
            " ",
            dim(f"Passed over {counted(len(report.skipped), 'other file')}: {names}{more_names}"),
        )
    _show_places(report.refused, len(report.refused), "Refused:")


def _outcomes(report: ImportReport) -> Iterator[str]:
    verb = "Would add" if report.dry_run else "Added"
    if report.sessions:
        added = f"{counted(report.turns_added, 'turn')} from {counted(report.sessions, 'session')}"
        yield f"{verb} {added}{_known(report.turns_known)}."
    if report.turns_private:
        yield f"Left out {counted(report.turns_private, 'turn')} as off the record."
    if report.summaries_added:
        yield f"{verb} {counted(report.summaries_added, 'summary', 'summaries')}."
    if report.facts_verified:
        yield f"Found your own words for {counted(report.facts_verified, 'reported fact')}."
    if report.facts_added or report.facts_known:
        yield f"{verb} {counted(len(report.facts_added), 'fact')}{_known(report.facts_known)}."


def _known(count: int) -> str:
    return f"; {count:,} already known" if count else ""


def _show_fact(fact: ImportedFact) -> None:
    notes = [fact.basis, fact.status if fact.status != "active" else None, fact.project]
    number = "+" if fact.id is None else f"#{fact.id}"
    tail = dim(f"({', '.join(filter(None, notes))})")
    show(styled(number.rjust(5), "cyan"), styled(f" {fact.text}"), tail)


def _show_places(problems: list[Problem], count: int, label: str) -> None:
    for problem in problems[:_MOST_SHOWN]:
        show(styled(label, "yellow"), styled(problem), err=True)
    if count > _MOST_SHOWN:
        show(dim(f"And {count - _MOST_SHOWN:,} more. --json lists the first thousand."), err=True)
