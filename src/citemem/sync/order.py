"""The order of operations, which every computer must agree on.

Replay goes by the operations' numbers. So when one arrives that belongs before others of its
lineage or block, those others get new numbers after it.
"""

from collections.abc import Iterable, Mapping

from citemem.ledger import cache
from citemem.ledger.evidence import move_evidence
from citemem.ledger.ops import renumber_op
from citemem.store.database import Database
from citemem.store.synced import Link, change_links, links_of_ops


def rank(link: Link) -> tuple[int, str]:
    return link.stamp or 0, link.uid


def put_in_order(db: Database, lineages: Iterable[int] = (), blocks: Iterable[int] = ()) -> None:
    """Renumber where needed, and replay. Every operation must have its link."""
    lineages, blocks = list(lineages), list(blocks)
    for subject in (*({"lineage": n} for n in lineages), *({"block": n} for n in blocks)):
        last = 0
        for link in sorted(links_of_ops(db, **subject), key=rank):
            number = link.id
            if number < last:
                number = renumber_op(db, link.id, **subject)
                move_evidence(db, link.id, number)
                change_links(db, {"id": number}, uid=link.uid)
            last = number
    cache.refresh(db, lineages, blocks)


def history_of(link: Link, links: Mapping[str, Link]) -> set[str]:
    """The uids of an operation, and of those in `links` that its computer had when writing it."""
    seen, waiting = {link.uid}, [link]
    while waiting:
        for uid in waiting.pop().extra.get("after", ()):
            if uid in links and uid not in seen:
                seen.add(uid)
                waiting.append(links[uid])
    return seen
