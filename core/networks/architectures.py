"""The networks that are trained on a catalogue, as plain stacks of layers, and running them."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view


@dataclass(frozen=True)
class Layer:
    """A convolution, or with no `kernel` a dense layer; then 2×2 max pooling, ReLU and dropout.

    Two things exist only in training, and are merged exactly into the kernel and the bias after it:
    batch normalisation, and `factors`, a chain of thin linear (height, width, filters) convolutions
    that stands for the kernel.
    """

    width: int
    kernel: int = 0
    stride: int = 1
    padding: int = 0
    pooled: bool = False
    relu: bool = True
    dropout: float = 0
    normalised: bool = True
    factors: tuple[tuple[int, int, int], ...] = ()


@dataclass(frozen=True)
class Scaling:
    """Inputs are normalised as x * scale + offset, along their last axis."""

    scale: np.ndarray
    offset: np.ndarray

    def scaled(self, inputs: np.ndarray) -> np.ndarray:
        return inputs.astype(np.float32) * self.scale + self.offset


@dataclass(frozen=True)
class Parameters(Scaling):
    """A trained network: a `kernel` and a `bias` for each layer, then the heads side by side."""

    kernel: list[np.ndarray]
    bias: list[np.ndarray]
    heads_kernel: np.ndarray
    heads_bias: np.ndarray

    def logits(self, hidden: np.ndarray) -> np.ndarray:
        return hidden.astype(np.float32, copy=False) @ self.heads_kernel + self.heads_bias


@dataclass(frozen=True)
class Architecture:
    """With a `side`, photos are enlarged to it, pixel by pixel, before the first layer."""

    layers: tuple[Layer, ...]
    side: int = 0
    input_dropout: float = 0
    reconstructs: bool = False

    def at_full_rank(self) -> "Architecture":
        return replace(self, layers=tuple(replace(layer, factors=()) for layer in self.layers))

    def activations(self, parameters: Parameters, inputs: np.ndarray) -> list[np.ndarray]:
        """Each layer's output for (n, side, side, 3) photos or (n, dim) features.

        It is in NumPy, so that a request need not import Keras.
        """
        x, outputs = parameters.scaled(inputs), []
        if self.side:
            rows = enlargement(x.shape[1], self.side)
            x = x[:, rows][:, :, rows]
        for layer, kernel, bias in zip(
            self.layers, parameters.kernel, parameters.bias, strict=True
        ):
            x = _convolved(x, kernel, layer) if layer.kernel else x.reshape(len(x), -1) @ kernel
            if layer.pooled:
                x = sliding_window_view(x, (2, 2), (1, 2))[:, ::2, ::2].max((-2, -1))
            outputs.append(x := np.maximum(x + bias, 0) if layer.relu else x + bias)
        return outputs


_THIN_3X3 = ((1, 1, 64), (3, 3, 96))
_THIN_DENSE = ((1, 1, 128),)
_SMALL = tuple(Layer(width, 3, padding=1, pooled=True) for width in (16, 32, 64))

ARCHITECTURES = {
    "heads": Architecture((Layer(512, dropout=0.3),), input_dropout=0.1),
    "dfcnn": Architecture(
        (
            Layer(96, 11, stride=4, pooled=True, normalised=False),
            Layer(256, 11, pooled=True, factors=((1, 1, 24), (11, 1, 40), (1, 11, 56))),
            Layer(384, 3, factors=_THIN_3X3),
            Layer(384, 3, factors=_THIN_3X3),
            Layer(256, 3, pooled=True, factors=_THIN_3X3),
            Layer(4096, dropout=0.4, factors=_THIN_DENSE),
            Layer(4096, dropout=0.4, factors=_THIN_DENSE),
            Layer(1000, dropout=0.4, factors=_THIN_DENSE),
        ),
        side=227,
    ),
    "cnn": Architecture((*_SMALL, Layer(256, dropout=0.2))),
    "autoencoder": Architecture((*_SMALL, Layer(128, relu=False)), reconstructs=True),
}


def enlargement(side: int, to: int) -> np.ndarray:
    """For each row of the enlarged photo, the row that it repeats."""
    return np.arange(to) * side // to


def _convolved(x: np.ndarray, kernel: np.ndarray, layer: Layer) -> np.ndarray:
    edge = (layer.padding, layer.padding)
    windows = sliding_window_view(np.pad(x, ((0, 0), edge, edge, (0, 0))), kernel.shape[:2], (1, 2))
    return np.tensordot(
        windows[:, :: layer.stride, :: layer.stride], kernel, ((4, 5, 3), (0, 1, 2))
    )
