"""What the language model has been asked to do, as a chart by day and source."""

from collections import Counter
from datetime import timedelta
from typing import Annotated, NamedTuple

from fastapi import Query, Response

from citemem.actions.usage import read_usage
from citemem.records.usage import Entry, Spend
from citemem.web.pages.page_request import ThisRequest, page_router

router = page_router()


class Bar(NamedTuple):
    """One source's part of one day. `top` and `height` are percentages of the chart."""

    column: int
    day: str
    source: str
    tokens: int
    top: float
    height: float


@router.get("/usage")
def usage_page(request: ThisRequest, days: Annotated[int, Query(ge=1, le=366)] = 30) -> Response:
    usage = read_usage(request.ws, days)
    dates = [(usage.today - timedelta(days=ago)).isoformat() for ago in reversed(range(days))]
    ceiling = _round_up(max(map(_tokens, usage.by["day"].values()), default=0))
    return request.render(
        "usage",
        days=days,
        dates=dates,
        ceiling=ceiling,
        bars=_bars(usage.entries, dates, ceiling),
        total=usage.total,
        by_source=usage.by["source"],
        by_model=usage.by["model"],
    )


def _tokens(spend: Spend) -> int:
    return spend.input_tokens + spend.output_tokens


def _round_up(tokens: int) -> int:
    """Round up to the top of the chart, a number whose half is round too."""
    step: int = 2 * 10 ** max(len(str(tokens)) - 2, 0) * 5
    return max(-(-tokens // step), 1) * step


def _bars(entries: list[Entry], dates: list[str], ceiling: int) -> list[Bar]:
    spent: Counter[tuple[str, str]] = Counter()
    for entry in entries:
        if entry.day in dates:
            spent[entry.day, entry.source] += _tokens(entry.spend)
    stacked: Counter[str] = Counter()
    bars = []
    for (day, source), tokens in spent.items():
        stacked[day] += tokens
        top, height = 100 - 100 * stacked[day] / ceiling, 100 * tokens / ceiling
        bars.append(Bar(dates.index(day), day, source, tokens, round(top, 2), round(height, 2)))
    return bars
