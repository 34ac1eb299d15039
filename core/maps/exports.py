"""The files that a study is exported as, by the page and the command alike."""

import io
from collections.abc import Callable
from dataclasses import asdict

import numpy as np
from PIL import Image

from core.maps import pictures
from core.maps.map_figures import flat_map, surface
from core.maps.plotting import offline_page
from core.maps.study import Study
from core.maps.training_figures import curves, replay, sweep_maps
from core.som.sweep import Sweep


def files(study: Study, sweep: Sweep | None = None) -> dict[str, Callable[[], bytes]]:
    """Each file's name, and the function that makes it."""
    return {
        "mosaic.png": lambda: _png(pictures.mosaic(study).pixels),
        "u-matrix.png": lambda: _png(pictures.terrain(study).pixels),
        "parts.png": lambda: _png(
            pictures.clusters(study).pixels, *pictures.parts_on_photos(study)
        ),
        "report.html": lambda: _report(study, sweep),
        "arrays.npz": lambda: _arrays(study),
    }


def _png(*panels: np.ndarray) -> bytes:
    """The panels side by side on white."""
    height = max(map(len, panels))
    padded = [
        np.pad(p, ((0, height - len(p)), (0, 0), (0, 0)), constant_values=255) for p in panels
    ]
    encoded = io.BytesIO()
    Image.fromarray(np.hstack(padded)).save(encoded, "PNG")
    return encoded.getvalue()


def _report(study: Study, sweep: Sweep | None) -> bytes:
    sections = {
        "Windows on their winning cells": [flat_map(study, pictures.mosaic(study))],
        "U-matrix": [flat_map(study, pictures.terrain(study)), surface(study)],
        "Parts": [flat_map(study, pictures.clusters(study)), *pictures.parts_on_photos(study)],
        "Training": [curves(study), replay(study)],
    }
    if sweep:
        sections["Sweep"] = list(sweep_maps(sweep).values())
    return offline_page(study.title, [str(study.tuning), study.description], sections)


def _arrays(study: Study) -> bytes:
    encoded = io.BytesIO()
    np.savez(
        encoded,
        weights=study.som.weights_,
        u_matrix=study.u_matrix,
        hit_counts=study.placement.hit_counts,
        cell_parts=study.parts.of_cells + 1,
        features=study.features,
        winners=study.placement.winners,
        window_parts=study.parts.of_samples + 1,
        owners=study.owners,
        boxes=np.concatenate([subject.photo_boxes for subject in study.subjects]),
        **asdict(study.tuning),
    )
    return encoded.getvalue()
