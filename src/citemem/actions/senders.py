"""Listing who writes through a chat gateway, and saying which of them are the owner."""

from datetime import datetime
from typing import NamedTuple

from citemem.store import senders
from citemem.store.connect import profile_exists
from citemem.store.workspace import Workspace
from citemem.text.times import maybe_from_micros
from citemem.transcript.sessions import SESSIONS


class Sender(NamedTuple):
    """`profile` is where their words go now."""

    sender: str
    is_owner: bool
    profile: str
    last_turn: datetime | None


def list_senders(ws: Workspace) -> list[Sender]:
    """Those who have written to this profile's gateways, and those named as its owner."""
    owners = ws.config[senders.OWNERS]
    found = {sender: Sender(sender, True, ws.profile, None) for sender in owners}
    for sender, theirs in senders.gateway_profiles(ws):
        last_turn = maybe_from_micros(SESSIONS.largest(theirs.db, "last_at"))
        found.setdefault(sender, Sender(sender, False, theirs.profile, last_turn))
    return sorted(found.values())


def claim(ws: Workspace, typed: str) -> tuple[str, str | None]:
    """Give a sender the owner's memory. Return the sender, and the profile they had, if any."""
    sender = senders.claim(ws, typed)
    earlier = senders.own_profile(ws.profile, sender)
    return sender, earlier if profile_exists(ws.home, ws.config, earlier) else None


def release(ws: Workspace, typed: str) -> str:
    """Send a claimed sender back to a profile of their own, and return the sender."""
    return senders.release(ws, typed)
