"""The manual stays true: its examples run, and it misses no command, setting or page."""

import re
from pathlib import Path

import click
import pytest

from citemem.cli.app import app
from citemem.config import SETTINGS

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
MANUAL = "\n".join(page.read_text(encoding="utf-8") for page in PAGES)


def commands(group=app, prefix=""):
    context = click.Context(group)
    for name in group.list_commands(context):
        command = group.get_command(context, name)
        yield f"{prefix}{name}", command
        if isinstance(command, click.Group):
            yield from commands(command, f"{prefix}{name} ")


@pytest.mark.parametrize("page", ["README.md", "docs/library.md", "docs/from-mem0.md"])
def test_the_python_examples_run(page):
    examples = re.findall(r"```python\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL)
    assert examples
    for example in examples:
        exec(example, {})


@pytest.mark.no_database
def test_every_command_has_help_takes_a_profile_and_is_in_the_manual():
    for name, command in commands():
        flags = [flag for parameter in command.params for flag in parameter.opts]
        assert command.help, name
        assert "--profile" in flags, name
        assert re.search(rf"(citemem |`)({name}|{name.split()[-1]})\b", MANUAL), name


@pytest.mark.no_database
def test_every_setting_is_in_the_manual_with_its_meaning():
    assert [key for key, setting in SETTINGS.items() if setting.help not in MANUAL] == []


@pytest.mark.no_database
def test_every_link_leads_somewhere_and_the_readme_names_every_page():
    for page in PAGES:
        for link in re.findall(r"\]\(([\w./-]+)(?:#[\w-]*)?\)", page.read_text("utf-8")):
            assert (page.parent / link).exists(), f"{page.name}: {link}"
    readme = PAGES[0].read_text("utf-8")
    assert [page.name for page in PAGES[1:] if f"docs/{page.name}" not in readme] == []
