"""Seeded random weights in the publishers' layouts, for a machine that cannot fetch them."""

import os
from pathlib import Path

import numpy as np
import timm
import torch
from safetensors.torch import save_file
from transformers import SiglipVisionConfig, SiglipVisionModel

from core.networks.specs import WEIGHTS
from core.networks.weights import FILE_NAME


def use_random_weights(folder: Path, photos: np.ndarray) -> None:
    """Writes them there and sets RACKMATCH_WEIGHTS. Takes (n, 299, 299, 3) uint8 photos."""
    torch.manual_seed(0)
    siglip = SiglipVisionModel(SiglipVisionConfig()).state_dict()
    siglip = {f"vision_model.{k.removeprefix('vision_model.')}": v for k, v in siglip.items()}
    for name, tensors in (("siglip", siglip), ("inception", _inception(photos))):
        path = folder / WEIGHTS[name].repository / FILE_NAME
        path.parent.mkdir(parents=True)
        save_file(tensors, path)
    os.environ["RACKMATCH_WEIGHTS"] = str(folder)


@torch.no_grad()
def _inception(photos: np.ndarray) -> dict[str, torch.Tensor]:
    """Its normalisation is fitted to the photos, or every photo would give the same output."""
    model = timm.create_model("inception_v3").train()
    for layer in model.modules():
        if isinstance(layer, torch.nn.BatchNorm2d):
            layer.momentum = 1.0
            # With half their units off, random layers multiply rounding errors; trained ones don't.
            layer.bias.fill_(1.0)
    model(torch.from_numpy(photos).permute(0, 3, 1, 2) / 127.5 - 1)
    return model.state_dict()
