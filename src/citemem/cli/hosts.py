"""Commands for agents: connect, mcp and hook."""

import os
from pathlib import Path

import click

from citemem.actions.switches import Switches, project_folder
from citemem.cli.common import (
    Callback,
    chosen_profile,
    json_option,
    open_profile,
    persona_option,
    profile_option,
)
from citemem.cli.output import bold, say, show, show_diff, show_json
from citemem.hosts.catalog import EVENTS, HOSTS


def switch_options(command: Callback) -> Callback:
    """Add the off switches. They are separate flags, so that --no-memory wins in any order."""
    for flag, help in (
        ("--temporary", "Read nothing and write nothing, whatever else is set."),
        ("--no-memory", "Switch memory off. This beats everything."),
        ("--memory", "Switch memory on, over CITEMEM_MEMORY and the setting."),
    ):
        command = click.option(flag, is_flag=True, help=help)(command)
    return command


_plugin_option = click.option(
    "--plugin", is_flag=True, help="For Claude Code's plug-in: do nothing if `connect` was run too."
)


def _chosen_persona() -> str | None:
    name: str | None = click.get_current_context().meta.get("persona")
    return name


@click.command()
@click.argument("host", type=click.Choice(HOSTS, case_sensitive=False))
@click.option("--remove", is_flag=True, help="Take citemem out of the host's settings.")
@click.option("--dry-run", is_flag=True, help="Show the change, and make none.")
@profile_option
@persona_option
@json_option
def connect(host: str, remove: bool, dry_run: bool, as_json: bool) -> None:
    """Give an agent this memory, in every project.

    The change is shown, and merged into the agent's own settings. It is safe to repeat.
    """
    from citemem.actions.host_files import apply
    from citemem.hosts.connect.launch import this_launch
    from citemem.hosts.connect.plans import plan_for

    plan = plan_for(host, None if remove else this_launch(chosen_profile(), _chosen_persona()))
    if not (remove or dry_run):
        # Open the profile now, so that a bad name or home fails here and not inside the host.
        open_profile(project=None)
    if not dry_run:
        apply(plan.edits)
    if as_json:
        files = [{"path": e.path, "action": e.action, "diff": e.diff} for e in plan.edits]
        show_json({"host": host, "dry_run": dry_run, "files": files, "note": plan.note})
        return
    for edit in plan.edits:
        show(edit.action, bold(edit.path))
        show_diff(edit.diff)
    say(_outcome(host, changed=bool(plan.edits), remove=remove, dry_run=dry_run))
    if plan.note:
        say(plan.note)
    if plan.edits and not (remove or dry_run):
        say("To start from what your agents already know, run `citemem import`.")


def _outcome(host: str, *, changed: bool, remove: bool, dry_run: bool) -> str:
    if not changed:
        return f"{host} is {'not' if remove else 'already'} connected. Nothing was changed."
    if dry_run:
        return "That was a dry run. Nothing was changed."
    if remove:
        return f"Disconnected {host}. Your memory is kept."
    return f"Connected {host}. Restart it; `citemem status` shows what arrives."


@click.command()
@click.option("--host", type=click.Choice(HOSTS), help="The agent that is calling.")
@click.option("--project", metavar="FOLDER", help="The project, if not the working directory.")
@_plugin_option
@switch_options
@profile_option
@persona_option
def mcp(
    host: str | None,
    project: str | None,
    plugin: bool,
    memory: bool,
    no_memory: bool,
    temporary: bool,
) -> None:
    """Serve MCP on standard input and output. An agent starts this; `connect` sets that up."""
    from citemem.actions.lazy_profile import LazyProfile
    from citemem.hosts.claude_plugin import is_connected_directly
    from citemem.hosts.connect.plans import refuse_mcp_for_nanobots_channels
    from citemem.hosts.mcp_server import serve_nothing, serve_stdio

    if plugin and is_connected_directly():
        serve_nothing()
        return
    if host == "nanobot":
        refuse_mcp_for_nanobots_channels()
    profile = LazyProfile(
        profile=chosen_profile(),
        project=_served_project(host, project),
        persona=_chosen_persona(),
        switches=Switches(memory, no_memory, temporary),
        host=host,
    )
    with profile:
        serve_stdio(profile)


def _served_project(host: str | None, given: str | None) -> Path | None:
    # nanobot's working directory says nothing about its chats. An editor with no folder open
    # leaves its variable as it stands.
    if given is not None or host == "nanobot":
        return None if "${" in (given or "") else project_folder(given)
    started_in = os.environ.get("CLAUDE_PROJECT_DIR") if host in (None, "claude-code") else None
    return project_folder(started_in or Path.cwd())


class _Hook(click.Command):
    """Click only prints the help. Its usage errors exit with 2, which erases a user's prompt."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        from citemem.hosts.hook import main

        if not {"-h", "--help"}.intersection(args):
            main([f"--profile={name}", *args] if (name := ctx.meta.get("profile")) else args)
            ctx.exit(0)
        return super().parse_args(ctx, args)


@click.command(cls=_Hook)
@click.argument("host", type=click.Choice(list(EVENTS)))
@click.option("--home", metavar="FOLDER", help="The home to use, in place of CITEMEM_HOME.")
@_plugin_option
@switch_options
@profile_option
@persona_option
def hook(host: str, **switches: bool) -> None:
    """Handle one event, read as JSON from standard input. It always exits with 0.

    An agent runs this; `connect` sets that up. Faults go to hooks.log in the home.
    """
