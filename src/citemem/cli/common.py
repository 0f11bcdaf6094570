"""What commands share: their options, and opening the profile."""

import functools
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from citemem.actions import profiles
from citemem.actions.opening import OpenProfile
from citemem.actions.switches import project_folder
from citemem.config import Config, find_home
from citemem.errors import InputError

Callback = Callable[..., Any]

_CREATING = {
    "remember",
    "learn",
    "import",
    "restore",
    "sync",
    "edit",
    "chat",
    "connect",
    "config set",
    "dream prompt init",
    "persona create",
}
"""The commands that create an unknown profile. The others take its name for a typing mistake."""


def _share(ctx: click.Context, option: click.Parameter, value: str | None) -> None:
    if value is not None and option.name:
        ctx.meta[option.name] = value


def _shared_option(flag: str, help: str) -> Callable[[Callback], Callback]:
    """Make an option that may stand before or after a subcommand."""
    return click.option(flag, metavar="NAME", expose_value=False, callback=_share, help=help)


def _json_wanted(ctx: click.Context, option: click.Parameter, given: bool) -> bool:
    """Let --json stand before a subcommand as well as after it."""
    ctx.meta["json"] = given or ctx.meta.get("json", False)
    return bool(ctx.meta["json"])


profile_option = _shared_option("--profile", "The profile to use.")
persona_option = _shared_option("--persona", "The persona to use.")
json_option = click.option(
    "--json", "as_json", is_flag=True, callback=_json_wanted, help="Print JSON."
)
yes_option = click.option("--yes", "-y", is_flag=True, help="Do not ask.")


def chosen_profile() -> str | None:
    """Return the profile named by a flag, if any."""
    name: str | None = click.get_current_context().meta.get("profile")
    return name


def working_project() -> Path | None:
    """Return the working directory, unless it is the root or a home, which are no projects."""
    try:
        return project_folder(Path.cwd())
    except OSError:
        return None


def open_profile(**overrides: Any) -> OpenProfile:
    """Open the chosen profile, from the working directory, until the command ends."""
    ctx, home, profile = click.get_current_context(), find_home(), chosen_profile()
    created = profiles.creation_notice(home, profile)
    if created and (_command_name(ctx) not in _CREATING or _only_looks(ctx)):
        profiles.require_profile(home, profile)
    options: dict[str, Any] = {
        "profile": profile,
        "persona": ctx.meta.get("persona") or Config(home, profile)["persona"] or None,
        "project": working_project(),
        # These two finish an interrupted erasure themselves, and report on it.
        "finish_erasure": ctx.command.name not in ("erase", "verify"),
    }
    ws = ctx.with_resource(OpenProfile(**(options | overrides)))
    ctx.with_resource(ws.explaining_faults())
    if created:
        ws.notify(created)
    return ws


def _only_looks(ctx: click.Context) -> bool:
    return bool(ctx.params.get("dry_run") or ctx.params.get("folder", "") is None)


def _command_name(ctx: click.Context) -> str:
    return f"{_command_name(ctx.parent)} {ctx.info_name}".strip() if ctx.parent else ""


def with_profile(command: Callback) -> Callback:
    """Add --profile and --persona, and pass the open profile as the first argument."""

    @functools.wraps(command)
    def run(*arguments: Any, **options: Any) -> Any:
        return command(open_profile(), *arguments, **options)

    return profile_option(persona_option(run))


def confirmed(question: str, yes: bool) -> bool:
    """Ask, unless --yes was given. Enter cancels."""
    if yes:
        return True
    try:
        return click.confirm(question, default=False, err=True)
    except click.Abort:
        if sys.stdin.isatty():
            raise
        raise InputError("No answer came, so nothing was changed. Pass --yes to go on.") from None


def fact_number(typed: str) -> int:
    digits = typed.strip().removeprefix("#")
    if not digits.isdecimal() or len(digits) > 18:
        raise InputError(f"{typed!r} is not a fact's number. `citemem list` shows the numbers.")
    return int(digits)
