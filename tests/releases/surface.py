"""Everything public, one line each. `python tests/releases/surface.py` prints it for a release."""

import dataclasses
import inspect
import tempfile
from importlib import import_module
from pathlib import Path

import click

import citemem
from citemem.cli.app import app
from citemem.config import SETTINGS, variable_for
from citemem.hosts.tool_schemas import TOOLS
from citemem.web.app import create_app
from citemem.web.site import Site

_CALLABLES = [
    "citemem:Memory",
    "citemem:check_support",
    "citemem.hosts.plain:MemoryTool",
    "citemem.hosts.pydantic_ai:MemoryCapability",
    "citemem.hosts.openai_agents:MemorySession",
]
_RECORDS = [
    *(f"citemem.records:{name}" for name in ("Turn", "Summary", "Evidence", "Fact", "Change")),
    "citemem.records:DreamRun",
    "citemem.records.search:Hit",
    "citemem.gate.support.verdict:Support",
    "citemem.records.imports:ImportReport",
    "citemem.records.erasure:EraseReport",
]


def _load(place):
    module, _, name = place.partition(":")
    return getattr(import_module(module), name)


def _signature(name, function):
    yield f"call {name}"
    for index, parameter in enumerate(inspect.signature(function).parameters.values()):
        place = "keyword" if parameter.kind is parameter.KEYWORD_ONLY else f"position {index}"
        default = "" if parameter.default is parameter.empty else f" = {parameter.default!r}"
        if parameter.name != "self":
            yield f"call {name}: {parameter.name}{default} ({place})"
            # A program that had to pass an argument still works once it has a default.
            yield f"call {name}: {parameter.name} ({place})"


def _python():
    yield from (f"name citemem.{name}" for name in citemem.__all__)
    for place in _CALLABLES:
        thing = _load(place)
        yield from _signature(place, thing)
        for name, method in inspect.getmembers(thing, inspect.isfunction):
            if name[0] != "_" and method.__module__.startswith("citemem"):
                yield from _signature(f"{place}.{name}", method)
    for record in map(_load, _RECORDS):
        yield from (f"field {record.__name__}.{f.name}" for f in dataclasses.fields(record))


def _commands(command=app, name="citemem"):
    yield f"command {name}"
    for parameter in command.params:
        if isinstance(parameter, click.Option):
            yield from (f"command {name} {flag}" for flag in parameter.opts)
    if isinstance(command, click.Group):
        context = click.Context(command)
        for child in command.list_commands(context):
            yield from _commands(command.get_command(context, child), f"{name} {child}")


def _routes():
    with tempfile.TemporaryDirectory() as home:
        paths = create_app(Site(Path(home))).openapi()["paths"]
    for path, methods in paths.items():
        for method, operation in methods.items():
            yield f"route {method.upper()} {path}"
            for parameter in operation.get("parameters", ()):
                if parameter["in"] == "query":
                    yield f"route {method.upper()} {path} ?{parameter['name']}"


def surface():
    settings = (f"setting {key} {variable_for(key)}" for key in SETTINGS)
    tools = (f"tool {t['name']}: {name}" for t in TOOLS for name in t["parameters"]["properties"])
    return {*_python(), *_commands(), *_routes(), *settings, *tools}


if __name__ == "__main__":
    print("\n".join(sorted(surface())))
