"""The clothes parser: a small head on SigLIP's frozen tokens."""

import keras
import numpy as np
from keras import layers, ops
from safetensors.numpy import load_file

from core.arrays import restore
from core.kinds import CLASSES
from core.networks.backbone import BACKBONE
from core.networks.pretrained import Tensor
from core.networks.transformer import attend

WIDTH, HEADS, DEPTH = 192, 4, 2
DECODER = (64, 24)
PIXEL_FILTERS = 8
SCALE = 2 ** len(DECODER)
"""The map's cells along one patch."""
# Distances start at about a seventh of the photo.
OFFSETS = np.repeat(np.array([0, 2], np.float32), [len(CLASSES), 4]).reshape(1, 1, 1, -1)
LAST = "channels_last"


def tokens_of(blocks: list[Tensor]) -> Tensor:
    normalised = layers.LayerNormalization(center=False, scale=False)
    return ops.concatenate([normalised(blocks[i]) for i in BACKBONE.parser_blocks], -1)


def parsed(photos: Tensor, blocks: list[Tensor]) -> Tensor:
    """The shipped head's map of the photos, from the output of each of SigLIP's blocks."""
    model = head(photos.shape[1] // BACKBONE.patch)
    model.set_weights(restore(list[np.ndarray], load_file(BACKBONE.calibration.parser)))
    shrunk = layers.AveragePooling2D(BACKBONE.patch // SCALE, data_format=LAST)
    return model([tokens_of(blocks), shrunk(layers.Rescaling(1)(photos))], training=False)


def head(grid: int = BACKBONE.grid) -> keras.Model:
    """Maps tokens, and the photo at the map's size, to an (n, side, side, classes + 4) map.

    A cell has a logit for each class. Then come the logarithms of its distances to the left, top,
    right and bottom of its item's box, in sides of the photo.
    """
    tokens = keras.Input((grid**2, len(BACKBONE.parser_blocks) * BACKBONE.width))
    pixels = keras.Input((grid * SCALE, grid * SCALE, 3))
    x = layers.Dense(WIDTH)(layers.SpatialDropout1D(0.15)(tokens))
    for _ in range(DEPTH):
        x = _block(x)
    x = ops.reshape(layers.LayerNormalization()(x), (-1, grid, grid, WIDTH))
    x = _convolved(_doubled(x, DECODER[0]), DECODER[0])
    edges = _convolved(pixels / 64 - 2, PIXEL_FILTERS)
    x = _convolved(ops.concatenate([_doubled(x, DECODER[1]), edges], -1), DECODER[1] + 8)
    return keras.Model([tokens, pixels], layers.Dense(len(CLASSES) + 4)(x) - OFFSETS)


def _block(x: Tensor) -> Tensor:
    """A transformer layer. The depthwise convolution tells each token where its neighbours are."""
    count = x.shape[1]
    grid = round(count**0.5)
    nearby = layers.DepthwiseConv2D(3, padding="same", data_format=LAST)
    x = x + ops.reshape(nearby(ops.reshape(x, (-1, grid, grid, WIDTH))), (-1, count, WIDTH))
    normed = layers.LayerNormalization()(x)
    merge, query, key, value = (layers.Dense(WIDTH) for _ in range(4))
    x = x + merge(attend(query(normed), key(normed), value(normed), HEADS))
    hidden = layers.Dense(2 * WIDTH, "relu")(layers.LayerNormalization()(x))
    return x + layers.Dense(WIDTH)(hidden)


def _doubled(x: Tensor, filters: int) -> Tensor:
    """Each cell becomes four (a pixel shuffle)."""
    side = x.shape[1]
    x = ops.reshape(layers.Dense(4 * filters, "relu")(x), (-1, side, side, 2, 2 * filters))
    return ops.reshape(ops.transpose(x, (0, 1, 3, 2, 4)), (-1, 2 * side, 2 * side, filters))


def _convolved(x: Tensor, filters: int) -> Tensor:
    return layers.Conv2D(filters, 3, padding="same", data_format=LAST, activation="relu")(x)
