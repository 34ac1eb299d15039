"""An architecture in Keras, in the form that is cheapest to train, and its plain weights."""

import math
from dataclasses import replace
from functools import reduce
from typing import Any

import keras
import numpy as np
from keras import layers, ops

from core.networks.architectures import Layer, Parameters, Scaling, enlargement
from core.networks.pretrained import Tensor
from core.training.config import TrainConfig

DECODER = (64, 32, 16)


class Trainable:
    """`model` maps inputs to all the heads' logits, and for an autoencoder also to the input.

    `encoder` maps them to the last layer's output.
    """

    def __init__(self, config: TrainConfig, scaling: Scaling) -> None:
        architecture, shape = config.architecture, config.shape
        self._architecture, self._scaling = architecture, scaling
        self._blocks: list[tuple[list[Any], Any]] = []
        inputs = keras.Input(shape, dtype=config.dtype)
        x = layers.Rescaling(scaling.scale.tolist(), scaling.offset.tolist())(inputs)
        first, *rest = architecture.layers
        # Where the first stride equals the enlargement, a small kernel on the small photo gives
        # exactly what the large kernel gives on the enlarged one.
        self._shrunk = bool(architecture.side) and shape[0] == math.ceil(
            architecture.side / first.stride
        )
        if self._shrunk:
            first = replace(first, kernel=math.ceil(first.kernel / first.stride), stride=1)
        elif architecture.side and shape[0] != architecture.side:
            rows = enlargement(shape[0], architecture.side)
            x = ops.take(ops.take(x, rows, axis=1), rows, axis=2)
        x = layers.Dropout(architecture.input_dropout)(x)
        for layer in (first, *rest):
            x = self._block(x, layer)
        self.encoder = keras.Model(inputs, x)
        self._heads = layers.Dense(sum(config.classes), dtype="float32")
        if architecture.reconstructs:
            # Its heads only read the code: the labels do not train the encoder.
            outputs = [self._heads(ops.stop_gradient(x)), _decoded(x, shape[0])]
        else:
            outputs = [self._heads(x)]
        self.model = keras.Model(inputs, outputs)

    def merged(self) -> Parameters:
        """One kernel and one bias a layer, in the architecture's own shapes."""
        merged, biases = [], []
        for i, (chain, norm) in enumerate(self._blocks):
            layer = self._architecture.layers[i]
            kernels = [factor.get_weights()[0] for factor in chain]
            kernel = reduce(_composed, [k if k.ndim == 4 else k[None, None] for k in kernels])
            if norm is None:
                bias = chain[-1].get_weights()[1]
            else:
                shift, mean, variance = norm.get_weights()
                gain = 1 / np.sqrt(variance + norm.epsilon)
                kernel, bias = kernel * gain, shift - mean * gain
            if i == 0 and self._shrunk:
                kernel = _spread(kernel, layer)
            merged.append((kernel if layer.kernel else kernel[0, 0]).astype(np.float32))
            biases.append(bias)
        scaling = self._scaling
        return Parameters(scaling.scale, scaling.offset, merged, biases, *self._heads.get_weights())

    def _block(self, x: Tensor, layer: Layer) -> Tensor:
        if not layer.kernel and len(x.shape) > 2:
            x = layers.Flatten()(x)
        if layer.padding:
            x = layers.ZeroPadding2D(layer.padding)(x)
        last = 1 if layer.factors else layer.kernel or 1
        chain = [_linear(*factor, stride=1, biased=False) for factor in layer.factors]
        chain.append(_linear(last, last, layer.width, layer.stride, biased=not layer.normalised))
        for factor in chain:
            x = factor(x)
        # Without a learned scale, normalisation and ReLU commute with pooling. After it they cost
        # a quarter.
        if layer.pooled:
            x = layers.MaxPooling2D(2)(x)
        norm = layers.BatchNormalization(momentum=0.9, scale=False) if layer.normalised else None
        self._blocks.append((chain, norm))
        x = x if norm is None else norm(x)
        return layers.Dropout(layer.dropout)(ops.relu(x) if layer.relu else x)


def _linear(height: int, width: int, filters: int, stride: int, *, biased: bool) -> Any:
    if height == width == 1:
        return layers.Dense(filters, use_bias=biased)
    return layers.Conv2D(filters, (height, width), stride, use_bias=biased)


def _decoded(code: Tensor, side: int) -> Tensor:
    """Rebuilds the photo, in values from 0 to 1."""
    cells = math.ceil(side / 2 ** len(DECODER))
    x = layers.Dense(cells * cells * DECODER[0], "relu")(code)
    x = layers.Reshape((cells, cells, DECODER[0]))(x)
    for filters in DECODER[1:]:
        x = layers.Conv2DTranspose(filters, 3, 2, "same", activation="relu")(x)
    x = layers.Conv2DTranspose(3, 4, 2, "same", activation="sigmoid", dtype="float32")(x)
    return x[:, :side, :side]


def _composed(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """The kernel that does what two unpadded convolutions do, one after the other."""
    height, width, inputs, _ = first.shape
    size = (height + second.shape[0] - 1, width + second.shape[1] - 1)
    kernel = np.zeros((*size, inputs, second.shape[3]), np.float32)
    for row, column in np.ndindex(second.shape[:2]):
        kernel[row : row + height, column : column + width] += first @ second[row, column]
    return kernel


def _spread(kernel: np.ndarray, layer: Layer) -> np.ndarray:
    """Shares each weight among the enlarged pixels that repeat its pixel."""
    source = np.arange(layer.kernel) // layer.stride
    copies = np.bincount(source)[source]
    return kernel[source][:, source] / np.outer(copies, copies)[..., None, None]
