"""A study's map as Plotly figures: flat and clickable, or as a landscape."""

from typing import Any

import numpy as np
from scipy.ndimage import map_coordinates

from core.maps.drawing import Board, css
from core.maps.pictures import LAND
from core.maps.plotting import clickable, figure, outline
from core.maps.study import Study

LAND_SCALE = [css(colour) for colour in LAND]
_MARK = "#ff2e7e"
_DRAPED_PIXELS = 12


def cell_name(study: Study, cell: int) -> str:
    row, col = divmod(cell, study.tuning.cols)
    count = len(study.residents[cell])
    return f"Row {row}, column {col}: {count} window{'s' * (count > 1)}"


def flat_map(study: Study, board: Board, marked: int | None = None) -> Any:
    """One of the study's boards, whose occupied cells take clicks, with one cell marked."""
    hints = {cell: cell_name(study, cell) for cell in study.residents}
    shapes = [] if marked is None else [outline(marked, board.shape, _MARK)]
    return clickable(board, hints, shapes=shapes)


def surface(study: Study) -> Any:
    """The U-matrix in three dimensions, with each cell's nearest window draped on it."""
    rows, cols = study.u_matrix.shape
    land = {
        "type": "surface",
        "z": study.u_matrix,
        "colorscale": LAND_SCALE,
        "showscale": False,
        "hovertemplate": "Row %{y}, column %{x}<br>Height %{z:.2f}<extra></extra>",
    }
    longest = max(rows, cols)
    scene = {
        "xaxis": {"title": "Column"},
        "yaxis": {"title": "Row", "autorange": "reversed"},
        "zaxis": {"visible": False},
        "aspectratio": {"x": cols / longest, "y": rows / longest, "z": 0.22},
        "camera": {"eye": {"x": 0.15, "y": -1.0, "z": 1.2}, "center": {"z": -0.15}},
        "dragmode": "turntable",
    }
    return figure([land, _draped_windows(study)], scene=scene, dragmode="turntable")


def _draped_windows(study: Study) -> dict[str, Any]:
    """Plotly has no textures, so a window is a patch of mesh with a vertex for each pixel."""
    side, shape = _DRAPED_PIXELS, study.u_matrix.shape
    half = max(0.3, max(shape) / 36)
    offsets = np.stack(np.meshgrid(*[np.linspace(-half, half, side)] * 2, indexing="ij"))
    centres = np.stack(np.divmod(list(study.residents), shape[1]))
    y, x = places = (centres[..., None, None] + offsets[:, None]).reshape(2, -1).astype(np.float32)
    lift = 0.12 * np.ptp(study.u_matrix)
    z = map_coordinates(study.u_matrix, places, order=1, mode="nearest") + lift
    colours = [study.window(windows[0], side) for windows in study.residents.values()]
    corners = np.arange(len(x)).reshape(-1, side, side)[:, :-1, :-1].ravel()
    return {
        "type": "mesh3d",
        "x": x,
        "y": y,
        "z": z,
        "i": np.r_[corners, corners + side + 1],
        "j": np.tile(corners + 1, 2),
        "k": np.tile(corners + side, 2),
        "vertexcolor": np.reshape(colours, (-1, 3)),
        "lighting": {"ambient": 1, "diffuse": 0, "specular": 0},
        "hoverinfo": "skip",
    }
