"""A picture made by arithmetic alone, so that it is the same everywhere."""

from pathlib import Path

import numpy as np

PUBLISHED_OUTPUTS = Path(__file__).with_name("published_outputs.safetensors")


def picture(side):
    y, x = np.mgrid[:side, :side]
    rings = (x - 60) ** 2 + (y - 90) ** 2
    channels = [x * 255 // side, rings // 900 % 2 * 160 + 40, (x // 30 + y // 45) % 3 * 100]
    return np.stack(channels, axis=-1).astype(np.uint8)[None]
