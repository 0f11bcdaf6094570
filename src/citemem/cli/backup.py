"""`citemem export` and `restore`."""

from pathlib import Path

import click

from citemem.actions import backup
from citemem.cli.common import json_option, open_profile, profile_option
from citemem.cli.output import dim, say, show, show_json
from citemem.errors import ConflictError, InputError
from citemem.text.words import counted

_FILE = click.Path(dir_okay=False, path_type=Path)


@click.command()
@click.argument("file", type=_FILE, required=False)
@click.option("--force", is_flag=True, help="Overwrite FILE if it exists.")
@json_option
@profile_option
def export(file: Path | None, force: bool, as_json: bool) -> None:
    """Write a whole profile to FILE, even while it is in use. A name ending in .gz is compressed.

    With no FILE, it is named for the profile and the time.
    """
    if str(file) == "-":
        raise InputError("A backup is not written to standard output. Give a file's name.")
    ws = open_profile(project=None, persona=None)
    file = file or Path(f"citemem-{ws.profile}-{ws.clock():%Y%m%d-%H%M%S}.jsonl.gz")
    if file.exists() and not force:
        raise ConflictError(f"{file} exists. Choose another name, or pass --force.")
    contents = backup.export(ws, file)
    if as_json:
        show_json({"path": file, **contents._asdict()})
    else:
        say(f"Wrote {_described(contents)} to {file}.")
    for warning in backup.export_warnings(ws):
        show(dim(warning), err=True)


@click.command()
@click.argument("file", type=_FILE)
@json_option
@profile_option
def restore(file: Path, as_json: bool) -> None:
    """Bring a backup back, into a profile that is new or empty."""
    backup.check_backup(file)
    ws = open_profile(project=None, persona=None)
    contents = backup.restore(ws, file)
    if as_json:
        show_json({"profile": ws.profile, **contents._asdict()})
    else:
        say(f"Restored {_described(contents)} into the profile {ws.profile}.")


def _described(contents: backup.Contents) -> str:
    turns = f"{counted(contents.turns, 'turn')} in {counted(contents.sessions, 'session')}"
    return f"{turns}, and {counted(contents.changes, 'change')}"
