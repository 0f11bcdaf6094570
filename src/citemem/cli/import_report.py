"""Showing an import: its progress, and then its report."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from citemem.actions.importing import import_path
from citemem.actions.opening import OpenProfile
from citemem.cli.output import bold, dim, say, show, styled
from citemem.records.imports import ImportedFact, ImportReport, Problem, Progress
from citemem.text.headings import with_heading
from citemem.text.words import counted

_MOST_SHOWN = 20


def import_with_progress(
    ws: OpenProfile, path: str | Path, *, dry_run: bool, found: Sequence[Path] = ()
) -> ImportReport:
    with _progress_bar(str(path)) as progress:
        return import_path(ws, path, dry_run=dry_run, progress=progress, found=found)


@contextmanager
def _progress_bar(path: str) -> Iterator[Progress | None]:
    if not sys.stderr.isatty():
        yield None
        return
    from rich import progress
    from rich.console import Console

    columns = (
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.TaskProgressColumn(),
        progress.TimeRemainingColumn(),
    )
    with progress.Progress(*columns, console=Console(stderr=True), transient=True) as bar:
        name = styled(path[-30:])
        task = bar.add_task(name, total=None)
        yield lambda stage, done, total: bar.update(
            task, description=f"{name}: {stage}", completed=done, total=total
        )


def show_report(report: ImportReport) -> None:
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
    _show_skipped(report)


def _show_skipped(report: ImportReport) -> None:
    """One line for each reason, with the first few files."""
    files: dict[str, dict[str, None]] = {}
    for skip in report.skipped:
        name = skip.file.removeprefix(report.path).lstrip("/\\") or Path(skip.file).name
        files.setdefault(skip.message, {})[name] = None
    for reason, names in files.items():
        more = f" and {len(names) - 5:,} more" if len(names) > 5 else ""
        show(" ", dim(f"Passed over {', '.join(list(names)[:5])}{more}: {reason}."))


def show_problems(report: ImportReport, *, refusals: bool = True) -> None:
    if refusals:
        _show_places(report.refused, len(report.refused), "Refused:")
    _show_places(report.problems, report.problem_count, "Not imported:")


def _outcomes(report: ImportReport) -> Iterator[str]:
    verb = "Would add" if report.dry_run else "Added"
    if report.sessions:
        added = f"{counted(report.turns_added, 'turn')} from {counted(report.sessions, 'session')}"
        yield f"{verb} {added}{_known(report.turns_known)}."
    if report.turns_private:
        yield f"Left out {counted(report.turns_private, 'turn')} as off the record."
    if report.turns_cut_off:
        yield f"Left out {counted(report.turns_cut_off, 'reply', 'replies')} that you had stopped."
    if report.summaries_added:
        yield f"{verb} {counted(report.summaries_added, 'summary', 'summaries')}."
    if report.facts_verified:
        yield f"Found your own words for {counted(report.facts_verified, 'reported fact')}."
    for other in report.profiles:
        added = f"{counted(other.facts_added, 'fact')} to the profile {other.profile!r}"
        undo = f" There, `citemem undo {other.change}` takes them back." if other.change else ""
        yield f"{verb} {added}{_known(other.facts_known)}.{undo}"
    if report.facts_ended:
        ended = counted(report.facts_ended, "fact")
        retired = "Would retire" if report.dry_run else "Retired"
        yield f"{retired} {ended} that the source no longer says."
    if report.facts_added or report.facts_known:
        yield f"{verb} {counted(len(report.facts_added), 'fact')}{_known(report.facts_known)}."


def _known(count: int) -> str:
    return f"; {count:,} already known" if count else ""


def _show_fact(fact: ImportedFact) -> None:
    notes = [fact.basis, fact.status if fact.status != "active" else None, fact.project]
    number = "+" if fact.id is None else f"#{fact.id}"
    tail = dim(f"({', '.join(filter(None, notes))})")
    show(styled(number.rjust(5), "cyan"), styled(f" {with_heading(fact.topic, fact.text)}"), tail)


def _show_places(problems: list[Problem], count: int, label: str) -> None:
    for problem in problems[:_MOST_SHOWN]:
        show(styled(label, "yellow"), styled(problem), err=True)
    if count > _MOST_SHOWN:
        show(dim(f"And {count - _MOST_SHOWN:,} more. --json lists the first thousand."), err=True)
