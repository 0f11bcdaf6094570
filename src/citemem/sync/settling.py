"""What follows once the files have been read: conflicts, and the end of any erasure."""

from citemem.erase import job
from citemem.ledger.blocks import BLOCKS
from citemem.ledger.draft import drafting
from citemem.ledger.ops import subjects_between
from citemem.store.log import last_seq
from citemem.store.workspace import Workspace
from citemem.sync.gathering import Gatherer

UNSETTLED = "sync.unsettled"
"""The mark that holds the last change before those whose conflicts are yet to be looked for."""
REINDEX = "sync.reindex"
"""The mark that is set while the search index may hold turns that were deleted."""


def settle(ws: Workspace, gatherer: Gatherer) -> list[int]:
    """Give the numbers of the corrections that it put in review."""
    db, since = ws.db, ws.db.mark(UNSETTLED)
    if since is None or ws.frozen:
        return []
    from citemem.sync.conflicts import break_circles, offer_losers
    from citemem.sync.layouts import merge_layouts, show_once
    from citemem.sync.uniting import restore_ties

    with ws.lock(), drafting(ws, "sync", "merge") as draft:
        gatherer.gather()
        restore_ties(db)
        lineages, blocks = map(sorted, subjects_between(db, int(since), last_seq(db)))
        offered = [fact for lineage in lineages for fact in offer_losers(draft, lineage)]
        break_circles(draft, lineages)
        for doc in sorted(BLOCKS.distinct(db, "doc", id=blocks)):
            merge_layouts(draft, doc)
        show_once(draft, lineages)
        db.set_mark(UNSETTLED, None)
    return offered


def finish_erasures(ws: Workspace) -> None:
    """Take what has left the rows out of the index, the files and the database's free pages."""
    is_reindexing = ws.db.mark(REINDEX) is not None
    if not (is_reindexing or job.unfinished(ws.db)):
        return
    from citemem.erase.run import resume
    from citemem.recall import index

    if is_reindexing:
        index.rebuild(ws)
        with ws.db.transaction():
            job.add_job(ws.db, job.NO_WORDS)
            ws.db.set_mark(REINDEX, None)
    report = resume(ws)
    if report and report.residue:
        from citemem.erase.resuming import warn_of_residue

        warn_of_residue(ws, "An erasure from another computer", report.residue)
