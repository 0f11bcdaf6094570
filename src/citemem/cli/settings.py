"""`citemem config` and `persona`."""

import json
import re
from contextlib import suppress
from typing import Any

import click

from citemem.cli.common import chosen_profile, json_option, open_workspace, profile_option
from citemem.cli.output import dim, say, show, show_json, show_table
from citemem.config import SETTINGS, Config, check_name, find_home, variable_for
from citemem.errors import NotFoundError, StoreError
from citemem.models.endpoint import find_endpoint
from citemem.store import personas
from citemem.store.settings import save_profile_setting, save_setting

_MODELS = ("model", "dream.model", "compaction.model", "chat.model")


def _config() -> Config:
    """Without opening the store if it can be helped, so that a wrong setting can be put right."""
    config = Config(find_home(), chosen_profile())
    if config["database_url"]:
        # A profile's own settings are in the database.
        with suppress(StoreError, NotFoundError):
            return open_workspace(persona=None).config
    return config


def _shown(value: Any) -> Any:
    if isinstance(value, str):
        return re.sub(r"(://[^/:@]*:)[^@]*(?=@)|(password=)[^\s&]+", r"\1\2***", value)
    return value


def _typed(value: Any) -> str:
    return _shown(value) if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


@click.group(invoke_without_command=True)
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
        show_json({key: {"value": _shown(v), "source": where} for key, (v, where) in found.items()})
    else:
        rows = [(key, _typed(v), where, SETTINGS[key].help) for key, (v, where) in found.items()]
        show_table(rows, ("Setting", "Value", "From", "Meaning"))


@config.command()
@click.argument("key")
@json_option
@profile_option
def get(key: str, as_json: bool) -> None:
    """Print one setting's value."""
    value = _config()[key.lower()]
    if as_json:
        show_json(_shown(value))
    else:
        say(_typed(value))


@config.command("set")
@click.argument("key")
@click.argument("value")
@profile_option
def set_(key: str, value: str) -> None:
    """Save a setting: for one profile with --profile, otherwise for all."""
    if key.lower() in ("profile", "persona") and value:
        check_name(key.lower(), value)
    if key.lower() in _MODELS and value.strip().lower() not in ("", "none"):
        find_endpoint(value, "")
    _save(key.lower(), value)


@config.command()
@click.argument("key")
@profile_option
def unset(key: str) -> None:
    """Remove a saved setting."""
    _save(key.lower(), None)


def _save(key: str, value: str | None) -> None:
    if chosen_profile():
        save_profile_setting(open_workspace(persona=None), key, value)
    else:
        save_setting(find_home(), key, value)
    if key in SETTINGS:
        now, source = _config().lookup(key)
        say(f"{key} = {_typed(now)}")
        if source == variable_for(key) or (source == "profile" and not chosen_profile()):
            where = "the profile's own setting" if source == "profile" else source
            show(dim(f"That value comes from {where}, which overrides what was saved."), err=True)


@click.group(invoke_without_command=True)
@json_option
@profile_option
@click.pass_context
def persona(ctx: click.Context, as_json: bool) -> None:
    """List personas. Each has its own SOUL.md, and shares the profile's memory."""
    if ctx.invoked_subcommand:
        return
    ws = open_workspace(persona=None)
    found = [
        {"name": name, "archived": archived, "current": name == ws.config["persona"]}
        for name, archived in personas.personas(ws.db).items()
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
    from citemem.documents.paths import persona_soul
    from citemem.documents.sync import sync

    ws = open_workspace(persona=name)
    with ws.writing():
        personas.add_persona(ws.db, name)
    sync(ws)
    say(ws.folder / persona_soul(name) if ws.files else f"Created {name}.")


@persona.command()
@click.argument("name", required=False)
@profile_option
def use(name: str | None) -> None:
    """Make a persona the one that commands use. With no NAME, use none."""
    ws = open_workspace(persona=name)
    if name and name not in personas.personas(ws.db):
        raise NotFoundError(f"There is no persona {name!r}. Run `citemem persona create {name}`.")
    save_profile_setting(ws, "persona", name)
    say(f"Using {name or 'no persona'}.")


@persona.command()
@click.argument("name")
@profile_option
def archive(name: str) -> None:
    """Put a persona out of use. Its SOUL.md is kept."""
    ws = open_workspace(persona=None)
    personas.set_archived(ws.db, check_name("persona", name), True)
    if ws.config["persona"] == name:
        save_profile_setting(ws, "persona", "")
    say(f"Archived {name}.")


@persona.command()
@click.argument("name")
@profile_option
def restore(name: str) -> None:
    """Bring an archived persona back."""
    personas.set_archived(open_workspace(persona=None).db, check_name("persona", name), False)
    say(f"Restored {name}.")
