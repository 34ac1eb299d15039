"""The views of one study. Only the view that is open is computed and sent."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from core.maps import exports, map_figures, pictures, training_figures
from core.maps.drawing import Board
from core.maps.study import Study
from core.maps.tuning import SLIDERS, SWEEPABLE
from core.som.budget import MAX_SECONDS
from dashboard import session
from dashboard.maps import charts
from dashboard.widgets.jobs import computed

VISITOR_SWEEP_SECONDS = 8
MAX_WINDOWS_SHOWN = 24


def _windows_on(draw: Callable[[Study], Board], study: Study, key: str) -> None:
    """Remembers a window and not its cell, so the choice follows it as the map changes."""
    subjects, window = st.session_state.get(f"{key}-chosen", (None, 0))
    if subjects != study.subjects:
        window = study.central_window

    def choose(row: int, col: int) -> None:
        if windows := study.residents.get(row * study.tuning.cols + col):
            st.session_state[f"{key}-chosen"] = study.subjects, windows[0]

    cell, windows = int(study.placement.cells[window]), study.cellmates(window)
    charts.square_chart(map_figures.flat_map(study, draw(study), cell), key, choose)
    with st.container(key=f"aside-{key}"):
        st.caption(map_figures.cell_name(study, cell))
        tiles = pictures.window_tiles(study, windows[:MAX_WINDOWS_SHOWN])
        charts.pictures(tiles, "A window of the cell", small=True)
        charts.pictures(pictures.windows_on_photos(study, windows), "Where its windows lie")


def _surface(study: Study, key: str) -> None:
    charts.square_chart(map_figures.surface(study), f"{key}-surface")


def _parts(study: Study, key: str) -> None:
    charts.square_chart(map_figures.flat_map(study, pictures.clusters(study)), key)
    with st.container(key=f"twin-{key}"):
        charts.pictures(pictures.parts_on_photos(study), f"The photo in {study.parts.count} parts")


def _training(study: Study, key: str) -> None:
    charts.square_chart(training_figures.replay(study), key)
    charts.square_chart(training_figures.curves(study), f"{key}-curves")


def _sweep(study: Study, key: str) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom", key=f"row-{key}"):
        down = _setting("Down", "radius", key)
        across = _setting("Across", "time_scale", key)
        inputs = (study.subjects, study.tuning, down, across)
        if st.button("Run the sweep", type="primary", key=f"{key}-run"):
            st.session_state[f"{key}-asked"] = inputs
    if st.session_state.get(f"{key}-asked") == inputs:
        seconds = MAX_SECONDS if session.is_owner() else VISITOR_SWEEP_SECONDS
        work = partial(study.sweep, down, across, max_seconds=seconds)
        if errors := computed(f"{key}-sweep", inputs, "The sweep", work):
            for number, figure in enumerate(training_figures.sweep_maps(errors).values()):
                charts.square_chart(figure, f"{key}-{number}")


def _setting(label: str, default: str, key: str) -> str:
    first = SWEEPABLE.index(default)
    return st.selectbox(
        label, SWEEPABLE, first, lambda name: SLIDERS[name].label, key=f"{key}-{label}", width=180
    )


def _export(study: Study, key: str) -> None:
    for name, make in exports.files(study).items():
        st.download_button(
            name, make, name, key=f"{key}-{name}", on_click="ignore", icon=":material/download:"
        )


VIEWS: dict[str, tuple[Callable[[Study, str], None], str]] = {
    "Mosaic": (
        partial(_windows_on, pictures.mosaic),
        "Each window sits on its winning cell. Click one to find it in the photo.",
    ),
    "U-matrix": (
        partial(_windows_on, pictures.terrain),
        "Blue valleys hold like windows, and brown and white ridges divide them. Click a window.",
    ),
    "3-D": (_surface, "The U-matrix as a landscape. Drag to turn it."),
    "Parts": (_parts, "The highest ridges split the map, and so the garment, into parts."),
    "Training": (_training, "Windows move as the map learns. Their colour is their final part."),
    "Sweep": (_sweep, "Trains a map for each pair of values of two settings. Lower is better."),
    "Export": (_export, "The report holds the plots, and opens without a network."),
}
