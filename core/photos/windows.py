"""Overlapping square windows over a region."""

import numpy as np

from core.errors import RackmatchError
from core.photos.box import Box

MAX_WINDOWS = 600


def sliding_windows(region: Box, share: float, stride: float) -> np.ndarray:
    """(n, 4) boxes, row by row. The last row and column lie flush with the region's edges.

    A side is `share` of the region's shorter side, and a step is `stride` of a side.
    """
    side = max(int(min(region.width, region.height) * share), 1)
    step = max(int(side * stride), 1)
    lefts, tops = (
        [*range(start, end - side, step), end - side]
        for start, end in ((region.left, region.right), (region.top, region.bottom))
    )
    if len(lefts) * len(tops) > MAX_WINDOWS:
        raise RackmatchError(
            f"A region of {region.width}×{region.height} pixels gives {len(lefts) * len(tops):,} "
            f"windows, and the limit is {MAX_WINDOWS}. Use a squarer box, or larger windows."
        )
    return np.array([(x, y, x + side, y + side) for y in tops for x in lefts], np.int32)
