"""`citemem usage`: what models and the standing memory cost."""

import click

from citemem.cli.common import json_option, with_workspace
from citemem.cli.output import bold, counted, say, show, show_json, show_table, styled
from citemem.documents.sync import sync
from citemem.errors import BudgetError
from citemem.models.usage import entries, refuse_past_daily_cap, total, totals_by
from citemem.recall.context import context
from citemem.records.usage import Spend
from citemem.store.workspace import Workspace
from citemem.text.words import count_tokens

_GROUPS = ("source", "model", "day")


@click.command()
@click.option(
    "--days",
    type=click.IntRange(1, 36500),
    default=30,
    show_default=True,
    help="How many UTC days to show, today included.",
)
@json_option
@with_workspace
def usage(ws: Workspace, days: int, as_json: bool) -> None:
    """Show tokens and money by source, model and day, and what memory adds to each prompt."""
    sync(ws)
    spent = entries(ws, days)
    groups = {field: totals_by(spent, field) for field in _GROUPS}
    standing = count_tokens(context(ws))
    capped = _cap_reached(ws)
    if as_json:
        by = {f"by_{field}": totals for field, totals in groups.items()}
        summary = {"days": days, "total": total(spent)}
        show_json(summary | by | {"standing_tokens": standing, "capped": bool(capped)})
        return
    period = "today" if days == 1 else f"in the last {days:,} days"
    if spent:
        whole = total(spent)
        show(bold(f"{counted(whole.calls, 'model call')} {period}. Cost: {_money(whole)}."))
        for field, totals in groups.items():
            say()
            rows = [_row(name, spend) for name, spend in totals.items()]
            show_table(rows, (field.capitalize(), "Calls", "Tokens in", "Tokens out", "Cost"))
        say()
    else:
        say(f"No model calls {period}.")
    say(f"The standing memory adds about {counted(standing, 'token')} to each prompt.")
    if capped:
        show(styled(capped, "yellow"))


def _cap_reached(ws: Workspace) -> str | None:
    try:
        refuse_past_daily_cap(ws)
    except BudgetError as error:
        return str(error)
    return None


def _row(name: str, spend: Spend) -> tuple[str, ...]:
    counts = f"{spend.calls:5,}", f"{spend.input_tokens:9,}", f"{spend.output_tokens:10,}"
    return (name, *counts, _money(spend))


def _money(spend: Spend) -> str:
    if spend.dollars is None:
        return "unknown"
    known = "under $0.0001" if 0 < spend.dollars < 0.0001 else f"${spend.dollars:,.4f}"
    unknown = f" + unknown for {counted(spend.unpriced_calls, 'call')}"
    return known + unknown if spend.unpriced_calls else known
