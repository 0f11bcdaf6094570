"""Every method of the library and every command, for a store that is in trouble."""

import os
import traceback
from datetime import UTC, datetime

from click.testing import CliRunner
from faults.life import saying, transcript

from citemem import CitememError, Memory
from citemem.cli.app import app

NOT_RUN = {"serve", "chat", "browse", "mcp", "connect", "hook"}
"""These run until they are stopped, or belong to a host. Their own tests cover their faults."""

COMMANDS = """
list --quotes; why 1; search oolong; context oolong; log; show; status; usage; skills; review;
sessions; projects; sender; resume; sync; move 1 --to global; share 1 --yes;
dream list; dream trace 1; profile; persona; config; token list; doctor check-facts; prune;
export backup.jsonl --force; doctor verify; reindex --all; import new.jsonl; learn new.jsonl;
remember Rust; dream; compact chat; edit user; correct 1 Peanuts; level 2 vivid; sear 3;
resolve 2; forget 2; undo; redo; config set dream.hours 3; persona create Ada; token create;
worker --once; doctor reinterpret 1; doctor freeze; doctor rollback --to 1h --yes;
doctor unfreeze; restore backup.jsonl --profile copy; erase 4 --yes; erase --resume;
profile create other; clear --global --yes; profile fork --yes; doctor freeze;
doctor delete-all --yes
"""

CALLS = {
    "turns": (),
    "facts": (),
    "log": (),
    "get": (1,),
    "history": (1,),
    "diff": ("fff",),
    "export": ("library.jsonl",),
    "restore": ("library.jsonl",),
    "verify": (),
    "set_level": (1, "vivid"),
    "approve": (1,),
    "discard": (1,),
    "search": ("oolong",),
    "context": ("oolong",),
    "path": ("USER.md",),
    "record": ("chat", "user", saying(50)),
    "import_path": ("new.jsonl",),
    "dream": (),
    "compact": ("chat",),
    "remember": (saying(51),),
    "correct": (1, saying(52)),
    "forget": (2,),
    "undo": ("0",),
    "freeze": (),
    "rollback": (datetime(2020, 1, 1, tzinfo=UTC),),
    "unfreeze": (),
    "preview_erase": (3,),
    "erase": (3,),
    "add": (saying(54),),
}


def commands():
    return [command.split() for command in COMMANDS.split(";")]


def prepare(folder):
    transcript(folder / "new.jsonl", [("new", saying(53))])


def run_commands(chosen=None):
    """Gives the error of each command that fails. A traceback fails the test."""
    os.environ["VISUAL"] = "true"
    errors = {}
    for words in chosen or commands():
        result = CliRunner().invoke(app, words)
        if not isinstance(result.exception, SystemExit | None):
            raise AssertionError(
                f"{words}: {''.join(traceback.format_exception(*result.exc_info))}"
            )
        assert result.exit_code != 2, result.output
        if result.exit_code:
            errors[" ".join(words)] = result.output
    return errors


def call_library(home):
    """Gives the error of each call that fails. Any other than a CitememError fails the test."""
    errors = {}
    for name, arguments in CALLS.items():
        try:
            with Memory(home) as memory:
                getattr(memory, name)(*arguments, **({"session": "chat"} if name == "add" else {}))
        except CitememError as error:
            errors[name] = str(error)
    return errors
