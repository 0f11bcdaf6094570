"""A group of commands that answers an unknown one with the command that was probably meant."""

from collections.abc import Iterator

import click

# What other tools call the same things.
_OTHER_NAMES = {
    "list": "memories memory facts ls",
    "remember": "add save",
    "forget": "delete remove rm",
    "correct": "update fix",
    "search": "find recall query",
    "log": "history changes",
    "show": "diff",
    "sear": "pin",
    "sessions": "conversations chats",
    "review": "approve pending",
    "connect": "init setup install",
    "serve": "dashboard ui web",
    "export": "backup",
    "config": "settings",
    "--help": "help",
}


class Group(click.Group):
    group_class = type

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        name = args[0]
        if not (ctx.resilient_parsing or name.startswith("-") or self.get_command(ctx, name)):
            meant = " or ".join(f"`citemem {path}`" for path in _suggestions(ctx, name.lower()))
            ctx.fail(f"No such command {name!r}." + (f" Did you mean {meant}?" if meant else ""))
        return super().resolve_command(ctx, args)


def _suggestions(ctx: click.Context, name: str) -> list[str]:
    """Another tool's name for it comes first, then the same name elsewhere, then a near one."""
    from difflib import get_close_matches

    root, here = ctx.find_root(), _path_of(ctx)
    paths = list(_paths(root, root.command, ()))
    if not here and (usual := [to for to, other in _OTHER_NAMES.items() if name in other.split()]):
        return usual
    places: list[list[tuple[str, ...]]] = [
        [p for p in paths if p[:-1] == here],
        [p for p in paths if len(p) == 1],
        paths,
    ]
    for cutoff in (1.0, 0.7):
        for place in places:
            close = get_close_matches(name, {path[-1] for path in place}, 1, cutoff)
            if close:
                return [" ".join(path) for path in place if path[-1] == close[0]][:3]
    return []


def _path_of(ctx: click.Context) -> tuple[str, ...]:
    return (*_path_of(ctx.parent), ctx.info_name or "") if ctx.parent else ()


def _paths(
    ctx: click.Context, command: click.Command | None, path: tuple[str, ...]
) -> Iterator[tuple[str, ...]]:
    if isinstance(command, click.Group):
        for name in command.list_commands(ctx):
            yield (*path, name)
            yield from _paths(ctx, command.get_command(ctx, name), (*path, name))
