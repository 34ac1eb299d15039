"""The text tower of SigLIP 2, less its table of token embeddings, which is read row by row."""

import keras

from core.networks.pretrained import WeightLookup
from core.networks.transformer import WIDTH, Tower


def build(published: WeightLookup, side: int) -> keras.Model:
    """Maps (n, side, dim) token embeddings to (n, dim) vectors in the image tower's space."""
    tower = Tower(published, "text_model")
    tokens = keras.Input((side, WIDTH))
    x = tokens + tower.published("embeddings.position_embedding.weight")[None]
    last = tower.blocks(x)[-1][:, -1]
    return keras.Model(tokens, tower.linear(tower.norm(last, "final_layer_norm"), "head"))
