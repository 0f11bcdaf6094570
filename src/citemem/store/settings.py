"""Saving settings: in `config.toml`, or in the database where many servers share a profile."""

import json
from pathlib import Path
from typing import Any

from citemem.config import convert, read_config_text, read_toml, setting_for
from citemem.errors import InputError
from citemem.store.connect import make_folder
from citemem.store.filelock import file_lock
from citemem.store.files import write_atomically
from citemem.store.workspace import Workspace

_FOR_THE_HOME = ("profile", "database_url")
# These are this home's choice, and are read before the database is opened.
_ALWAYS_IN_THE_FILE = ("persona", "gateway.owners")


def save_setting(home: Path, key: str, value: Any, *, profile: str | None = None) -> None:
    """Write one setting, keeping the file's comments and layout. None removes it."""
    import tomlkit

    value = None if value is None else _checked(key, value, profile)
    file = home / "config.toml"
    make_folder(home, home / "profiles")
    with file_lock(home / ".config.lock", 10):
        read_toml(file)
        document = tomlkit.parse(read_config_text(file))
        *sections, name = (["profiles", profile] if profile else []) + key.split(".")
        table: Any = document
        for section in sections:
            table = table.setdefault(section, tomlkit.table(is_super_table=section == "profiles"))
        if value is not None:
            table[name] = value
        elif name in table:
            del table[name]
        else:
            setting_for(key)
            return
        write_atomically(file, tomlkit.dumps(document).encode())


def remove_profile_settings(home: Path, profile: str) -> None:
    """Take a profile's whole section out of the file, name and all."""
    file = home / "config.toml"
    if profile not in read_toml(file).get("profiles", {}):
        return
    import tomlkit

    with file_lock(home / ".config.lock", 10):
        document: Any = tomlkit.parse(read_config_text(file))
        document["profiles"].pop(profile, None)
        write_atomically(file, tomlkit.dumps(document).encode())


def save_profile_setting(ws: Workspace, key: str, value: Any) -> None:
    """Set something for this profile alone, with effect at once. None removes it."""
    setting_for(key)
    value = None if value is None else _checked(key, value, ws.profile)
    if ws.config["database_url"] and key not in _ALWAYS_IN_THE_FILE:
        with ws.db.transaction():
            saved = json.loads(ws.db.mark("settings") or "{}") | {key: value}
            kept = {name: item for name, item in saved.items() if item is not None}
            ws.db.set_mark("settings", json.dumps(kept))
    else:
        save_setting(ws.home, key, value, profile=ws.profile)
    ws.config.own.pop(key, None)
    if value is not None:
        ws.config.own[key] = value


def _checked(key: str, value: Any, profile: str | None) -> Any:
    if profile and key in _FOR_THE_HOME:
        raise InputError(f"{key} holds for the whole home. Set it without --profile.")
    return convert(key, value, "the new value")
