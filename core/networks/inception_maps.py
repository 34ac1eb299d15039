"""InceptionV3's first stage, whose feature maps still describe texture more than shape."""

import keras
from keras import ops

from core.networks.inception import channels_first, first_stage
from core.networks.pretrained import WeightLookup


def build(published: WeightLookup, side: int) -> keras.Model:
    """Maps photos to (n, rows, columns, 288) feature maps."""
    photos = keras.Input((side, side, 3), dtype="uint8")
    maps = first_stage(published, photos)
    return keras.Model(photos, ops.transpose(maps, (0, 2, 3, 1)) if channels_first() else maps)
