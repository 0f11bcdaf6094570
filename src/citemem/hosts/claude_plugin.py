"""Keeping Claude Code's plug-in out of the way where `connect` has been run too."""

import re

from citemem.config import read_config_text
from citemem.errors import InputError
from citemem.host_folders import main_file


def is_connected_directly() -> bool:
    """Whether the user's settings run our hook themselves. They name the profile, so they win."""
    try:
        settings = read_config_text(main_file("claude-code"))
    except InputError:
        return False
    return bool(re.search(r'"command"\s*:\s*"(?:[^"\\]|\\.)*? hook claude-code', settings))
