"""How a study's training went, and how it would go with other settings, as Plotly figures."""

from typing import Any

import numpy as np

from core.maps.drawing import colour_of, css
from core.maps.map_figures import LAND_SCALE
from core.maps.plotting import figure, grid_axes
from core.maps.study import Study
from core.maps.tuning import SLIDERS
from core.som.sweep import Axis, Sweep
from core.som.training import TrainingFrame

ERRORS = ("Quantization error", "Topographic error")
_MAX_POINTS = 200
_FRAME_MILLISECONDS = 150


def curves(study: Study) -> Any:
    """The decay of the learning rate and the radius, above both errors."""
    decay, snapshots = study.som.decay_, study.snapshots
    steps = np.unique(np.linspace(0, study.som.n_iter_ - 1, _MAX_POINTS, dtype=int))
    recorded = [snapshot.iteration for snapshot in snapshots]
    lines = {
        "Learning rate L": (steps, decay.learning_rates[steps]),
        "Radius σ": (steps, decay.radii[steps]),
        ERRORS[0]: (recorded, [s.placement.quantization_error for s in snapshots]),
        ERRORS[1]: (recorded, [s.placement.topographic_error for s in snapshots]),
    }
    traces, titles = [], []
    axes: dict[str, Any] = {}
    for number, (name, (x, y)) in enumerate(lines.items(), start=1):
        top = 1.2 - number / len(lines)
        traces.append({"x": x, "y": y, "name": name, "mode": "lines", "yaxis": f"y{number}"})
        axes[f"yaxis{number}"] = {"domain": [top - 0.17, top], "rangemode": "tozero", "nticks": 4}
        place = {"x": 0, "y": top, "xref": "paper", "yref": "paper", "yanchor": "bottom"}
        titles.append({"text": name, "showarrow": False, **place})
    return figure(
        traces,
        xaxis={"title": "Iteration", "anchor": f"y{len(lines)}"},
        annotations=titles,
        showlegend=False,
        margin={"l": 36, "r": 8, "t": 8, "b": 40},
        **axes,
    )


def replay(study: Study) -> Any:
    """The U-matrix and the windows' places through training, coloured by their final part."""
    colours = [css(colour_of(part)) for part in study.parts.of_samples.tolist()]
    frames = [{"name": str(s.iteration), "data": _frame(s)} for s in study.snapshots]
    land, windows = _frame(study.snapshots[-1])
    land |= {"colorscale": LAND_SCALE, "showscale": False, "zsmooth": "best", "hoverinfo": "skip"}
    marker = {"size": 11, "color": colours, "line": {"color": "white", "width": 1.5}}
    windows |= {"mode": "markers", "marker": marker, "hoverinfo": "skip"}

    def show(label: str, names: list[Any] | None, milliseconds: int = 0) -> dict[str, Any]:
        how = {
            "mode": "immediate",
            "frame": {"duration": milliseconds},
            "transition": {"duration": 0},
        }
        return {"label": label, "method": "animate", "args": [names, how]}

    steps = [show(str(frame["name"]), [frame["name"]]) for frame in frames]
    slider = {"steps": steps, "active": len(steps) - 1, "currentvalue": {"prefix": "Iteration "}}
    play: dict[str, Any] = {"type": "buttons", "buttons": [show("Play", None, _FRAME_MILLISECONDS)]}
    play |= {"bgcolor": "#f4f5f8", "font": {"color": "#111"}, "showactive": False}
    return figure(
        [land, windows],
        frames,
        sliders=[slider | {"x": 0.2, "len": 0.78, "y": 0, "ticklen": 0, "minorticklen": 0}],
        updatemenus=[play | {"x": 0, "xanchor": "left", "y": -0.06, "yanchor": "top"}],
        **grid_axes(study.u_matrix.shape),
    )


def _frame(snapshot: TrainingFrame) -> list[dict[str, Any]]:
    """Heights fill a byte's range in every frame, as a random start dwarfs what comes after."""
    heights = snapshot.u_matrix - snapshot.u_matrix.min()
    rows, cols = snapshot.placement.winners.T
    return [
        {"type": "heatmap", "z": (255 * heights / (heights.max() or 1)).astype(np.uint8)},
        {"type": "scatter", "x": cols, "y": rows},
    ]


def sweep_maps(sweep: Sweep) -> dict[str, Any]:
    """A heat map of each of `ERRORS`, blank where a map cannot train."""
    grids = (sweep.quantization_errors, sweep.topographic_errors)
    return {name: _heat_map(sweep, name, grid) for name, grid in zip(ERRORS, grids, strict=True)}


def _heat_map(sweep: Sweep, name: str, errors: np.ndarray) -> Any:
    def axis(of: Axis) -> dict[str, Any]:
        return {"title": SLIDERS[of.setting].label, "type": "category", "showgrid": False}

    cells = {
        "type": "heatmap",
        "x": list(sweep.across.values),
        "y": list(sweep.down.values),
        "z": errors,
        "text": [["" if np.isnan(error) else f"{error:.2f}" for error in row] for row in errors],
        "texttemplate": "%{text}",
        "hoverinfo": "skip",
        "colorscale": LAND_SCALE[:-1],
        "showscale": False,
        "xgap": 2,
        "ygap": 2,
    }
    margin = {"l": 56, "r": 0, "t": 40, "b": 48}
    return figure(
        [cells], title=name, xaxis=axis(sweep.across), yaxis=axis(sweep.down), margin=margin
    )
