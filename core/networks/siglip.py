"""The image tower of SigLIP 2: a transformer with attention pooling."""

import keras
import numpy as np
from keras import layers, ops

from core.networks import parser
from core.networks.backbone import BACKBONE
from core.networks.pretrained import Tensor, WeightLookup
from core.networks.transformer import HEADS, WIDTH, Tower, dense, merge_heads, split_heads

PATCH = BACKBONE.patch


def build(published: WeightLookup, side: int) -> keras.Model:
    """Maps photos to (n, dim) pooled vectors, (n, patches, dim) tokens, summaries and clothes maps.

    The (n, 3, dim) summaries are the mean normalised token of an early, a middle and the last
    block. `parser.head` describes the maps.
    """
    tower = ImageTower(published, "vision_model")
    photos = keras.Input((side, side, 3), dtype="uint8")
    blocks = tower.blocks(tower.embed(photos, side // PATCH))
    pooled = tower.pool(tower.norm(blocks[-1], "post_layernorm"))
    normalised = layers.LayerNormalization(center=False, scale=False)
    summaries = [ops.mean(normalised(blocks[i]), 1, keepdims=True) for i in BACKBONE.summary_blocks]
    outputs = [pooled, blocks[BACKBONE.patch_block], ops.concatenate(summaries, 1)]
    return keras.Model(photos, [*outputs, parser.parsed(photos, blocks)])


class ImageTower(Tower):
    def embed(self, photos: Tensor, grid: int) -> Tensor:
        x = layers.Rescaling(1 / 127.5, offset=-1)(photos)
        x = ops.transpose(ops.reshape(x, (-1, grid, PATCH, grid, PATCH, 3)), (0, 1, 3, 5, 2, 4))
        x = self.linear(ops.reshape(x, (-1, grid**2, 3 * PATCH**2)), "embeddings.patch_embedding")
        return x + self.positions(grid)[None].astype(x.dtype)

    def positions(self, grid: int) -> np.ndarray:
        """The nearest published ones: interpolated positions move the outputs twice as far."""
        nearest = (2 * np.arange(grid) + 1) * BACKBONE.grid // (2 * grid)
        cells = (nearest[:, None] * BACKBONE.grid + nearest).ravel()
        return self.published("embeddings.position_embedding.weight")[cells]

    def pool(self, x: Tensor) -> Tensor:
        """One learned query attends to all patches. Being constant, it folds into the keys."""
        to_query, to_key, to_value = np.split(self.published("head.attention.in_proj_weight"), 3)
        query_bias, _, value_bias = np.split(self.published("head.attention.in_proj_bias"), 3)
        query = self.published("head.probe").ravel() @ to_query.T + query_bias
        to_logits = (query[:, None] * to_key).reshape(HEADS, -1, WIDTH).sum(1)
        logits = dense(x, to_logits * (WIDTH // HEADS) ** -0.5, np.zeros(HEADS, np.float32))
        attention = ops.softmax(ops.expand_dims(ops.transpose(logits, (0, 2, 1)), 2))
        x = merge_heads(ops.matmul(attention, split_heads(dense(x, to_value, value_bias))))
        x = self.linear(ops.reshape(x, (-1, WIDTH)), "head.attention.out_proj")
        return x + self.mlp(self.norm(x, "head.layernorm"), "head.mlp")
