"""SigLIP without its pooling head, for the tokens that the clothes parser is trained on."""

import keras

from core.networks.backbone import BACKBONE
from core.networks.parser import tokens_of
from core.networks.pretrained import WeightLookup
from core.networks.siglip import ImageTower


def build(published: WeightLookup, side: int) -> keras.Model:
    tower = ImageTower(published, "vision_model")
    photos = keras.Input((side, side, 3), dtype="uint8")
    blocks = tower.blocks(tower.embed(photos, side // BACKBONE.patch))
    return keras.Model(photos, [tokens_of(blocks)])
