"""Reading and changing settings, for the whole home or for one profile."""

from contextlib import suppress
from pathlib import Path

from citemem.config import Config, check_name
from citemem.errors import StoreError
from citemem.models.endpoint import find_endpoint, find_host_program
from citemem.store.connect import is_known, is_shared
from citemem.store.settings import save_profile_setting, save_setting
from citemem.store.workspace import Workspace

_MODELS = ("model", "dream.model", "compaction.model", "chat.model")


def read_settings(home: Path, profile: str | None) -> Config:
    """Return the settings in force, even if a wrong one keeps the store from opening."""
    config = Config(home, profile)
    # A shared store keeps the profile's own settings.
    with suppress(StoreError):
        if is_shared(config) and is_known(home, config, check_name("profile", config.profile)):
            with Workspace(home, profile=profile) as ws:
                return ws.config
    return config


def set_for_home(home: Path, key: str, value: object) -> None:
    """Save a setting for every profile. None removes it."""
    _check(key, value)
    save_setting(home, key, value)


def set_for_profile(ws: Workspace, key: str, value: object) -> None:
    """Save a setting for this profile alone, with effect at once. None removes it."""
    _check(key, value)
    save_profile_setting(ws, key, value)


def _check(key: str, value: object) -> None:
    if isinstance(value, str) and value:
        if key in ("profile", "persona"):
            check_name(key, value)
        names_model = key in _MODELS and value.strip().lower() not in ("", "none")
        if names_model and (key == "chat.model" or not find_host_program(value)):
            find_endpoint(value, "")
