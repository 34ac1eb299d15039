import numpy as np
import pytest

from core.features.extraction import Region
from core.features.windowed import WindowFeatures
from core.maps.subject import Subject
from core.photos.box import Box
from core.photos.photo import read_photo
from core.photos.windows import sliding_windows


@pytest.fixture
def halves():
    """A square photo, red above and blue below, whose windows' features tell the halves apart."""

    def make(title="Halves", offset=0):
        pixels = np.full((160, 160, 3), (200, 0, 0), np.uint8)
        pixels[80:] = (0, 0, 200)
        box = Box(0, 0, 160, 160)
        boxes = sliding_windows(box, share=0.25, stride=1)
        features = np.random.default_rng(0).normal(offset, 0.01, (len(boxes), 32))
        features[boxes[:, 1] >= 80, 0] += 5
        region = Region.of(read_photo(pixels), box)
        return Subject.of(title, region, WindowFeatures(features, boxes))

    return make
