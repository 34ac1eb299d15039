"""8-bit weights and activations for OpenVINO, calibrated on generated photos."""

from pathlib import Path

import cv2
import nncf
import numpy as np

from core.demo.shop import design_range, render_packshot, render_worn
from core.networks.quiet import import_openvino

GARMENTS = 8


def quantise(path: Path, side: int) -> None:
    """Rewrites the exported model at `path`."""
    openvino = import_openvino()
    from openvino.passes import ConstantFolding, Manager

    core = openvino.Core()
    core.set_property({"ENABLE_MMAP": False})
    model = core.read_model(path)
    model.reshape([1, side, side, 3])
    # Keras leaves each kernel behind a transpose, where NNCF would not recognise it as a weight.
    passes = Manager()
    passes.register_pass(ConstantFolding())
    passes.run_passes(model)
    windows = _calibration_windows(side)
    options = nncf.AdvancedQuantizationParameters(disable_bias_correction=True)
    model = nncf.quantize(
        model, nncf.Dataset(windows), subset_size=len(windows), advanced_parameters=options
    )
    openvino.save_model(model, path, compress_to_fp16=False)


def _calibration_windows(side: int) -> list[np.ndarray]:
    rng = np.random.default_rng(0)
    windows = []
    for garment in design_range(GARMENTS):
        for pixels in (render_packshot(garment), render_worn(garment).pixels):
            size = int(pixels.shape[1] * rng.uniform(0.25, 0.6))
            top, left = (rng.integers(extent - size) for extent in pixels.shape[:2])
            windows.append(
                cv2.resize(pixels[top : top + size, left : left + size], (side, side))[None]
            )
    return windows
