"""`citemem usage`: what models and the standing memory cost."""

import click

from citemem.actions.opening import OpenProfile
from citemem.actions.recall import preview_context
from citemem.actions.usage import read_usage
from citemem.cli.common import json_option, with_profile
from citemem.cli.output import bold, say, show, show_json, show_table, styled
from citemem.records.usage import Spend
from citemem.text.words import count_tokens, counted


@click.command()
@click.option(
    "--days",
    type=click.IntRange(1, 36500),
    default=30,
    show_default=True,
    help="How many UTC days to show, today included.",
)
@json_option
@with_profile
def usage(ws: OpenProfile, days: int, as_json: bool) -> None:
    """Show tokens and money by source, model and day, and what memory adds to each prompt."""
    spent, standing = read_usage(ws, days), count_tokens(preview_context(ws))
    if as_json:
        by = {f"by_{field}": totals for field, totals in spent.by.items()}
        summary = {"days": days, "total": spent.total}
        show_json(summary | by | {"standing_tokens": standing, "capped": bool(spent.cap)})
        return
    period = "today" if days == 1 else f"in the last {days:,} days"
    if spent.entries:
        whole = spent.total
        show(bold(f"{counted(whole.calls, 'model call')} {period}. Cost: {_money(whole)}."))
        for field, totals in spent.by.items():
            say()
            rows = [_row(name, spend) for name, spend in totals.items()]
            show_table(rows, (field.capitalize(), "Calls", "Tokens in", "Tokens out", "Cost"))
        say()
    else:
        say(f"No model calls {period}.")
    say(f"The standing memory adds about {counted(standing, 'token')} to each prompt.")
    if spent.cap:
        show(styled(spent.cap, "yellow"))


def _row(name: str, spend: Spend) -> tuple[str, ...]:
    counts = f"{spend.calls:5,}", f"{spend.input_tokens:9,}", f"{spend.output_tokens:10,}"
    return (name, *counts, _money(spend))


def _money(spend: Spend) -> str:
    if spend.dollars is None:
        return "unknown"
    known = "under $0.0001" if 0 < spend.dollars < 0.0001 else f"${spend.dollars:,.4f}"
    unknown = f" + unknown for {counted(spend.unpriced_calls, 'call')}"
    return known + unknown if spend.unpriced_calls else known
