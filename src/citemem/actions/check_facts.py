"""Checking each active fact against the turns that it cites."""

from citemem.repair import check_facts as checking
from citemem.store.workspace import Workspace


def check_facts(ws: Workspace) -> checking.FactCheck:
    return checking.check_facts(ws)
