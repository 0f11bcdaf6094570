"""Whether each host is connected, and whether its turns really arrive."""

import re
from datetime import datetime
from typing import NamedTuple

from citemem.actions.hook_log import Fault, last_faults
from citemem.actions.host_events import last_delivery
from citemem.actions.opening import OpenProfile
from citemem.config import read_config_text
from citemem.errors import InputError
from citemem.hosts.catalog import EVENTS, HOSTS, main_file
from citemem.text.times import stamp

_OUR_ENTRY = r"""citemem['"]? hook |"citemem"\s*:|provider['"]?:\s*['"]?citemem"""


class Delivery(NamedTuple):
    """`last_turn` is when the host itself last sent one: an import does not count."""

    host: str
    connected: bool
    last_turn: datetime | None
    last_fault: Fault | None

    @property
    def summary(self) -> str:
        """One line for a person. A fault is left out if a turn has come since."""
        if self.host not in EVENTS:
            return "connected (tools only: it sends no turns)"
        state = "connected" if self.connected else "not in its user settings"
        turns = f"last turn {stamp(self.last_turn)}" if self.last_turn else "no turn has come yet"
        fault = self.last_fault
        if fault and not (self.last_turn and self.last_turn > fault.at):
            return f"{state}, {turns}; fault at {stamp(fault.at)}: {fault.message}"
        untrusted = self.host == "codex" and not self.last_turn
        return f"{state}, {turns}" + (" (trust its hooks with /hooks)" if untrusted else "")


def deliveries(ws: OpenProfile) -> list[Delivery]:
    """The hosts that are connected, or have sent a turn, or have failed to."""
    faults = last_faults(ws.home, ws.profile)
    every = [
        Delivery(host, _is_connected(host), last_delivery(ws, host), faults.get(host))
        for host in HOSTS
    ]
    return [each for each in every if each.connected or each.last_turn or each.last_fault]


def _is_connected(host: str) -> bool:
    try:
        return bool(re.search(_OUR_ENTRY, read_config_text(main_file(host))))
    except InputError:
        return False
