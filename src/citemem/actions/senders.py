"""Listing who writes through a chat gateway, and saying which of them are the owner."""

from citemem.store import senders
from citemem.store.connect import profile_exists
from citemem.store.workspace import Workspace


def list_senders(ws: Workspace) -> list[senders.Sender]:
    return senders.list_senders(ws)


def claim(ws: Workspace, typed: str) -> tuple[str, str | None]:
    """Give a sender the owner's memory. Return the sender, and the profile they had, if any."""
    sender = senders.claim(ws, typed)
    earlier = senders.own_profile(ws.profile, sender)
    return sender, earlier if profile_exists(ws.home, ws.config, earlier) else None


def release(ws: Workspace, typed: str) -> str:
    """Send a claimed sender back to a profile of their own, and return the sender."""
    return senders.release(ws, typed)
