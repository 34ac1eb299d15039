"""The atlas as a Plotly figure, coloured by a field and with places marked."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

from core.maps.atlas import Atlas
from core.maps.drawing import GREY, PALETTE, Board, Colour, css, frame
from core.maps.plotting import clickable, outline, plain

OTHER = "Other or none"
QUERY, ITS_PRODUCT, CHOSEN = "Query", "Its product", "Chosen"
_MARKS = {CHOSEN: "#b0003a", ITS_PRODUCT: "#0b5d27", QUERY: "#111111"}
_MAX_LABEL_LENGTH = 32


def cell_values(atlas: Atlas, field: str) -> dict[int, str]:
    """The field's commonest value in each occupied cell; empty where most products lack it."""
    return {
        cell: Counter(product.fields.get(field, "") for product in products).most_common(1)[0][0]
        for cell, products in atlas.residents.items()
    }


def atlas_figure(atlas: Atlas, field: str | None = None, marks: Mapping[str, int] = {}) -> Any:
    """`marks` gives the cells of any of `QUERY`, `ITS_PRODUCT` and `CHOSEN`."""
    board = atlas.board
    values = cell_values(atlas, field) if field else {}
    legend = [
        {"x": [None], "y": [None], "mode": "markers", "name": _label(value)}
        | {"marker": {"color": css(colour), "symbol": "square", "size": 13}}
        for value, colour in _colour(board, values).items()
    ]
    hints = {
        cell: f"{_label(products[0].name)}<br>{len(products):,} in this cell"
        + (f"<br>Mostly {_label(values[cell])}" if values.get(cell) else "")
        for cell, products in atlas.residents.items()
    }
    marked = [(name, marks[name], colour) for name, colour in _MARKS.items() if name in marks]
    return clickable(
        board,
        hints,
        legend,
        shapes=[outline(cell, board.shape, colour) for _, cell, colour in marked],
        annotations=[_flag(board, *mark) for mark in marked if mark[0] != CHOSEN],
        showlegend=bool(legend),
        legend={"orientation": "h", "y": 1, "yanchor": "bottom"}
        | {"itemclick": False, "itemdoubleclick": False},
    )


def _colour(board: Board, values: Mapping[int, str]) -> dict[str, Colour]:
    """Frames each cell in its value's colour, and returns the legend. Rare values share grey."""
    commonest = Counter(filter(None, values.values())).most_common(len(PALETTE))
    colours = {value: colour for (value, _), colour in zip(commonest, PALETTE, strict=False)}
    for cell, value in values.items():
        frame(board.square(cell, board.cell), colours.get(value, GREY), max(board.cell // 14, 3))
    return colours if set(values.values()) <= set(colours) else {**colours, OTHER: GREY}


def _flag(board: Board, name: str, cell: int, colour: str) -> dict[str, Any]:
    """The query's flag is at the top of its cell and the product's at the foot: they may share."""
    row, col = divmod(cell, board.shape[1])
    edge, anchor = (-0.5, "top") if name == QUERY else (0.5, "bottom")
    place = {"x": col, "y": row + edge, "yanchor": anchor, "showarrow": False}
    return {"text": name, "bgcolor": colour, "font": {"color": "white", "size": 12}, **place}


def _label(text: str) -> str:
    return plain(text if len(text) <= _MAX_LABEL_LENGTH else f"{text[: _MAX_LABEL_LENGTH - 1]}…")
