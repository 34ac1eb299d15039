"""Charts of comparisons and misses."""

from collections.abc import Sequence
from html import escape
from typing import Any

import plotly.graph_objects as go
from plotly.colors import qualitative

from core.evaluation.misses import MissRate
from core.evaluation.outcome import Outcome
from core.retrieval.registry import METHODS

ACCENT = "#d6336c"
# The last of the safe colours vanish in the dark theme.
COLOURS = dict(zip(METHODS, [ACCENT, *qualitative.Safe[:9], *qualitative.Vivid], strict=False))
LONGEST_K = 20
MOST_BARS = 15


def top_k_curves(outcomes: Sequence[Outcome]) -> go.Figure:
    ks = list(range(1, LONGEST_K + 1))
    lines = [
        go.Scatter(
            x=ks,
            y=[outcome.top(k) for k in ks],
            name=METHODS[outcome.method].title,
            line_color=COLOURS[outcome.method],
            mode="lines",
        )
        for outcome in outcomes
    ]
    share = {"title": "True product in the top k", "tickformat": ".0%", "range": [0, 1.02]}
    return figure(lines, {"title": "k"}, share)


def accuracy_against_time(outcomes: Sequence[Outcome]) -> go.Figure:
    points = [
        go.Scatter(
            x=[1000 * outcome.request_seconds],
            y=[outcome.top(1)],
            name=METHODS[outcome.method].title,
            marker={"color": COLOURS[outcome.method], "size": 14},
            mode="markers",
        )
        for outcome in outcomes
    ]
    time = {"title": "Milliseconds a request, with extraction", "rangemode": "tozero"}
    return figure(points, time, {"title": "Top-1", "tickformat": ".0%", "rangemode": "tozero"})


def accuracy_by_distortion(rows: Sequence[Sequence[Outcome]], kinds: Sequence[str]) -> go.Figure:
    """Takes, for each method, its outcome under each of the kinds."""
    cells = go.Heatmap(
        x=list(kinds),
        y=[METHODS[row[0].method].title for row in rows],
        z=[[100 * outcome.top(1) for outcome in row] for row in rows],
        zmin=0,
        zmax=100,
        colorscale=["#fff0f6", ACCENT],
        showscale=False,
        xgap=2,
        ygap=2,
        texttemplate="%{z:.0f}",
        hovertemplate="%{y}, %{x}: top-1 %{z:.1f}%<extra></extra>",
    )
    return figure([cells], {"side": "top"}, {"autorange": "reversed"}, 60 + 32 * len(rows))


def miss_rate_bars(rates: Sequence[MissRate]) -> go.Figure:
    shown = rates[:MOST_BARS]
    bars = go.Bar(
        x=[escape(rate.group) for rate in shown],
        y=[rate.rate for rate in shown],
        text=[f"{rate.misses} of {rate.queries}" for rate in shown],
        marker_color=ACCENT,
    )
    share = {"title": "Missed", "tickformat": ".1~%", "rangemode": "nonnegative"}
    return figure([bars], {"type": "category"}, share, height=230)


def figure(traces: list[Any], x: dict[str, Any], y: dict[str, Any], height: int = 340) -> go.Figure:
    margin = {"l": 0, "r": 0, "t": 10, "b": 0}
    return go.Figure(traces, {"xaxis": x, "yaxis": y, "height": height, "margin": margin})
