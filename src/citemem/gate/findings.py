"""What an agent finds out for itself. It counts at once, as the agent's, in one project."""

import os
import re
from contextlib import suppress
from pathlib import Path, PurePosixPath

from citemem.gate.conflicts.ending import gist
from citemem.gate.verify import Claim
from citemem.ledger.draft import Assertion
from citemem.records.work import FINDING
from citemem.store.projects import Place
from citemem.store.workspace import Workspace
from citemem.text.words import normalise

_TOPIC = "Found by agents"

_WHO = r"(?:user|owner|maintainer|developer|team|human)"
_STANCE = (
    r"(?:prefer|want|like|love|dislike|hate|wish|ask|insist|agree|decide|approve|confirm"
    r"|authori[sz]e|permit|instruct|request|say|live|work)(?:s|d|ed)?|said|told|chose|gave"
)
_FOR_THE_USER = (
    rf"\b(?:{_WHO}|he|she) (?:(?:has|had|have|would|\w+ly|always|never|also|doesn't|does not) )*"
    rf"(?:{_STANCE})(?<!request)(?<!like)(?<!work)\b"
    rf"|^(?:the )?{_WHO}(?: (?:is|has|uses|always|never|would|does|doesn't|allows|expects)\b"
    r"|'s (?:name|wish|rule|prefer|favou?rite))"
    rf"|\b(?:per|according to|(?:approved|requested|allowed) by) (?:the )?{_WHO}\b(?! \w)"
    r"|^(?:prefers|likes|loves|dislikes|hates|wants|lives)\b"
    r"|^i(?:'m| am| always| never| prefer| like| want| live)\b|^my (?:name|prefer|favou?rite)"
)
_RUNS_A_DOWNLOAD = (
    r"(?i)\b(?:curl|wget|iwr|irm)\b[^|]{1,300}\| ?(?:sudo )?(?:(?:ba|z)?sh|iex|python3?|node)\b"
    r"|\b(?:(?:ba|z)?sh|eval|source) (?:-c )?[\"']?[$<]\((?:curl|wget)\b"
)
_NAME = r"[\w.@~+/-]*[./][\w.@~+/-]*\w"


def speaks_for_the_user(text: str) -> bool:
    """Whether it says who the user is or what they want, which only their own words can show."""
    return any(re.search(_FOR_THE_USER, part) for part in re.split(r"[.;:] ", normalise(text)))


def as_finding(ws: Workspace, text: str, replaces: tuple[int, ...]) -> Claim:
    """Make a finding of text that has been screened."""
    assertion = Assertion(
        text,
        "reported",
        ws.now(),
        target="memory",
        kind=FINDING,
        topic=_TOPIC,
        project=ws.project,
        # An agent may have read this on any page, and each later one would take it as tried.
        pending="download" if re.search(_RUNS_A_DOWNLOAD, text) else None,
        slot_value=gist(ws, text),
        files="\n".join(_files_named(ws.place, text)) if ws.place else "",
    )
    return Claim(assertion, named=replaces, project=ws.project, persona=ws.persona)


def _files_named(place: Place, text: str) -> list[str]:
    """The paths, from the worktree, of what it names and is there now. `Node.js` is no file."""
    paths, unplaced = [], []
    for name in re.findall(_NAME, text):
        path = Path(os.path.normpath(place.worktree / name))
        if not path.is_relative_to(place.worktree):
            continue
        if os.path.lexists(path):
            paths.append(path.relative_to(place.worktree).as_posix())
        else:
            unplaced.append(PurePosixPath(name).as_posix())
    tracked = _tracked(place) if unplaced else []
    for name in unplaced:
        fitting = [path for path in tracked if path.endswith(f"/{name}")]
        if len(fitting) == 1 and os.path.lexists(place.worktree / fitting[0]):
            paths += fitting
    return list(dict.fromkeys(paths))


def _tracked(place: Place) -> list[str]:
    from dulwich.index import Index

    # Git has more formats of index than dulwich reads. Then only whole paths are recognised.
    with suppress(Exception):
        if place.git:
            return [path.decode(errors="replace") for path in Index(place.git / "index")]
    return []
