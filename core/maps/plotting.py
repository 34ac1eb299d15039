"""What the Plotly figures share, and writing them as a page that works offline."""

from collections.abc import Iterable, Mapping, Sequence
from html import escape
from typing import Any

import cv2
import numpy as np
import plotly.graph_objects as go

from core.maps.drawing import PALETTE, Board, css
from core.photos import data_url

CONFIG = {"displaylogo": False, "displayModeBar": False}
# Naming a template spares every figure the default one, which is slow to copy and to send.
_TEMPLATE = {"layout": {"colorway": [css(colour) for colour in PALETTE]}}
_STYLE = (
    "body{font-family:sans-serif;max-width:860px;margin:2rem auto;padding:0 1rem}"
    "img{max-width:100%;margin-right:8px}"
)


def figure(traces: Sequence[Mapping[str, Any]], frames: Sequence[Any] = (), **layout: Any) -> Any:
    defaults = {"template": _TEMPLATE, "margin": dict.fromkeys("lrtb", 0), "dragmode": False}
    return go.Figure(list(traces), defaults | layout, list(frames))


def plain(text: str) -> str:
    """Plotly reads its texts as HTML. This shows exactly the text."""
    return escape(text, quote=False)


def picture_url(pixels: np.ndarray) -> str:
    _, jpeg = cv2.imencode(
        ".jpg", cv2.cvtColor(pixels, cv2.COLOR_RGB2BGR), (cv2.IMWRITE_JPEG_QUALITY, 85)
    )
    return data_url(jpeg.tobytes())


def grid_axes(shape: tuple[int, int]) -> dict[str, Any]:
    """Hidden axes on which cell (row, col) is a unit square about x = col, y = row."""
    rows, cols = shape
    hidden = {"visible": False, "fixedrange": True, "constrain": "domain"}
    return {
        "xaxis": hidden | {"range": [-0.5, cols - 0.5]},
        "yaxis": hidden
        | {"range": [rows - 0.5, -0.5], "scaleanchor": "x", "constraintoward": "top"},
    }


def outline(cell: int, shape: tuple[int, int], colour: str, **more: Any) -> dict[str, Any]:
    """A shape round a cell, kept large enough to see on a fine map."""
    row, col = divmod(cell, shape[1])
    half = max(0.5, max(shape) / 30)
    edges = {"x0": col - half, "x1": col + half, "y0": row - half, "y1": row + half}
    return {"type": "rect", **edges, "line": {"color": colour, "width": 4}, "opacity": 1, **more}


def clickable(
    board: Board, hints: Mapping[int, str], traces: Sequence[Mapping[str, Any]] = (), **layout: Any
) -> Any:
    """The board, with an unseen point on each cell that has a hint. Images take no clicks."""
    rows, cols = np.divmod(list(hints), board.shape[1])
    points = {
        "type": "scatter",
        "x": cols.tolist(),
        "y": rows.tolist(),
        "mode": "markers",
        "marker": {"size": 10, "color": "rgba(0,0,0,0)"},
        "hovertext": list(hints.values()),
        "hoverinfo": "text",
        "showlegend": False,
    }
    image = {"source": picture_url(board.pixels), "xref": "x", "yref": "y", "x": -0.5, "y": -0.5}
    image |= {"sizex": board.shape[1], "sizey": board.shape[0], "layer": "below"}
    reach = max(400 // max(board.shape), 20)
    return figure(
        [points, *traces], images=[image], hoverdistance=reach, **grid_axes(board.shape), **layout
    )


def offline_page(title: str, lines: Iterable[str], sections: Mapping[str, Sequence[Any]]) -> bytes:
    """One HTML file with Plotly inside. A section holds figures and arrays of pixels."""
    body = [f"<h1>{escape(title)}</h1>", *(f"<p>{escape(line)}</p>" for line in lines)]
    first = True
    for heading, items in sections.items():
        body.append(f"<h2>{escape(heading)}</h2>")
        for item in items:
            if isinstance(item, np.ndarray):
                body.append(f'<img src="{picture_url(item)}" alt="{escape(heading)}">')
            else:
                options = {"full_html": False, "auto_play": False, "default_height": 640}
                body.append(item.to_html(CONFIG, include_plotlyjs=first, **options))
                first = False
    head = f'<meta charset="utf-8"><title>{escape(title)}</title><style>{_STYLE}</style>'
    return f"<!doctype html><html><head>{head}</head><body>{''.join(body)}</body></html>".encode()
