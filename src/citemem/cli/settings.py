"""`citemem config` and `persona`."""

import json
import re
from typing import Any

import click

from citemem.actions import personas
from citemem.actions.settings import read_settings, set_for_home, set_for_profile
from citemem.cli.common import chosen_profile, json_option, open_profile, profile_option
from citemem.cli.group import Group
from citemem.cli.output import dim, say, show, show_json, show_table
from citemem.config import SETTINGS, Config, find_home, variable_for


def _config() -> Config:
    return read_settings(find_home(), chosen_profile())


def _without_password(value: Any) -> Any:
    if isinstance(value, str):
        return re.sub(r"(://[^/:@]*:)[^@]*(?=@)|(password=)[^\s&]+", r"\1\2***", value)
    return value


def _as_typed(value: Any) -> str:
    return (
        _without_password(value)
        if isinstance(value, str)
        else json.dumps(value, ensure_ascii=False)
    )


@click.group(cls=Group, invoke_without_command=True)
@json_option
@profile_option
@click.pass_context
def config(ctx: click.Context, as_json: bool) -> None:
    """Show the settings in force, and where each comes from.

    A flag comes first, then a CITEMEM_* variable, then config.toml, then the default.
    """
    if ctx.invoked_subcommand:
        return
    settings = _config()
    found = {key: settings.lookup(key) for key in SETTINGS}
    if as_json:
        show_json(
            {
                key: {"value": _without_password(v), "source": where}
                for key, (v, where) in found.items()
            }
        )
    else:
        rows = [(key, _as_typed(v), where, SETTINGS[key].help) for key, (v, where) in found.items()]
        show_table(rows, ("Setting", "Value", "From", "Meaning"))


@config.command()
@click.argument("key")
@json_option
@profile_option
def get(key: str, as_json: bool) -> None:
    """Print one setting's value."""
    value = _config()[key.lower()]
    if as_json:
        show_json(_without_password(value))
    else:
        say(_as_typed(value))


@config.command("set")
@click.argument("key")
@click.argument("value")
@profile_option
def set_(key: str, value: str) -> None:
    """Save a setting: for one profile with --profile, otherwise for all."""
    _save(key.lower(), value)


@config.command()
@click.argument("key")
@profile_option
def unset(key: str) -> None:
    """Remove a saved setting."""
    _save(key.lower(), None)


def _save(key: str, value: str | None) -> None:
    if chosen_profile():
        set_for_profile(open_profile(persona=None), key, value)
    else:
        set_for_home(find_home(), key, value)
    if key in SETTINGS:
        now, source = _config().lookup(key)
        say(f"{key} = {_as_typed(now)}")
        if source == variable_for(key) or (source == "profile" and not chosen_profile()):
            where = "the profile's own setting" if source == "profile" else source
            show(dim(f"That value comes from {where}, which overrides what was saved."), err=True)


@click.group(cls=Group, invoke_without_command=True)
@json_option
@profile_option
@click.pass_context
def persona(ctx: click.Context, as_json: bool) -> None:
    """List personas. Each has its own SOUL.md, and shares the profile's memory."""
    if ctx.invoked_subcommand:
        return
    ws = open_profile(persona=None)
    found = [
        {"name": name, "archived": archived, "current": name == ws.config["persona"]}
        for name, archived in personas.list_personas(ws).items()
    ]
    if as_json:
        show_json(found)
        return
    for item in found:
        state = "(archived)" if item["archived"] else "(current)" if item["current"] else ""
        say(f"{item['name']} {state}".strip())
    if not found:
        show(dim("No personas. `citemem persona create NAME` makes one."))


@persona.command()
@click.argument("name")
@profile_option
def create(name: str) -> None:
    """Create a persona, and print the path of its SOUL.md."""
    say(personas.create_persona(open_profile(persona=name)) or f"Created {name}.")


@persona.command()
@click.argument("name", required=False)
@profile_option
def use(name: str | None) -> None:
    """Make a persona the one that commands use. With no NAME, use none."""
    personas.use_persona(open_profile(persona=None), name)
    say(f"Using {name or 'no persona'}.")


@persona.command()
@click.argument("name")
@profile_option
def archive(name: str) -> None:
    """Put a persona out of use. Its SOUL.md is kept."""
    personas.archive_persona(open_profile(persona=None), name)
    say(f"Archived {name}.")


@persona.command()
@click.argument("name")
@profile_option
def restore(name: str) -> None:
    """Bring an archived persona back."""
    personas.restore_persona(open_profile(persona=None), name)
    say(f"Restored {name}.")
