"""What a command does about a profile that does not exist, which is usually a typing mistake."""

import click

from citemem.config import Config, check_name, find_home
from citemem.store.connect import is_known, nearest_profile, require_profile

_CREATING = {
    "remember",
    "learn",
    "import",
    "restore",
    "edit",
    "chat",
    "connect",
    "config set",
    "dream prompt init",
    "persona create",
}


def admit_profile(ctx: click.Context, name: str | None) -> str | None:
    """Refuse it unless the command stores something. Gives what to say once it is created."""
    home, command = find_home(), _command(ctx)
    if command == "profile create":
        return None
    config = Config(home, name)
    name = check_name("profile", config.profile)
    if is_known(home, config, name):
        return None
    if command not in _CREATING or ctx.params.get("dry_run"):
        require_profile(home, config, name)
    nearest = nearest_profile(home, config, name)
    hint = f" If you meant {nearest!r}, run `citemem profile delete {name}`." if nearest else ""
    return f"Created the profile {name!r}.{hint}"


def _command(ctx: click.Context) -> str:
    return f"{_command(ctx.parent)} {ctx.info_name}".strip() if ctx.parent else ""
