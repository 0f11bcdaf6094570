"""What an agent may do with memory. It gets less than a person, and nothing during a freeze."""

from typing import NamedTuple

from citemem.actions.opening import OpenProfile
from citemem.actions.refresh import refresh
from citemem.documents import paths
from citemem.documents.contents import contents_of
from citemem.errors import FrozenError, NotFoundError
from citemem.gate.proposal import Verdict

FROZEN = "Memory is frozen for repair: nothing is saved or recalled. Answer without memory."


class Caller(NamedTuple):
    """Who is calling. With `records_turns`, a write is checked against the session's turns."""

    ws: OpenProfile
    host: str | None = None
    session: str | None = None
    records_turns: bool = False


def refuse_if_frozen(ws: OpenProfile) -> None:
    """A freeze ends an agent's reading too. A person still reads, to find what needs repair."""
    if ws.frozen:
        raise FrozenError(FROZEN)


def write(
    caller: Caller,
    action: str,
    *,
    text: str | None = None,
    old: str | None = None,
    target: str | None = None,
) -> Verdict:
    """Put an agent's `add`, `replace` or `remove` to the gate."""
    from citemem.learn.tool import agent_write
    from citemem.recall.language import judging_by_its_languages

    with judging_by_its_languages(caller.ws):
        return agent_write(
            caller.ws,
            action,
            text=text,
            old=old,
            target=target,
            session=caller.session,
            host=caller.host,
            records_turns=caller.records_turns,
        )


def list_files(ws: OpenProfile) -> list[str]:
    """Return the paths that an agent may read: this project's and persona's files, and skills."""
    refuse_if_frozen(ws)
    refresh(ws)
    with contents_of(ws) as contents:
        skills = filter(paths.is_skill, contents.paths())
        return [*filter(contents.holds, paths.in_scope(ws)), *skills]


def read_file(ws: OpenProfile, path: str) -> str:
    """Read from the ledger, because a file on disk may have lines that must stay out of prompts."""
    if path not in list_files(ws):
        raise NotFoundError(f"There is no resource {path!r:.200}. List the resources.")
    with contents_of(ws) as contents:
        return contents.text(path)
