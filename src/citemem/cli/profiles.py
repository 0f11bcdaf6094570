"""`citemem profile`."""

import click

from citemem.cli.common import chosen_profile, json_option, open_workspace, profile_option
from citemem.cli.erasing import fork
from citemem.cli.output import dim, say, show, show_json
from citemem.config import Config, find_home
from citemem.documents.sync import sync
from citemem.errors import ConflictError, NotFoundError
from citemem.store.connect import profile_names
from citemem.store.settings import save_setting


def _names() -> list[str]:
    return profile_names(find_home(), Config(find_home()))


@click.group(invoke_without_command=True)
@json_option
@profile_option
@click.pass_context
def profile(ctx: click.Context, as_json: bool) -> None:
    """List profiles. Each is one person or client, and nothing crosses between them."""
    if ctx.invoked_subcommand:
        return
    current, names = Config(find_home(), chosen_profile()).profile, _names()
    if as_json:
        show_json([{"name": name, "current": name == current} for name in names])
        return
    for name in names:
        say(f"{name} (current)" if name == current else name)
    if not names:
        show(dim("No profiles yet. The first thing you store creates one."))


@profile.command()
@click.argument("name")
@profile_option
def create(name: str) -> None:
    """Create an empty profile."""
    if name in _names():
        raise ConflictError(f"The profile {name!r} exists. Use it with --profile {name}.")
    sync(open_workspace(profile=name, persona=None, project=None))
    say(f"Created {name}. Use it with --profile {name}, or run `citemem profile use {name}`.")


@profile.command()
@click.argument("name")
@profile_option
def use(name: str) -> None:
    """Make a profile the one that commands use."""
    if name not in (*_names(), "default"):
        raise NotFoundError(f"There is no profile {name!r}. Run `citemem profile create {name}`.")
    save_setting(find_home(), "profile", name)
    say(f"Using {name}.")


profile.add_command(fork)
