"""Listing, creating and choosing profiles."""

from pathlib import Path

from citemem.actions.opening import OpenProfile
from citemem.config import Config, check_name
from citemem.documents.sync import sync
from citemem.errors import ConflictError
from citemem.store import connect
from citemem.store.settings import save_setting


def list_profiles(home: Path) -> list[str]:
    return connect.profile_names(home, Config(home))


def require_profile(home: Path, name: str | None) -> str:
    """Return the name, or the usual profile's for None. An unknown one is refused with a hint."""
    config = Config(home, name)
    connect.require_profile(home, config, check_name("profile", config.profile))
    return config.profile


def creation_notice(home: Path, name: str | None) -> str | None:
    """Return what to tell the user if opening this profile creates it, as after a typo."""
    config = Config(home, name)
    name = check_name("profile", config.profile)
    if connect.is_known(home, config, name):
        return None
    nearest = connect.nearest_profile(home, config, name)
    hint = f" If you meant {nearest!r}, run `citemem profile delete {name}`." if nearest else ""
    return f"Created the profile {name!r}.{hint}"


def create_profile(home: Path, name: str) -> None:
    if name in list_profiles(home):
        raise ConflictError(f"The profile {name!r} exists. Use it with --profile {name}.")
    with OpenProfile(home, profile=name) as ws:
        sync(ws)


def use_profile(home: Path, name: str) -> None:
    """Make a profile the one that is used when none is named."""
    save_setting(home, "profile", require_profile(home, name))
