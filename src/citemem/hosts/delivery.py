"""Whether each host is connected, and whether its turns really arrive."""

import re
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from citemem.actions.hook_log import Fault, last_faults
from citemem.actions.host_events import last_delivery
from citemem.actions.opening import OpenProfile
from citemem.config import read_config_text
from citemem.errors import InputError
from citemem.host_folders import host_folder, main_file
from citemem.hosts.catalog import HOSTS
from citemem.hosts.obstacles import obstacle
from citemem.text.times import stamp

_OUR_ENTRY = r"""(?x) citemem['"]?\ hook\  | "citemem"\s*: | (?:provider|id)['"]?:\s*['"]?citemem
    | "citemem@[^"]+"\s*:\s*true"""


class Delivery(NamedTuple):
    """`last_turn` is when the host itself last sent one: an import does not count.

    `obstacle` is why the host, although connected, will not run our hooks in this folder.
    """

    host: str
    connected: bool
    last_turn: datetime | None
    last_fault: Fault | None
    obstacle: str | None

    @property
    def summary(self) -> str:
        """One line for a person. A fault is left out if a turn has come since."""
        state = "connected" if self.connected else "not in its user settings"
        turns = f"last turn {stamp(self.last_turn)}" if self.last_turn else "no turn has come yet"
        if self.obstacle:
            return f"{state}, {turns}; it will not run citemem here: {self.obstacle}"
        fault = self.last_fault
        if fault and not (self.last_turn and self.last_turn > fault.at):
            return f"{state}, {turns}; fault at {stamp(fault.at)}: {fault.message}"
        return f"{state}, {turns}"


def deliveries(ws: OpenProfile) -> list[Delivery]:
    """The hosts that are connected, or have sent a turn, or have failed to."""
    faults = last_faults(ws.home, ws.profile)
    every = []
    for host in HOSTS:
        connected = _is_connected(host)
        stopped = obstacle(host, Path.cwd()) if connected else None
        every.append(Delivery(host, connected, last_delivery(ws, host), faults.get(host), stopped))
    return [each for each in every if each.connected or each.last_turn or each.last_fault]


def _is_connected(host: str) -> bool:
    files = [main_file(host), *([host_folder(host) / "mcp.json"] if host == "cursor" else [])]
    try:
        return any(re.search(_OUR_ENTRY, read_config_text(file)) for file in files)
    except InputError:
        return False
