"""`citemem status`."""

import click

from citemem.actions.status import Status
from citemem.actions.status import status as read_status
from citemem.cli.common import json_option, with_workspace
from citemem.cli.dreaming import outcome_of
from citemem.cli.output import bold, counted, say, show, show_json, show_table, styled
from citemem.documents.library import list_documents
from citemem.documents.sync import sync
from citemem.erase.job import unfinished
from citemem.erase.resuming import take_warning
from citemem.hosts.delivery import deliveries
from citemem.store.workspace import Workspace
from citemem.text.times import stamp
from citemem.transcript import spool


@click.command()
@json_option
@with_workspace
def status(ws: Workspace, as_json: bool) -> None:
    """Show what is waiting, the last Dream and its result, the files' sizes, and the hosts."""
    sync(ws)
    state, hosts = read_status(ws), deliveries(ws)
    files = [file for file in list_documents(ws) if "sessions" not in file.path.split("/")]
    spooled, erasing = len(spool.waiting(ws.folder)), unfinished(ws.db)
    if as_json:
        rest = {"spooled": spooled, "erasing": erasing, "files": files, "hosts": hosts}
        show_json(state._asdict() | rest)
        return
    show_table(_facts_of(ws, state, spooled))
    for warning in filter(None, [*_warnings(state, erasing), take_warning(ws)]):
        show(styled(warning, "yellow"))
    say()
    show_table([(file.path, f"{file.tokens:,}") for file in files], ("File", "Tokens"))
    if hosts:
        show(bold("\nHosts"))
        show_table([(host.host, host.summary) for host in hosts])


def _facts_of(ws: Workspace, state: Status, spooled: int) -> list[tuple[str, str]]:
    run = state.last_run
    waiting = f"{counted(state.waiting + spooled, 'turn')} for Dream, {state.pending:,} for review"
    rows = {
        "Profile": f"{state.profile} ({ws.folder})" if ws.files else state.profile,
        "Project": state.project,
        "Persona": state.persona,
        "Stored": f"{counted(state.facts, 'fact')}; {counted(state.turns, 'turn')} "
        f"in {counted(state.sessions, 'session')}",
        "Waiting": waiting,
        "Proposer": state.proposer,
        "Last Dream": f"{stamp(run.started)}, {run.status}; {outcome_of(run)}" if run else "never",
    }
    return [(name, value) for name, value in rows.items() if value]


def _warnings(state: Status, erasing: bool) -> list[str]:
    run = state.last_run
    warnings = {
        f"The last Dream stopped: {run and run.error}": run and run.error,
        f"{counted(len(state.set_aside), 'turn')} set aside. "
        "`citemem dream --retry` tries again.": state.set_aside,
        "Frozen. `citemem doctor unfreeze` ends that.": state.frozen,
        "Memory is switched off for agents (memory.enabled).": not state.memory_enabled,
        "Dream is switched off (dream.enabled).": not state.dream_enabled,
        "An erasure is unfinished. `citemem erase --resume` says why.": erasing,
    }
    return [warning for warning, applies in warnings.items() if applies]
