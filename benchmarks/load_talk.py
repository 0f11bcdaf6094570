"""Made-up talk for the load test. Every turn names its profile, so that a stray one shows."""

import random
from datetime import timedelta
from pathlib import Path

from citemem.store.workspace import Workspace
from citemem.text.times import utc_now
from citemem.transcript.align import Aligner
from citemem.transcript.sessions import Session
from citemem.transcript.turns import Incoming

TAG = "owner[0-9]{4}"

_SESSION_TURNS = 50
_THINGS = """bicycle garden invoice ferry violin recipe printer passport kettle library parcel
    mortgage telescope aquarium spreadsheet ladder concert dentist router orchard""".split()  # noqa: SIM905
_PLACES = "Lisbon Izmir Osaka Quito Tartu Accra Perth Cork Lyon Pune".split()  # noqa: SIM905


def profile_name(number: int) -> str:
    return f"owner{number:04}"


def question(chance: random.Random) -> str:
    return f"What about the {chance.choice(_THINGS)} in {chance.choice(_PLACES)}?"


def message(profile: str, number: int, chance: random.Random) -> tuple[str, str]:
    """A role and a text. A quarter are the user's, and one in forty states something lasting."""
    thing, other, place = *chance.sample(_THINGS, 2), chance.choice(_PLACES)
    if number % 4 == 2:
        return "tool", f"Found 3 results for {profile}: {thing}, {other}, {place}."
    if number % 2:
        return "assistant", f"For {profile}, the {thing} in {place} comes before the {other}."
    if number % 40 == 0:
        return "user", f"I always keep my {thing} at the {profile} depot in {place}."
    return "user", f"Can {profile} get the {thing} or the {other} in {place}?"


def fill(home: Path, profile: str, turns: int) -> None:
    """A profile's history, stored as an import stores it: a session to a transaction."""
    chance, start = random.Random(profile), utc_now() - timedelta(days=30)
    with Workspace(home, profile=profile, files=False) as ws:
        for first in range(0, turns, _SESSION_TURNS):
            Aligner(ws, Session(f"past{first}")).add(
                Incoming(*message(profile, n, chance), start + timedelta(minutes=n), f"past{n}")
                for n in range(first, min(first + _SESSION_TURNS, turns))
            )
