"""`citemem profile`."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from citemem.actions import encryption, profiles
from citemem.cli.common import (
    chosen_profile,
    confirmed,
    json_option,
    profile_option,
    yes_option,
)
from citemem.cli.erasing import fork
from citemem.cli.group import Group
from citemem.cli.output import dim, say, show, show_json
from citemem.config import Config, find_home
from citemem.text.words import counted


def _existing() -> str:
    return profiles.require_profile(find_home(), chosen_profile())


@click.group(cls=Group, invoke_without_command=True)
@json_option
@profile_option
@click.pass_context
def profile(ctx: click.Context, as_json: bool) -> None:
    """List profiles. Each is one person or client, and nothing crosses between them."""
    if ctx.invoked_subcommand:
        return
    current, names = (
        Config(find_home(), chosen_profile()).profile,
        profiles.list_profiles(find_home()),
    )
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
    profiles.create_profile(find_home(), name)
    say(f"Created {name}. Use it with --profile {name}, or run `citemem profile use {name}`.")


@profile.command()
@click.argument("name")
@profile_option
def use(name: str) -> None:
    """Make a profile the one that commands use."""
    profiles.use_profile(find_home(), name)
    say(f"Using {name}.")


@profile.command()
@click.argument("name")
@yes_option
@profile_option
def delete(name: str, yes: bool) -> None:
    """Delete a profile for good, with its folder, archives, settings and tokens."""
    from citemem.actions.delete_profile import delete_profiles, with_archives

    home = find_home()
    names = with_archives(home, profiles.require_profile(home, name))
    archives = f" and its {counted(len(names) - 1, 'archive')}" if names[1:] else ""
    say(f"This deletes the profile {name}{archives}, and all in its folder.")
    if not confirmed("It cannot be undone. Delete?", yes):
        say("Nothing was deleted.")
        return
    delete_profiles(home, names)
    say(f"Deleted {name}{archives}.")


def _key_options(command: Callable[..., Any]) -> Callable[..., Any]:
    key_file = click.option(
        "--key-file",
        type=click.Path(dir_okay=False, path_type=Path),
        help="Keep the new key in this file, outside citemem's home.",
    )
    print_key = click.option(
        "--print-key", is_flag=True, help="Keep it nowhere: print it, for CITEMEM_KEY."
    )
    return key_file(print_key(profile_option(command)))


def _report(done: str, converted: encryption.Converted) -> None:
    """Report on standard error, so that standard output holds only a printed key."""
    archives = f" and {counted(len(converted.archives), 'archive')}" if converted.archives else ""
    say(f"{done}{archives}.", err=True)
    if converted.key_advice:
        say(converted.key_advice, err=True)
    for file in converted.left:
        say(f"Still plain, as it is not citemem's to delete: {file}", err=True)


@profile.command()
@_key_options
def encrypt(key_file: Path | None, print_key: bool) -> None:
    """Encrypt the profile, and delete its Markdown files and Git mirror.

    It gets a random key of its own, kept in the system keyring unless you choose another place.
    """
    name = _existing()
    place = encryption.key_place(find_home(), name, key_file, print_key)
    _report(f"Encrypted {name}", encryption.encrypt(find_home(), name, place, say))


@profile.command()
@_key_options
def rekey(key_file: Path | None, print_key: bool) -> None:
    """Give an encrypted profile a new key, kept where the old one was unless you choose."""
    name = _existing()
    place = encryption.key_place(find_home(), name, key_file, print_key)
    _report(f"Changed the key of {name}", encryption.rekey(find_home(), name, place, say))


@profile.command()
@profile_option
def decrypt() -> None:
    """Make the profile plain again, with its Markdown files and Git mirror."""
    name = _existing()
    _report(f"Decrypted {name}", encryption.decrypt(find_home(), name))


profile.add_command(fork)
