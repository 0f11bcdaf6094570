"""Erasing for good: one transaction, then a job that resumes until a scan has ended it."""

from dataclasses import dataclass, replace

from citemem.documents import rebuilding
from citemem.documents.sync import sync
from citemem.erase import job
from citemem.erase.doubts import Paraphrase
from citemem.erase.files import (
    blank_files,
    database_files,
    files_of,
    is_ours,
    remove_all_but_souls,
)
from citemem.erase.job import unfinished
from citemem.erase.matching import Sieve
from citemem.erase.preview import ErasePlan, for_archives, plan
from citemem.erase.rows import blank_rows
from citemem.erase.scan import Needles, in_database_file, in_file, in_git, scan_rows
from citemem.erase.targets import Request, Survey, survey, version
from citemem.errors import BusyError
from citemem.ledger.draft import Draft
from citemem.recall import index
from citemem.records import Change
from citemem.store.archives import archive_names, open_archive, remove_archive
from citemem.store.workspace import Workspace
from citemem.transcript import spool

__all__ = ["EraseReport", "erase", "plan", "resume", "unfinished"]


@dataclass(frozen=True)
class EraseReport:
    """`complete` means that the scan found no `residue` in anything that citemem owns.

    `unreached` names copies that are not citemem's to change. `paraphrases` may say the same in
    other words, and `words_left` counts the turns of other talk that still use a word.
    """

    complete: bool = True
    change: Change | None = None
    facts: tuple[int, ...] = ()
    turns: int = 0
    summaries: int = 0
    archives: tuple[str, ...] = ()
    residue: tuple[str, ...] = ()
    unreached: tuple[str, ...] = ()
    paraphrases: tuple[Paraphrase, ...] = ()
    words_left: tuple[tuple[str, int], ...] = ()


def erase(ws: Workspace, planned: ErasePlan) -> EraseReport:
    """Carry out a plan. What was said or learned since the preview is erased too."""
    with ws.lock():
        spool.drain(ws, repair=True)
        sync(ws)
        found, change = _commit(ws, planned.survey)
        report = _finish(ws)
    hosts = sorted({turn.host for turn in planned.preview.turns if turn.host})
    return replace(
        report,
        change=change,
        facts=tuple(fact.id for fact in found.facts),
        turns=len(found.turns),
        summaries=len(found.summaries),
        unreached=(
            *report.unreached,
            *(f"{host}'s own copy of the conversation" for host in hosts),
        ),
        paraphrases=planned.preview.paraphrases,
        words_left=tuple(found.words_left.items()),
    )


def resume(ws: Workspace) -> EraseReport | None:
    """Finish an erasure that was cut short. None if there is none."""
    with ws.lock():
        return _finish(ws) if unfinished(ws.db) else None


def _commit(ws: Workspace, found: Survey) -> tuple[Survey, Change | None]:
    request = found.request
    cause = "erase " + (
        f"#{request.fact}" if request.fact else "a session" if request.session else "matching text"
    )
    with ws.db.transaction():
        if found.version != version(ws.db):
            found = survey(ws.db, request)
        draft = Draft(ws, "user", cause)
        if found:
            blank_rows(draft, found)
        job.add_job(
            ws.db, {"sieve": found.sieve.plain(), "archives": for_archives(found)._asdict()}
        )
    return found, draft.change


def _finish(ws: Workspace) -> EraseReport:
    """Every step may be taken again, so a kill between any two loses nothing."""
    everything = job.EVERYTHING in job.jobs(ws.db)
    if everything:
        _drop_everything(ws)
    jobs = [each for each in job.jobs(ws.db) if each != job.EVERYTHING]
    sieves = [Sieve(**each["sieve"]) for each in jobs]
    index.purge(ws)
    rebuilding.rebuild(ws)
    for sieve in sieves:
        blank_files(ws, sieve)
    report = _in_archives(ws, [Request(**each["archives"]) for each in jobs])
    needles = Needles(text for sieve in sieves for text in sieve.needles)
    residue, unreached, telling = _scan(ws, needles)
    if everything or any(each["archives"]["session"] for each in jobs):
        # Whole conversations are too much to look for, so each file must be what the rows give.
        residue += rebuilding.check(ws)
    residue += [*report.residue, *job.residue(ws.db)]
    job.drop_words(ws.db, residue)
    _scrub(ws)
    residue += [str(file) for file in database_files(ws) if in_database_file(file, telling)]
    job.close(ws.db)
    return EraseReport(
        complete=not residue,
        archives=report.archives,
        residue=tuple(residue),
        unreached=(*unreached, *report.unreached),
    )


def _drop_everything(ws: Workspace) -> None:
    for name in archive_names(ws):
        remove_archive(ws, name)
    remove_all_but_souls(ws)
    index.rebuild(ws)


def _scrub(ws: Workspace) -> None:
    try:
        ws.db.scrub()
    except BusyError as error:
        raise BusyError(
            f"The erasure is not finished. {error} `citemem erase --resume` finishes it."
        ) from None


def _in_archives(ws: Workspace, requests: list[Request]) -> EraseReport:
    reports = {}
    for name in archive_names(ws):
        with open_archive(ws, name) as archive, archive.lock():
            for request in requests:
                if found := survey(archive.db, request):
                    _commit(archive, found)
            if report := resume(archive):
                reports[name] = report
    return EraseReport(
        archives=tuple(reports),
        residue=tuple(f"{name}: {at}" for name in reports for at in reports[name].residue),
        unreached=tuple(f"{name}: {at}" for name in reports for at in reports[name].unreached),
    )


def _scan(ws: Workspace, needles: Needles) -> tuple[list[str], list[str], Needles]:
    """Where the words still stand, in what is ours and what is not; and which no row explains."""
    residue, unreached, unexplained = scan_rows(ws.db, needles)
    telling = Needles(unexplained)
    if in_git(ws.folder / ".git", telling):
        residue.append(str(ws.folder / ".git"))
    for file in files_of(ws) if needles.all else ():
        ours = is_ours(ws, file)
        if in_file(file, telling if ours else needles):
            (residue if ours else unreached).append(str(file))
    if ws.config["database_url"]:
        unreached.append("the database server's own log and backups")
    return residue, unreached, telling
