"""What model calls have cost, by source and UTC day, and the daily caps."""

from collections.abc import Iterable
from datetime import UTC, date, timedelta

from citemem.errors import BudgetError
from citemem.records.usage import Entry, Spend
from citemem.store.table import Table
from citemem.store.workspace import Workspace

MODEL_USAGE = Table("model_usage", codes=["day", "source", "model"])

_NANO = 10**9


def today(ws: Workspace) -> date:
    return ws.clock().astimezone(UTC).date()


def record_usage(
    ws: Workspace,
    source: str,
    model: str,
    input_tokens: int,
    output_tokens: int,
    dollars: float | None,
) -> None:
    """Count one call. A freeze does not stop this: the money is spent either way."""
    sums = {
        "calls": 1,
        "input_tokens": input_tokens,
        "output_tokens": output_tokens,
        "nanodollars": round((dollars or 0) * _NANO),
        "unpriced_calls": int(dollars is None),
    }
    with ws.db.transaction():
        ws.db.run(
            f"INSERT INTO model_usage (profile, day, source, model, {', '.join(sums)}) "
            f"VALUES (:p, :day, :source, :model, :{', :'.join(sums)}) "
            "ON CONFLICT (profile, day, source, model) DO UPDATE SET "
            + ", ".join(f"{name} = model_usage.{name} + excluded.{name}" for name in sums),
            day=today(ws).isoformat(),
            source=source,
            model=model,
            **sums,
        )


def entries(ws: Workspace, days: int) -> list[Entry]:
    """The last `days` days, today included, oldest first."""
    rows = ws.db.all(
        "SELECT day, source, model, calls, input_tokens, output_tokens, nanodollars, "
        "unpriced_calls FROM model_usage WHERE profile = :p AND day >= :first "
        "ORDER BY day, source, model",
        first=(today(ws) - timedelta(days=days - 1)).isoformat(),
    )
    return [
        Entry(day, source, model, _spend(calls, read, written, nano, unpriced))
        for day, source, model, calls, read, written, nano, unpriced in rows
    ]


def total(chosen: Iterable[Entry]) -> Spend:
    spends = [entry.spend for entry in chosen]
    return _spend(
        sum(spend.calls for spend in spends),
        sum(spend.input_tokens for spend in spends),
        sum(spend.output_tokens for spend in spends),
        sum(round((spend.dollars or 0) * _NANO) for spend in spends),
        sum(spend.unpriced_calls for spend in spends),
    )


def totals_by(chosen: Iterable[Entry], field: str) -> dict[str, Spend]:
    """Totals for each `day`, `source` or `model`."""
    groups: dict[str, list[Entry]] = {}
    for entry in chosen:
        groups.setdefault(getattr(entry, field), []).append(entry)
    return {name: total(group) for name, group in sorted(groups.items())}


def _spend(calls: int, read: int, written: int, nano: int, unpriced: int) -> Spend:
    return Spend(calls, read, written, None if 0 < calls == unpriced else nano / _NANO, unpriced)


def refuse_past_daily_cap(ws: Workspace, coming_tokens: int = 1) -> None:
    """Stop a call whose prompt would pass the cap on tokens, or that follows the last dollar."""
    most_tokens, most_dollars = ws.config["limits.daily_tokens"], ws.config["limits.daily_dollars"]
    if not most_tokens and not most_dollars:
        return
    spent = total(entries(ws, 1))
    tokens = spent.input_tokens + spent.output_tokens
    if most_tokens and tokens + coming_tokens > most_tokens:
        raise BudgetError(
            f"The daily cap of {most_tokens:,} tokens stops model calls ({tokens:,} spent). "
            "Wait until midnight UTC, or raise limits.daily_tokens."
        )
    if most_dollars and (spent.dollars or 0) >= most_dollars:
        raise BudgetError(
            f"The daily cap of ${most_dollars:g} stops model calls (${spent.dollars:.4f} spent). "
            "Wait until midnight UTC, or raise limits.daily_dollars."
        )
