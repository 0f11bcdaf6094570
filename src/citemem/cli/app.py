"""The `citemem` command. Each command's module is imported only when it is run."""

import os
import sys
from importlib import import_module
from typing import Any

import click

from citemem import system
from citemem.cli.group import Group
from citemem.errors import CitememError
from citemem.text.words import printable

# For each section of the help: its commands, each with its `module:function` and its summary.
COMMANDS = {
    "Learn": {
        "learn": ("learning:learn", "Import conversations, Dream, and show what was learned."),
        "import": ("importing:import_", "Import conversations, or another agent's memory."),
        "remember": ("facts:remember", "Write a fact down yourself."),
        "dream": ("dreaming:dream", "Learn from waiting turns; list and trace runs."),
        "review": ("reviewing:review", "Apply, edit or discard what awaits review."),
        "compact": ("learning:compact", "Summarise sessions."),
    },
    "Read": {
        "list": ("facts:list_", "List facts."),
        "why": ("facts:why", "Show who said a fact, when, and in which words."),
        "search": ("recall:search", "Search facts, turns, sessions and summaries."),
        "context": ("recall:context", "Print the block that goes into a prompt."),
        "resume": ("work:resume", "Show this project's latest work, and what is still open."),
        "sessions": ("sessions:sessions", "List conversations."),
        "projects": ("sessions:projects", "List projects."),
        "log": ("history:log", "List changes."),
        "show": ("history:show", "Show a change as a diff."),
        "status": ("status:status", "Show what is waiting, the last Dream and the files."),
        "usage": ("usage:usage", "Show the tokens and money spent."),
        "skills": ("skills:skills", "List or remove the procedures that you taught."),
    },
    "Repair": {
        "edit": ("editing:edit", "Open a memory file in your editor."),
        "correct": ("editing:correct", "Replace a fact."),
        "forget": ("editing:forget", "Forget facts. This can be undone."),
        "move": ("work:move", "Make facts hold in this project alone, or in all."),
        "level": ("editing:level", "Set how important facts are."),
        "sear": ("editing:sear", "Pin facts, so that no model or rollback changes them."),
        "resolve": ("editing:resolve", "Mark an unfinished task as done."),
        "undo": ("undoing:undo", "Take back a change, or what one session taught."),
        "redo": ("undoing:redo", "Take back an undo."),
        "prune": ("prune:prune", "Find stale, duplicate and finished entries."),
        "erase": ("erasing:erase", "Remove text from every file, for good."),
        "clear": ("erasing:clear", "Start over in this project, in global memory, or both."),
        "doctor": ("doctor:doctor", "Freeze, roll back, check and verify."),
    },
    "Use": {
        "connect": ("hosts:connect", "Give an agent this memory."),
        "share": ("work:share", "Write project facts into the repository's AGENTS.md."),
        "serve": ("serving:serve", "Start the dashboard and the HTTP API."),
        "chat": ("chat:chat", "Chat with a model that remembers."),
        "browse": ("chat:browse", "Browse the memory files."),
        "mcp": ("hosts:mcp", "Serve MCP on standard input and output."),
        "hook": ("hosts:hook", "Handle one event from an agent."),
    },
    "Manage": {
        "config": ("settings:config", "Show or change settings."),
        "profile": ("profiles:profile", "List, create, fork or encrypt profiles."),
        "persona": ("settings:persona", "List, create or archive personas."),
        "sender": ("senders:sender", "List who writes through a gateway; say which are you."),
        "sync": ("sync:sync", "Keep this profile in step with your other computers."),
        "export": ("backup:export", "Write a whole profile to a backup."),
        "restore": ("backup:restore", "Bring a profile back from a backup."),
        "reindex": ("recall:reindex", "Bring the search indexes up to date."),
        "token": ("serving:token", "Create, list or revoke API tokens."),
        "worker": ("worker:worker", "Run Dream, compaction and embedding for all profiles."),
    },
}
_START_HERE = [
    ("connect AGENT", "Give an agent, such as claude-code, this memory."),
    ("learn PATH", "Learn from the conversations that you already have."),
    ("list", "See what is remembered."),
    ("why N", "See who said fact N, and in which words."),
    ("correct N TEXT", "Put fact N right."),
]
_PLACES = {name: entry[0] for section in COMMANDS.values() for name, entry in section.items()}


class _App(Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_PLACES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _PLACES:
            return None
        module, _, name = _PLACES[cmd_name].partition(":")
        command: click.Command = getattr(import_module(f"citemem.cli.{module}"), name)
        return command

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Start here"):
            formatter.write_dl(_START_HERE)
        self.format_commands(ctx, formatter)
        click.Command.format_options(self, ctx, formatter)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for title, section in COMMANDS.items():
            with formatter.section(title):
                formatter.write_dl([(name.ljust(8), entry[1]) for name, entry in section.items()])

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except CitememError as error:
            raise click.ClickException(printable(str(error))) from None
        except OSError as error:
            if system.is_broken_pipe(error):
                os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
                ctx.exit(0)
            problem = f"{error}. Check the path, its permissions and the room on the disk."
            raise click.ClickException(printable(problem)) from None


@click.group(cls=_App, context_settings={"help_option_names": ["-h", "--help"]})
@click.option("--profile", metavar="NAME", help="The profile to use. Commands take this too.")
@click.version_option(package_name="citemem")
@click.pass_context
def app(ctx: click.Context, profile: str | None) -> None:
    """Long-term memory for AI agents that you can read, check, correct and undo."""
    ctx.meta["profile"] = profile
