"""`citemem import` with no path: find what this computer's agents have stored, and ask."""

import sys
from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path

from citemem.actions.dream import count_waiting
from citemem.actions.facts import get_facts
from citemem.actions.opening import OpenProfile
from citemem.cli.common import confirmed
from citemem.cli.dreaming import dream_with_progress, show_round
from citemem.cli.import_report import import_with_progress, show_problems
from citemem.cli.output import bold, dim, say, show, show_fact, styled
from citemem.hosts.stores import Store, find_stores
from citemem.records import Fact, Round
from citemem.records.imports import ImportReport
from citemem.text.headings import with_heading
from citemem.text.words import counted

_SAMPLES, _MOST_SHOWN, _WIDTH = 3, 5, 90


def import_found(ws: OpenProfile, stores: Sequence[Store], *, dry_run: bool) -> list[ImportReport]:
    return [
        import_with_progress(ws, store.folder, dry_run=dry_run, found=store.parts)
        for store in stores
    ]


def move_in(ws: OpenProfile, *, dry_run: bool, yes: bool) -> list[ImportReport]:
    stores = find_stores()
    if not stores:
        say("No agent's conversations or memory were found on this computer.")
        show(dim("Give the path of a file, a folder or an export: `citemem import PATH`."))
        return []
    if dry_run or not yes:
        previews = import_found(ws, stores, dry_run=True)
        for store, preview in zip(stores, previews, strict=True):
            _show_store(store, preview)
        stores = [store for store, each in zip(stores, previews, strict=True) if _news(each)]
        if dry_run:
            show(dim("This was a dry run: nothing was added."))
        elif not stores:
            _learn_the_rest(ws)
        if dry_run or not stores:
            return previews
        say()
        stores = [s for s in stores if confirmed(f"Import from {s.agent}, and learn from it?", yes)]
        if not stores:
            say("Nothing was imported.")
            return []
        say()
    start = ws.clock().astimezone(UTC)
    reports = import_found(ws, stores, dry_run=False)
    for store, report in zip(stores, reports, strict=True):
        _show_store(store, report)
        show_problems(report)
    done = dream_with_progress(ws)
    _show_account(ws, reports, done)
    _show_undo(stores, reports, done, start)
    return reports


def _learn_the_rest(ws: OpenProfile) -> None:
    """An earlier run may have been stopped while it was learning."""
    waiting = count_waiting(ws)
    question = f"Learn from the {counted(waiting, 'turn')} still waiting?"
    if waiting and sys.stdin.isatty() and confirmed(question, False):
        show_round(ws, dream_with_progress(ws))


def _news(report: ImportReport) -> str:
    counts = (
        (report.turns_added, "turn", "turns"),
        (len(report.facts_added), "memory entry", "memory entries"),
        (report.facts_ended, "entry that has changed", "entries that have changed"),
        (report.summaries_added, "summary", "summaries"),
    )
    return ", ".join(counted(*count) for count in counts if count[0])


def _show_store(store: Store, report: ImportReport) -> None:
    is_home = store.folder.is_relative_to(Path.home())
    folder = Path("~", store.folder.relative_to(Path.home())) if is_home else store.folder
    show(bold(store.agent), dim(f"({folder}):"), _news(report) or "nothing new")
    if not report.dry_run:
        return
    for fact in report.facts_added[:_SAMPLES]:
        text = " ".join(with_heading(fact.topic, fact.text).split())
        show("   ", dim(text if len(text) <= _WIDTH else text[: _WIDTH - 1] + "…"))
    if left_out := report.problem_count + len(report.refused):
        show("   ", styled(f"{left_out:,} refused or unreadable; the import names them.", "yellow"))


def _show_account(ws: OpenProfile, reports: Sequence[ImportReport], done: Round) -> None:
    run = done.run
    learned = get_facts(ws, run.learned) if run else []
    imported = get_facts(ws, [fact.id for each in reports for fact in each.facts_added if fact.id])
    unsaid = [fact for fact in imported if fact.basis == "reported"]
    say()
    if done.failed or (run and run.status in ("busy", "off")):
        show_round(ws, done)
    else:
        show(bold(f"Learned {counted(len(learned), 'fact')} from your own words."))
        _show_some(learned, "citemem list")
    if unsaid:
        share = f"{len(unsaid):,} of {counted(len(imported), 'imported entry', 'imported entries')}"
        show(bold(f"Found no words of yours for {share}."), "Prompts mark those as unverified.")
        _show_some(unsaid, "citemem doctor check-facts")
    elif imported:
        show(bold("Your own words support all that the old memory held."))
    waiting = {fact.id for fact in imported if fact.status == "pending"}
    if waiting := waiting.union(run.pending if run else ()):
        say(f"`citemem review` shows {counted(len(waiting), 'fact')} for you to decide.")


def _show_undo(
    stores: Sequence[Store], reports: Sequence[ImportReport], done: Round, start: datetime
) -> None:
    """A long Dream makes a change for each batch, and a rollback takes them all back at once."""
    dreamt = done.run.changes if done.run else ()
    steps = [(f"undo {change}", "what was learned") for change in reversed(dreamt)]
    if len(steps) > _MOST_SHOWN:
        steps = [
            ("doctor freeze", ""),
            (f"doctor rollback --to {start:%Y-%m-%dT%H:%M:%SZ}", "all since the import began"),
            ("doctor unfreeze", ""),
        ]
    else:
        imports = zip(stores, reports, strict=True)
        steps += [(f"undo {r.change}", f"{s.agent}'s memory") for s, r in imports if r.change]
    if steps:
        show(bold("To take it back:"))
    for command, what in steps:
        show(f"  citemem {command}", what and dim(f" # {what}"))


def _show_some(facts: Sequence[Fact], command: str) -> None:
    for fact in facts[:_MOST_SHOWN]:
        show_fact(fact)
    if len(facts) > _MOST_SHOWN:
        show(" " * 6, dim(f"and {len(facts) - _MOST_SHOWN:,} more: see `{command}`"))
