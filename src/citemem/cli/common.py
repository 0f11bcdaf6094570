"""What commands share: their options, and opening the profile."""

import functools
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from citemem.actions.switches import project_folder
from citemem.cli.unknown_profile import admit_profile
from citemem.config import Config, find_home
from citemem.erase.resuming import finish_interrupted
from citemem.errors import InputError
from citemem.store.damage import explaining
from citemem.store.workspace import Workspace

Callback = Callable[..., Any]


def _keep(ctx: click.Context, option: click.Parameter, value: str | None) -> None:
    if value is not None and option.name:
        ctx.meta[option.name] = value


def _kept_option(flag: str, help: str) -> Callable[[Callback], Callback]:
    """An option that may stand before or after a subcommand."""
    return click.option(flag, metavar="NAME", expose_value=False, callback=_keep, help=help)


def _json_wanted(ctx: click.Context, option: click.Parameter, given: bool) -> bool:
    """It too may stand before a subcommand."""
    ctx.meta["json"] = given or ctx.meta.get("json", False)
    return bool(ctx.meta["json"])


profile_option = _kept_option("--profile", "The profile to use.")
persona_option = _kept_option("--persona", "The persona to use.")
json_option = click.option(
    "--json", "as_json", is_flag=True, callback=_json_wanted, help="Print JSON."
)
yes_option = click.option("--yes", "-y", is_flag=True, help="Do not ask.")


def chosen_profile() -> str | None:
    """The profile named by a flag, if any."""
    name: str | None = click.get_current_context().meta.get("profile")
    return name


def working_project() -> Path | None:
    """The working directory, unless it is no project's: the root, or a home."""
    try:
        return project_folder(Path.cwd())
    except OSError:
        return None


def open_workspace(**overrides: Any) -> Workspace:
    ctx = click.get_current_context()
    profile = chosen_profile()
    created = admit_profile(ctx, profile)
    persona = ctx.meta.get("persona") or Config(find_home(), profile)["persona"] or None
    chosen: dict[str, Any] = {"profile": profile, "persona": persona, "project": working_project()}
    ws = ctx.with_resource(Workspace(**(chosen | overrides)))
    ctx.with_resource(explaining(ws.db))
    if created:
        ws.notify(created)
    # These two finish it themselves, and report on it.
    if ctx.command.name not in ("erase", "verify"):
        finish_interrupted(ws)
    return ws


def with_workspace(command: Callback) -> Callback:
    """Add --profile and --persona, and pass the open workspace as the first argument."""

    @functools.wraps(command)
    def run(*arguments: Any, **options: Any) -> Any:
        return command(open_workspace(), *arguments, **options)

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
