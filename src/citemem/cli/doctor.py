"""`citemem doctor`: freezing, rolling back, checking and verifying."""

import click

from citemem.actions import freeze as freezing
from citemem.actions import sync as syncing
from citemem.actions.delete_all import delete_all, holdings
from citemem.actions.opening import OpenProfile
from citemem.actions.rollback import RolledBack, rollback
from citemem.actions.verify import verify
from citemem.cli.common import (
    confirmed,
    fact_number,
    json_option,
    profile_option,
    with_profile,
    yes_option,
)
from citemem.cli.erasing import show_facts
from citemem.cli.group import Group
from citemem.cli.output import (
    bold,
    dim,
    say,
    show,
    show_diff,
    show_fact,
    show_json,
    styled,
)
from citemem.text.times import parse_moment, stamp
from citemem.text.words import counted

_OUTCOMES = {
    "unchanged": "already says what its turns say.",
    "unsupported": "was left as it is: its turns give nothing that may be stored in its place.",
    "duplicate": "was retired: another fact already says what its turns say.",
    "rewritten": "was rewritten.",
}


@click.group(cls=Group)
@profile_option
def doctor() -> None:
    """Freeze, roll back, check and verify."""


@doctor.command()
@json_option
@with_profile
def freeze(ws: OpenProfile, as_json: bool) -> None:
    """Stop every agent from storing or recalling anything."""
    change = freezing.freeze(ws)
    if as_json:
        show_json({"frozen": True, "change": change})
    else:
        state = "is frozen" if change else "was frozen already"
        say(f"The profile {ws.profile!r} {state}. `citemem doctor unfreeze` ends that.")


@doctor.command()
@json_option
@with_profile
def unfreeze(ws: OpenProfile, as_json: bool) -> None:
    """End the freeze, and take in the hand edits that it held."""
    change = freezing.unfreeze(ws)
    if as_json:
        show_json({"frozen": False, "change": change})
    else:
        say(f"The profile {ws.profile!r} {'is no longer' if change else 'was not'} frozen.")


@doctor.command()
@json_option
@with_profile
def token(ws: OpenProfile, as_json: bool) -> None:
    """Make a token that freezes memory when you send it to an agent."""
    made = freezing.new_doctor_token(ws)
    if as_json:
        show_json({"token": made})
    else:
        say(made)
        say("Send it as a whole message. It is shown once, and replaces any earlier one.", err=True)


@doctor.command("rollback")
@click.option("--to", required=True, metavar="TIME", help="An age such as 6h, or a time in UTC.")
@click.option("--dry-run", is_flag=True, help="Show what would change, and stop.")
@yes_option
@json_option
@with_profile
def rollback_(ws: OpenProfile, to: str, dry_run: bool, yes: bool, as_json: bool) -> None:
    """Take memory back to a moment. Needs a freeze."""
    moment = parse_moment(to, ws.clock())
    if not dry_run:
        freezing.require_freeze(ws, "A rollback")
    result = rollback(ws, moment, dry_run=True)
    if not as_json:
        _show_rollback(result, stamp(moment))
    if not dry_run and (result.changes or result.turns):
        taken = counted(result.changes, "change")
        if not confirmed(f"Take back {taken} since {stamp(moment)}?", yes):
            say("Nothing was rolled back.", err=as_json)
            return
        result = rollback(ws, moment)
    if as_json:
        show_json(result)
    elif result.change:
        say(f"Rolled back. `citemem undo {result.change.id}` takes this back.")
        say("Memory stays frozen until `citemem doctor unfreeze`.")


def _show_rollback(result: RolledBack, moment: str) -> None:
    show_diff(result.diff)
    if result.changes or result.turns:
        changes, facts = counted(result.changes, "change"), counted(len(result.facts), "fact")
        say(f"Since {moment}: {changes} to take back, touching {facts}.")
    else:
        say(f"There is nothing to take back since {moment}.")
    if result.turns:
        say(f"Kept, but out of Dream and prompts: {counted(result.turns, 'turn')}.")
    if result.spared:
        say(f"Pinned, and so spared: {', '.join(f'#{number}' for number in result.spared)}.")


@doctor.command("check-facts")
@json_option
@with_profile
def check_facts_(ws: OpenProfile, as_json: bool) -> None:
    """List the facts that their turns do not support, and those that cite none."""
    from citemem.actions.check_facts import check_facts

    result = check_facts(ws)
    if as_json:
        show_json(result)
        return
    if result.unsupported:
        show(bold(f"Not supported by the turns that they cite ({len(result.unsupported):,})"))
    for doubt in result.unsupported:
        show_fact(doubt.fact, quotes=True)
        show(" " * 6, styled(doubt.message, "yellow"))
    show_facts("Citing no turn", result.uncited, None)
    supported = result.checked - len(result.unsupported) - len(result.uncited)
    say(f"Checked {counted(result.checked, 'fact')}: {supported:,} supported by your own words.")
    if result.unsupported:
        show(
            dim("To fix one: `citemem correct`, `citemem forget` or `citemem doctor reinterpret`.")
        )


@doctor.command("reinterpret")
@click.argument("numbers", nargs=-1, required=True)
@json_option
@with_profile
def reinterpret_(ws: OpenProfile, numbers: tuple[str, ...], as_json: bool) -> None:
    """Write facts afresh from the turns that they cite. Needs a freeze."""
    from citemem.actions.reinterpret import reinterpret

    result = reinterpret(ws, [fact_number(number) for number in numbers])
    if as_json:
        show_json(result)
        return
    for rewrite in result.rewrites:
        say(f"#{rewrite.fact} {_OUTCOMES[rewrite.outcome]}")
        if rewrite.new:
            show(styled(f"  - {rewrite.old}", "red"))
            show(styled(f"  + {rewrite.new}", "green"))
    if result.change:
        say(f"`citemem undo {result.change.id}` takes this back.")


@doctor.command("delete-all")
@yes_option
@json_option
@with_profile
def delete_all_(ws: OpenProfile, yes: bool, as_json: bool) -> None:
    """Erase all facts, turns and sessions, keeping SOUL.md. Needs a freeze."""
    freezing.require_freeze(ws, "Deleting everything")
    held = holdings(ws)
    going = [counted(held.facts, "fact"), counted(held.turns, "turn")]
    going += [counted(held.sessions, "session"), *(f"the archive {n}" for n in held.archives)]
    if shared := syncing.state(ws):
        say(
            f"This also erases them on every computer that syncs with {shared.folder}.", err=as_json
        )
    if not confirmed(f"Erase from {ws.profile!r} for good: {', '.join(going)}?", yes):
        say("Nothing was deleted.", err=as_json)
        return
    change = delete_all(ws)
    if as_json:
        show_json({"change": change, "deleted": held})
    else:
        say(f"Erased {', '.join(going)}. Memory stays frozen until `citemem doctor unfreeze`.")


@doctor.command("verify")
@json_option
@with_profile
def verify_(ws: OpenProfile, as_json: bool) -> None:
    """Check the database, replay, files and indexes, and rebuild what is derived."""
    result = verify(ws)
    if as_json:
        show_json(result)
    for check in () if as_json else result.checks:
        colour = {"ok": "green", "repaired": "yellow", "failed": "red"}[check.outcome]
        show(check.name.ljust(9), styled(check.outcome, colour))
        for problem in check.problems:
            say(f"  {problem}")
    if not result.sound:
        raise click.exceptions.Exit(1)
