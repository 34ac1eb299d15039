"""Charts of labels, of training and of mistakes."""

from collections import Counter
from collections.abc import Sequence
from html import escape
from itertools import cycle

import numpy as np
import plotly.graph_objects as go
import streamlit as st
from plotly.colors import qualitative

from core.labelling.curves import PARTS, Curves
from core.labelling.scores import HeadScores
from dashboard.charts import ACCENT, figure

MAX_BARS = 150
MAX_CLASSES = 150


def count_bars(counts: Counter[str]) -> go.Figure:
    values, numbers = zip(*counts.most_common(MAX_BARS), strict=True)
    bars = go.Bar(x=[*map(escape, values)], y=numbers, marker_color=ACCENT)
    scale = "log" if numbers[0] > 100 * numbers[-1] else "linear"
    return figure([bars], {"type": "category"}, {"title": "Products", "type": scale})


def show_curves(names: Sequence[str], curves: Curves, key: str) -> None:
    charts = {"Loss": (names, curves.loss), "Accuracy": (names, curves.accuracy)}
    if np.isfinite(curves.reconstruction).any():
        charts["Reconstruction error"] = (["photos"], curves.reconstruction[..., None])
    for column, (title, (lines, values)) in zip(
        st.columns(len(charts)), charts.items(), strict=True
    ):
        traces = [
            go.Scatter(
                x=curves.epochs,
                y=values[:, part, i],
                name=escape(name),
                legendgroup=str(i),
                showlegend=not part,
                line={"color": colour, "dash": "dot" if part else "solid"},
                hovertemplate=f"{part_title}: %{{y:.3f}}",
            )
            for (i, name), colour in zip(enumerate(lines), cycle(qualitative.Safe))
            for part, part_title in enumerate(PARTS.values())
        ]
        y = {"title": title, "tickformat": ".0%" if title == "Accuracy" else ""}
        chart = figure(traces, {"title": "Epoch"}, y).update_layout(
            legend={"orientation": "h", "y": -0.25}
        )
        column.plotly_chart(chart, key=f"{key} {title}")
    st.caption("Solid lines are a sample of the training part, and dotted ones of the tuning part.")


def confusion_matrix(scores: HeadScores) -> go.Figure:
    """Each point's `customdata` is its true and its predicted class."""
    counts = scores.confusion
    use = counts.sum(axis=0) + counts.sum(axis=1)
    shown = np.sort(np.argsort(-use, kind="stable")[: min(np.count_nonzero(use), MAX_CLASSES)])
    titles = np.array([escape(scores.head.titles[i]) for i in shown], object)
    shares = (counts / np.maximum(counts.sum(axis=1, keepdims=True), 1))[np.ix_(shown, shown)]
    counts = counts[np.ix_(shown, shown)]
    rows, columns = np.nonzero(counts)
    height = int(np.clip(160 + 36 * len(shown), 340, 820))
    colours = go.Heatmap(
        z=np.where(counts, np.sqrt(shares), np.nan).astype(np.float32),
        colorscale=[[0, "#fbdde7"], [1, ACCENT]],
        zmin=0,
        zmax=1,
        showscale=False,
        hoverinfo="skip",
    )
    # A heatmap reports no clicks, so unseen markers lie over its cells.
    targets = go.Scatter(
        x=columns.tolist(),
        y=rows.tolist(),
        customdata=np.c_[shown[rows], shown[columns]].tolist(),
        text=counts[rows, columns].tolist(),
        hovertext=(titles[rows] + ", predicted as " + titles[columns]).tolist(),
        hovertemplate="%{hovertext}: %{text}<extra></extra>",
        mode="markers+text" if len(shown) <= 30 else "markers",
        textfont={"color": "#222"},
        marker={"symbol": "square", "size": (height - 160) / len(shown), "color": "rgba(0,0,0,0)"},
    )
    axis = {
        "tickvals": list(range(len(shown))),
        "ticktext": titles.tolist(),
        "tickfont": {"size": int(np.clip(600 / len(shown), 5, 12))},
        "showgrid": False,
        "zeroline": False,
    }
    span = [-0.5, len(shown) - 0.5]
    x, y = {"title": "Predicted", "range": span}, {"title": "True", "range": span[::-1]}
    return figure([colours, targets], axis | x, axis | y, height)
