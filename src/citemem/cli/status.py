"""`citemem status`."""

import click

from citemem.actions import sync as syncing
from citemem.actions.documents import list_documents
from citemem.actions.opening import OpenProfile
from citemem.actions.status import Status, take_erasure_warning
from citemem.actions.status import status as read_status
from citemem.cli.common import json_option, with_profile
from citemem.cli.dreaming import outcome_of
from citemem.cli.output import bold, reader, say, show, show_json, show_table, styled
from citemem.cli.sync import show_state
from citemem.hosts.delivery import deliveries
from citemem.text.times import stamp
from citemem.text.words import counted


@click.command()
@json_option
@with_profile
def status(ws: OpenProfile, as_json: bool) -> None:
    """Show what is waiting, how the last Dream went, the files, the hosts and the computers."""
    state, hosts = read_status(ws), deliveries(ws)
    files = [file for file in list_documents(ws) if "sessions" not in file.path.split("/")]
    shared = syncing.state(ws)
    if as_json:
        show_json(state._asdict() | {"files": files, "hosts": hosts, "sync": shared})
        return
    show_table(_summary_rows(ws, state))
    for warning in filter(None, [*_warnings(state), take_erasure_warning(ws)]):
        show(styled(warning, "yellow"))
    say()
    show_table([(file.path, f"{file.tokens:,}") for file in files], ("File", "Tokens"))
    if hosts:
        show(bold("\nHosts"))
        show_table([(host.host, host.summary) for host in hosts])
    if shared:
        show(bold("\nSync"))
        show_state(shared)


def _summary_rows(ws: OpenProfile, state: Status) -> list[tuple[str, str]]:
    run = state.last_run
    turns = counted(state.waiting + state.spooled, "turn")
    waiting = f"{turns} for Dream, {state.pending:,} for review"
    rows = {
        "Profile": f"{state.profile} ({ws.folder})" if ws.files else state.profile,
        "Project": state.project,
        "Persona": state.persona,
        "Stored": f"{counted(state.facts, 'fact')}; {counted(state.turns, 'turn')} "
        f"in {counted(state.sessions, 'session')}",
        "Waiting": waiting,
        "Dream model": reader(state.proposer),
        "Last Dream": f"{stamp(run.started)}, {run.status}; {outcome_of(run)}" if run else "never",
    }
    return [(name, value) for name, value in rows.items() if value]


def _warnings(state: Status) -> list[str]:
    run = state.last_run
    warnings = {
        f"The last Dream stopped: {run and run.error}": run and run.error,
        f"{counted(len(state.set_aside), 'turn')} set aside. "
        "`citemem dream --retry` tries again.": state.set_aside,
        "Frozen. `citemem doctor unfreeze` ends that.": state.frozen,
        "Memory is switched off for agents (memory.enabled).": not state.memory_enabled,
        "Dream is switched off (dream.enabled).": not state.dream_enabled,
        "An erasure is unfinished. `citemem erase --resume` says why.": state.erasing,
    }
    return [warning for warning, applies in warnings.items() if applies]
