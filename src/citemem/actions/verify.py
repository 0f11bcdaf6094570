"""Checking a profile from the database up, and rebuilding whatever is derived and wrong."""

from collections.abc import Callable
from dataclasses import dataclass

from citemem.documents import rebuilding
from citemem.erase.run import resume
from citemem.errors import StoreError
from citemem.ledger import cache
from citemem.ledger.evidence import count_broken_citations
from citemem.ledger.ops import count_broken_ops
from citemem.recall import index
from citemem.store.damage import RESTORE_BESIDE, find_damage
from citemem.store.workspace import Workspace
from citemem.transcript.turn_rows import count_without_session

_SHOWN = 10
_DAMAGED = f"The database is the truth, and cannot be rebuilt. {RESTORE_BESIDE}"


@dataclass(frozen=True)
class Check:
    """`outcome` is `ok`, `repaired` or `failed`."""

    name: str
    outcome: str
    problems: tuple[str, ...] = ()


@dataclass(frozen=True)
class Verification:
    """`sound` means that nothing is wrong any more."""

    sound: bool
    checks: tuple[Check, ...]


def verify(ws: Workspace) -> Verification:
    with ws.lock():
        if damage := _damage(ws):
            # Rebuilding from a damaged database would spread the damage to the files.
            return Verification(False, (Check("database", "failed", (*damage, _DAMAGED)),))
        checks = (
            Check("database", "ok"),
            _mended("replay", lambda: cache.differences(ws.db), lambda: _replay(ws)),
            _erasure(ws),
            _mended("files", lambda: rebuilding.check(ws), lambda: rebuilding.rebuild(ws)),
            _mended("indexes", lambda: index.check(ws), lambda: index.rebuild(ws)),
        )
    return Verification(all(check.outcome != "failed" for check in checks), checks)


def _damage(ws: Workspace) -> tuple[str, ...]:
    try:
        found = find_damage(ws.db)
        broken = count_broken_ops(ws.db) | {
            "citations lie outside their turns": count_broken_citations(ws.db),
            "turns belong to no session": count_without_session(ws.db),
        }
        found += [f"{count} {what}" for what, count in broken.items() if count]
    except StoreError as error:
        found = [str(error)]
    return _few(found)


def _replay(ws: Workspace) -> None:
    cache.rebuild(ws.db)
    rebuilding.rebuild(ws)


def _erasure(ws: Workspace) -> Check:
    report = resume(ws)
    if report is None:
        return Check("erasure", "ok")
    if report.complete:
        return Check("erasure", "repaired", ("an erasure had been cut short",))
    return Check("erasure", "failed", tuple(f"erased words are in {at}" for at in report.residue))


def _mended(name: str, check: Callable[[], list[str]], mend: Callable[[], object]) -> Check:
    try:
        found = check()
    except StoreError as error:
        found = [str(error)]
    if not found:
        return Check(name, "ok")
    mend()
    left = check()
    return Check(name, "failed" if left else "repaired", _few(left or found))


def _few(problems: list[str]) -> tuple[str, ...]:
    more = [f"and {len(problems) - _SHOWN:,} more"] if len(problems) > _SHOWN else []
    return (*problems[:_SHOWN], *more)
