"""Making one fact, or one lineage, of two that this computer had held apart."""

from citemem.ledger import cache
from citemem.ledger.facts import redirect_number
from citemem.ledger.ops import OPS, grouped, join_subjects
from citemem.store import synced
from citemem.store.database import Database
from citemem.store.profiles import raise_epoch
from citemem.store.synced import SYNCED
from citemem.sync.carried import FACT_KEYS
from citemem.sync.order import put_in_order


def unite(db: Database, subject: str, one: int, other: int | None) -> int:
    """Make one `fact` or `lineage` of two, under the number that this computer gave first."""
    if other is None or one == other:
        return one
    kept, dropped = sorted((one, other))
    is_lineage = subject == "lineage"
    naming = join_subjects(db, subject, kept, dropped, [subject] if is_lineage else FACT_KEYS)
    lineages = {*grouped(naming, "lineage"), *((kept, dropped) if is_lineage else ())}
    cache.refresh(db, lineages, grouped(naming, "block"))
    if not is_lineage:
        redirect_number(db, dropped, kept)
    # The past now replays differently, so the files are made afresh and no job in flight commits.
    raise_epoch(db)
    return kept


def restore_ties(db: Database) -> None:
    """Tie operations to those that they followed at home, which an exclusion had held back."""
    for link in synced.links_with_tie(db, "behind"):
        arrived = synced.find_links(db, uid=link.extra["behind"], kind="ops")
        if not arrived:
            continue
        uids = {each.uid for each in arrived}
        ties = dict(link.extra, after=sorted({*link.extra.get("after", ()), *uids}))
        if waiting := sorted(set(ties.pop("behind")) - uids):
            ties["behind"] = waiting
        synced.change_links(db, {"extra": ties}, uid=link.uid)
        synced.change_links(db, {"head": 0}, uid=list(uids))
        # An earlier round may have given the operations new numbers.
        ops = SYNCED.column(db, "id", uid=[link.uid, *uids])
        lineages = sorted(OPS.distinct(db, "lineage", id=ops) - {None})
        for other in lineages[1:]:
            unite(db, "lineage", lineages[0], other)
        put_in_order(db, lineages[:1])
