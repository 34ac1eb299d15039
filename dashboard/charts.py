"""Charts of comparisons and misses."""

from collections.abc import Sequence
from html import escape
from typing import Any

import plotly.graph_objects as go
from plotly.colors import qualitative

from core.evaluation.misses import MissRate
from core.evaluation.results import EvalResult
from core.methods.registry import METHODS

ACCENT = "#d6336c"
# The last of the safe colours vanish in the dark theme.
COLOURS = dict(zip(METHODS, [ACCENT, *qualitative.Safe[:9], *qualitative.Vivid], strict=False))
MAX_K = 20
MAX_BARS = 15


def top_k_curves(results: Sequence[EvalResult]) -> go.Figure:
    ks = list(range(1, MAX_K + 1))
    lines = [
        go.Scatter(
            x=ks,
            y=[result.top(k) for k in ks],
            name=METHODS[result.method].title,
            line_color=COLOURS[result.method],
            mode="lines",
        )
        for result in results
    ]
    share = {"title": "True product in the top k", "tickformat": ".0%", "range": [0, 1.02]}
    return figure(lines, {"title": "k"}, share)


def accuracy_against_time(results: Sequence[EvalResult]) -> go.Figure:
    points = [
        go.Scatter(
            x=[1000 * result.request_seconds],
            y=[result.top(1)],
            name=METHODS[result.method].title,
            marker={"color": COLOURS[result.method], "size": 14},
            mode="markers",
        )
        for result in results
    ]
    time = {"title": "Milliseconds a request, with extraction", "rangemode": "tozero"}
    return figure(points, time, {"title": "Top-1", "tickformat": ".0%", "rangemode": "tozero"})


def accuracy_by_distortion(results: Sequence[EvalResult], kinds: Sequence[str]) -> go.Figure:
    """Takes each method's result under each of the kinds, method by method."""
    rows = [results[i : i + len(kinds)] for i in range(0, len(results), len(kinds))]
    cells = go.Heatmap(
        x=list(kinds),
        y=[METHODS[row[0].method].title for row in rows],
        z=[[100 * result.top(1) for result in row] for row in rows],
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
    shown = rates[:MAX_BARS]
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
