"""Reporting what calls to language models have cost."""

from datetime import date
from typing import NamedTuple

from citemem.errors import BudgetError
from citemem.models import usage
from citemem.records.usage import Entry, Spend
from citemem.store.workspace import Workspace


class Usage(NamedTuple):
    """`by` has totals by `source`, `model` and `day`. `cap` says which daily cap is reached."""

    today: date
    entries: list[Entry]
    total: Spend
    by: dict[str, dict[str, Spend]]
    cap: str | None


def read_usage(ws: Workspace, days: int) -> Usage:
    """Cover the last `days` UTC days, today included."""
    entries, cap = usage.entries(ws, days), None
    try:
        usage.refuse_past_daily_cap(ws)
    except BudgetError as error:
        cap = str(error)
    by = {field: usage.totals_by(entries, field) for field in ("source", "model", "day")}
    return Usage(usage.today(ws), entries, usage.total(entries), by, cap)
