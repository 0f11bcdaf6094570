"""`search`, `context` and `reindex`."""

import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from datetime import datetime, timedelta
from typing import Any

import click

from citemem.actions import indexing, recall
from citemem.actions.opening import OpenProfile
from citemem.actions.projects import project_named
from citemem.actions.switches import Switches, refuse_if_off
from citemem.cli.common import (
    chosen_profile,
    json_option,
    open_profile,
    persona_option,
    profile_option,
    with_profile,
    working_project,
)
from citemem.cli.output import dim, say, show, show_json, styled
from citemem.config import find_home
from citemem.errors import MemoryOffError
from citemem.records.search import SOURCES, Hit
from citemem.text.times import parse_moment, stamp
from citemem.text.words import count_tokens, counted

_FEWEST_FOR_A_BAR = 300


@click.command()
@click.argument("query", nargs=-1, required=True)
@click.option("--source", type=click.Choice(SOURCES), help="Only this kind of hit.")
@click.option("--limit", "-n", default=10, show_default=True, help="The most hits to show.")
@click.option("--session", metavar="NAME", help="Only this session.")
@click.option("--project", metavar="FOLDER", help="Only this project: a folder, or its name.")
@click.option("--all-projects", is_flag=True, help="Search other projects too.")
@click.option("--since", metavar="TIME", help="From this time, or age such as 2d.")
@click.option("--until", metavar="TIME", help="Up to this time; a date alone counts whole.")
@json_option
@with_profile
def search(
    ws: OpenProfile,
    query: tuple[str, ...],
    source: str | None,
    limit: int,
    session: str | None,
    project: str | None,
    all_projects: bool,
    since: str | None,
    until: str | None,
    as_json: bool,
) -> None:
    """Search facts, turns, sessions and summaries, by words and by meaning.

    QUERY is plain words or a question, and may name a speaker or a date ("last May").
    It is looked for in this project and in global memory.
    """
    start = None if since is None else parse_moment(since, ws.clock())
    end = None if until is None else _end_of_period(until, ws.clock())
    _index_with_progress(ws)
    words = " ".join(query)
    filters: dict[str, Any] = {"limit": limit, "source": source, "session": session}
    filters |= {"since": start, "until": end}
    only = None if project is None else project_named(ws, project)
    hits = recall.search(ws, words, project=only, everywhere=all_projects, **filters)
    if as_json:
        show_json(hits)
        return
    for hit in hits:
        _show_hit(hit)
    more = 0 if all_projects or only else recall.count_elsewhere(ws, words, **filters)
    if not hits:
        say("Nothing matches here." if more else "Nothing matches.", err=True)
    if more:
        say(f"--all-projects would find {more} more, in other projects.", err=True)


@click.command()
@click.argument("query", nargs=-1)
@click.option("--session", metavar="NAME", help="The session whose turns the prompt has already.")
@click.option("--max-tokens", default=2000, show_default=True, help="The block's budget.")
@json_option
@profile_option
@persona_option
def context(query: tuple[str, ...], session: str | None, max_tokens: int, as_json: bool) -> None:
    """Print the block that goes into a prompt: standing facts, and what bears on QUERY.

    While memory is switched off, the block is empty.
    """
    text, off = "", None
    try:
        refuse_if_off(Switches().off_reason(find_home(), chosen_profile(), working_project()))
        ws = open_profile()
        if query:
            _index_with_progress(ws)
        text = recall.context(ws, " ".join(query) or None, session=session, max_tokens=max_tokens)
    except MemoryOffError as error:
        off = error.reason
    if as_json:
        show_json({"text": text, "tokens": count_tokens(text)})
    elif text:
        say(text)
    if off:
        say(f"Memory is off: {off}. Nothing goes into a prompt.", err=True)
    elif not (text or as_json):
        say("There is nothing to put in a prompt.", err=True)


@click.command()
@click.option("--all", "afresh", is_flag=True, help="Throw the indexes away and start again.")
@json_option
@with_profile
def reindex(ws: OpenProfile, afresh: bool, as_json: bool) -> None:
    """Bring the search indexes up to date. If stopped, it goes on from where it was."""
    with indexing_bar() as progress:
        entries, model, failed = indexing.reindex(ws, progress, afresh=afresh)
    if as_json:
        show_json({"entries": entries, "model": model})
    else:
        how = f"by words and by meaning ({model})" if model else "by words"
        say(f"{counted(entries, 'entry', 'entries')} can be found {how}.")
    if failed:
        raise click.exceptions.Exit(1)


@contextmanager
def indexing_bar() -> Iterator[Callable[[str, int, int], None]]:
    """Yield a callback that draws a progress bar on a terminal, if there is much to do."""
    with ExitStack() as stack:
        bars = {}

        def report(step: str, done: int, total: int) -> None:
            if total < _FEWEST_FOR_A_BAR or not sys.stderr.isatty():
                return
            if step not in bars:
                stack.close()
                label = "Indexing " if step == "words" else "Embedding"
                bar = click.progressbar(length=total, label=label, show_pos=True, file=sys.stderr)
                bars[step] = stack.enter_context(bar)
            bars[step].update(done - bars[step].pos)

        yield report


def _index_with_progress(ws: OpenProfile) -> None:
    with indexing_bar() as progress:
        indexing.update_index(ws, progress)


def _end_of_period(typed: str, now: datetime) -> datetime:
    is_date = len(typed.strip()) == len("2026-03-01") and typed.strip()[:4].isdecimal()
    return parse_moment(typed, now) + timedelta(days=is_date)


def _show_hit(hit: Hit) -> None:
    label = f"fact #{hit.id}" if hit.source == "fact" else hit.source
    about = (stamp(hit.at), hit.speaker or hit.role, hit.session, hit.project)
    ended = "" if hit.status == "active" else styled(f"({hit.status})", "red")
    show(styled(label, "cyan"), dim(" · ".join(filter(None, about))), ended)
    pieces, at = [], 0
    for start, stop in hit.highlights:
        pieces += [
            styled(hit.excerpt[at:start]),
            styled(hit.excerpt[start:stop], "yellow", bold=True),
        ]
        at = stop
    show(" ", "".join(pieces) + styled(hit.excerpt[at:]))
