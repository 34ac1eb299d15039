"""The layers that SigLIP's image and text towers share."""

import numpy as np
from keras import layers, ops

from core.networks.backbone import BACKBONE
from core.networks.pretrained import Tensor, WeightLookup, loaded

WIDTH, HEADS = BACKBONE.width, BACKBONE.heads


class Tower:
    def __init__(self, published: WeightLookup, name: str) -> None:
        self.published: WeightLookup = lambda weight: published(f"{name}.{weight}")

    def blocks(self, x: Tensor) -> list[Tensor]:
        """The input, then each block's output."""
        outputs = [x]
        for i in range(BACKBONE.depth):
            outputs.append(self.block(outputs[-1], f"encoder.layers.{i}"))
        return outputs

    def block(self, x: Tensor, name: str) -> Tensor:
        normed = self.norm(x, f"{name}.layer_norm1")
        query, key, value = (self.linear(normed, f"{name}.self_attn.{n}_proj") for n in "qkv")
        x = x + self.linear(attend(query, key, value), f"{name}.self_attn.out_proj")
        return x + self.mlp(self.norm(x, f"{name}.layer_norm2"), f"{name}.mlp")

    def mlp(self, x: Tensor, name: str) -> Tensor:
        return self.linear(_gelu(self.linear(x, f"{name}.fc1")), f"{name}.fc2")

    def linear(self, x: Tensor, name: str) -> Tensor:
        return dense(x, *self.weight_and_bias(name))

    def norm(self, x: Tensor, name: str) -> Tensor:
        return loaded(layers.LayerNormalization(epsilon=1e-6), x, *self.weight_and_bias(name))

    def weight_and_bias(self, name: str) -> tuple[np.ndarray, np.ndarray]:
        return self.published(f"{name}.weight"), self.published(f"{name}.bias")


def dense(x: Tensor, weight: np.ndarray, bias: np.ndarray) -> Tensor:
    layer = layers.Dense(len(bias), kernel_initializer="zeros")
    return loaded(layer, x, weight.reshape(len(bias), -1).T, bias)


def split_heads(x: Tensor, heads: int = HEADS) -> Tensor:
    return ops.transpose(ops.reshape(x, (-1, x.shape[1], heads, x.shape[2] // heads)), (0, 2, 1, 3))


def merge_heads(x: Tensor) -> Tensor:
    return ops.reshape(ops.transpose(x, (0, 2, 1, 3)), (-1, x.shape[2], x.shape[1] * x.shape[3]))


def _gelu(x: Tensor) -> Tensor:
    """The tanh form, as a sigmoid: the same values, in a third of the time on a CPU."""
    return x * ops.sigmoid(x * (1.5957691216 + 0.0713548163 * x * x))


def attend(query: Tensor, key: Tensor, value: Tensor, heads: int = HEADS) -> Tensor:
    query, key, value = (split_heads(x, heads) for x in (query, key, value))
    logits = ops.matmul(query, ops.transpose(key, (0, 1, 3, 2)))
    return merge_heads(ops.matmul(ops.softmax(logits * query.shape[-1] ** -0.5), value))
