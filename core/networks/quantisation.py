"""8-bit weights and activations for OpenVINO, calibrated on generated photos."""

from pathlib import Path
from typing import Any

import cv2
import numpy as np

from core.demo.shop import design_range, render_packshot, render_worn
from core.networks.quiet import import_openvino
from core.networks.specs import NetworkSpec
from core.networks.transformer_int8 import quantise_dense_layers

GARMENTS = 8


def quantise(path: Path, spec: NetworkSpec) -> None:
    """Rewrites the exported model at `path`."""
    openvino = import_openvino()
    from openvino.passes import ConstantFolding, Manager

    core = openvino.Core()
    core.set_property({"ENABLE_MMAP": False})
    model = core.read_model(path)
    model.reshape([1, spec.side, spec.side, 3])
    # Keras leaves each kernel behind a transpose, where it would not be recognised as a weight.
    passes = Manager()
    passes.register_pass(ConstantFolding())
    passes.run_passes(model)
    if spec.takes_windows:
        model = _quantised_convolutions(model, _calibration_windows(spec.side))
    else:
        photos = [cv2.resize(p, (spec.side,) * 2, interpolation=cv2.INTER_AREA) for p in _photos(3)]
        quantise_dense_layers(model, [photo[None] for photo in photos])
    openvino.save_model(model, path, compress_to_fp16=False)


def _quantised_convolutions(model: Any, windows: list[np.ndarray]) -> Any:
    import nncf

    options = nncf.AdvancedQuantizationParameters(disable_bias_correction=True)
    return nncf.quantize(
        model, nncf.Dataset(windows), subset_size=len(windows), advanced_parameters=options
    )


def _photos(garments: int) -> list[np.ndarray]:
    return [p for g in design_range(garments) for p in (render_packshot(g), render_worn(g).pixels)]


def _calibration_windows(side: int) -> list[np.ndarray]:
    rng = np.random.default_rng(0)
    windows = []
    for pixels in _photos(GARMENTS):
        size = int(pixels.shape[1] * rng.uniform(0.25, 0.6))
        top, left = (rng.integers(extent - size) for extent in pixels.shape[:2])
        windows.append(cv2.resize(pixels[top : top + size, left : left + size], (side, side))[None])
    return windows
