"""Erasing for good: one transaction, then a job that resumes until a scan has ended it."""

from dataclasses import asdict, replace

from citemem.documents import mirror, rebuilding
from citemem.documents.sync import sync
from citemem.erase import job
from citemem.erase.doubts import find_doubts
from citemem.erase.files import (
    blank_files,
    database_files,
    files_of,
    in_mirror,
    is_ours,
    may_be_edited,
    reaching_files,
    remove_all_but_souls,
)
from citemem.erase.job import unfinished
from citemem.erase.matching import Matcher
from citemem.erase.preview import ErasePlan, for_archives, plan
from citemem.erase.rows import blank_rows
from citemem.erase.scan import Needles, in_database_file, in_file, in_git, scan_rows
from citemem.erase.targets import Request, Targets, find_targets, version
from citemem.erase.travelling import tell_others
from citemem.errors import BusyError
from citemem.ledger.draft import Draft
from citemem.recall import index
from citemem.records import Change
from citemem.records.erasure import EraseReport
from citemem.store.archives import archive_names, open_archive, remove_archive
from citemem.store.workspace import Workspace
from citemem.transcript import spool

__all__ = ["erase", "plan", "resume", "unfinished"]


def erase(ws: Workspace, planned: ErasePlan) -> EraseReport:
    """Carry out a plan. What was said or learned since the preview is erased too."""
    with ws.lock(), reaching_files(ws):
        spool.drain(ws, repair=True)
        sync(ws)
        found = planned.targets
        if found.version != version(ws.db):
            found = find_targets(ws.db, found.request)
        doubts = planned.preview if found is planned.targets else find_doubts(ws, found)
        found, change = _commit(ws, found)
        report = _finish(ws)
    hosts = sorted({turn.host for turn in planned.preview.turns if turn.host})
    # Picked turns alone give the scan nothing to look for, and other matches may have been kept.
    has_looked = bool(found.wordings or found.sessions or found.matcher.spellings)
    is_all = has_looked and not (doubts.replaced or doubts.paraphrases)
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
        replaced=doubts.replaced,
        paraphrases=doubts.paraphrases,
        words_left=tuple(doubts.words_left.items()),
        nothing_left=report.nothing_left and is_all,
    )


def resume(ws: Workspace) -> EraseReport | None:
    """Finish an erasure that was cut short. None if there is none."""
    with ws.lock(), reaching_files(ws):
        # The doubtful matches were in the preview, so this report cannot say that there are none.
        return replace(_finish(ws), nothing_left=False) if unfinished(ws.db) else None


def _commit(ws: Workspace, found: Targets) -> tuple[Targets, Change | None]:
    request = found.request
    cause = "erase " + (
        f"#{request.fact}" if request.fact else "a session" if request.session else "matching text"
    )
    with ws.db.transaction():
        if found.version != version(ws.db):
            found = find_targets(ws.db, request)
        draft, began = Draft(ws, "user", cause), ws.now()
        if found:
            blank_rows(draft, found)
        tell_others(ws, found, began)
        job.add_job(
            ws.db, {"sieve": asdict(found.matcher), "archives": for_archives(found)._asdict()}
        )
    return found, draft.change


def _finish(ws: Workspace) -> EraseReport:
    """Clean the files, scrub the database and scan. Each step can be repeated after a kill."""
    report, telling = _clean_files(ws) if job.jobs(ws.db) else (EraseReport(), Needles(()))
    residue = job.residue(ws.db)
    _scrub(ws)
    residue += [str(file) for file in database_files(ws) if in_database_file(file, telling)]
    job.close(ws.db)
    return replace(
        report,
        complete=not residue,
        residue=tuple(residue),
        unreached=(*report.unreached, *ws.db.beyond_reach),
        nothing_left=report.nothing_left and not residue,
    )


def _clean_files(ws: Workspace) -> tuple[EraseReport, Needles]:
    """Erase from the files. Give the report, and the spellings to look for in the database file."""
    everything = job.EVERYTHING in job.jobs(ws.db)
    if everything:
        _drop_everything(ws)
    jobs = [each for each in job.jobs(ws.db) if each != job.EVERYTHING]
    matcher = Matcher.joining([Matcher.from_json(each["sieve"]) for each in jobs])
    index.purge(ws)
    rebuilding.rebuild(ws)
    if matcher.spellings:
        blank_files(ws, matcher)
        mirror.edit_own_commits(ws, matcher.blanked)
    archives = _in_archives(ws, [Request(**each["archives"]) for each in jobs])
    residue, unreached, telling = _scan(ws, matcher)
    if everything or any(each["archives"]["session"] for each in jobs):
        # Whole conversations are too much to look for, so each file must be what the rows give.
        residue += rebuilding.check(ws)
    job.drop_words(ws.db, [*residue, *archives.residue, *job.residue(ws.db)])
    return replace(
        archives,
        unreached=(*unreached, *archives.unreached),
        nothing_left=archives.nothing_left and not unreached,
    ), telling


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
    """Repeat the erasure in each archive.

    A doubtful match in an archive has a key that holds only there, so it is only named.
    """
    reports, doubtful = {}, []
    for name in archive_names(ws):
        with open_archive(ws, name) as archive, archive.lock():
            for request in requests:
                found = find_targets(archive.db, request)
                doubts = find_doubts(archive, found)
                doubtful += [
                    f"{name}: {d.key} may say the same"
                    for d in (*doubts.replaced, *doubts.paraphrases)
                ]
                if found:
                    _commit(archive, found)
            if unfinished(archive.db):
                reports[name] = _finish(archive)
    unreached = [f"{name}: {at}" for name in reports for at in reports[name].unreached]
    return EraseReport(
        archives=tuple(reports),
        residue=tuple(f"{name}: {at}" for name in reports for at in reports[name].residue),
        unreached=(*unreached, *doubtful),
        nothing_left=not doubtful and all(report.nothing_left for report in reports.values()),
    )


def _scan(ws: Workspace, matcher: Matcher) -> tuple[list[str], list[str], Needles]:
    """Where the words remain in our files, where in others', and the spellings in no row."""
    residue, unreached, unexplained = scan_rows(ws.db, matcher)
    needles, telling = Needles(matcher.spellings), Needles(unexplained)
    if in_git(ws.folder / ".git", telling):
        residue.append(str(ws.folder / ".git"))
    for file in files_of(ws) if needles.all else ():
        if not is_ours(ws, file):
            unreached += [str(file)] if in_file(file, needles, matcher) else []
            continue
        # The other files are written from rows, which the matcher has read already.
        edited = may_be_edited(file.relative_to(ws.folder).as_posix()) and not in_mirror(ws, file)
        if in_file(file, telling, matcher if edited else None):
            residue.append(str(file))
    return residue, unreached, telling
