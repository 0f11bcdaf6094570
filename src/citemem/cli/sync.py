"""`citemem sync`."""

from pathlib import Path

import click

from citemem.actions import sync as syncing
from citemem.actions.opening import OpenProfile
from citemem.cli.common import json_option, open_profile, profile_option
from citemem.cli.output import dim, say, show, show_json, show_table, styled
from citemem.errors import InputError
from citemem.records.sync import Carried, SyncReport, SyncState
from citemem.text.times import stamp
from citemem.text.words import counted

_MOST_PROBLEMS = 5


@click.command()
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path), required=False)
@click.option("--name", metavar="NAME", help="With FOLDER: what to call this computer.")
@click.option("--key", "asks_key", is_flag=True, help="With FOLDER: ask for the folder's key.")
@click.option("--show-key", is_flag=True, help="Print the key of an encrypted folder.")
@click.option("--forget", metavar="COMPUTER", help="Stop waiting for a computer that is gone.")
@click.option("--leave", is_flag=True, help="Stop syncing. Nothing is deleted.")
@click.option("--if-due", is_flag=True, hidden=True)
@click.option("--session-end", is_flag=True, hidden=True)
@json_option
@profile_option
def sync(
    folder: Path | None,
    name: str | None,
    asks_key: bool,
    show_key: bool,
    forget: str | None,
    leave: bool,
    if_due: bool,
    session_end: bool,
    as_json: bool,
) -> None:
    """Keep this profile in step with your other computers, through a folder that they share.

    Give FOLDER once on each computer: one that Syncthing, Dropbox, iCloud, a network share or a
    USB stick carries. After that, it also runs in the background.

    An encrypted profile is encrypted in the folder. Run --show-key on the first computer, and join
    with --key on the others.
    """
    if sum(map(bool, (folder, show_key, forget, leave))) > 1:
        raise InputError("Give one of FOLDER, --show-key, --forget and --leave.")
    if folder is None and (name is not None or asks_key):
        raise InputError("--name and --key are for joining. Give the FOLDER too.")
    ws = open_profile(project=None, persona=None)
    if not syncing.is_needed(ws):
        say("Sync is not needed on PostgreSQL: every computer opens the same store.", err=as_json)
    elif if_due:
        syncing.sync_if_due(ws, now=session_end)
    elif show_key:
        say(syncing.folder_key(ws))
    elif forget:
        syncing.forget_computer(ws, forget)
        say(f"{forget} is off the list until it syncs again.", err=as_json)
    elif leave:
        syncing.leave(ws)
        say(
            "This computer no longer syncs. Its memory and the folder are as they were.",
            err=as_json,
        )
    elif folder:
        key = click.prompt("The folder's key", hide_input=True, err=True) if asks_key else None
        _report(ws, syncing.join(ws, folder, name=name, key=key), as_json)
    else:
        _report(ws, syncing.sync(ws), as_json)


def _report(ws: OpenProfile, report: SyncReport, as_json: bool) -> None:
    if report.received:
        from citemem.actions.indexing import update_index
        from citemem.cli.recall import indexing_bar

        with indexing_bar() as progress:
            update_index(ws, progress)
    if as_json:
        show_json(report)
        return
    news = ("Received", report.received), ("Sent", report.sent)
    told = [f"{verb} {_described(each)}." for verb, each in news if each]
    say(" ".join(told) or "Nothing new.")
    if report.to_review:
        corrections = counted(len(report.to_review), "correction")
        say(f"{corrections} lost to a later one from another computer. See `citemem review`.")
    show_state(report.state)
    if len(report.state.computers) == 1:
        show(dim("No other computer yet. Run `citemem sync FOLDER` there, with the same profile."))
        if others := syncing.other_profiles(ws):
            show(dim(f"The folder also holds the profiles {', '.join(others)}."))


def _described(carried: Carried) -> str:
    counts = {
        counted(carried.turns, "turn"): carried.turns,
        counted(carried.summaries, "summary", "summaries"): carried.summaries,
        counted(carried.changes, "change"): carried.changes,
        counted(carried.erasures, "erasure"): carried.erasures,
    }
    return ", ".join(text for text, count in counts.items() if count)


def show_state(state: SyncState) -> None:
    show(dim(f"Through {state.folder}{', encrypted' if state.encrypted else ''}"))
    rows = [
        (
            each.name,
            stamp(each.last_heard),
            "this one" if each.is_this_one else "" if each.confirmed else "has yet to erase",
        )
        for each in state.computers
    ]
    show_table(rows, ("Computer", "Last heard from", ""))
    for problem in state.problems[:_MOST_PROBLEMS]:
        show(styled(problem, "yellow"))
    if (more := len(state.problems) - _MOST_PROBLEMS) > 0:
        show(styled(f"And {counted(more, 'more file')}; --json lists all.", "yellow"))
