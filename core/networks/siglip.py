"""The image tower of SigLIP 2 (base, 16-pixel patches): a transformer with attention pooling."""

import keras
import numpy as np
from keras import layers, ops

from core.networks.pretrained import Published, Tensor, loaded

PATCH, WIDTH, HEADS, DEPTH = 16, 768, 12, 12
# The last two blocks trade a patch's own detail for the meaning of the whole photo.
PATCH_BLOCK = 10


def build(published: Published, side: int) -> keras.Model:
    """Maps photos to [(n, 768) pooled vectors, (n, patches, 768) patch tokens]."""
    tower = _Tower(lambda name: published(f"vision_model.{name}"))
    photos = keras.Input((side, side, 3), dtype="uint8")
    blocks = [tower.embed(photos, side // PATCH)]
    for i in range(DEPTH):
        blocks.append(tower.block(blocks[-1], f"encoder.layers.{i}"))
    pooled = tower.pool(tower.norm(blocks[-1], "post_layernorm"))
    return keras.Model(photos, [pooled, blocks[PATCH_BLOCK]])


class _Tower:
    def __init__(self, published: Published) -> None:
        self.published = published

    def embed(self, photos: Tensor, grid: int) -> Tensor:
        x = layers.Rescaling(1 / 127.5, offset=-1)(photos)
        x = ops.transpose(ops.reshape(x, (-1, grid, PATCH, grid, PATCH, 3)), (0, 1, 3, 5, 2, 4))
        x = self.linear(ops.reshape(x, (-1, grid**2, 3 * PATCH**2)), "embeddings.patch_embedding")
        return x + self.published("embeddings.position_embedding.weight")[None].astype(x.dtype)

    def block(self, x: Tensor, name: str) -> Tensor:
        normed = self.norm(x, f"{name}.layer_norm1")
        query, key, value = (self.linear(normed, f"{name}.self_attn.{n}_proj") for n in "qkv")
        x = x + self.linear(_attend(query, key, value), f"{name}.self_attn.out_proj")
        return x + self.mlp(self.norm(x, f"{name}.layer_norm2"), f"{name}.mlp")

    def pool(self, x: Tensor) -> Tensor:
        """One learned query attends to all patches. Being constant, it folds into the keys."""
        to_query, to_key, to_value = np.split(self.published("head.attention.in_proj_weight"), 3)
        query_bias, _, value_bias = np.split(self.published("head.attention.in_proj_bias"), 3)
        query = self.published("head.probe").ravel() @ to_query.T + query_bias
        to_logits = (query[:, None] * to_key).reshape(HEADS, -1, WIDTH).sum(1)
        logits = _dense(x, to_logits * (WIDTH // HEADS) ** -0.5, np.zeros(HEADS, np.float32))
        attention = ops.softmax(ops.expand_dims(ops.transpose(logits, (0, 2, 1)), 2))
        x = _merge_heads(ops.matmul(attention, _split_heads(_dense(x, to_value, value_bias))))
        x = self.linear(ops.reshape(x, (-1, WIDTH)), "head.attention.out_proj")
        return x + self.mlp(self.norm(x, "head.layernorm"), "head.mlp")

    def mlp(self, x: Tensor, name: str) -> Tensor:
        return self.linear(ops.gelu(self.linear(x, f"{name}.fc1"), approximate=True), f"{name}.fc2")

    def linear(self, x: Tensor, name: str) -> Tensor:
        return _dense(x, *self.weight_and_bias(name))

    def norm(self, x: Tensor, name: str) -> Tensor:
        return loaded(layers.LayerNormalization(epsilon=1e-6), x, *self.weight_and_bias(name))

    def weight_and_bias(self, name: str) -> tuple[np.ndarray, np.ndarray]:
        return self.published(f"{name}.weight"), self.published(f"{name}.bias")


def _dense(x: Tensor, weight: np.ndarray, bias: np.ndarray) -> Tensor:
    layer = layers.Dense(len(bias), kernel_initializer="zeros")
    return loaded(layer, x, weight.reshape(len(bias), -1).T, bias)


def _attend(query: Tensor, key: Tensor, value: Tensor) -> Tensor:
    logits = ops.matmul(_split_heads(query), ops.transpose(_split_heads(key), (0, 1, 3, 2)))
    attention = ops.softmax(logits * (WIDTH // HEADS) ** -0.5)
    return _merge_heads(ops.matmul(attention, _split_heads(value)))


def _split_heads(x: Tensor) -> Tensor:
    return ops.transpose(ops.reshape(x, (-1, x.shape[1], HEADS, WIDTH // HEADS)), (0, 2, 1, 3))


def _merge_heads(x: Tensor) -> Tensor:
    return ops.reshape(ops.transpose(x, (0, 2, 1, 3)), (-1, x.shape[2], WIDTH))
